package jsonio

import (
	"bytes"
	"context"
	"io"
	"iter"
	"sync"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/jsoncol"
	"github.com/stagecraft/stagecraft/io/internal/textfile"
	"github.com/stagecraft/stagecraft/types"
)

// Open returns the file at path as a source that is parsed on all cores as it is scanned. It holds
// no handle between scans, and is safe for concurrent use. The file holds objects one after another,
// or one array of them, whatever its name.
//
// To find the keys and their types, Open reads the whole file once. If [WithTypes] covers every
// column of [WithColumns], it stops when it has seen each of them.
func Open(ctx context.Context, path string, options ...Option) (frame.Source, error) {
	o := gather(options)
	input, err := textfile.Open(ctx, path, o)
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
	input  *textfile.Input
	array  bool
	cutter textfile.Cutter
}

func open(ctx context.Context, input *textfile.Input, o textfile.Options) (frame.Source, error) {
	const headSize = 64 << 10
	head, err := input.Head(ctx, headSize)
	if err != nil {
		return nil, input.Explain(ctx, err)
	}
	f := &file{input: input, cutter: textfile.Cutter{Cut: cutLines}}
	if rest, ok := bytes.CutPrefix(bytes.TrimLeft(head.Text, whiteSpace), []byte("[")); ok {
		f.array, f.cutter = true, textfile.Cutter{Skip: int64(len(head.Text) - len(rest)), Cut: cutArray}
	} else if r := f.rows(head); !r.Done() && r.Peek() != '{' {
		_, err := r.next() // says that this is not JSON, before a search for the end of its first row
		return nil, input.Explain(ctx, r.fault(err))
	}
	schema, err := f.infer(ctx, o)
	if err != nil {
		return nil, input.Explain(ctx, err)
	}
	f.cutter.Columns = schema.Len()
	return &textfile.Source{Input: input, Fields: schema, Frames: f.frames}, nil
}

// A parser reads rows into the fields of a struct. It is reused, by one goroutine at a time.
type parser struct {
	schema *types.Schema
	table  *colbuf.Column
	reader *jsoncol.Reader
}

// A part is rows of a chunk, and the rest of it if they are not all.
type part struct {
	rows *frame.Frame
	rest *rows
}

func (f *file) frames(ctx context.Context, schema *types.Schema, _ []int) iter.Seq2[*frame.Frame, error] {
	parsers := sync.Pool{New: func() any {
		table := colbuf.New(types.StructOf(schema.Fields()...))
		reader := jsoncol.NewReader(table)
		reader.SkipUnknown = true
		return &parser{schema, table, reader}
	}}
	parse := func(r *rows) (part, error) {
		p := parsers.Get().(*parser)
		defer parsers.Put(p)
		return p.parse(r)
	}
	return func(yield func(*frame.Frame, error) bool) {
		for next, err := range textfile.Map(ctx, f.input, f.cutter, func(chunk textfile.Chunk) (part, error) { return parse(f.rows(chunk)) }) {
			for ; ; next, err = parse(next.rest) {
				if err == nil {
					err = ctx.Err()
				}
				if !yield(next.rows, err) || err != nil {
					return
				}
				if next.rest == nil {
					break
				}
			}
		}
	}
}

// parse reads rows until the chunk ends, or until the nulls of missing keys, which take no room in
// the text, would make the frame large.
func (p *parser) parse(r *rows) (result part, err error) {
	const maxNulls = 1 << 20
	p.table.Reset()
	for nulls, more := 0, true; more && result.rest == nil; {
		absent := 0
		if more, err = r.next(); more {
			absent, err = p.reader.Read(&r.Scanner)
		}
		if err != nil {
			return part{}, r.fault(err)
		}
		if nulls += absent; nulls > maxNulls {
			result.rest = r
		}
	}
	columns := make([]*colbuf.Column, p.schema.Len())
	for k := range columns {
		columns[k] = p.table.Child(k)
	}
	result.rows, err = textfile.Frame(p.schema, p.table.Len(), columns)
	return result, err
}
