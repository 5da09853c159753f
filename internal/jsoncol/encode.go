// Package jsoncol is the JSON form of the values in a column.
//
// Non-finite floats are "NaN", "Infinity" and "-Infinity", bytes are base64, dates and timestamps
// follow RFC 3339, maps are objects, and vectors have Spark's form.
package jsoncol

import (
	"bytes"
	"encoding/base64"
	"encoding/json/jsontext"
	"errors"
	"math"
	"strconv"

	"github.com/stagecraft/stagecraft/internal/cell"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

// ErrNotUTF8 is the failure to write text that is not valid UTF-8.
var ErrNotUTF8 = errors.New("text is not valid UTF-8")

type appender = func(dst []byte, row int) ([]byte, error)

// Append appends row i of c. It fails for text that is not valid UTF-8.
func Append(dst []byte, c *colbuf.Column, i int) ([]byte, error) { return Appender(c)(dst, i) }

// Appender returns [Append] for the rows that c has now, which is faster for many.
func Appender(c *colbuf.Column) func(dst []byte, row int) ([]byte, error) {
	return newAppender(c, false)
}

// LiveAppender is like [Appender], but stays right when c is reset and written again.
func LiveAppender(c *colbuf.Column) func(dst []byte, row int) ([]byte, error) {
	return newAppender(c, true)
}

func newAppender(c *colbuf.Column, isLive bool) appender {
	value := valueAppender(c, isLive)
	if !isLive && !c.HasNulls() {
		return value
	}
	return func(dst []byte, row int) ([]byte, error) {
		if c.IsNull(row) {
			return append(dst, "null"...), nil
		}
		return value(dst, row)
	}
}

func valueAppender(c *colbuf.Column, isLive bool) appender {
	formatter := cell.Formatter
	if isLive {
		formatter = cell.LiveFormatter
	}
	switch c.Type().Kind() {
	case types.KindString, types.KindOther:
		return func(dst []byte, row int) ([]byte, error) { return appendString(dst, c.LentText(row)) }
	case types.KindDecimal:
		return func(dst []byte, row int) ([]byte, error) { return append(dst, c.LentText(row)...), nil }
	case types.KindBytes:
		return func(dst []byte, row int) ([]byte, error) {
			return append(base64.StdEncoding.AppendEncode(append(dst, '"'), c.Bytes(row)), '"'), nil
		}
	case types.KindDate, types.KindTimestamp, types.KindDuration:
		format := formatter(c)
		return func(dst []byte, row int) ([]byte, error) { return append(format(append(dst, '"'), row), '"'), nil }
	case types.KindVector:
		return func(dst []byte, row int) ([]byte, error) { return appendVector(dst, c.Vector(row)), nil }
	case types.KindArray:
		return listAppender(c, '[', ']', newAppender(c.Child(0), isLive))
	case types.KindMap:
		return listAppender(c, '{', '}', entryAppender(newAppender(c.Child(0), isLive), newAppender(c.Child(1), isLive)))
	case types.KindStruct:
		return structAppender(c, isLive)
	}
	format := formatter(c)
	return func(dst []byte, row int) ([]byte, error) {
		start := len(dst)
		dst = format(dst, row)
		if last := dst[len(dst)-1]; last == 'N' || last == 'y' { // NaN or an infinity
			return appendString(dst[:start], string(dst[start:]))
		}
		return dst, nil
	}
}

func appendString(dst []byte, text string) ([]byte, error) {
	dst, err := jsontext.AppendQuote(dst, text)
	if err != nil {
		return nil, ErrNotUTF8
	}
	return dst, nil
}

// entryAppender appends a map's entry. Its key is quoted if its JSON form is not a string.
func entryAppender(key, value appender) appender {
	return func(dst []byte, row int) ([]byte, error) {
		start := len(dst)
		dst, err := key(dst, row)
		if err == nil && dst[start] != '"' {
			dst, err = appendString(dst[:start], string(dst[start:]))
		}
		if err != nil {
			return nil, err
		}
		return value(append(dst, ':'), row)
	}
}

func listAppender(c *colbuf.Column, opening, closing byte, item appender) appender {
	return func(dst []byte, row int) (_ []byte, err error) {
		dst = append(dst, opening)
		start, end := c.Span(row)
		for k := start; k < end; k++ {
			if k > start {
				dst = append(dst, ',')
			}
			dst, err = item(dst, k)
			if err != nil {
				return nil, err
			}
		}
		return append(dst, closing), nil
	}
}

func structAppender(c *colbuf.Column, isLive bool) appender {
	fields := c.Type().Children()
	values := make([]appender, len(fields))
	for k := range fields {
		values[k] = newAppender(c.Child(k), isLive)
	}
	return func(dst []byte, row int) (_ []byte, err error) {
		dst = append(dst, '{')
		for k, value := range values {
			if k > 0 {
				dst = append(dst, ',')
			}
			dst, err = appendString(dst, fields[k].Name)
			if err != nil {
				return nil, err
			}
			dst, err = value(append(dst, ':'), row)
			if err != nil {
				return nil, err
			}
		}
		return append(dst, '}'), nil
	}
}

func appendVector(dst []byte, v types.Vector) []byte {
	if v.IsDense() {
		dst = append(dst, `{"type":1,"values":[`...)
	} else {
		dst = append(strconv.AppendInt(append(dst, `{"type":0,"size":`...), int64(v.Size), 10), `,"indices":[`...)
		for k, index := range v.Indices {
			if k > 0 {
				dst = append(dst, ',')
			}
			dst = strconv.AppendInt(dst, int64(index), 10)
		}
		dst = append(dst, `],"values":[`...)
	}
	for k, value := range v.Values {
		if k > 0 {
			dst = append(dst, ',')
		}
		if text, ok := cell.AppendDouble(dst, value); ok {
			dst = bytes.TrimSuffix(text, []byte(".0"))
		} else if math.IsNaN(value) || math.IsInf(value, 0) {
			dst = strconv.AppendQuote(dst, jsontext.Float(value).String())
		} else {
			dst = jsontext.AppendFloat(dst, value, 64)
		}
	}
	return append(dst, "]}"...)
}
