package sparkio

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/stagecraft/stagecraft/feature"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/predict"
)

// stockTranslation returns the translation of one of Spark's own classes, or else the zero one.
func stockTranslation(s *savedStage) translation {
	switch class := s.stockClass(); {
	case s.major() == "2" && class == "feature.OneHotEncoder":
		return translation{prototype: feature.Spark2OneHotEncoder}
	case s.major() == "2" && class == "feature.HashingTF":
		return translation{prototype: feature.HashingTF.With(feature.Spark2Hash.To(true))}
	case class == "feature.StringIndexerModel" && slices.Contains(columnsIn(s.effectiveParams(), "outputCol", "outputCols"), "label"):
		// That is every predictor's default label, so it serves training even if this model has none.
		t := stock()[class]
		t.prototype = feature.StringIndexer.With(params.FromJSON("labelCol", []byte(`"label"`)))
		return t
	case class == "feature.SQLTransformer":
		return translation{prototype: feature.SQLTransformer.With(feature.ANSI.To(s.major() == "4"))}
	default:
		return stock()[class]
	}
}

// translations is keyed by [metadata.stockClass].
type translations map[string]translation

var stock = sync.OnceValue(func() translations {
	all := translations{"feature.OneHotEncoderEstimator": {prototype: feature.OneHotEncoder}}
	for _, stage := range []pipeline.Stage{
		feature.Binarizer, feature.Bucketizer, feature.DCT, feature.ElementwiseProduct, feature.FeatureHasher,
		feature.HashingTF, feature.IndexToString, feature.Interaction, feature.NGram, feature.Normalizer,
		feature.PolynomialExpansion, feature.RegexTokenizer, feature.StopWordsRemover, feature.Tokenizer,
		feature.VectorAssembler, feature.VectorSizeHint, feature.VectorSlicer,
		feature.QuantileDiscretizer, // whose model is a Bucketizer
	} {
		all["feature."+stage.Params().Kind()] = translation{prototype: stage}
	}

	learned(all, "feature.BucketedRandomProjectionLSHModel", feature.BucketedRandomProjectionLSH, randomProjection)
	learned(all, "feature.ChiSqSelectorModel", feature.ChiSqSelector, selector)
	learned(all, "feature.CountVectorizerModel", feature.CountVectorizer, countVectorizer)
	learned(all, "feature.IDFModel", feature.IDF, idf)
	learned(all, "feature.ImputerModel", feature.Imputer, imputer)
	learned(all, "feature.MaxAbsScalerModel", feature.MaxAbsScaler, maxAbsScaler)
	learned(all, "feature.MinHashLSHModel", feature.MinHashLSH, minHash)
	learned(all, "feature.MinMaxScalerModel", feature.MinMaxScaler, minMaxScaler)
	learned(all, "feature.OneHotEncoderModel", feature.OneHotEncoder, oneHotEncoder)
	learned(all, "feature.PCAModel", feature.PCA, pca)
	learned(all, formulaClass, feature.RFormula, formula)
	learned(all, "feature.RobustScalerModel", feature.RobustScaler, robustScaler)
	learned(all, "feature.StandardScalerModel", feature.StandardScaler, standardScaler)
	learned(all, "feature.StringIndexerModel", feature.StringIndexer, stringIndexer)
	learned(all, "feature.TargetEncoderModel", feature.TargetEncoder, targetEncoder)
	learned(all, "feature.UnivariateFeatureSelectorModel", feature.UnivariateFeatureSelector, selector)
	learned(all, "feature.VarianceThresholdSelectorModel", feature.VarianceThresholdSelector, varianceThreshold)
	learned(all, "feature.VectorIndexerModel", feature.VectorIndexer, vectorIndexer)
	learned(all, "feature.Word2VecModel", feature.Word2Vec, word2Vec)

	learned(all, "classification.DecisionTreeClassificationModel", predict.DecisionTreeClassifier, decisionTree)
	learned(all, "classification.GBTClassificationModel", predict.GBTClassifier, ensemble)
	learned(all, "classification.LinearSVCModel", predict.LinearSVC, linear)
	learned(all, "classification.LogisticRegressionModel", predict.LogisticRegression, linear)
	learned(all, "classification.MultilayerPerceptronClassificationModel", predict.MultilayerPerceptronClassifier, network)
	learned(all, "classification.NaiveBayesModel", predict.NaiveBayes, naiveBayes)
	learned(all, "classification.RandomForestClassificationModel", predict.RandomForestClassifier, ensemble)
	learnedFrom(all, oneVsRestClass, predict.OneVsRest, rivals)
	learned(all, "clustering.GaussianMixtureModel", predict.GaussianMixture, mixture)
	learned(all, "clustering.KMeansModel", predict.KMeans, kMeans)
	learnedFrom(all, "recommendation.ALSModel", predict.ALS, factors)
	learned(all, "regression.DecisionTreeRegressionModel", predict.DecisionTreeRegressor, decisionTree)
	learned(all, "regression.GBTRegressionModel", predict.GBTRegressor, ensemble)
	learned(all, "regression.GeneralizedLinearRegressionModel", predict.GeneralizedLinearRegression, linear)
	learned(all, "regression.LinearRegressionModel", predict.LinearRegression, linear)
	learned(all, "regression.RandomForestRegressionModel", predict.RandomForestRegressor, ensemble)
	return all
})

// learned adds a class of model, whose state read takes from its table, and its estimator's class.
func learned[S any](all translations, class string, estimator *pipeline.FuncEstimator[S], read func(table) S) {
	learnedFrom(all, class, estimator, func(d *data) S { return read(d.table()) })
}

// learnedFrom is [learned] for a model that has no table called data.
func learnedFrom[S any](all translations, class string, estimator *pipeline.FuncEstimator[S], read func(*data) S) {
	group, _, _ := strings.Cut(class, ".")
	all[group+"."+estimator.Params().Kind()] = translation{prototype: estimator}
	all[class] = translation{estimator, func(stage pipeline.Stage, d *data) (pipeline.Stage, error) {
		state := read(d)
		if d.err != nil {
			return nil, d.err
		}
		fitted, err := stage.(*pipeline.FuncEstimator[S]).FromState(state)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", d.stage.dir, err)
		}
		return fitted, nil
	}}
}
