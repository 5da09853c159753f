package gonumio_test

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/io/gonumio"
	"github.com/stagecraft/stagecraft/types"
)

func matrixOf[T any](vectors ...T) (*mat.Dense, error) {
	return gonumio.Matrix(check.Must(frame.New(frame.Col("v", vectors))), "v")
}

func TestMatrices(t *testing.T) {
	m := check.Must(matrixOf(types.Dense(1, 2, 3), types.Sparse(3, []int32{1}, []float64{5})))
	check.Equal(t, m.RawMatrix().Data, []float64{1, 2, 3, 0, 5, 0})
	transposed := check.Must(frame.New(gonumio.Col("v", m.T())))
	check.Equal(t, check.Must(frame.Values[types.Vector](transposed, "v")), []types.Vector{types.Dense(1, 0), types.Dense(2, 5), types.Dense(3, 0)})

	check.Error(t, check.Err(matrixOf(types.Dense(1), types.Dense(1, 2))), "row 2 has a vector of size 2")
	check.Error(t, check.Err(matrixOf(new(types.Dense(1)), nil)), "row 2", "null")
	check.Error(t, check.Err(matrixOf[types.Vector]()), "no values")
	check.Error(t, check.Err(matrixOf(slices.Repeat([]types.Vector{types.Sparse(1<<30, nil, nil)}, 3)...)), "above the limit")
}

func TestVectorsAreCopied(t *testing.T) {
	v := types.Dense(1, 2)
	gonumio.VecDense(v).SetVec(0, 9)
	check.Equal(t, v, types.Dense(1, 2))
	check.Equal(t, gonumio.Vector(gonumio.VecDense(types.Sparse(2, []int32{1}, []float64{4}))), types.Dense(0, 4))
	check.Equal(t, gonumio.Vector(mat.NewDense(2, 2, []float64{1, 2, 3, 4}).ColView(1)), types.Dense(2, 4))
	check.Equal(t, gonumio.Vector(gonumio.VecDense(types.Dense())).Size, 0)
}
