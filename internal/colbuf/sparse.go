package colbuf

import "slices"

// Sparse returns the entries of a vector column, row after row, if it has rows and they are all
// sparse vectors of one size. A loop over them is faster than one for each row.
func (c *Column) Sparse() (indices []int32, values []float64, size int, ok bool) {
	if len(c.indices) != len(c.values) {
		return nil, nil, 0, false
	}
	size, ok = c.oneSize()
	if !ok {
		return nil, nil, 0, false
	}
	return c.indices, c.values, size, true
}

// GrowLike appends vectors with the sizes and slots of those in from, and returns their values, row
// after row. The caller must set every one.
func (c *Column) GrowLike(from *Column) []float64 {
	values, indices := len(c.values), len(c.indices)
	for _, cell := range from.cells[1:] {
		c.cells = append(c.cells, VectorEnd{values + cell.Values, indices + cell.Indices, cell.Size})
	}
	c.values = slices.Grow(c.values, len(from.values))[:values+len(from.values)]
	c.indices = append(c.indices, from.indices...)
	c.rows += from.rows
	return c.values[values:]
}
