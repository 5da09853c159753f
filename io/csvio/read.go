package csvio

import (
	"context"
	"io"
	"iter"
	"sync"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/io/internal/textfile"
	"github.com/stagecraft/stagecraft/types"
)

// Open returns the file at path as a source that is parsed on all cores as it is scanned. It holds
// no handle between scans, and is safe for concurrent use.
//
// To infer types, Open reads the whole file once. It reads only the start if [WithTypes] covers
// every column of [WithColumns], and no date or number there is ambiguous.
func Open(ctx context.Context, path string, options ...Option) (frame.Source, error) {
	o, err := gather(options)
	if err != nil {
		return nil, err
	}
	input, err := textfile.Open(ctx, path, o.Options)
	if err != nil {
		return nil, err
	}
	return open(ctx, input, o, usualSeparator(path))
}

// Read returns all the rows of the file at path.
func Read(ctx context.Context, path string, options ...Option) (*frame.Frame, error) {
	source, err := Open(ctx, path, options...)
	if err != nil {
		return nil, err
	}
	return frame.Collect(ctx, source)
}

// Decode is like [Read], for the bytes of r.
func Decode(ctx context.Context, r io.Reader, options ...Option) (*frame.Frame, error) {
	o, err := gather(options)
	if err != nil {
		return nil, err
	}
	input, err := textfile.Load(ctx, r, o.Options)
	if err != nil {
		return nil, err
	}
	source, err := open(ctx, input, o, ',')
	if err != nil {
		return nil, err
	}
	return frame.Collect(ctx, source)
}

// A file is an input whose dialect is known.
type file struct {
	*dialect
	input     *textfile.Input
	decimal   rune
	dateOrder string
	emptyRows string
	nulls     []string
	columns   []source // the wanted ones
	// refuseTotals is set if the first column holds numbers or dates, among which "Total" is no value.
	refuseTotals bool
}

func open(ctx context.Context, input *textfile.Input, o *options, usual byte) (frame.Source, error) {
	d, err := sniff(ctx, input, o, usual)
	if err != nil {
		return nil, input.Explain(ctx, err)
	}
	f := &file{dialect: d, input: input, decimal: o.decimal, dateOrder: o.dateOrder, emptyRows: o.emptyRows, nulls: o.nulls}
	wanted, given := o.Choose(d.names)
	if err := f.infer(ctx, wanted, given); err != nil {
		return nil, input.Explain(ctx, err)
	}
	d.first.Text = nil
	fields := make([]types.Field, len(f.columns))
	for k, c := range f.columns {
		fields[k] = c.field
	}
	schema, err := types.NewSchema(fields...)
	if err != nil {
		return nil, input.Explain(ctx, err)
	}
	return &textfile.Source{Input: input, Fields: schema, Frames: f.frames}, nil
}

// A part is the rows of a chunk.
type part struct {
	rows *frame.Frame
	bare int   // how many rows of bare separators end it
	from int64 // the offset of the first of those
}

// frames parses the file. Rows of bare separators are rows of nulls, but at its end they may
// be the padding that spreadsheets leave. So they are held back until another row follows.
func (f *file) frames(ctx context.Context, schema *types.Schema, positions []int) iter.Seq2[*frame.Frame, error] {
	sources := make([]source, len(positions))
	for k, position := range positions {
		sources[k] = f.columns[position]
	}
	parsers := sync.Pool{New: func() any { return newParser(sources) }}
	parse := func(chunk textfile.Chunk) (part, error) {
		p := parsers.Get().(*parser)
		defer parsers.Put(p)
		return f.parse(p, schema, chunk)
	}
	return func(yield func(*frame.Frame, error) bool) {
		var nulls *frame.Frame
		held, from := 0, int64(0)
		for next, err := range textfile.Map(ctx, f.input, f.cutter(), parse) {
			if err != nil {
				yield(nil, err)
				return
			}
			full := next.rows.Len() - next.bare
			for ; full > 0 && held > 0; held -= min(held, nulls.Len()) {
				if !yield(nulls.Head(held), nil) {
					return
				}
			}
			if held == 0 {
				from = next.from
			}
			if held += next.bare; next.bare > 0 && (nulls == nil || next.bare > nulls.Len()) {
				nulls = next.rows.Slice(full, next.rows.Len())
			}
			if !yield(next.rows.Head(full), nil) {
				return
			}
		}
		if held > 0 {
			yield(nil, textfile.Faultf(from, "from here to the end the rows hold only separators, so they are either "+
				"a spreadsheet's padding or rows of nulls; give skip or keep with %s", emptyRowsFlag))
		}
	}
}

func (f *file) parse(p *parser, schema *types.Schema, chunk textfile.Chunk) (result part, err error) {
	for _, c := range p.columns {
		c.Reset()
	}
	rows := 0
	if err := f.eachBlock(chunk, &p.block, func() error {
		last := len(p.fields) // the end of the last row that is not bare
		for last > 0 && p.isSeparators(p.fields[last-p.width:last]) {
			last -= p.width
		}
		if last > 0 {
			result.bare = 0
		}
		if result.bare == 0 && last < len(p.fields) {
			result.from = p.offset + int64(p.fields[last].Start)
		}
		rows, result.bare = rows+p.rows(), result.bare+p.rows()-last/p.width
		if err := f.findTotals(&p.block); err != nil {
			return err
		}
		return p.parseBlock()
	}); err != nil {
		return part{}, err
	}
	// In a single column an empty line is a null, and no spreadsheet leaves off the last line end.
	if f.emptyRows == keepRows || len(f.names) == 1 || rows > 0 && chunk.Text[len(chunk.Text)-1] == f.separator {
		result.bare = 0
	}
	result.rows, err = textfile.Frame(schema, rows, p.columns)
	return result, err
}
