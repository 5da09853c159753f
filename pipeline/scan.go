package pipeline

import (
	"context"
	"fmt"
	"iter"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/types"
)

// A segment is consecutive rows of one batch of the input.
type segment struct {
	arrays     []arrow.Array // by input slot; nil for a column that was not asked for
	start, end int
	before     int64 // the number of input rows ahead of the batch
}

func (s segment) part(start, end int) segment { return segment{s.arrays, start, end, s.before} }

// A block is the rows that one worker takes at a time.
type block []segment

func (b block) len() (rows int) {
	for _, s := range b {
		rows += s.end - s.start
	}
	return rows
}

// split returns the first n rows of b, or all if there are fewer, and the rest.
// It reuses b's memory for the rest.
func (b block) split(n int) (head, rest block) {
	for len(b) > 0 && n > 0 {
		end := min(b[0].end, b[0].start+n)
		head = append(head, b[0].part(b[0].start, end))
		n -= end - b[0].start
		b[0].start = end
		if end == b[0].end {
			b = b[1:]
		}
	}
	return head, b
}

// scan yields the rows of each frame of source, with the input columns ids.
func scan(ctx context.Context, source frame.Source, input *types.Schema, ids []int) iter.Seq2[block, error] {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = input.Field(id).Name
	}
	return func(yield func(block, error) bool) {
		var before int64
		for f, err := range source.Scan(ctx, names...) {
			var rows block
			if err == nil {
				rows, err = segments(f, input, ids, before)
			}
			if !yield(rows, err) || err != nil {
				return
			}
			before += int64(f.Len())
		}
	}
}

// segments returns the rows of f, with the columns ids at their positions in input.
func segments(f *frame.Frame, input *types.Schema, ids []int, before int64) (block, error) {
	rows := make(block, len(f.Batches()))
	for i, batch := range f.Batches() {
		rows[i] = segment{batch.Columns, 0, batch.Len, before}
		before += int64(batch.Len)
		if f.Schema() != input {
			rows[i].arrays = make([]arrow.Array, input.Len())
		}
	}
	for k := 0; f.Schema() != input && k < len(ids); k++ {
		want := input.Field(ids[k])
		position, err := f.Schema().Index(want.Name)
		if err != nil {
			return nil, fmt.Errorf("a frame differs from its source's schema: %w", err)
		}
		if got := f.Schema().Field(position).Type.Arrow(); !arrow.TypeEqual(got, want.Type.Arrow()) {
			return nil, fmt.Errorf("a frame stores column %q as %s, but its source's schema says %s", want.Name, got, want.Type.Arrow())
		}
		for i, batch := range f.Batches() {
			rows[i].arrays[ids[k]] = batch.Columns[position]
		}
	}
	return rows, nil
}

// A loadError is the failure to read an input column.
type loadError struct {
	column string
	error
}

// feed loads a chunk and runs the program on it. A failure is for [worker.locate] to explain.
func (w *worker) feed(chunk block) error {
	touchValidity(chunk[0], w.program.loads)
	for _, id := range w.program.loads {
		c := w.columns[id]
		c.Reset()
		for _, s := range chunk {
			if err := guarded(func() error { return c.AppendArrow(s.arrays[id], s.start, s.end) }); err != nil {
				return &loadError{w.program.slots[id].field.Name, err}
			}
		}
	}
	return w.run(chunk.len())
}

// touchValidity reads a little of each column's bitmap of nulls. The processor then fetches them
// all from memory at once, where loading a wide table would wait for each in turn. It returns what
// it has read only so that the compiler keeps the reads.
//
//go:noinline
func touchValidity(s segment, ids []int) (bits byte) {
	for _, id := range ids {
		if validity := s.arrays[id].NullBitmapBytes(); len(validity) > (s.end-1)>>3 {
			bits |= validity[s.start>>3] | validity[(s.end-1)>>3]
		}
	}
	return bits
}

// locate runs rows one at a time on a fresh worker, and returns the error of the first that fails:
// so the lowest row wins, and then the earliest stage. If none does, it words the failure of w.
func (w *worker) locate(ctx context.Context, rows block, failure error) error {
	fresh := newWorker(w.program, nil)
	if _, err := fresh.startAccumulators(); err != nil {
		return err
	}
	for len(rows) > 0 {
		var row block
		row, rows = rows.split(1)
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := fresh.feed(row); err != nil {
			return fresh.word(err, row[0].before+int64(row[0].start)+1)
		}
	}
	return w.word(failure, 0)
}

// word returns the error of a failed feed as users see it. Row is 0 if no one row is at fault.
func (w *worker) word(err error, row int64) error {
	if load, ok := err.(*loadError); ok { //nolint:errorlint // feed returns it bare
		return fmt.Errorf("row %d, column %q is malformed: %w", row, load.column, load.error)
	}
	if row == 0 {
		return w.program.needed[w.current].fail(err)
	}
	return w.explain(err, row)
}
