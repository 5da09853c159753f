package vecmath

import (
	"slices"

	"github.com/tphakala/simd/f64"

	"github.com/stagecraft/stagecraft/types"
)

// A Scratch is the memory of [Affine.ApplyDense]. The zero value is ready.
type Scratch struct{ in, out planes }

// planes holds vectors slot by slot, so that one instruction can work on several of them.
type planes struct {
	values []float64
	slots  [][]float64 // views of values
}

// resize makes room for rows vectors of one size, and reports whether that changed the shape.
func (p *planes) resize(rows, size int) bool {
	if len(p.slots) == size && len(p.values) == rows*size {
		return false
	}
	p.values = slices.Grow(p.values[:0], rows*size)[:rows*size]
	p.slots = slices.AppendSeq(p.slots[:0], slices.Chunk(p.values, rows))
	return true
}

// BatchRows is how many vectors make a batch. A batch is small, so that the CPU can fetch the next
// one from memory while it works on this one.
const BatchRows = 64

// ApplyDense is Apply for dense vectors whose values follow one another, as their results do in dst.
// It gives the same bits.
func (m *Affine) ApplyDense(dst, values []float64, s *Scratch) {
	size, outputs := m.inputs, len(m.bias)
	if outputs == 1 {
		dots(dst, values, m.weights, m.bias[0])
		return
	}
	for m.Transposes() && len(dst) >= group*outputs {
		rows := min(len(dst)/outputs, BatchRows)
		slots := s.Transpose(values[:rows*size], size)
		s.out.resize(rows, outputs)
		for i, sums := range s.out.slots {
			f64.VecMat(sums, m.rows[i], slots, rows)
		}
		f64.InterleaveN(dst, s.out.slots)
		dst = dst[rows*outputs:]
		values = values[rows*size:]
	}
	for len(dst) >= group*outputs {
		m.applyGroup(dst, values)
		dst = dst[group*outputs:]
		values = values[group*size:]
	}
	for len(dst) > 0 {
		m.Apply(dst[:outputs], &types.Vector{Size: size, Values: values[:size]})
		dst = dst[outputs:]
		values = values[size:]
	}
}

// Transposes reports whether the map has enough outputs for [Scratch.Transpose] to pay. Longer
// vectors cost more for each value to transpose, so they need more outputs.
func (m *Affine) Transposes() bool { return m.Outputs() >= min(16, m.inputs/10+1) }

// applyGroup is ApplyDense for the first group of vectors.
func (m *Affine) applyGroup(dst, values []float64) {
	n, outputs := m.inputs, len(m.rows)
	p, q, r, s := values[:n], values[n:][:n], values[2*n:][:n], values[3*n:][:n]
	for i, weights := range m.rows {
		var a, b, c, d float64
		for k, w := range weights[:n] {
			a, b, c, d = a+float64(p[k]*w), b+float64(q[k]*w), c+float64(r[k]*w), d+float64(s[k]*w)
		}
		bias := m.bias[i]
		dst[i], dst[outputs+i], dst[2*outputs+i], dst[3*outputs+i] = a+bias, b+bias, c+bias, d+bias
	}
}

// Transpose returns the first slot of each dense vector in values, then the second, and so on, and
// last a 1 for each, to take a bias. The result is in s's memory.
func (s *Scratch) Transpose(values []float64, size int) []float64 {
	if s.in.resize(len(values)/size, size+1) {
		for row := range s.in.slots[size] {
			s.in.slots[size][row] = 1
		}
	}
	f64.DeinterleaveN(s.in.slots[:size], values)
	return s.in.values
}
