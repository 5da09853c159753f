package feature

import (
	"cmp"
	"math"

	"github.com/stagecraft/stagecraft/internal/stats"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
)

// MaxAbsScaler divides each slot of a vector by the greatest magnitude that it had in the fit, and
// leaves one that was all zero as it is. Nothing is clipped. NaN is ignored by the fit, and stays NaN.
// The fit refuses an infinity.
var MaxAbsScaler = stock.Register("MaxAbsScaler",
	pipeline.NewEstimator(learnMaxAbsScaler, maxAbsScalerModel, oneColumn()...))

// MaxAbsScalerState is what a [MaxAbsScaler] learns of each slot.
type MaxAbsScalerState struct {
	MaxAbs []float64 `json:"maxAbs"`
}

func learnMaxAbsScaler(b *pipeline.Binder) (func() *vectorAccumulator[*stats.Summary[stats.Extremes], MaxAbsScalerState], error) {
	return accumulateVectors(stats.NewExtremes, func(seen *stats.Summary[stats.Extremes]) (MaxAbsScalerState, error) {
		state := MaxAbsScalerState{make([]float64, seen.Size())}
		for i, slot := range seen.Slots() {
			state.MaxAbs[i] = max(math.Abs(slot.Min), math.Abs(slot.Max))
		}
		return state, nil
	}), bindSlotwise(b, 0)
}

func maxAbsScalerModel(_ params.Set, state MaxAbsScalerState) (pipeline.BindFunc, error) {
	if err := cmp.Or(checkSlotLists(state.MaxAbs), checkSpreads("maxAbs", state.MaxAbs)); err != nil {
		return nil, err
	}
	scale := make([]float64, len(state.MaxAbs))
	for i, greatest := range state.MaxAbs {
		scale[i] = 1 / cmp.Or(greatest, 1)
	}
	return newRescaler(nil, scale, nil), nil
}
