package predict

import (
	"github.com/stagecraft/stagecraft/internal/vecmath"
	"github.com/stagecraft/stagecraft/types"
)

// A batch is the vectors that are scored in one call: one of any kind, or several dense ones.
type batch struct {
	rows   int
	first  types.Vector
	values []float64 // the stored values, row after row
}

func (x *batch) set(rows, size int, indices []int32, values []float64) {
	x.rows, x.values = rows, values
	x.first.Size, x.first.Indices, x.first.Values = size, indices, values[:min(size, len(values))]
}

func (x *batch) vector(row int) types.Vector {
	if row == 0 {
		return x.first
	}
	return types.Dense(x.values[row*x.first.Size:][:x.first.Size]...)
}

// apply sets dst to the outputs of m for each row.
func (x *batch) apply(dst []float64, m *vecmath.Affine, w *workspace) {
	if x.rows == 1 {
		m.Apply(dst, &x.first)
	} else {
		m.ApplyDense(dst, x.values, &w.affine)
	}
}
