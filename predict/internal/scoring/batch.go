package scoring

import (
	"github.com/stagecraft/stagecraft/internal/vecmath"
	"github.com/stagecraft/stagecraft/types"
)

// A Batch is the vectors that are scored in one call: one of any kind, or several dense ones.
type Batch struct {
	Rows   int
	First  types.Vector
	Values []float64 // the stored values, row after row
}

// Set makes x the batch of rows vectors of one size. Only a single sparse vector has indices.
func (x *Batch) Set(rows, size int, indices []int32, values []float64) {
	x.Rows = rows
	x.Values = values
	x.First.Size = size
	x.First.Indices = indices
	x.First.Values = values[:min(size, len(values))]
}

// Vector lends one row.
func (x *Batch) Vector(row int) types.Vector {
	if row == 0 {
		return x.First
	}
	return types.Dense(x.Values[row*x.First.Size:][:x.First.Size]...)
}

// Apply sets dst to the outputs of m for each row.
func (x *Batch) Apply(dst []float64, m *vecmath.Affine, w *Workspace) {
	if x.Rows == 1 {
		m.Apply(dst, &x.First)
	} else {
		m.ApplyDense(dst, x.Values, &w.Affine)
	}
}

// A Workspace is the buffers of one stage on one worker.
type Workspace struct {
	Layers [2][]float64 // for the values that a model passes through
	Affine vecmath.Scratch
	Trees  any // belongs to package trees

	parts   []Workspace // of the models that this one is made of
	batch   Batch
	recoded Batch
	results [][]float64 // by output: the values of the chunk's rows
	spare   [][]float64 // by output: memory for the results that no column holds
}

// Through returns the outputs of m for x, which it keeps in w.Layers[i].
func (w *Workspace) Through(i int, m *vecmath.Affine, x *Batch) []float64 {
	w.Layers[i] = Resize(w.Layers[i], x.Rows*m.Outputs())
	x.Apply(w.Layers[i], m, w)
	return w.Layers[i]
}

// Resize returns a slice of n values that mean nothing, in buffer's memory if that has room.
func Resize[T any](buffer []T, n int) []T {
	if n > cap(buffer) {
		return make([]T, n)
	}
	return buffer[:n]
}
