package colbuf

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/stagecraft/stagecraft/types"
)

// AppendFormat appends row i as people read it: 5.0, [a, c, e], {k -> v}, (4,[1],[0.5]), NULL.
// It may stop early once dst is longer than limit. Text is not escaped.
func (c *Column) AppendFormat(dst []byte, i, limit int) []byte {
	switch {
	case c.IsNull(i):
		return append(dst, "NULL"...)
	case c.kind == types.KindBytes:
		return fmt.Appendf(dst, "[% .*X]", limit, c.LentText(i))
	case c.holdsText():
		text := c.LentText(i)
		return append(dst, text[:min(len(text), limit+1)]...)
	case c.width > 0:
		return c.AppendScalar(dst, i)
	case c.kind == types.KindVector:
		v := c.Vector(i)
		value := func(dst []byte, k int) []byte { return appendFloat(dst, v.Values[k], 64) }
		if v.IsDense() {
			return appendList(dst, "[", ",", "]", v.Size, limit, value)
		}
		dst = appendList(fmt.Appendf(dst, "(%d,", v.Size), "[", ",", "],", len(v.Indices), limit,
			func(dst []byte, k int) []byte { return strconv.AppendInt(dst, int64(v.Indices[k]), 10) })
		return appendList(dst, "[", ",", "])", len(v.Values), limit, value)
	case c.kind == types.KindStruct:
		return appendList(dst, "{", ", ", "}", len(c.children), limit,
			func(dst []byte, k int) []byte { return c.children[k].AppendFormat(dst, i, limit) })
	}
	start, end := c.Span(i)
	element := func(dst []byte, k int) []byte { return c.children[0].AppendFormat(dst, start+k, limit) }
	if c.kind == types.KindArray {
		return appendList(dst, "[", ", ", "]", end-start, limit, element)
	}
	return appendList(dst, "{", ", ", "}", end-start, limit, func(dst []byte, k int) []byte {
		return c.children[1].AppendFormat(append(element(dst, k), " -> "...), start+k, limit)
	})
}

func appendList(dst []byte, opening, separator, closing string, n, limit int, item func([]byte, int) []byte) []byte {
	dst = append(dst, opening...)
	for k := 0; k < n && len(dst) <= limit; k++ {
		if k > 0 {
			dst = append(dst, separator...)
		}
		dst = item(dst, k)
	}
	return append(dst, closing...)
}

// AppendScalar appends the exact text of row i of a boolean, integer, float, date, timestamp
// or duration column. A float always has a point or an exponent, or is NaN, Infinity or -Infinity.
// Dates and timestamps follow RFC 3339.
func (c *Column) AppendScalar(dst []byte, i int) []byte {
	switch c.kind {
	case types.KindDouble:
		return appendFloat(dst, view[float64](c.data)[i], 64)
	case types.KindFloat:
		return appendFloat(dst, float64(view[float32](c.data)[i]), 32)
	case types.KindBool:
		return strconv.AppendBool(dst, c.Bools()[i])
	case types.KindDate:
		return c.Time(i).AppendFormat(dst, time.DateOnly)
	case types.KindTimestamp:
		return c.Time(i).AppendFormat(dst, time.RFC3339Nano)
	case types.KindDuration:
		if d, err := c.Duration(i); err == nil {
			return append(dst, d.String()...)
		}
		return fmt.Appendf(dst, "%d%s", At[int64](c, i), c.unit)
	case types.KindUint64:
		return strconv.AppendUint(dst, view[uint64](c.data)[i], 10)
	}
	return strconv.AppendInt(dst, At[int64](c, i), 10)
}

func appendFloat(dst []byte, value float64, bits int) []byte {
	switch size := math.Abs(value); {
	case math.IsInf(value, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(value, -1):
		return append(dst, "-Infinity"...)
	case size != 0 && (size < 1e-6 || size >= 1e16):
		return strconv.AppendFloat(dst, value, 'e', -1, bits)
	case value == math.Trunc(value):
		return append(strconv.AppendFloat(dst, value, 'f', -1, bits), ".0"...)
	}
	return strconv.AppendFloat(dst, value, 'f', -1, bits)
}
