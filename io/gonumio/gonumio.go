// Package gonumio copies vectors to and from the types of gonum's package mat.
package gonumio

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/types"
)

// maxCells bounds a matrix at 16 GiB, which wide sparse vectors soon pass.
const maxCells int64 = 1 << 31

// Matrix returns a column of vectors as a matrix with a row for each. They must have one size, none
// may be null, and there must be at least one cell and at most 2³¹.
func Matrix(df *frame.Frame, column string) (*mat.Dense, error) {
	vectors, err := frame.Values[types.Vector](df, column)
	if err != nil {
		return nil, err
	}
	if len(vectors) == 0 || vectors[0].Size == 0 {
		return nil, fmt.Errorf("column %q: %w", column, errEmpty)
	}
	size := vectors[0].Size
	if int64(len(vectors))*int64(size) > maxCells {
		return nil, fmt.Errorf("column %q has %d vectors of size %d, above the limit of %d cells", column, len(vectors), size, maxCells)
	}
	cells := make([]float64, 0, len(vectors)*size)
	for row, v := range vectors {
		if v.Size != size {
			return nil, fmt.Errorf("column %q: row %d has a vector of size %d, but row 1 has one of %d", column, row+1, v.Size, size)
		}
		cells = v.AppendDense(cells)
	}
	return mat.NewDense(len(vectors), size, cells), nil
}

var errEmpty = errors.New("it has no values, and gonum has no empty matrix")

// Col returns the rows of m as a column of dense vectors, for [frame.New].
func Col(name string, m mat.Matrix) frame.Series {
	rows, _ := m.Dims()
	vectors := make([]types.Vector, rows)
	for row := range vectors {
		vectors[row] = types.Dense(mat.Row(nil, row, m)...)
	}
	return frame.Col(name, vectors)
}

// VecDense returns a copy of v with every slot. For a vector of size 0 that is the empty VecDense.
func VecDense(v types.Vector) *mat.VecDense {
	if v.Size == 0 {
		return new(mat.VecDense)
	}
	return mat.NewVecDense(v.Size, v.AppendDense(nil))
}

// Vector returns a dense copy of v.
func Vector(v mat.Vector) types.Vector {
	values := make([]float64, v.Len())
	for i := range values {
		values[i] = v.AtVec(i)
	}
	return types.Dense(values...)
}
