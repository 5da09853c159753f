package pipeline

import (
	"context"
	"fmt"
	"iter"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/parallel"
	"github.com/stagecraft/stagecraft/types"
)

// A transform is a model bound to a schema and a selection.
type transform struct {
	*program
	selection []string
	results   []int
	output    *types.Schema
	reads     []int        // the input columns that are loaded or pass through
	chunkRows atomic.Int64 // as the latest chunk suggests
}

func newTransform(g *graph, selection []string) (*transform, error) {
	results, output, err := g.selected(selection)
	if err != nil {
		return nil, err
	}
	p, err := g.compile(results, func(s *step) bool { return s.mayDrop })
	if err != nil {
		return nil, err
	}
	t := &transform{program: p, selection: selection, results: results, output: output, reads: p.inputsOf(results)}
	t.chunkRows.Store(int64(p.firstChunkRows()))
	return t, nil
}

// scan yields the transformed rows of source.
func (t *transform) scan(ctx context.Context, source frame.Source, workers int) iter.Seq2[*frame.Frame, error] {
	const maxBlockChunks, blocksPerFrame = 16, 8
	return parallel.Map(ctx, workers, func(ctx context.Context) iter.Seq2[block, error] {
		return func(yield func(block, error) bool) {
			seen := 0
			for rows, err := range scan(ctx, source, t.input, t.reads) {
				if err != nil {
					yield(nil, err)
					return
				}
				// A frame is shared out among the cores, but a long stream's need not be cut finer than a chunk.
				seen += rows.len()
				for share := max(rows.len()/blocksPerFrame, min(seen/blocksPerFrame, int(t.chunkRows.Load())), minBlockRows); len(rows) > 0; {
					var next block
					if next, rows = rows.split(min(share, maxBlockChunks*int(t.chunkRows.Load()))); !yield(next, nil) {
						return
					}
				}
			}
		}
	}, t.apply)
}

// apply transforms one block.
func (t *transform) apply(ctx context.Context, rows block) (*frame.Frame, error) {
	w := t.worker()
	var batches []frame.Batch
	size := int(t.chunkRows.Load())
	for _, s := range rows {
		for s.start < s.end {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			chunk := s.part(s.start, min(s.start+size, s.end))
			if err := w.feed(block{chunk}); err != nil {
				return nil, w.locate(ctx, block{chunk}, err)
			}
			s.start, size = chunk.end, w.nextChunkRows(transformChunkBytes, size, chunk.end-chunk.start)
			var err error
			if batches, err = t.appendResults(batches, w, chunk); err != nil {
				return nil, err
			}
		}
	}
	t.workers.Put(w)
	t.chunkRows.Store(int64(size))
	return frame.FromBatches(t.output, batches...)
}

// appendResults appends what w made of a chunk: one batch, unless that would be too large for Arrow.
func (t *transform) appendResults(batches []frame.Batch, w *worker, chunk segment) (_ []frame.Batch, err error) {
	for start, end := 0, w.rows; start < w.rows; start, end = end, w.rows {
		for i, id := range t.results {
			if id < t.input.Len() {
				continue
			}
			if end, err = w.columns[id].Fit(start, end); err != nil {
				return nil, fmt.Errorf("column %q: %w", t.output.Field(i).Name, err)
			}
		}
		arrays := make([]arrow.Array, len(t.results))
		for i, id := range t.results {
			switch {
			case id >= t.input.Len():
				arrays[i] = w.columns[id].Arrow(start, end)
			case w.kept == nil:
				arrays[i] = slice(chunk.arrays[id], chunk.start+start, chunk.start+end)
			default:
				if arrays[i], err = take(chunk.arrays[id], t.input.Field(id).Type, chunk.start, w.kept[start:end]); err != nil {
					return nil, fmt.Errorf("column %q: %w", t.output.Field(i).Name, err)
				}
			}
		}
		batches = append(batches, frame.Batch{Len: end - start, Columns: arrays})
	}
	return batches, nil
}

func slice(values arrow.Array, start, end int) arrow.Array {
	if start == 0 && end == values.Len() {
		return values
	}
	return array.NewSlice(values, int64(start), int64(end))
}

// take copies the given rows of an array of type t, counted from base, and keeps its storage.
func take(values arrow.Array, t types.DataType, base int, rows []int) (arrow.Array, error) {
	if encoded, ok := values.(*array.Dictionary); ok {
		indices, err := take(encoded.Indices(), types.FromArrow(encoded.Indices().DataType()), base, rows)
		if err != nil {
			return nil, err
		}
		return array.NewDictionaryArray(values.DataType(), indices, array.MakeFromData(values.Data().Dictionary())), nil
	}
	if plain := types.Plain(t); plain.Err() == nil && arrow.TypeEqual(plain.Arrow(), t.Arrow()) {
		taken := colbuf.New(plain)
		for start, end := range runs(rows) {
			if err := taken.AppendArrow(values, base+start, base+end); err != nil {
				return nil, err
			}
		}
		return taken.Arrow(0, len(rows)), nil
	}
	var parts []arrow.Array
	for start, end := range runs(rows) {
		parts = append(parts, slice(values, base+start, base+end))
	}
	return array.Concatenate(parts, memory.NewGoAllocator())
}
