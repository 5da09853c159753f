package jsonio

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"sync"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/cell"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/jsoncol"
	"github.com/stagecraft/stagecraft/io/internal/textfile"
	"github.com/stagecraft/stagecraft/types"
)

// A parser reads rows into the fields of a struct. It is reused, by one goroutine at a time.
type parser struct {
	schema *types.Schema
	table  *colbuf.Column
	reader *jsoncol.Reader
	values int     // how many of the schema's columns are fields of table; the copier makes the others
	copier *copier // nil if no text is copied
}

// A part is rows of a chunk, and the rest of it if they are not all.
type part struct {
	chunk     textfile.Chunk
	rows      *frame.Frame
	rest      *rows
	witnesses []cell.Witnesses // by column, with offsets in the chunk
	seen      []bool           // by column: some row had its key
}

// frames returns the reader of the file's columns and, after them, of the text that plan copies.
func (f *file) frames(plan *copyPlan) textfile.FrameReader {
	return func(ctx context.Context, schema *types.Schema, _ []int) iter.Seq2[*frame.Frame, error] {
		return func(yield func(*frame.Frame, error) bool) {
			if err := f.scan(ctx, schema, plan, func(rows *frame.Frame) bool { return yield(rows, nil) }); err != nil {
				yield(nil, err)
			}
		}
	}
}

func newParser(schema *types.Schema, plan *copyPlan) *parser {
	p := &parser{schema: schema, values: schema.Len()}
	if plan != nil {
		p.copier = newCopier(plan)
		p.values -= len(p.copier.columns)
	}
	p.table = colbuf.New(types.StructOf(schema.Fields()[:p.values]...))
	p.reader = jsoncol.NewReader(p.table)
	p.reader.SkipUnknown = true
	if plan != nil && plan.whole {
		p.reader.CheckUnknown = p.copier.checkKey
	}
	return p
}

func (f *file) scan(ctx context.Context, schema *types.Schema, plan *copyPlan, yield func(*frame.Frame) bool) error {
	parsers := sync.Pool{New: func() any { return newParser(schema, plan) }}
	parse := func(r *rows) (part, error) {
		p := parsers.Get().(*parser)
		defer parsers.Put(p)
		return p.parse(r)
	}
	cutter := f.cutter
	cutter.Final = true
	witnesses, seen := make([]cell.Witnesses, schema.Len()), make([]bool, schema.Len())
	for next, err := range textfile.Map(ctx, f.input, cutter, func(chunk textfile.Chunk) (part, error) { return parse(f.rows(chunk)) }) {
		for err == nil {
			for k, later := range next.witnesses {
				if offset, err := witnesses[k].Merge(later.Shifted(next.chunk.Offset)); err != nil {
					return next.chunk.Locate(&textfile.Fault{Offset: offset, Column: schema.Field(k).Name, Err: err})
				}
			}
			for k := range seen {
				seen[k] = seen[k] || next.seen[k]
			}
			if !yield(next.rows) {
				return nil
			}
			if next.rest == nil {
				break
			}
			if err := ctx.Err(); err != nil {
				return err
			}
			next, err = parse(next.rest)
		}
		if err != nil {
			return err
		}
	}
	keys := schema.Names()
	if plan != nil && !plan.whole {
		keys = slices.Concat(keys[:len(keys)-len(plan.keys)], plan.keys)
	}
	for k, key := range keys {
		if f.awaited[key] && !seen[k] {
			return fmt.Errorf("%w %q: no row had this key, so it was null in every one", types.ErrNoColumn, key)
		}
	}
	return nil
}

// parse reads rows until the chunk ends, or until the nulls of missing keys, which take no room in
// the text, would make the frame large.
func (p *parser) parse(r *rows) (part, error) {
	const maxNulls = 1 << 20
	p.table.Reset()
	if p.copier != nil {
		p.copier.reset()
	}
	result := part{chunk: r.chunk}
	for nulls := 0; result.rest == nil; {
		more, err := r.next()
		if err != nil {
			return part{}, r.fault(err)
		}
		if !more {
			break
		}
		start := r.At
		absent, err := p.reader.Read(&r.Scanner)
		if err == nil && p.copier != nil {
			err = p.copier.appendRow(r.Text[start:r.At])
		}
		if err != nil {
			return part{}, r.fault(err)
		}
		nulls += absent
		if nulls > maxNulls {
			result.rest = r
		}
	}
	var columns []*colbuf.Column
	for k := range p.values {
		field := p.reader.Field(k)
		columns = append(columns, p.table.Child(k))
		result.seen = append(result.seen, field.Seen)
		result.witnesses = append(result.witnesses, field.Witnesses)
		field.Witnesses = cell.Witnesses{}
	}
	if p.copier != nil {
		columns = append(columns, p.copier.columns...)
		result.seen = append(result.seen, p.copier.seen...)
	}
	var err error
	result.rows, err = textfile.Frame(p.schema, p.table.Len(), columns)
	return result, err
}
