// Package column is what a stage's kernel reads and writes: a few thousand rows of one column.
//
// A [Column] is read by row and written by appending. A string that a read returns is the caller's
// to keep. A slice is lent: it must not be changed, and it lasts until the kernel returns. A call
// that does not suit the column's type panics, which the engine reports as the stage's error.
//
// Most stages need no kernel: package unary makes one of a plain function.
package column

import (
	"slices"
	"time"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

// ErrNull is wrapped by the error for a null that meets a Go type that cannot hold one.
var ErrNull = colbuf.ErrNull

// A Column is a reusable buffer of values of one type. It is not safe for concurrent use.
type Column colbuf.Column

func (c *Column) buffer() *colbuf.Column { return (*colbuf.Column)(c) }

// Type returns the column's type.
func (c *Column) Type() types.DataType { return c.buffer().Type() }

// Len returns the number of rows.
func (c *Column) Len() int { return c.buffer().Len() }

// HasNulls reports whether any row is null.
func (c *Column) HasNulls() bool { return c.buffer().HasNulls() }

// IsNull reports whether row i is null.
func (c *Column) IsNull(i int) bool { return c.buffer().IsNull(i) }

// SetNull makes the existing row i null.
func (c *Column) SetNull(i int) { c.buffer().SetNull(i) }

// CopyNulls makes each row null that is null in from, which has no more rows than c.
func (c *Column) CopyNulls(from *Column) { c.buffer().CopyNulls(from.buffer()) }

// AppendNull appends a null row.
func (c *Column) AppendNull() { c.buffer().AppendNull() }

// A Number is a Go integer or float.
type Number = colbuf.Number

// Values lends the values of a column of Ts. Those in null rows mean nothing.
func Values[T Number](c *Column) []T { return colbuf.Values[T](c.buffer()) }

// Grow appends n zeros to a column of Ts, and returns them for the caller to set.
func Grow[T Number](c *Column, n int) []T {
	added := colbuf.Grow[T](c.buffer(), n)
	clear(added)
	return added
}

// Bools lends the values of a boolean column. Those in null rows mean nothing.
func (c *Column) Bools() []bool { return c.buffer().Bools() }

// AppendBool appends a row to a boolean column.
func (c *Column) AppendBool(value bool) { c.buffer().AppendBool(value) }

// Text returns a copy of row i of a column of strings, bytes or decimals.
func (c *Column) Text(i int) string { return string(c.RawBytes(i)) }

// RawBytes is like [Column.Text], but lends the bytes and so allocates nothing.
func (c *Column) RawBytes(i int) types.RawBytes {
	c.buffer().MustHoldText()
	return slices.Clip(c.buffer().Bytes(i))
}

// AppendText appends a row to a column of strings or bytes.
func (c *Column) AppendText(text string) {
	c.buffer().MustHoldText()
	c.buffer().AppendText(text)
}

// AppendBytes is [Column.AppendText] for a slice, which it copies.
func (c *Column) AppendBytes(text []byte) { c.AppendText(colbuf.AsString(text)) }

// Time returns row i of a date or timestamp column, in UTC.
func (c *Column) Time(i int) time.Time { return c.buffer().Time(i) }

// AppendTime appends a row to a date or timestamp column, or fails if the column cannot hold it.
func (c *Column) AppendTime(t time.Time) error { return c.buffer().AppendTime(t) }

// Duration returns row i of a duration column, or fails if it is too long for Go.
func (c *Column) Duration(i int) (time.Duration, error) { return c.buffer().Duration(i) }

// AppendDuration appends a row to a duration column.
func (c *Column) AppendDuration(d time.Duration) error { return c.buffer().AppendDuration(d) }

// Vector lends row i of a vector column.
func (c *Column) Vector(i int) types.Vector {
	c.buffer().MustBe(types.KindVector)
	return c.buffer().Vector(i)
}

// AppendVector appends a copy of v to a vector column, or fails if v is malformed.
func (c *Column) AppendVector(v types.Vector) error {
	c.buffer().MustBe(types.KindVector)
	if err := v.Check(); err != nil {
		return err
	}
	c.buffer().AppendVector(v)
	return nil
}

// Child returns an array's elements (0), a map's keys (0) or values (1), or a struct's field k.
func (c *Column) Child(k int) *Column { return (*Column)(c.buffer().Child(k)) }

// Span returns the rows of the children that make up row i of an array or map column.
func (c *Column) Span(i int) (start, end int) { return c.buffer().Span(i) }

// EndRow appends a row to an array, map or struct column. The row holds what was appended to the
// children since the last one: as many keys as values, or one value for each field.
func (c *Column) EndRow() { c.buffer().EndRow() }
