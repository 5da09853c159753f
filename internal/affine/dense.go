package affine

import (
	"slices"

	"github.com/tphakala/simd/f64"

	"github.com/stagecraft/stagecraft/types"
)

// A Scratch is the memory of [Map.ApplyDense]. The zero value is ready.
type Scratch struct{ in, out planes }

// planes holds vectors slot by slot, so that one instruction can work on several of them.
type planes struct {
	values []float64
	slots  [][]float64 // views of values
}

func (p *planes) resize(rows, size int) {
	if len(p.slots) != size || len(p.values) != rows*size {
		p.values = slices.Grow(p.values[:0], rows*size)[:rows*size]
		p.slots = slices.AppendSeq(p.slots[:0], slices.Chunk(p.values, rows))
	}
}

// BatchRows is how many vectors make a batch: few enough that the next ones arrive from memory meanwhile.
const BatchRows = 64

// ApplyDense is Apply for dense vectors whose values follow one another, as their results do in dst.
// It gives the same bits.
func (m *Map) ApplyDense(dst, values []float64, s *Scratch) {
	size, outputs := m.inputs, len(m.bias)
	if outputs == 1 {
		dots(dst, values, m.weights, m.bias[0])
		return
	}
	for m.Transposes() && len(dst) >= group*outputs {
		rows := min(len(dst)/outputs, BatchRows)
		m.ApplyByOutput(values[:rows*size], s)
		f64.InterleaveN(dst, s.out.slots)
		dst, values = dst[rows*outputs:], values[rows*size:]
	}
	for ; len(dst) >= group*outputs; dst, values = dst[group*outputs:], values[group*size:] {
		m.applyGroup(dst, values)
	}
	for ; len(dst) > 0; dst, values = dst[outputs:], values[size:] {
		m.Apply(dst[:outputs], &types.Vector{Size: size, Values: values[:size]})
	}
}

// Transposes reports whether the map has outputs enough to pay for [Map.ApplyByOutput], which costs
// the more a value the longer the vectors are.
func (m *Map) Transposes() bool { return m.Outputs() >= min(16, m.inputs/10+1) }

// applyGroup is ApplyDense for the first group of vectors.
func (m *Map) applyGroup(dst, values []float64) {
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

// ApplyByOutput is ApplyDense for one batch. It returns the first output of every vector, then the
// second, and so on, in s's memory.
func (m *Map) ApplyByOutput(values []float64, s *Scratch) []float64 {
	rows := len(values) / m.inputs
	s.in.resize(rows, m.inputs)
	s.out.resize(rows, len(m.bias))
	f64.DeinterleaveN(s.in.slots, values)
	for i, sums := range s.out.slots {
		f64.VecMat(sums, m.rows[i], s.in.values, rows)
	}
	for i, sums := range s.out.slots {
		if m.bias[i] != 0 {
			f64.AddScalar(sums, sums, m.bias[i])
		}
	}
	return s.out.values
}
