package predict

import (
	"fmt"
	"slices"

	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/internal/vecmath"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/predict/internal/bayes"
	"github.com/stagecraft/stagecraft/predict/internal/scoring"
)

// NaiveBayes scores each class with its log likelihood under [Likelihoods]; the probabilities are
// their softmax. Multinomial and complement models refuse a feature below 0, and Bernoulli models
// one that is not 0 or 1.
var NaiveBayes = stock.Register("NaiveBayes", stock.ScoreOnly(naiveBayes, slices.Concat(
	probabilisticParams, []params.Decl{ModelType}, stock.Training[float64]("smoothing"))...))

// ModelType is the distribution that [NaiveBayes] assumes.
var ModelType = params.New("modelType", "distribution of the features", "multinomial",
	params.OneOf("multinomial", "complement", "bernoulli", "gaussian"))

// Likelihoods is what [NaiveBayes] has learned, by class and then by feature, under Spark's names.
type Likelihoods struct {
	Pi    []float64   `json:"pi"`              // log priors
	Theta [][]float64 `json:"theta"`           // log probabilities, or a Gaussian model's means
	Sigma [][]float64 `json:"sigma,omitempty"` // a Gaussian model's variances
}

func naiveBayes(p params.Set, state Likelihoods) (pipeline.BindFunc, error) {
	s, err := state.scorer(ModelType.Get(p))
	if err != nil {
		return nil, err
	}
	return s.Bind(settings(p))
}

func (l Likelihoods) scorer(modelType string) (s scoring.Scorer, err error) {
	features, err := vecmath.Width(l.Theta)
	if err != nil {
		return s, fmt.Errorf("theta: %w", err)
	}
	if len(l.Pi) != len(l.Theta) {
		return s, fmt.Errorf("pi has %d classes and theta has %d; want as many", len(l.Pi), len(l.Theta))
	}
	s = scoring.Scorer{Features: features, Classes: len(l.Pi), Probability: scoring.Softmax}
	switch modelType {
	case "gaussian":
		s.Score, err = bayes.Gaussian(l.Theta, l.Sigma, l.Pi)
	case "bernoulli":
		s.Score, err = bayes.Bernoulli(l.Theta, l.Pi)
	case "complement":
		s.Score, err = bayes.Complement(l.Theta)
	case "multinomial":
		s.Score, err = bayes.Multinomial(l.Theta, l.Pi)
	default:
		err = fmt.Errorf("the model type %q is not known", modelType)
	}
	return s, err
}
