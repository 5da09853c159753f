package vecmath

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tphakala/simd/f64"

	"github.com/stagecraft/stagecraft/types"
)

// group is the number of outputs, or of vectors, that are summed at once, in registers.
const group = 4

// An Affine computes W·x + b. It is immutable.
type Affine struct {
	inputs  int
	rows    [][]float64 // output by output: the weights, and then the bias unless it is 0
	weights []float64   // slot by slot, and padded so that a group can be read from any of them
	every   []int32     // the slots of a dense vector
	bias    []float64
}

// Width returns the length that all rows share, or an error if they differ or hold nothing.
func Width[T any](rows [][]T) (int, error) {
	if len(rows) == 0 || len(rows[0]) == 0 {
		return 0, errors.New("there are no values")
	}
	for i, row := range rows {
		if len(row) != len(rows[0]) {
			return 0, fmt.Errorf("row %d has %d values and row 0 has %d; want as many", i, len(row), len(rows[0]))
		}
	}
	return len(rows[0]), nil
}

// NewAffine returns the map with an output for each row of weights. It may keep its arguments.
func NewAffine(weights [][]float64, bias []float64) (*Affine, error) {
	inputs, err := Width(weights)
	if err != nil {
		return nil, err
	}
	if len(bias) != len(weights) {
		return nil, fmt.Errorf("there are %d rows and %d intercepts; want as many", len(weights), len(bias))
	}
	if len(weights) == 1 {
		return &Affine{inputs: inputs, weights: weights[0], bias: bias}, nil
	}
	m := &Affine{
		inputs:  inputs,
		rows:    slices.Clone(weights),
		weights: make([]float64, len(weights)*inputs+group),
		every:   make([]int32, inputs),
		bias:    bias,
	}
	for slot := range inputs {
		m.every[slot] = int32(slot)
		for i, row := range weights {
			m.weights[slot*len(weights)+i] = row[slot]
		}
	}
	for i, row := range weights {
		if bias[i] != 0 {
			m.rows[i] = append(slices.Clip(row), bias[i])
		}
	}
	return m, nil
}

// Inputs returns the size of the vectors that the map takes.
func (m *Affine) Inputs() int { return m.inputs }

// Outputs returns the number of values that it gives.
func (m *Affine) Outputs() int { return len(m.bias) }

// Apply sets dst, of length Outputs, from v, of size Inputs.
func (m *Affine) Apply(dst []float64, v *types.Vector) {
	outputs := len(m.bias)
	slots := v.Indices
	switch {
	case outputs == 1 && v.IsDense():
		dots(dst[:1], v.Values, m.weights, m.bias[0])
		return
	case outputs == 1:
		dst[0] = sparseDot(m.weights, v) + m.bias[0]
		return
	case v.IsDense() && outputs >= 2*group:
		f64.VecMat(dst[:outputs], v.Values, m.weights, outputs)
		for i, bias := range m.bias {
			dst[i] += bias
		}
		return
	case v.IsDense():
		slots = m.every
	}
	slots = slots[:len(v.Values)]
	for first := 0; first < outputs; first += group {
		var sums [group]float64
		sums[0], sums[1], sums[2], sums[3] = sumGroup(m.weights[first:], outputs, slots, v.Values)
		for i, bias := range m.bias[first:min(first+group, outputs)] {
			dst[first+i] = sums[i] + bias
		}
	}
}

// sumGroup returns, for each i of a group, the sum over k of x[k] * weights[slots[k]*stride+i].
func sumGroup(weights []float64, stride int, slots []int32, x []float64) (a, b, c, d float64) {
	for k, slot := range slots {
		value := x[k]
		w := (*[group]float64)(weights[int(slot)*stride:])
		a, b, c, d = a+float64(value*w[0]), b+float64(value*w[1]), c+float64(value*w[2]), d+float64(value*w[3])
	}
	return a, b, c, d
}

func sparseDot(w []float64, v *types.Vector) (sum float64) {
	for k, slot := range v.Indices[:len(v.Values)] {
		sum += float64(v.Values[k] * w[slot])
	}
	return sum
}

// dots sets dst to bias plus the product of w with each dense vector in values. It keeps four
// partial sums, so that one addition need not wait for the last.
func dots(dst, values, w []float64, bias float64) {
	for row := range dst {
		var a, b, c, d float64
		x := values[row*len(w):][:len(w)]
		i := 0
		for ; i < len(w)-3; i += 4 {
			a, b, c, d = a+float64(x[i]*w[i]), b+float64(x[i+1]*w[i+1]), c+float64(x[i+2]*w[i+2]), d+float64(x[i+3]*w[i+3])
		}
		for ; i < len(w); i++ {
			a += float64(x[i] * w[i])
		}
		dst[row] = (a + b) + (c + d) + bias
	}
}
