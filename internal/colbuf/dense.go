package colbuf

import (
	"slices"

	"github.com/stagecraft/stagecraft/types"
)

// A denseRun is the leading rows of a vector column that were appended as dense vectors of one size.
// Their cells are the same from chunk to chunk, so they are written once.
type denseRun struct {
	rows, size int
	written    int           // how many rows have such a cell, within the capacity of cells
	layout     *vectorLayout // as last exported
}

// Dense returns the values of a vector column, row after row, if it has rows and they are all dense
// vectors of one size above 0. A loop over them is faster than a call of [Column.Vector] for each.
func (c *Column) Dense() (values []float64, size int, ok bool) {
	if len(c.values) == 0 || len(c.indices) > 0 {
		return nil, 0, false
	}
	size, ok = c.oneSize()
	if !ok || len(c.values) != c.rows*size {
		return nil, 0, false
	}
	return c.values, size, true
}

// GrowDense appends n dense vectors of one size and returns their values, row after row.
// The caller must set every one.
func (c *Column) GrowDense(n, size int) []float64 {
	c.MustBe(types.KindVector)
	start := len(c.values)
	c.values = slices.Grow(c.values, n*size)[:start+n*size]
	c.endDense(n, size)
	return c.values[start:]
}

// endDense makes n dense rows of the last n*size values.
func (c *Column) endDense(n, size int) {
	first, end := c.rows, c.rows+n
	if c.rows == 0 && size != c.run.size {
		c.run = denseRun{size: size}
	}
	if c.rows == c.run.rows && size == c.run.size {
		first = min(c.run.written, end)
		c.run.rows = end
		c.run.written = max(c.run.written, end)
	}
	c.cells, c.rows = slices.Grow(c.cells, n)[:end+1], end
	for row := first + 1; row <= end; row++ {
		c.cells[row] = VectorEnd{len(c.values) - (end-row)*size, len(c.indices), size}
	}
}

func (c *Column) resetVectors() {
	if len(c.cells)-1 > c.run.rows { // the later rows have cells of their own
		c.run.written = c.run.rows
	}
	c.cells = c.cells[:1]
	c.values = c.values[:0]
	c.indices = c.indices[:0]
	c.run.rows = 0
}
