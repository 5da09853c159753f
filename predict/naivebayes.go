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
	features, err := vecmath.Width(state.Theta)
	if err != nil {
		return nil, fmt.Errorf("theta: %w", err)
	}
	if len(state.Pi) != len(state.Theta) {
		return nil, fmt.Errorf("pi has %d classes and theta has %d; want as many", len(state.Pi), len(state.Theta))
	}
	s := scoring.Scorer{Features: features, Classes: len(state.Pi), Probability: scoring.Softmax}
	switch ModelType.Get(p) {
	case "gaussian":
		s.Score, err = bayes.Gaussian(state.Theta, state.Sigma, state.Pi)
	case "bernoulli":
		s.Score, err = bayes.Bernoulli(state.Theta, state.Pi)
	case "complement":
		s.Score, err = bayes.Complement(state.Theta)
	default:
		s.Score, err = bayes.Multinomial(state.Theta, state.Pi)
	}
	if err != nil {
		return nil, err
	}
	return s.Bind(settings(p))
}
