package pipeline

import (
	"context"
	"fmt"
	"iter"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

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
	chunkRows atomic.Int64 // the rows that fit in cache, going by the latest chunk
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
func (t *transform) scan(ctx context.Context, source frame.Source, o options) iter.Seq2[*frame.Frame, error] {
	blocks := func(ctx context.Context) iter.Seq2[block, error] { return t.blocks(ctx, source) }
	return func(yield func(*frame.Frame, error) bool) {
		counts := newDropCounter(t.graph, o)
		apply := func(ctx context.Context, rows block) (*frame.Frame, error) { return t.apply(ctx, rows, counts) }
		for f, err := range parallel.Map(ctx, o.workers, blocks, apply) {
			if !yield(f, err) || err != nil {
				return
			}
		}
		counts.finish()
	}
}

// blocks cuts each frame of source into the blocks that the workers take.
func (t *transform) blocks(ctx context.Context, source frame.Source) iter.Seq2[block, error] {
	const maxBlockChunks, blocksPerFrame = 16, 8
	return func(yield func(block, error) bool) {
		seen := 0
		for rows, err := range scan(ctx, source, t.input, t.reads) {
			if err != nil {
				yield(nil, err)
				return
			}
			// A frame is shared out among the cores. In a long stream the other frames keep them
			// busy, so there it need not be cut finer than a chunk.
			seen += rows.len()
			least := max(min(seen/blocksPerFrame, int(t.chunkRows.Load())), minBlockRows)
			share := max(rows.len()/blocksPerFrame, least)
			for len(rows) > 0 {
				var next block
				next, rows = rows.split(min(share, maxBlockChunks*int(t.chunkRows.Load())))
				if !yield(next, nil) {
					return
				}
			}
		}
	}
}

// apply transforms one block.
func (t *transform) apply(ctx context.Context, rows block, counts *dropCounter) (*frame.Frame, error) {
	w := t.worker(counts)
	counts.addRead(rows.len())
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
			s.start = chunk.end
			size = w.nextChunkRows(t.chunkBytes(), size, chunk.end-chunk.start)
			var err error
			batches, err = t.appendResults(batches, w, chunk)
			if err != nil {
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
			end, err = w.columns[id].Fit(start, end)
			if err != nil {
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
				arrays[i], err = colbuf.Take(chunk.arrays[id], t.input.Field(id).Type, chunk.start, w.kept[start:end])
				if err != nil {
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
