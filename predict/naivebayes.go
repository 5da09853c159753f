package predict

import (
	"fmt"
	"math"
	"slices"

	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/internal/vecmath"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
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
	s := scorer{features: features, classes: len(state.Pi), probability: softmax}
	switch ModelType.Get(p) {
	case "gaussian":
		s.score, err = state.gaussian()
	case "bernoulli":
		s.score, err = state.bernoulli()
	case "complement":
		s.score, err = state.complement()
	default:
		s.score, err = multinomial(state.Theta, state.Pi)
	}
	if err != nil {
		return nil, err
	}
	return s.bind(p)
}

func multinomial(theta [][]float64, pi []float64) (scoreFunc, error) {
	m, err := vecmath.NewAffine(theta, pi)
	return func(dst []float64, x *batch, w *workspace) error {
		for _, value := range x.values {
			if !(value >= 0) {
				return fmt.Errorf("a feature is %v, but this model takes counts of at least 0", value)
			}
		}
		x.apply(dst, m, w)
		return nil
	}, err
}

// complement ignores the priors, and gives scores that are log probabilities.
func (l Likelihoods) complement() (scoreFunc, error) {
	score, err := multinomial(l.Theta, make([]float64, len(l.Pi)))
	return func(dst []float64, x *batch, w *workspace) error {
		if err := score(dst, x, w); err != nil {
			return err
		}
		odds := resize(w.layers[0], len(l.Pi))
		w.layers[0] = odds
		for scores := range slices.Chunk(dst, len(odds)) {
			highest := scores[argmax(scores)]
			for i, score := range scores {
				odds[i] = score - highest
			}
			exponentiate(odds)
			logTotal := math.Log(sum(odds)) + highest
			for i := range scores {
				scores[i] -= logTotal
			}
		}
		return nil
	}, err
}

// bernoulli starts from the likelihood of all zeros, and adds the log odds of each one.
func (l Likelihoods) bernoulli() (scoreFunc, error) {
	odds, base := make([][]float64, len(l.Theta)), make([]float64, len(l.Pi))
	for class, row := range l.Theta {
		odds[class] = make([]float64, len(row))
		for slot, present := range row {
			absent := math.Log1p(-math.Exp(present))
			odds[class][slot] = present - absent
			base[class] += absent
		}
		base[class] += l.Pi[class]
	}
	m, err := vecmath.NewAffine(odds, base)
	return func(dst []float64, x *batch, w *workspace) error {
		for _, value := range x.values {
			if value*(value-1) != 0 { // one test, which is always predicted
				return fmt.Errorf("a feature is %v, but a Bernoulli model takes only 0 and 1; use a Binarizer first", value)
			}
		}
		x.apply(dst, m, w)
		return nil
	}, err
}

func (l Likelihoods) gaussian() (scoreFunc, error) {
	if width, err := vecmath.Width(l.Sigma); err != nil || width != len(l.Theta[0]) || len(l.Sigma) != len(l.Theta) {
		return nil, fmt.Errorf("sigma must have %d rows of %d values, as theta has", len(l.Theta), len(l.Theta[0]))
	}
	means, logVariances := make([]point, len(l.Theta)), make([]float64, len(l.Theta))
	for class, variances := range l.Sigma {
		precisions := make([]float64, len(variances))
		for slot, variance := range variances {
			if !(variance > 0) {
				return nil, fmt.Errorf("sigma has a variance of %v, want one above 0", variance)
			}
			precisions[slot] = 1 / variance
			logVariances[class] += math.Log(variance)
		}
		means[class] = newPoint(l.Theta[class], precisions)
	}
	return func(dst []float64, x *batch, _ *workspace) error {
		for row := range x.rows {
			v := x.vector(row)
			for class := range means {
				dst[row*len(means)+class] = l.Pi[class] - float64((means[class].distance(&v)+logVariances[class])/2)
			}
		}
		return nil
	}, nil
}
