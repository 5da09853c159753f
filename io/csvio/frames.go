package csvio

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"sync"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/cell"
	"github.com/stagecraft/stagecraft/io/internal/textfile"
	"github.com/stagecraft/stagecraft/types"
)

// A part is the rows of a chunk.
type part struct {
	chunk     textfile.Chunk
	rows      *frame.Frame
	bare      int // how many rows of bare separators end it
	witnesses []cell.Witnesses
}

// frames returns the reader of a source whose columns come from these.
func (f *file) frames(columns []source) textfile.FrameReader {
	return func(ctx context.Context, schema *types.Schema, positions []int) iter.Seq2[*frame.Frame, error] {
		sources := make([]source, len(positions))
		for k, position := range positions {
			sources[k] = columns[position]
		}
		return func(yield func(*frame.Frame, error) bool) {
			if err := f.scan(ctx, schema, sources, func(rows *frame.Frame) bool { return yield(rows, nil) }); err != nil {
				yield(nil, err)
			}
		}
	}
}

// scan parses the file. Rows of bare separators are rows of nulls, but at its end they are the
// padding that spreadsheets leave. So they are held back until another row follows.
func (f *file) scan(ctx context.Context, schema *types.Schema, sources []source, yield func(*frame.Frame) bool) error {
	parsers := sync.Pool{New: func() any { return newParser(sources) }}
	parse := func(chunk textfile.Chunk) (part, error) {
		p := parsers.Get().(*parser)
		defer parsers.Put(p)
		return f.parse(p, schema, chunk)
	}
	cutter := f.cutter()
	cutter.Final = true
	witnesses := make([]cell.Witnesses, len(sources))
	held := 0
	var bareRows *frame.Frame // the longest run so far, which stands for those that are held
	for next, err := range textfile.Map(ctx, f.input, cutter, parse) {
		if err != nil {
			return err
		}
		for k, later := range next.witnesses {
			if offset, err := witnesses[k].Merge(later); err != nil {
				return next.chunk.Locate(&textfile.Fault{Offset: offset, Column: sources[k].field.Name,
					Err: fmt.Errorf("%w; write the column in one notation", err)})
			}
		}
		full := next.rows.Len() - next.bare
		for full > 0 && held > 0 {
			released := bareRows.Head(held)
			if !yield(released) {
				return nil
			}
			held -= released.Len()
		}
		held += next.bare
		if next.bare > 0 && (bareRows == nil || next.bare > bareRows.Len()) {
			bareRows = next.rows.Slice(full, next.rows.Len())
		}
		if !yield(next.rows.Head(full)) {
			return nil
		}
	}
	if held > 0 && f.onPadding != nil {
		f.onPadding(held)
	}
	return nil
}

func (f *file) parse(p *parser, schema *types.Schema, chunk textfile.Chunk) (part, error) {
	for _, c := range p.columns {
		c.Reset()
	}
	p.witnesses = make([]cell.Witnesses, len(p.columns))
	rows, bare := 0, 0
	err := f.eachBlock(chunk, &p.block, func() error {
		full := p.rows() // up to the last row that is not bare
		for full > 0 && p.isSeparators(p.fields[(full-1)*p.width:full*p.width]) {
			full--
		}
		if full > 0 {
			bare = 0
		}
		bare += p.rows() - full
		rows += p.rows()
		if err := f.findTotals(&p.block); err != nil {
			return err
		}
		return p.parseBlock()
	})
	if err != nil {
		return part{}, err
	}
	// In a single column an empty line is a null. Our writer marks a last row of nulls by leaving off
	// its line end; the spreadsheets that leave it off too end their lines with CRLF, as we never do.
	isMarked := rows > 0 && chunk.Text[len(chunk.Text)-1] == f.separator && !bytes.HasSuffix(f.header, []byte("\r\n"))
	if f.emptyRows == keepRows || len(f.names) == 1 || isMarked {
		bare = 0
	}
	all, err := textfile.Frame(schema, rows, p.columns)
	return part{chunk, all, bare, p.witnesses}, err
}
