package csvio

import (
	"context"
	"io"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/cell"
	"github.com/stagecraft/stagecraft/io/internal/textfile"
	"github.com/stagecraft/stagecraft/types"
)

// Open returns the file at path as a source that is parsed on all cores as it is scanned. It holds
// no handle between scans, and is safe for concurrent use.
//
// To infer types, Open reads the whole file once. It reads only the start if the options give the
// type of every wanted column, and the notation wherever a date or a number there is ambiguous.
func Open(ctx context.Context, path string, options ...Option) (frame.Source, error) {
	o, err := gather(options)
	if err != nil {
		return nil, err
	}
	input, err := textfile.Open(ctx, path, &o.Options)
	if err != nil {
		return nil, err
	}
	return open(ctx, input, o, usualSeparator(path))
}

// OpenStream is like [Open] for the bytes of r, which messages call name. If the options leave
// nothing to infer, as with [ForModel] and [ForCopying], each row is yielded as soon as its line
// has arrived, and the source can be scanned only once. Otherwise r is first copied to a temporary file.
func OpenStream(ctx context.Context, name string, r io.Reader, options ...Option) (frame.Source, error) {
	o, err := gather(options)
	if err != nil {
		return nil, err
	}
	input, err := textfile.OpenStream(ctx, name, r, &o.Options)
	if err != nil {
		return nil, err
	}
	return open(ctx, input, o, usualSeparator(name))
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
	input, err := textfile.Load(ctx, r, &o.Options)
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
	input       *textfile.Input
	decimal     byte
	dateOrder   string
	emptyRows   string
	trustQuotes bool
	onPadding   func(rows int)

	markers []*cell.Reader // by position: what knows the texts that were given for null
	columns []source       // the wanted ones
	// refuseTotals is set if the first column holds numbers or dates, among which "Total" is no value.
	refuseTotals bool
}

func open(ctx context.Context, input *textfile.Input, o *options, usual byte) (frame.Source, error) {
	d, err := sniff(ctx, input, o, usual)
	if err != nil {
		return nil, input.Explain(ctx, err)
	}
	f := &file{dialect: d, input: input, decimal: byte(o.decimal), dateOrder: o.DateOrder, emptyRows: o.emptyRows,
		trustQuotes: o.trustQuotes, onPadding: o.onPadding}
	if err := f.infer(ctx, o); err != nil {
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
	return &textfile.Source{Input: input, Fields: schema, Frames: f.frames(f.columns), File: f}, nil
}
