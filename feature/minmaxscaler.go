package feature

import (
	"cmp"
	"fmt"

	"github.com/stagecraft/stagecraft/feature/internal/vector"
	"github.com/stagecraft/stagecraft/internal/stats"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
)

// The params of [MinMaxScaler].
var (
	Min = params.New("min", "what a slot's least value becomes", 0.0)
	Max = params.New("max", "what a slot's greatest value becomes", 1.0)
)

// MinMaxScaler maps the range that each slot of a vector had in the fit onto the one from min to max:
// (x - least) / (greatest - least) * (max - min) + min. Nothing is clipped, and a slot that is constant
// up to rounding gives the midpoint. NaN is ignored by the fit, and stays NaN. The fit refuses an infinity.
var MinMaxScaler = stock.Register("MinMaxScaler",
	pipeline.NewEstimator(learnMinMaxScaler, minMaxScalerModel, oneColumn(Min, Max)...))

// MinMaxScalerState is what a [MinMaxScaler] learns of each slot. As in Spark, a slot of nothing but
// NaN has the greatest finite double for its minimum, and the least for its maximum.
type MinMaxScalerState struct {
	OriginalMin []float64 `json:"originalMin"`
	OriginalMax []float64 `json:"originalMax"`
}

func learnMinMaxScaler(b *pipeline.Binder) (func() *vectorAccumulator[*stats.Summary[stats.Extremes], MinMaxScalerState], error) {
	return accumulateVectors(stats.NewExtremes, func(seen *stats.Summary[stats.Extremes]) (MinMaxScalerState, error) {
		state := MinMaxScalerState{make([]float64, seen.Size()), make([]float64, seen.Size())}
		for i, slot := range seen.Slots() {
			state.OriginalMin[i], state.OriginalMax[i] = slot.Min, slot.Max
			if slot.Min < slot.Max && stats.WithinRounding(slot.Max-slot.Min, slot.Max, seen.Rows()) {
				state.OriginalMax[i] = slot.Min
			}
		}
		return state, nil
	}), cmp.Or(checkMinBelowMax(b.Params()), bindSlotwise(b, 0))
}

func checkMinBelowMax(p params.Set) error {
	if low, high := Min.Get(p), Max.Get(p); !(low < high) {
		return fmt.Errorf("%w: min is %v and max is %v; want min below max", params.ErrInvalid, low, high)
	}
	return nil
}

func minMaxScalerModel(p params.Set, state MinMaxScalerState) (pipeline.BindFunc, error) {
	if err := cmp.Or(checkMinBelowMax(p), checkSlotLists(state.OriginalMin, state.OriginalMax)); err != nil {
		return nil, err
	}
	low, high := Min.Get(p), Max.Get(p)
	scale := make([]float64, len(state.OriginalMin))
	for i := range scale {
		slot := stats.Extremes{Min: state.OriginalMin[i], Max: state.OriginalMax[i]}
		if !slot.Sound() {
			return nil, fmt.Errorf("its state has a range from %v to %v in slot %d; want one that ascends", slot.Min, slot.Max, i)
		}
		if width := slot.Max - slot.Min; width != 0 {
			scale[i] = (high - low) / width
		}
	}
	return newRescaler(state.OriginalMin, scale, &vector.Target{Low: low, Middle: (low + high) / 2}), nil
}
