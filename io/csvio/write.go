package csvio

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/cell"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/jsoncol"
	"github.com/stagecraft/stagecraft/io/internal/textfile"
	"github.com/stagecraft/stagecraft/types"
)

// A WriteOption changes how a file is written.
type WriteOption func(*writeOptions)

type writeOptions struct{ separator rune }

// WithOutputSeparator writes this ASCII character between fields.
func WithOutputSeparator(separator rune) WriteOption {
	return func(o *writeOptions) { o.separator = separator }
}

// Write replaces the file at path with the rows of src, or leaves it as it was. Fields are
// separated by tabs if path ends in .tsv, and else by commas. A further .gz or .zst compresses it.
func Write(ctx context.Context, path string, src frame.Source, options ...WriteOption) error {
	options = append([]WriteOption{WithOutputSeparator(rune(usualSeparator(path)))}, options...)
	return textfile.Create(path, func(w io.Writer) error { return Encode(ctx, w, src, options...) })
}

// Encode writes a header and the rows of src to w. A null is an empty field and an empty string is
// "". Bytes are base64, and arrays, maps, structs and vectors are JSON.
func Encode(ctx context.Context, w io.Writer, src frame.Source, options ...WriteOption) error {
	o := writeOptions{separator: ','}
	for _, option := range options {
		option(&o)
	}
	if err := checkSeparator(o.separator); err != nil {
		return err
	}
	names, separator := src.Schema().Names(), string(o.separator)
	if len(names) == 0 {
		return errors.New("a CSV file needs at least one column")
	}
	// Quotes keep a reader from taking another separator for the one in use.
	heading, q := newQuoter(separator+separators), newQuoter(separator)
	if len(names) == 1 {
		q = heading
	}
	layout := textfile.Layout{Before: make([]string, len(names)), After: "\n", Cell: q.appender}
	var header []byte
	for k, name := range names {
		if k > 0 {
			layout.Before[k] = separator
		}
		if !utf8.ValidString(name) {
			return fmt.Errorf("the name of column %q is not valid UTF-8", name)
		}
		if header = append(header, layout.Before[k]...); isMistakable(name) {
			header = appendQuoted(header, name)
		} else {
			header, _ = heading.appendText(header, name) // valid, as checked above
		}
	}
	if _, err := w.Write(append(header, '\n')); err != nil {
		return err
	}

	// Rows of bare separators that end a file may be a spreadsheet's padding if the last has a
	// line end. So a row of nulls gets its line end only when another row follows.
	nullRow, owed := []byte(strings.Repeat(separator, len(names)-1)+"\n"), false
	for text, err := range textfile.Format(ctx, src, layout) {
		if err == nil && owed {
			_, err = io.WriteString(w, "\n")
		}
		if err != nil {
			return err
		}
		rest, found := bytes.CutSuffix(text, nullRow)
		if owed = found && len(names) > 1 && (len(rest) == 0 || rest[len(rest)-1] == '\n'); owed {
			text = text[:len(text)-1]
		}
		if _, err := w.Write(text); err != nil {
			return err
		}
	}
	return nil
}

// isMistakable reports whether a reader could trim a name without quotes, or take it for the mark
// of a separator or of a compressed file.
func isMistakable(name string) bool {
	return name != cleanName(name) || strings.HasPrefix(name, "sep=") || strings.ContainsFunc(name, unicode.IsControl)
}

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
		if size += len(text); text != "" && !utf8.RuneStart(text[0]) {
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
		dst, text = append(append(dst, text[:i+1]...), '"'), text[i+1:]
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
		if scratch, err = spell(scratch[:0], row); err != nil {
			return nil, err
		}
		return q.appendText(dst, colbuf.AsString(scratch))
	}
}
