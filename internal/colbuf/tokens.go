package colbuf

import "slices"

// Separators has 1 for each byte at which [Column.AppendSplit] cuts, and 0 for the others.
type Separators [256]uint8

// AppendSplit appends each part of text between separators as a row of a column of strings or
// bytes. It keeps empty parts, so there is one more row than there are separators.
func (c *Column) AppendSplit(text []byte, separators *Separators) {
	const piece = 256 // bounds the room that is reserved for rows
	c.data = slices.Grow(c.data, len(text))
	for ; len(text) > piece; text = text[piece:] {
		c.split(text[:piece], separators)
	}
	c.split(text, separators)
	c.offsets = append(c.offsets, len(c.data))
	c.rows = len(c.offsets) - 1
}

// split has no branch that depends on the text: it writes every byte and every end, and then keeps one.
func (c *Column) split(text []byte, separators *Separators) {
	c.offsets = slices.Grow(c.offsets, 256)
	data, ends := c.data[:cap(c.data)], (*[256]int)(c.offsets[len(c.offsets):][:256])
	size, rows := len(c.data), 0
	_ = separators[0]
	for _, b := range text {
		data[size], ends[uint8(rows)] = b, size
		cut := int(separators[b])
		size += (cut ^ 1)
		rows += cut
	}
	c.data = c.data[:size]
	c.offsets = c.offsets[:len(c.offsets)+rows]
}

// AppendTexts appends the given rows of another column of strings or bytes. It is fastest for short ones.
func (c *Column) AppendTexts(from *Column, rows []int) {
	const short = 16
	data, source, bounds := c.data, from.data, from.offsets
	c.offsets = slices.Grow(c.offsets, len(rows))[:len(c.offsets)+len(rows)]
	ends := c.offsets[c.rows+1:][:len(rows)]
	for k, row := range rows {
		start, end, at := bounds[row], bounds[row+1], len(data)
		if end-start <= short && start+short <= len(source) && at+short <= cap(data) {
			*(*[short]byte)(data[at : at+short]) = [short]byte(source[start : start+short])
			data = data[:at+end-start]
		} else {
			data = append(data, source[start:end]...)
		}
		ends[k] = len(data)
	}
	for k := 0; from.HasNulls() && k < len(rows); k++ {
		if from.IsNull(rows[k]) {
			c.SetNull(c.rows + k)
		}
	}
	c.data = data
	c.rows += len(rows)
}

// ReserveTexts makes room in a column of text for more rows, of so many bytes in all. Growing once
// leaves no outgrown copies behind, which for a huge row would take several times its memory.
func (c *Column) ReserveTexts(rows, bytes int) {
	c.offsets = slices.Grow(c.offsets, rows)
	c.data = slices.Grow(c.data, bytes)
}
