package csvio

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/io/internal/textfile"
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
// "". Bytes are base64, and arrays, maps, structs and vectors are JSON. If src is a model's Stream
// of a source that this package opened, the input's cells are copied as they were typed.
func Encode(ctx context.Context, w io.Writer, src frame.Source, options ...WriteOption) error {
	o := writeOptions{separator: ','}
	for _, option := range options {
		option(&o)
	}
	if err := checkSeparator(o.separator); err != nil {
		return err
	}
	t, err := newTable(src, byte(o.separator))
	if err != nil {
		return err
	}
	if c := textfile.CopyOf[*file](src); c != nil {
		if err := t.copyCells(c); err != nil {
			return err
		}
	}
	return t.encode(ctx, w)
}

// A table is a source that is ready to be written.
type table struct {
	rows      frame.Source
	separator byte
	quoter    *quoter
	header    [][]byte // the text of each name
	verbatim  []bool   // for each column of rows, whether it holds the text of fields
	// filledRow, if it is set, spells a row of nulls with "" for one that is not a string.
	filledRow []byte
}

func newTable(src frame.Source, separator byte) (*table, error) {
	names := src.Schema().Names()
	if len(names) == 0 {
		return nil, errors.New("a CSV file needs at least one column")
	}
	if err := textfile.CheckWidth(len(names)); err != nil {
		return nil, err
	}
	t := &table{rows: src, separator: separator, quoter: newQuoter(string(separator)), verbatim: make([]bool, len(names))}
	// Quotes keep a reader from taking another separator for the one in use.
	heading := newQuoter(string(separator) + separators)
	if len(names) == 1 {
		t.quoter = heading
	}
	for _, name := range names {
		text, err := heading.appendText(nil, name)
		if err != nil {
			return nil, fmt.Errorf("the name of column %q is not valid UTF-8", name)
		}
		if isMistakable(name) {
			text = appendQuoted(nil, name)
		}
		t.header = append(t.header, text)
	}
	return t, nil
}

func (t *table) encode(ctx context.Context, w io.Writer) error {
	separator := string(t.separator)
	header := append(bytes.Join(t.header, []byte(separator)), '\n')
	if len(header) > textfile.MaxRecord {
		return fmt.Errorf("the header is longer than the limit of %d MiB", textfile.MaxRecord>>20)
	}
	if _, err := w.Write(header); err != nil {
		return err
	}
	layout := textfile.Layout{Before: slices.Repeat([]string{separator}, len(t.verbatim)), After: "\n", Cell: t.appender}
	layout.Before[0] = ""

	// Rows of bare separators that end a file are a spreadsheet's padding if the last has a line
	// end. So a row of nulls gets its line end only when another row follows.
	nullRow := []byte(strings.Repeat(separator, len(t.header)-1) + "\n")
	owesLineEnd := false
	for text, err := range textfile.Format(ctx, t.rows, layout) {
		if err == nil && owesLineEnd {
			_, err = io.WriteString(w, "\n")
		}
		if err != nil {
			return err
		}
		rest, found := bytes.CutSuffix(text, nullRow)
		endsBare := found && len(t.header) > 1 && (len(rest) == 0 || rest[len(rest)-1] == '\n')
		owesLineEnd = endsBare && t.filledRow == nil
		if owesLineEnd {
			text = text[:len(text)-1]
		} else if endsBare {
			text = rest
			text = append(text, t.filledRow...)
		}
		if _, err := w.Write(text); err != nil {
			return err
		}
	}
	return nil
}

func (t *table) appender(columns []*colbuf.Column, k int) textfile.Appender {
	if t.verbatim[k] {
		return textfile.Verbatim(columns[k])
	}
	return t.quoter.appender(columns[k])
}

// isMistakable reports whether a reader could trim a name without quotes, or take it for the mark
// of a separator or of a compressed file.
func isMistakable(name string) bool {
	return name != cleanName(name) || strings.HasPrefix(name, "sep=") || strings.ContainsFunc(name, unicode.IsControl)
}
