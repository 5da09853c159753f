// Package predict scores trained models, with Spark's prediction, rawPrediction and probability
// columns. Importing it registers Spark ML's models under the names of their estimators, and
// [TreeEnsemble] and [LinearModel] for those of XGBoost, LightGBM and scikit-learn.
//
// A model usually comes from package sparkio, xgboostio or lightgbmio, or from a model file, and
// [Append] joins it to the stages that make its features. It can also be made from what was learned,
// with the estimator's FromState method. Training is not supported: a fit fails with an error that
// wraps [errors.ErrUnsupported].
//
// Every model but [ALS] reads a column of vectors, of the size that it was trained on. A null gives nulls.
// An output whose name is "" is left out.
package predict

import (
	"slices"

	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/predict/internal/scoring"
)

// The params that name a model's columns, as in Spark.
var (
	FeaturesCol      = params.New("featuresCol", "column of feature vectors", "features")
	LabelCol         = params.New("labelCol", "column that the model was trained to predict, which scoring does not need", "label")
	PredictionCol    = params.New("predictionCol", `output column for the prediction, or ""`, "prediction")
	RawPredictionCol = params.New("rawPredictionCol", `output column for each class's score, or ""`, "rawPrediction")
	ProbabilityCol   = params.New("probabilityCol", `output column for each class's probability, or ""`, "probability")
)

// Thresholds has a number t for each class. The prediction is then the class whose probability p
// has the largest p/t.
var Thresholds = params.Required("thresholds", "what each class's probability is divided by before the largest is chosen",
	params.Each(params.AtLeast(0.0)), params.Rule[[]float64]{Text: "at most one zero", Allows: func(t []float64) bool {
		return !slices.Contains(t[slices.Index(t, 0)+1:], 0)
	}}).Optional()

// The params of each family of models.
var (
	supervisedParams    = append([]params.Decl{FeaturesCol, LabelCol, PredictionCol}, stock.Training[string]("weightCol")...)
	probabilisticParams = slices.Concat(supervisedParams, []params.Decl{RawPredictionCol, ProbabilityCol, Thresholds})
	iterativeParams     = slices.Concat(stock.Training[int64]("maxIter"), stock.Training[float64]("tol"))
	linearParams        = slices.Concat(iterativeParams, stock.Training[int64]("aggregationDepth"),
		stock.Training[float64]("regParam", "maxBlockSizeInMB"), stock.Training[bool]("fitIntercept", "standardization"))
)

// settings returns what the shared kernel needs of a model's params.
func settings(p params.Set) scoring.Settings {
	return scoring.Settings{
		Features:      FeaturesCol.Get(p),
		Label:         LabelCol.Get(p),
		Prediction:    PredictionCol.Get(p),
		RawPrediction: RawPredictionCol.Get(p),
		Probability:   ProbabilityCol.Get(p),
		Thresholds:    Thresholds.Get(p),
	}
}
