package csvio

import (
	"bytes"
	"slices"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/io/internal/textfile"
	"github.com/stagecraft/stagecraft/types"
)

// A copier reads the text of neighbouring fields, as it will be written.
type copier struct {
	first, last int // their positions in a row
	separator   byte
	// quoter is nil if the fields can be copied in one piece, as the output has the input's syntax.
	quoter *quoter
}

// appendRows appends the text of each row of the parser's block to c.
func (cp *copier) appendRows(c *colbuf.Column, p *parser) {
	for row := 0; row < len(p.fields); row += p.width {
		fields := p.fields[row+cp.first : row+cp.last+1]
		if cp.quoter == nil {
			c.AppendBytes(p.typed(fields[0], fields[len(fields)-1]))
			continue
		}
		text := p.scratch[:0]
		for i, field := range fields {
			if i > 0 {
				text = append(text, cp.separator)
			}
			if field.Start == field.End || p.isQuoted(field) {
				text = append(text, p.typed(field, field)...)
			} else {
				text, _ = cp.quoter.appendText(text, colbuf.AsString(p.bytes(field))) // the chunk is valid UTF-8
			}
		}
		c.AppendBytes(text)
		p.scratch = text
	}
}

// copyCells makes t write the columns that pass through a model as they were typed. Each run of
// them that are neighbours in the file becomes one column of text.
func (t *table) copyCells(c *textfile.Copy[*file]) error {
	f := c.File
	sameSyntax := f.syntax == syntax{separator: t.separator, quote: '"'} && len(c.From) > 1
	sources := slices.Clone(f.columns)
	var columns []string
	var run *copier
	t.verbatim = nil
	for k, from := range c.From {
		switch {
		case from < 0:
			run = nil
			columns = append(columns, c.Output.Field(k).Name)
			t.verbatim = append(t.verbatim, false)
		case run != nil && f.columns[from].position == run.last+1:
			run.last++
		default:
			position := f.columns[from].position
			run = &copier{first: position, last: position, separator: t.separator}
			if !sameSyntax {
				run.quoter = t.quoter
			}
			columns = append(columns, textfile.TextName(len(sources)-len(f.columns)))
			sources = append(sources, source{field: types.Field{Type: types.String}, copier: run})
			t.verbatim = append(t.verbatim, true)
		}
	}
	if sameSyntax && f.header != nil && !c.Selects {
		t.copyHeader(c)
	}
	if f.input.IsLive() {
		t.fillNullRows(c)
	}
	var err error
	t.rows, err = c.Stream(columns, len(sources)-len(f.columns), f.frames(sources))
	return err
}

// copyHeader keeps the spelling of each name that keeps its place, such as R's quotes and the empty
// name of pandas' index.
func (t *table) copyHeader(c *textfile.Copy[*file]) {
	header := newSplitter(c.File.syntax, c.File.header, 0)
	fields, _ := header.record(nil) // it was read before
	for k, from := range c.From {
		if from >= 0 && c.File.columns[from].position == k && (k == 0 || !header.isEmpty(fields[k])) {
			t.header[k] = header.typed(fields[k], fields[k])
		}
	}
}

// fillNullRows gives t a spelling for a row of nulls that needs no following row to get its line
// end, as whoever feeds a live stream may be waiting for that.
func (t *table) fillNullRows(c *textfile.Copy[*file]) {
	for k, from := range c.From {
		if kind := c.Output.Field(k).Type.Kind(); from < 0 && kind != types.KindString && kind != types.KindBytes {
			fields := make([][]byte, len(c.From))
			fields[k] = []byte(`""`)
			t.filledRow = append(bytes.Join(fields, []byte{t.separator}), '\n')
		}
	}
}
