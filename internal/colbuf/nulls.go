package colbuf

import (
	"iter"
	"math/bits"

	"github.com/stagecraft/stagecraft/types"
)

// HasNulls reports whether any row is null.
func (c *Column) HasNulls() bool { return len(c.nulls) > 0 }

// IsNull reports whether row i is null.
func (c *Column) IsNull(i int) bool {
	return uint(i>>6) < uint(len(c.nulls)) && c.nulls[i>>6]>>(i&63)&1 != 0
}

// SetNull makes the existing row i null.
func (c *Column) SetNull(i int) {
	c.coverNulls(i>>6 + 1)
	c.nulls[i>>6] |= 1 << (i & 63)
}

// CopyNulls makes each row null that is null in from, which has no more rows than c.
func (c *Column) CopyNulls(from *Column) {
	c.coverNulls(len(from.nulls))
	for i, word := range from.nulls {
		c.nulls[i] |= word
	}
}

func (c *Column) coverNulls(words int) {
	for len(c.nulls) < words {
		c.nulls = append(c.nulls, 0)
	}
}

// AppendNull appends a null row.
func (c *Column) AppendNull() {
	switch {
	case c.width > 0:
		clear(c.grow(1))
	case c.holdsText():
		c.AppendText("")
	case c.kind == types.KindVector:
		c.EndVector(0)
	case c.holdsLists():
		c.EndRow()
	default:
		for _, field := range c.children {
			field.AppendNull()
		}
		c.rows++
	}
	c.SetNull(c.rows - 1)
}

// Nulls yields the null rows in order.
func (c *Column) Nulls() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range c.nulls {
			for ; word != 0; word &= word - 1 {
				if !yield(i<<6 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// NextNull returns the first null row at or after i, or Len if there is none.
func (c *Column) NextNull(i int) int {
	for ; i>>6 < len(c.nulls); i = i&^63 + 64 {
		if word := c.nulls[i>>6] >> (i & 63); word != 0 {
			return i + bits.TrailingZeros64(word)
		}
	}
	return c.rows
}

// HasNullsIn reports whether any row from start to below end is null.
func (c *Column) HasNullsIn(start, end int) bool {
	if !c.HasNulls() {
		return false
	}
	for range c.NullsIn(start, end) {
		return true
	}
	return false
}

// NullsIn yields the null rows from start to below end, counted from start.
func (c *Column) NullsIn(start, end int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := start; i < end && i>>6 < len(c.nulls); i++ {
			word := c.nulls[i>>6] >> (i & 63)
			if word == 0 {
				i |= 63 // the rest of this word has no null
				continue
			}
			i += bits.TrailingZeros64(word)
			if i < end && !yield(i-start) {
				return
			}
		}
	}
}
