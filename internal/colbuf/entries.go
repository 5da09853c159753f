package colbuf

import "slices"

// EntryRoom lends room for n entries after the last row of a vector column, for a kernel that
// builds a row in place and then calls [Column.AppendRoom]. What the room holds means nothing.
func (c *Column) EntryRoom(n int) (indices []int32, values []float64) {
	if cap(c.values)-len(c.values) < n || cap(c.indices)-len(c.indices) < n {
		c.indices, c.values = slices.Grow(c.indices, n), slices.Grow(c.values, n)
	}
	return c.indices[len(c.indices):][:n], c.values[len(c.values):][:n]
}

// AppendRoom appends a vector made of the first stored entries of [Column.EntryRoom], whose slots
// ascend. If stored equals size the vector is dense, and the indices are ignored.
func (c *Column) AppendRoom(stored, size int) {
	c.values = c.values[:len(c.values)+stored]
	if stored != size {
		c.indices = c.indices[:len(c.indices)+stored]
	}
	c.cells = append(c.cells, VectorEnd{len(c.values), len(c.indices), size})
	c.rows++
}

// AppendVectors appends n vectors of one size that store equally many entries, given row after row.
// If those are all the slots, the vectors are dense and the indices are ignored.
func (c *Column) AppendVectors(n, size int, indices []int32, values []float64) {
	stored := len(values) / n
	if stored == size {
		copy(c.GrowDense(n, size), values)
		return
	}
	end := VectorEnd{len(c.values), len(c.indices), size}
	c.indices = append(c.indices, indices...)
	c.values = append(c.values, values...)
	c.cells = slices.Grow(c.cells, n)[:len(c.cells)+n]
	added := c.cells[c.rows+1:]
	for row := range added {
		end.Values += stored
		end.Indices += stored
		added[row] = end
	}
	c.rows += n
}

// Entries returns the number of values that the rows of a vector column store.
func (c *Column) Entries() int { return len(c.values) }

// VectorParts returns the fields of [Column.Vector], with no indices for a dense row. They stay in
// registers, which matters to a kernel that does little with each vector.
func (c *Column) VectorParts(i int) (size int, indices []int32, values []float64) {
	start, end := &c.cells[i], &c.cells[i+1]
	return end.Size, c.indices[start.Indices:end.Indices], c.values[start.Values:end.Values]
}
