package jsonio

import (
	"bytes"
	"context"
	"io"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/io/internal/textfile"
)

// Open returns the file at path as a source that is parsed on all cores as it is scanned. It holds
// no handle between scans, and is safe for concurrent use. The file holds objects one after another,
// or one array of them, whatever its name.
//
// To find the keys and their types, Open reads the whole file once. If the options give the type
// of every key that matters, it stops when it has seen each of them.
func Open(ctx context.Context, path string, options ...Option) (frame.Source, error) {
	o := gather(options)
	input, err := textfile.Open(ctx, path, o)
	if err != nil {
		return nil, err
	}
	return open(ctx, input, o)
}

// OpenStream is like [Open] for the bytes of r, which messages call name. If the options leave
// nothing to infer, as with [ForModel] and [ForCopying], each row is yielded as soon as its line
// has arrived, and the source can be scanned only once. Otherwise r is first copied to a temporary file.
func OpenStream(ctx context.Context, name string, r io.Reader, options ...Option) (frame.Source, error) {
	o := gather(options)
	input, err := textfile.OpenStream(ctx, name, r, o)
	if err != nil {
		return nil, err
	}
	return open(ctx, input, o)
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
	o := gather(options)
	input, err := textfile.Load(ctx, r, o)
	if err != nil {
		return nil, err
	}
	source, err := open(ctx, input, o)
	if err != nil {
		return nil, err
	}
	return frame.Collect(ctx, source)
}

// A file is an input whose layout is known.
type file struct {
	input   *textfile.Input
	array   bool
	cutter  textfile.Cutter
	allKeys bool            // no option leaves keys out
	awaited map[string]bool // the needed keys that the first rows of a live input lack
}

func open(ctx context.Context, input *textfile.Input, o *textfile.Options) (frame.Source, error) {
	if err := o.CheckDateOrder(); err != nil {
		return nil, err
	}
	f := &file{input: input, allKeys: o.Columns == nil}
	head, err := f.findLayout(ctx)
	if err != nil {
		return nil, input.Explain(ctx, err)
	}
	schema, err := newInference(f, o).schema(ctx, head)
	if err != nil {
		return nil, input.Explain(ctx, err)
	}
	f.cutter.Columns = schema.Len()
	return &textfile.Source{Input: input, Fields: schema, Frames: f.frames(nil), File: f}, nil
}

// findLayout tells an array from objects that follow each other. Of a live input it returns the
// rows that have arrived, and waits for at least one.
func (f *file) findLayout(ctx context.Context) (textfile.Chunk, error) {
	for size := 64 << 10; ; {
		head, err := f.input.Head(ctx, size)
		if err != nil {
			return head, err
		}
		f.cutter = textfile.Cutter{Cut: cutLines}
		if rest, ok := bytes.CutPrefix(bytes.TrimLeft(head.Text, whiteSpace), []byte("[")); ok {
			f.array = true
			f.cutter = textfile.Cutter{Skip: int64(len(head.Text) - len(rest)), Cut: cutArray}
		} else if r := f.rows(head); !r.Done() && r.Peek() != '{' {
			_, err := r.next() // says that this is not JSON, before a search for the end of its first row
			return head, r.fault(err)
		}
		if !f.input.IsLive() || head.Last {
			return head, nil
		}
		rest := head.Slice(int(f.cutter.Skip), len(head.Text))
		whole := rest.Slice(0, f.cutter.Cut(rest.Text))
		switch {
		case bytes.Contains(whole.Text, []byte("{")):
			return whole, nil
		case len(head.Text) >= textfile.MaxRecord:
			return head, textfile.TooLong(f.cutter.Skip)
		case len(head.Text) == size:
			size = min(8*size, textfile.MaxRecord)
		}
	}
}
