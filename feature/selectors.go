package feature

import (
	"slices"

	"github.com/stagecraft/stagecraft/feature/internal/slots"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
)

// ChiSqSelector keeps the slots of featuresCol, with their attributes, that a chi-squared test
// chose in Spark. It cannot be fitted here.
var ChiSqSelector = stock.Register("ChiSqSelector", stock.ScoreOnly(selectorModel, slices.Concat(
	selectorParams, stock.Training[string]("selectorType"), stock.Training[int64]("numTopFeatures"),
	stock.Training[float64]("percentile", "fpr", "fdr", "fwe"))...))

// UnivariateFeatureSelector keeps the slots of featuresCol, with their attributes, that a
// statistical test chose in Spark. It cannot be fitted here.
var UnivariateFeatureSelector = stock.Register("UnivariateFeatureSelector", stock.ScoreOnly(selectorModel, slices.Concat(
	selectorParams, stock.Training[string]("featureType", "labelType", "selectionMode"),
	stock.Training[float64]("selectionThreshold"))...))

var selectorParams = []params.Decl{FeaturesCol, LabelCol, params.OutputCol}

// SelectorState is what a [ChiSqSelector] or a [UnivariateFeatureSelector] has learned.
type SelectorState struct {
	SelectedFeatures []int `json:"selectedFeatures"`
}

func selectorModel(p params.Set, state SelectorState) (pipeline.BindFunc, error) {
	bind, err := slots.Select(FeaturesCol.Get(p), params.OutputCol.Get(p), state.SelectedFeatures, 0)
	return func(b *pipeline.Binder) (pipeline.Kernel, error) {
		b.TrainingOnly(LabelCol.Get(p))
		return bind(b)
	}, err
}
