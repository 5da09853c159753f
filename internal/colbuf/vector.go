package colbuf

import "github.com/stagecraft/stagecraft/types"

// A VectorEnd says where a row ends in a vector column's values and indices, and what its size is.
// A dense row has no indices.
type VectorEnd struct{ Values, Indices, Size int }

// Vectors returns every row of a vector column: row i lies between ends[i] and ends[i+1].
func (c *Column) Vectors() (ends []VectorEnd, indices []int32, values []float64) {
	return c.cells, c.indices, c.values
}

// Vector returns row i of a vector column.
func (c *Column) Vector(i int) types.Vector {
	start, end := &c.cells[i], &c.cells[i+1]
	return types.Vector{
		Size:    end.Size,
		Indices: c.indices[start.Indices:end.Indices:end.Indices],
		Values:  c.values[start.Values:end.Values:end.Values],
	}
}

// oneSize returns the size of the vectors, if there are rows, none is null and all have the same.
func (c *Column) oneSize() (size int, ok bool) {
	if c.rows == 0 || c.HasNulls() {
		return 0, false
	}
	size = c.cells[1].Size
	for _, cell := range c.cells[c.run.rows+1:] {
		if cell.Size != size {
			return 0, false
		}
	}
	return size, true
}

// AppendVector appends a row to a vector column. It trusts that v passes [types.Vector.Check].
func (c *Column) AppendVector(v types.Vector) {
	c.values = append(c.values, v.Values...)
	if !v.IsDense() {
		c.indices = append(c.indices, v.Indices...)
	}
	c.EndVector(v.Size)
}

// AppendEntry adds an entry to the vector that the next [Column.EndVector] ends.
// A vector's slots must ascend.
func (c *Column) AppendEntry(slot int, value float64) {
	c.indices = append(c.indices, int32(slot))
	c.values = append(c.values, value)
}

// EndVector appends a vector of the given size, made of the entries added since the last row.
func (c *Column) EndVector(size int) {
	if last := &c.cells[c.rows]; len(c.values)-last.Values == size {
		c.indices = c.indices[:last.Indices]
	}
	c.cells = append(c.cells, VectorEnd{len(c.values), len(c.indices), size})
	c.rows++
}
