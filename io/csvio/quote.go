package csvio

import (
	"bytes"
	"encoding/base64"
	"strings"
	"unicode/utf8"

	"github.com/stagecraft/stagecraft/internal/cell"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/jsoncol"
	"github.com/stagecraft/stagecraft/types"
)

// A quoter says what each byte asks of the field that holds it.
type quoter [256]uint8

const (
	needsQuotes = 1 << iota
	needsUTF8Check
)

func newQuoter(separators string) *quoter {
	var q quoter
	for _, b := range []byte(separators + "\"\r\n") {
		q[b] = needsQuotes
	}
	for b := utf8.RuneSelf; b < len(q); b++ {
		q[b] = needsUTF8Check
	}
	return &q
}

func (q *quoter) appendText(dst []byte, text string) ([]byte, error) {
	var needs uint8
	for i := range len(text) {
		needs |= q[text[i]]
	}
	if needs&needsUTF8Check != 0 && !utf8.ValidString(text) {
		return nil, jsoncol.ErrNotUTF8
	}
	if needs&needsQuotes != 0 || needsEdges(text) {
		return appendQuoted(dst, text), nil
	}
	return append(dst, text...), nil
}

// needsEdges reports whether quotes must show where text starts and ends.
func needsEdges(text string) bool { return text == "" || text[0] <= ' ' || text[len(text)-1] <= ' ' }

// isPlain reports whether the rows of c, end to end, are valid UTF-8 with no byte that needs quotes
// and each starts a character. One search of them all is faster than one of each.
func (q *quoter) isPlain(c *colbuf.Column) bool {
	size := 0
	for row := range c.Len() {
		text := c.LentText(row)
		size += len(text)
		if text != "" && !utf8.RuneStart(text[0]) {
			return false
		}
	}
	all := c.Bytes(0)[:size]
	for b, needs := range q[:utf8.RuneSelf] {
		if needs != 0 && bytes.IndexByte(all, byte(b)) >= 0 {
			return false
		}
	}
	return utf8.Valid(all)
}

func appendQuoted(dst []byte, text string) []byte {
	dst = append(dst, '"')
	for {
		i := strings.IndexByte(text, '"')
		if i < 0 {
			return append(append(dst, text...), '"')
		}
		dst = append(append(dst, text[:i+1]...), '"')
		text = text[i+1:]
	}
}

// appender returns the function that appends a row of c as a field.
func (q *quoter) appender(c *colbuf.Column) func([]byte, int) ([]byte, error) {
	var spell func([]byte, int) ([]byte, error)
	switch c.Type().Kind() {
	case types.KindString, types.KindDecimal, types.KindOther:
		plain := q.isPlain(c)
		return func(dst []byte, row int) ([]byte, error) {
			if c.IsNull(row) {
				return dst, nil
			}
			text := c.LentText(row)
			if plain && !needsEdges(text) {
				return append(dst, text...), nil
			}
			return q.appendText(dst, text)
		}
	case types.KindBytes:
		spell = func(dst []byte, row int) ([]byte, error) {
			return base64.StdEncoding.AppendEncode(dst, c.Bytes(row)), nil
		}
	case types.KindVector, types.KindArray, types.KindMap, types.KindStruct:
		spell = jsoncol.Appender(c)
	default:
		format := cell.Formatter(c)
		if c.Type().Kind() == types.KindTimestamp && q[':'] != 0 {
			spell = func(dst []byte, row int) ([]byte, error) { return format(dst, row), nil }
			break
		}
		return func(dst []byte, row int) ([]byte, error) {
			if c.IsNull(row) {
				return dst, nil
			}
			return format(dst, row), nil
		}
	}
	var scratch []byte
	return func(dst []byte, row int) (_ []byte, err error) {
		if c.IsNull(row) {
			return dst, nil
		}
		scratch, err = spell(scratch[:0], row)
		if err != nil {
			return nil, err
		}
		return q.appendText(dst, colbuf.AsString(scratch))
	}
}
