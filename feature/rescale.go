package feature

import (
	"math"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// A rescaler is the kernel of the scalers: slot i becomes (x - shift[i]) * scale[i].
// Without a shift, the slots that a sparse vector leaves out stay zero.
type rescaler struct {
	shift, scale []float64
	target       *rescaleTarget // for MinMaxScaler alone
	ofZero       types.Vector   // the result for a vector with no stored values
}

// A rescaleTarget adds low to each result. Where the scale is zero, all but NaN becomes middle.
type rescaleTarget struct{ low, middle float64 }

// newRescaler returns a stage's Bind function. Shift and target may be nil.
func newRescaler(shift, scale []float64, target *rescaleTarget) pipeline.BindFunc {
	r := &rescaler{shift: shift, scale: scale, target: target, ofZero: types.Vector{Size: len(scale)}}
	for i := range shift {
		if value := r.slot(i, 0); value != 0 {
			r.ofZero.Indices, r.ofZero.Values = append(r.ofZero.Indices, int32(i)), append(r.ofZero.Values, value)
		}
	}
	if 3*len(r.ofZero.Values) > 2*len(scale) { // the dense form is smaller
		r.ofZero = types.Dense(r.ofZero.AppendDense(nil)...)
	}
	return func(b *pipeline.Binder) (pipeline.Kernel, error) {
		return vectorMapKernel(r), bindSlotwise(b, len(scale))
	}
}

// spreadRescaler is a rescaler that may subtract centre, and may divide by spread.
// A spread of zero gives zero.
func spreadRescaler(centre, spread []float64, subtract, divide bool) pipeline.BindFunc {
	scale := make([]float64, len(spread))
	for i, width := range spread {
		if !divide {
			scale[i] = 1
		} else if width != 0 {
			scale[i] = 1 / width
		}
	}
	if !subtract {
		centre = nil
	}
	return newRescaler(centre, scale, nil)
}

func (r *rescaler) slot(i int, x float64) float64 {
	if r.shift == nil {
		return x * r.scale[i]
	}
	y := float64((x - r.shift[i]) * r.scale[i])
	switch {
	case r.target == nil:
		return y
	case r.scale[i] == 0 && !math.IsNaN(x):
		return r.target.middle
	}
	return y + r.target.low
}

func (r *rescaler) dense(out *colbuf.Column, values []float64, size int) error {
	if size != len(r.scale) {
		return errSlotCount(size, len(r.scale))
	}
	results, scale := out.GrowDense(len(values)/size, size), r.scale
	for at := 0; at < len(values); at += size {
		switch to, from := results[at:][:size], values[at:][:size]; {
		case r.shift == nil:
			for i, x := range from {
				to[i] = x * scale[i]
			}
		case r.target == nil:
			for i, shift := range r.shift[:size] {
				to[i] = (from[i] - shift) * scale[i]
			}
		default:
			for i, x := range from {
				to[i] = r.slot(i, x)
			}
		}
	}
	return nil
}

// sparse lays the results of v's stored values over those of zero.
func (r *rescaler) sparse(out *colbuf.Column, v types.Vector) error {
	if v.Size != len(r.scale) {
		return errSlotCount(v.Size, len(r.scale))
	}
	if r.ofZero.IsDense() {
		to := out.GrowDense(1, v.Size)
		copy(to, r.ofZero.Values)
		for k, i := range v.Indices {
			to[i] = r.slot(int(i), v.Values[k])
		}
		return nil
	}
	fixed, next := r.ofZero.Indices, 0
	for k, i := range v.Indices {
		for ; next < len(fixed) && fixed[next] <= i; next++ {
			if fixed[next] < i {
				out.AppendEntry(int(fixed[next]), r.ofZero.Values[next])
			}
		}
		out.AppendEntry(int(i), r.slot(int(i), v.Values[k]))
	}
	for ; next < len(fixed); next++ {
		out.AppendEntry(int(fixed[next]), r.ofZero.Values[next])
	}
	out.EndVector(v.Size)
	return nil
}
