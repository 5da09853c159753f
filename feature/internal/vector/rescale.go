package vector

import (
	"math"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/fuse"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// A rescaler is the kernel of the scalers: slot i becomes (x - shift[i]) * scale[i].
// Without a shift, the slots that a sparse vector leaves out stay zero.
type rescaler struct {
	shift, scale []float64
	target       *Target      // for MinMaxScaler alone
	ofZero       types.Vector // the result for a vector with no stored values
}

// A Target adds Low to each result. Where the scale is zero, all but NaN becomes Middle.
type Target struct{ Low, Middle float64 }

// Rescale returns the kernel that turns slot i into (x - shift[i]) * scale[i], and then applies
// target. Shift and target may be nil.
func Rescale(shift, scale []float64, target *Target) pipeline.Kernel {
	r := &rescaler{shift: shift, scale: scale, target: target, ofZero: types.Vector{Size: len(scale)}}
	for i := range shift {
		if value := r.slot(i, 0); value != 0 {
			r.ofZero.Indices = append(r.ofZero.Indices, int32(i))
			r.ofZero.Values = append(r.ofZero.Values, value)
		}
	}
	if 3*len(r.ofZero.Values) > 2*len(scale) { // the dense form is smaller
		r.ofZero = types.Dense(r.ofZero.AppendDense(nil)...)
	}
	return vectorMapKernel(r)
}

func (r *rescaler) slot(i int, x float64) float64 {
	if r.shift == nil {
		return x * r.scale[i]
	}
	y := fuse.Affine{Shift: r.shift[i], Scale: r.scale[i]}.Apply(x)
	switch {
	case r.target == nil:
		return y
	case r.scale[i] == 0 && !math.IsNaN(x):
		return r.target.Middle
	}
	return y + r.target.Low
}

func (r *rescaler) dense(out *colbuf.Column, values []float64, size int) error {
	if size != len(r.scale) {
		return ErrSlotCount(size, len(r.scale))
	}
	results := out.GrowDense(len(values)/size, size)
	scale := r.scale
	for at := 0; at < len(values); at += size {
		switch to, from := results[at:][:size], values[at:][:size]; {
		case r.shift == nil:
			for i, x := range from {
				to[i] = x * scale[i]
			}
		case r.target == nil:
			for i, shift := range r.shift[:size] {
				to[i] = fuse.Affine{Shift: shift, Scale: scale[i]}.Apply(from[i])
			}
		default:
			for i, x := range from {
				to[i] = r.slot(i, x)
			}
		}
	}
	return nil
}

// sparse starts from the result for a vector of zeros, and replaces the slots that v stores.
func (r *rescaler) sparse(out *colbuf.Column, v types.Vector) error {
	if v.Size != len(r.scale) {
		return ErrSlotCount(v.Size, len(r.scale))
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
