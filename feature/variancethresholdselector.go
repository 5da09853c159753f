package feature

import (
	"github.com/stagecraft/stagecraft/feature/internal/slots"
	"github.com/stagecraft/stagecraft/internal/stats"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// The params of [VarianceThresholdSelector].
var (
	FeaturesCol       = params.New("featuresCol", "input column name", "features")
	VarianceThreshold = params.New("varianceThreshold", "the greatest variance of a slot that is removed", 0.0, params.AtLeast(0.0))
)

// VarianceThresholdSelector keeps the slots of featuresCol, with their attributes, whose sample variance
// in the fit is above varianceThreshold. By default it removes those that are constant up to rounding.
// The fit ignores NaN, and refuses an infinity.
var VarianceThresholdSelector = stock.Register("VarianceThresholdSelector",
	pipeline.NewEstimator(learnVarianceThreshold, varianceThresholdModel, FeaturesCol, params.OutputCol, VarianceThreshold))

// VarianceThresholdSelectorState is what a [VarianceThresholdSelector] learns.
type VarianceThresholdSelectorState struct {
	SelectedFeatures []int `json:"selectedFeatures"`
	// NumFeatures is the size of the input vectors. If it is 0, any that has the slots will do.
	NumFeatures int `json:"numFeatures,omitzero"`
}

func learnVarianceThreshold(b *pipeline.Binder) (func() *vectorAccumulator[*stats.Summary[stats.Moments], VarianceThresholdSelectorState], error) {
	b.Input(FeaturesCol.Get(b.Params()), types.VectorType)
	b.Output(types.Field{Name: params.OutputCol.Get(b.Params()), Type: types.VectorType})
	threshold := VarianceThreshold.Get(b.Params())
	return accumulateVectors(stats.NewMoments, func(seen *stats.Summary[stats.Moments]) (VarianceThresholdSelectorState, error) {
		state := VarianceThresholdSelectorState{NumFeatures: seen.Size()}
		for i, slot := range seen.Slots() {
			if slot.Variance() > threshold {
				state.SelectedFeatures = append(state.SelectedFeatures, i)
			}
		}
		return state, nil
	}), nil
}

func varianceThresholdModel(p params.Set, state VarianceThresholdSelectorState) (pipeline.BindFunc, error) {
	return slots.Select(FeaturesCol.Get(p), params.OutputCol.Get(p), state.SelectedFeatures, state.NumFeatures)
}
