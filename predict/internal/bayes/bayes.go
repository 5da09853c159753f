// Package bayes gives the log likelihood of each class under the models of naive Bayes. In each,
// pi has a log prior for each class, and theta a row for each class with a value for each feature.
package bayes

import (
	"fmt"
	"math"
	"slices"

	"github.com/stagecraft/stagecraft/internal/vecmath"
	"github.com/stagecraft/stagecraft/predict/internal/nearest"
	"github.com/stagecraft/stagecraft/predict/internal/scoring"
)

// Multinomial scores counts of at least 0.
func Multinomial(theta [][]float64, pi []float64) (scoring.Func, error) {
	m, err := vecmath.NewAffine(theta, pi)
	return func(dst []float64, x *scoring.Batch, w *scoring.Workspace) error {
		for _, value := range x.Values {
			if !(value >= 0) {
				return fmt.Errorf("a feature is %v, but this model takes counts of at least 0", value)
			}
		}
		x.Apply(dst, m, w)
		return nil
	}, err
}

// Complement scores counts as [Multinomial] does, but ignores the priors and gives log probabilities.
func Complement(theta [][]float64) (scoring.Func, error) {
	score, err := Multinomial(theta, make([]float64, len(theta)))
	return func(dst []float64, x *scoring.Batch, w *scoring.Workspace) error {
		if err := score(dst, x, w); err != nil {
			return err
		}
		odds := scoring.Resize(w.Layers[0], len(theta))
		w.Layers[0] = odds
		for scores := range slices.Chunk(dst, len(odds)) {
			highest := scores[scoring.Argmax(scores)]
			for i, score := range scores {
				odds[i] = score - highest
			}
			scoring.Exponentiate(odds)
			logTotal := math.Log(scoring.Sum(odds)) + highest
			for i := range scores {
				scores[i] -= logTotal
			}
		}
		return nil
	}, err
}

// Bernoulli scores zeros and ones. It starts from the likelihood of all zeros, and adds the log
// odds of each feature that is 1.
func Bernoulli(theta [][]float64, pi []float64) (scoring.Func, error) {
	odds := make([][]float64, len(theta))
	base := make([]float64, len(pi))
	for class, row := range theta {
		odds[class] = make([]float64, len(row))
		for slot, present := range row {
			absent := math.Log1p(-math.Exp(present))
			odds[class][slot] = present - absent
			base[class] += absent
		}
		base[class] += pi[class]
	}
	m, err := vecmath.NewAffine(odds, base)
	return func(dst []float64, x *scoring.Batch, w *scoring.Workspace) error {
		for _, value := range x.Values {
			if value*(value-1) != 0 { // unlike two comparisons, this branch is never mispredicted
				return fmt.Errorf("a feature is %v, but a Bernoulli model takes only 0 and 1; use a Binarizer first", value)
			}
		}
		x.Apply(dst, m, w)
		return nil
	}, err
}

// Gaussian scores any numbers, given the means theta and the variances sigma.
func Gaussian(theta, sigma [][]float64, pi []float64) (scoring.Func, error) {
	if width, err := vecmath.Width(sigma); err != nil || width != len(theta[0]) || len(sigma) != len(theta) {
		return nil, fmt.Errorf("sigma must have %d rows of %d values, as theta has", len(theta), len(theta[0]))
	}
	means := make([]nearest.Point, len(theta))
	logVariances := make([]float64, len(theta))
	for class, variances := range sigma {
		precisions := make([]float64, len(variances))
		for slot, variance := range variances {
			if !(variance > 0) {
				return nil, fmt.Errorf("sigma has a variance of %v, want one above 0", variance)
			}
			precisions[slot] = 1 / variance
			logVariances[class] += math.Log(variance)
		}
		means[class] = nearest.NewPoint(theta[class], precisions)
	}
	return func(dst []float64, x *scoring.Batch, _ *scoring.Workspace) error {
		for row := range x.Rows {
			v := x.Vector(row)
			for class := range means {
				dst[row*len(means)+class] = pi[class] - float64((means[class].Distance(&v)+logVariances[class])/2)
			}
		}
		return nil
	}, nil
}
