package feature

import (
	"cmp"
	"fmt"
	"math"

	"github.com/stagecraft/stagecraft/internal/stats"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
)

// The params of [StandardScaler].
var (
	WithMean = params.New("withMean", "whether to subtract the mean, which makes a sparse vector dense", false)
	WithStd  = params.New("withStd", "whether to divide by the standard deviation", true)
)

// StandardScaler turns each slot of a vector into (x - mean) / std, or either half of that. Std is
// the sample standard deviation. A slot that is constant up to rounding scales to 0. NaN is ignored by
// the fit, and stays NaN. The fit refuses an infinity.
var StandardScaler = stock.Register("StandardScaler",
	pipeline.NewEstimator(learnStandardScaler, standardScalerModel, oneColumn(WithMean, WithStd)...))

// StandardScalerState is what a [StandardScaler] learns of each slot.
type StandardScalerState struct {
	Mean []float64 `json:"mean"`
	Std  []float64 `json:"std"`
}

func learnStandardScaler(b *pipeline.Binder) (func() *vectorAccumulator[*stats.Summary[stats.Moments], StandardScalerState], error) {
	return accumulateVectors(stats.NewMoments, func(seen *stats.Summary[stats.Moments]) (StandardScalerState, error) {
		state := StandardScalerState{make([]float64, seen.Size()), make([]float64, seen.Size())}
		for i, slot := range seen.Slots() {
			state.Mean[i], state.Std[i] = slot.Mean(), math.Sqrt(slot.Variance())
			if math.IsInf(state.Std[i], 0) || math.IsNaN(state.Std[i]+state.Mean[i]) {
				return state, fmt.Errorf("the values in slot %d are too large to have a standard deviation; clip them first", i)
			}
		}
		return state, nil
	}), bindSlotwise(b, 0)
}

func standardScalerModel(p params.Set, state StandardScalerState) (pipeline.BindFunc, error) {
	if err := cmp.Or(checkSlotLists(state.Mean, state.Std), checkSpreads("std", state.Std)); err != nil {
		return nil, err
	}
	return spreadRescaler(state.Mean, state.Std, WithMean.Get(p), WithStd.Get(p)), nil
}
