package sparkio

import (
	"errors"
	"slices"

	"github.com/stagecraft/stagecraft/internal/jsonx"
	"github.com/stagecraft/stagecraft/types"
)

const doubleBytes = 8

// vector returns the named cell as a dense vector.
func (t table) vector(name string) []float64 { return t.dense(cell[types.Vector](t, name)) }

func (d *data) dense(v types.Vector) []float64 {
	if v.IsDense() {
		return v.Values
	}
	if !d.spend(doubleBytes * int64(v.Size)) {
		return nil
	}
	return v.AppendDense(nil)
}

// vectorParam turns a param that holds a vector into a list of numbers.
func vectorParam(value []byte) ([]byte, error) {
	const maxSize = 1 << 24
	var saved struct {
		Type    int       `json:"type"`
		Size    int       `json:"size"`
		Indices []int32   `json:"indices"`
		Values  []float64 `json:"values"`
	}
	if err := jsonx.Unmarshal(value, &saved); err != nil {
		return nil, err
	}
	v := types.Dense(saved.Values...)
	if saved.Type == 0 {
		v = types.Sparse(saved.Size, saved.Indices, saved.Values)
	}
	if err := v.Check(); err != nil {
		return nil, err
	}
	if v.Size > maxSize {
		return nil, errors.New("it has more than 2^24 slots, the limit for a param")
	}
	return jsonx.Marshal(v.AppendDense(nil))
}

// A savedMatrix lists its values line by line. A line is a column or, if the matrix is transposed, a row.
// In a sparse matrix, ColPtrs says where each line starts in Values, and RowIndices gives each value's
// place within its line.
type savedMatrix struct {
	Type                int8 // 0 if sparse
	NumRows, NumCols    int32
	ColPtrs, RowIndices *[]int32
	Values              []float64
	IsTransposed        bool
}

// matrix returns the rows of the named cell.
func (t table) matrix(name string) [][]float64 { return t.rowsOf(cell[savedMatrix](t, name)) }

// transposed returns the columns of the named cell.
func (t table) transposed(name string) [][]float64 {
	m := cell[savedMatrix](t, name)
	m.NumRows, m.NumCols = m.NumCols, m.NumRows
	m.IsTransposed = !m.IsTransposed
	return t.rowsOf(m)
}

func (d *data) rowsOf(m savedMatrix) [][]float64 {
	height, width := int(m.NumRows), int(m.NumCols)
	if height == 0 || width == 0 {
		return nil
	}
	if !d.require(m.isWhole(), "a matrix of %d by %d has values or indices that do not fit", height, width) {
		return nil
	}
	const sliceBytes = 24
	size := sliceBytes * int64(height)
	if m.Type == 0 { // a dense matrix was counted with its table
		size += doubleBytes * min(int64(height)*int64(width), maxDataBytes)
	}
	if !d.spend(size) {
		return nil
	}
	values := make([]float64, height*width)
	lines, length := m.lines()
	for line := range lines {
		for at, value := range m.line(line, length).Stored() {
			if m.IsTransposed {
				values[line*width+at] = value
			} else {
				values[at*width+line] = value
			}
		}
	}
	return slices.Collect(slices.Chunk(values, width))
}

func (m *savedMatrix) lines() (count, length int) {
	if m.IsTransposed {
		return int(m.NumRows), int(m.NumCols)
	}
	return int(m.NumCols), int(m.NumRows)
}

func (m *savedMatrix) line(i, length int) types.Vector {
	if m.Type != 0 {
		return types.Dense(m.Values[i*length:][:length]...)
	}
	start, end := (*m.ColPtrs)[i], (*m.ColPtrs)[i+1]
	return types.Sparse(length, (*m.RowIndices)[start:end], m.Values[start:end])
}

func (m *savedMatrix) isWhole() bool {
	lines, length := m.lines()
	switch {
	case lines < 0 || length < 0:
		return false
	case m.Type != 0:
		return int64(lines)*int64(length) == int64(len(m.Values))
	case m.ColPtrs == nil || m.RowIndices == nil || len(*m.ColPtrs) != lines+1 || len(*m.RowIndices) != len(m.Values):
		return false
	}
	starts := *m.ColPtrs
	if starts[0] != 0 || int(starts[lines]) != len(m.Values) || !slices.IsSorted(starts) {
		return false
	}
	for i := range lines {
		if m.line(i, length).Check() != nil {
			return false
		}
	}
	return true
}
