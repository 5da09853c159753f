package sqleval

import (
	"errors"
	"time"

	"github.com/stagecraft/stagecraft/feature/internal/decimal"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

// This file has what a rowwise kernel reads its arguments and appends its result with.

func (s *cell) isNull(k int) bool         { return s.in[k].IsNull(s.row) }
func (s *cell) text(k int) string         { return s.in[k].LentText(s.row) }
func (s *cell) int(k int) int             { return int(colbuf.Values[int32](s.in[k])[s.row]) }
func (s *cell) long(k int) int64          { return colbuf.Values[int64](s.in[k])[s.row] }
func (s *cell) double(k int) float64      { return colbuf.Values[float64](s.in[k])[s.row] }
func (s *cell) time(k int) time.Time      { return s.in[k].Time(s.row) }
func (s *cell) span(k int) (from, to int) { return s.in[k].Span(s.row) }

// decimals returns the first one or two arguments, which are decimals.
func (s *cell) decimals() (a, b *decimal.Number) {
	pair := stateOf[[2]decimal.Number](s)
	for k, in := range s.in {
		pair[k].Parse(in.LentText(s.row))
	}
	return &pair[0], &pair[1]
}

func (s *cell) putNull() error {
	s.out.AppendNull()
	return nil
}

func (s *cell) putBool(value bool) error {
	s.out.AppendBool(value)
	return nil
}

func (s *cell) put[T colbuf.Number](value T) error {
	colbuf.Grow[T](s.out, 1)[0] = value
	return nil
}

func (s *cell) putInt(value int) error { return s.put(int32(value)) }

// maxTextBytes bounds a text that a function builds, since a short expression can ask for a huge one.
const maxTextBytes = 64 << 20

var errTooLong = errors.New("the result would be longer than the limit of 64 MiB")

func (s *cell) putText(text string) error {
	s.out.AppendText(text)
	return nil
}

// putBuffer appends a text that was built in s.buffer[:0], and keeps its memory.
func (s *cell) putBuffer(text []byte) error {
	if len(text) > maxTextBytes {
		return errTooLong
	}
	s.buffer = text
	s.out.AppendBytes(text)
	return nil
}

func (s *cell) putRow(from *colbuf.Column, row int) error { return s.out.AppendRows(from, row, row+1) }

// putDecimal appends n, rounded to the result's scale, if it fits the result's precision.
func (s *cell) putDecimal(n *decimal.Number) error {
	precision, scale := digitsOf(s.out.Type())
	n.Round(scale, decimal.HalfUp)
	if !n.Fits(precision) {
		return invalid("the value has too many digits for its decimal type")
	}
	return s.putBuffer(n.Append(s.buffer[:0]))
}

// prepared returns what prepare makes of argument k, a text such as a pattern. A constant is
// prepared at once, so that its fault is found at bind; any other when it differs from the last row's.
func prepared[T any](c *compiler, args []*node, k int, prepare func(string) (T, error)) func(*cell) (T, error) {
	if text, ok := args[k].constantText(); ok {
		made, err := prepare(text)
		c.fail(err)
		return func(*cell) (T, error) { return made, nil }
	}
	type latest struct {
		text  string
		made  T
		err   error
		isSet bool
	}
	cellOf := c.cells(types.String, 0)
	return func(s *cell) (T, error) {
		last := stateOf[latest](cellOf(s.frame))
		if !last.isSet || last.text != s.text(k) {
			last.text, last.isSet = string(s.in[k].Bytes(s.row)), true
			last.made, last.err = prepare(last.text)
		}
		return last.made, last.err
	}
}

func (n *node) constantText() (string, bool) {
	if n.value == nil || n.kind() != types.KindString || n.value.IsNull(0) {
		return "", false
	}
	return n.value.LentText(0), true
}

func (n *node) constantInt() (int, bool) {
	if n.value == nil || !n.kind().IsInteger() || n.value.IsNull(0) {
		return 0, false
	}
	return colbuf.At[int](n.value, 0), true
}

func (n *node) kind() types.Kind { return n.typ.Kind() }
