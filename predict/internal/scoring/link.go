package scoring

import (
	"fmt"
	"math"
	"slices"
)

// A Link turns a model's scores into predictions or probabilities.
type Link struct {
	Name    string
	Divisor float64 // what the scores are first divided by, unless it is 0
	Scale   float64 // what they are then multiplied by, unless it is 0
	Float32 bool    // whether each step is rounded to float32
}

// Compile returns the function that applies the link in place to rows of width scores.
func (l Link) Compile(width int) (func(scores []float64), error) {
	apply, err := l.named(width)
	if err != nil {
		return nil, err
	}
	return func(scores []float64) {
		if l.Divisor != 0 {
			Divide(scores, l.Divisor)
		}
		if l.Scale != 0 {
			for i := range scores {
				scores[i] *= l.Scale
			}
		}
		apply(scores)
		l.round(scores)
	}, nil
}

func (l Link) named(width int) (func([]float64), error) {
	switch l.Name {
	case "", "identity":
		return func([]float64) {}, nil
	case "exp":
		return Exponentiate, nil
	case "sigmoid":
		return l.sigmoids, nil
	case "sigmoidShares":
		return func(scores []float64) {
			l.sigmoids(scores)
			Proportions(scores, scores, width)
		}, nil
	case "softmax":
		return eachRow(width, l.softmax), nil
	case "sort":
		return eachRow(width, slices.Sort[[]float64]), nil
	case "softplus":
		return each(func(x float64) float64 { return math.Log1p(math.Exp(x)) }), nil
	case "signedSquare":
		return each(func(x float64) float64 { return x * math.Abs(x) }), nil
	}
	return nil, fmt.Errorf("the link %q is not known", l.Name)
}

func each(f func(float64) float64) func([]float64) {
	return func(values []float64) {
		for i, x := range values {
			values[i] = f(x)
		}
	}
}

func eachRow(width int, f func(row []float64)) func([]float64) {
	return func(values []float64) {
		for at := 0; at < len(values); at += width {
			f(values[at:][:width])
		}
	}
}

// round rounds values to the link's precision.
func (l Link) round(values []float64) {
	if !l.Float32 {
		return
	}
	for i, x := range values {
		values[i] = float64(float32(x))
	}
}

// sigmoids follows XGBoost's steps in float32, as they decide which small margins give exactly a half.
func (l Link) sigmoids(values []float64) {
	if !l.Float32 {
		Sigmoids(values)
		return
	}
	const largestExponent = float64(float32(88.7))
	for i, x := range values {
		values[i] = min(-x, largestExponent)
	}
	Exponentiate(values)
	for i, odds := range values {
		values[i] = float64(1 / (float32(odds) + 1))
	}
}

func (l Link) softmax(row []float64) {
	highest := row[Argmax(row)]
	for i := range row {
		row[i] -= highest
	}
	l.round(row)
	Exponentiate(row)
	l.round(row)
	total := [1]float64{Sum(row)}
	l.round(total[:])
	Divide(row, total[0])
}

// Probabilities returns the function that applies the link to a classifier's scores. If the model has
// one score m for two classes, the link of m is the probability of the second.
func (l Link) Probabilities(width, classes int) (ProbabilityFunc, error) {
	apply, err := l.Compile(width)
	if err != nil {
		return nil, err
	}
	if width == classes {
		return func(dst, scores []float64, _ int) {
			copy(dst, scores)
			apply(dst)
		}, nil
	}
	return func(dst, scores []float64, _ int) {
		seconds := dst[len(dst)/2:]
		for row := range seconds {
			seconds[row] = scores[2*row+1]
		}
		apply(seconds)
		for row, p := range seconds {
			dst[2*row], dst[2*row+1] = 1-p, p
		}
		l.round(dst)
	}, nil
}
