package feature

import (
	"cmp"
	"fmt"

	"github.com/stagecraft/stagecraft/internal/stats"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
)

// The params of [RobustScaler], beside [RelativeError].
var (
	Lower         = params.New("lower", "the quantile where the range starts", 0.25, innerQuantile)
	Upper         = params.New("upper", "the quantile where the range ends", 0.75, innerQuantile)
	WithCentering = params.New("withCentering", "whether to subtract the median, which makes a sparse vector dense", false)
	WithScaling   = params.New("withScaling", "whether to divide by the range", true)
)

var innerQuantile = params.Rule[float64]{Text: "above 0 and below 1", Allows: func(p float64) bool { return 0 < p && p < 1 }}

// RobustScaler turns each slot of a vector into (x - median) / range, or either half of that. The
// range lies between the lower and upper quantiles, and where it is 0 up to rounding the result is 0.
// NaN is ignored by the fit, and stays NaN. A slot of nothing but NaN counts as all zero. The fit
// refuses an infinity.
var RobustScaler = stock.Register("RobustScaler", pipeline.NewEstimator(learnRobustScaler, robustScalerModel,
	oneColumn(Lower, Upper, WithCentering, WithScaling, RelativeError)...))

// RobustScalerState is what a [RobustScaler] learns of each slot.
type RobustScalerState struct {
	Median []float64 `json:"median"`
	Range  []float64 `json:"range"`
}

func learnRobustScaler(b *pipeline.Binder) (func() *vectorAccumulator[*stats.Summary[stats.Ranks], RobustScalerState], error) {
	lower := Lower.Get(b.Params())
	upper := Upper.Get(b.Params())
	relativeError := RelativeError.Get(b.Params())
	if lower >= upper {
		return nil, fmt.Errorf("%w: lower is %v and upper is %v; want lower below upper", params.ErrInvalid, lower, upper)
	}
	empty := func() *stats.Summary[stats.Ranks] { return stats.NewRanks(relativeError) }
	return accumulateVectors(empty, func(seen *stats.Summary[stats.Ranks]) (RobustScalerState, error) {
		state := RobustScalerState{make([]float64, seen.Size()), make([]float64, seen.Size())}
		query, usable := stats.QuantilesAt(lower, 0.5, upper), false
		for i, slot := range seen.Slots() {
			if slot.Count() > 0 {
				found := slot.Quantiles(query)
				state.Median[i] = found[1]
				state.Range[i] = found[2] - found[0]
				if stats.WithinRounding(state.Range[i], state.Median[i], slot.Count()) {
					state.Range[i] = 0
				}
				usable = true
			}
		}
		if !usable {
			return state, fmt.Errorf("%w: every value is NaN", ErrNoRows)
		}
		return state, nil
	}), bindSlotwise(b, 0)
}

func robustScalerModel(p params.Set, state RobustScalerState) (pipeline.BindFunc, error) {
	if err := cmp.Or(checkSlotLists(state.Median, state.Range), checkSpreads("range", state.Range)); err != nil {
		return nil, err
	}
	return spreadRescaler(state.Median, state.Range, WithCentering.Get(p), WithScaling.Get(p)), nil
}
