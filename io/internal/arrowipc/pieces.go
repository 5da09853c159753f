package arrowipc

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/io/internal/colscan"
)

// Pieces yields the rows in order, with the columns at the given positions. If ctx ends while a
// pipe is silent, one goroutine remains until that read returns.
func (r *Reader) Pieces(ctx context.Context, columns []int) iter.Seq2[colscan.Piece, error] {
	return func(yield func(colscan.Piece, error) bool) {
		wanted, dictionaries := map[int64]*field{}, map[int64]arrow.ArrayData{}
		for _, k := range columns {
			if err := r.Unsupported[k]; err != nil {
				yield(colscan.Piece{}, err)
				return
			}
			r.fields[k].findDictionaries(wanted)
		}
		for {
			var b *batch
			m, err := r.await(ctx)
			switch {
			case err != nil:
			case m == nil:
				return
			case m.kind == ipc.MessageDictionaryBatch:
				dictionaries, err = withDictionary(dictionaries, m, wanted)
			case m.kind == ipc.MessageRecordBatch:
				b, err = newBatch(m, m.header, r.fields, dictionaries)
			default:
				err = damaged("a message of type %d is among its batches", m.kind)
			}
			if err != nil {
				yield(colscan.Piece{}, err)
				return
			}
			if b == nil {
				continue
			}
			if !r.cut(b, columns, yield) {
				return
			}
		}
	}
}

// await is next, but gives up on a pipe when ctx ends.
func (r *Reader) await(ctx context.Context) (*message, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if r.file != nil {
		return r.next()
	}
	var m *message
	done := make(chan error, 1)
	go func() {
		var err error
		m, err = r.next()
		done <- err
	}()
	select {
	case err := <-done:
		return m, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// cut yields the pieces of b. A column that cannot be read in parts is loaded once, and sliced.
func (r *Reader) cut(b *batch, columns []int, yield func(colscan.Piece, error) bool) bool {
	loaders := make([]func(start, end int) (arrow.Array, error), len(columns))
	for i, k := range columns {
		p := b.columns[k]
		loaders[i] = func(start, end int) (arrow.Array, error) { return b.array(p, start, end) }
		if b.codec != nil || r.file == nil || !p.divisible() {
			whole := sync.OnceValues(func() (arrow.Array, error) { return b.array(p, 0, b.rows) })
			loaders[i] = func(start, end int) (arrow.Array, error) {
				values, err := whole()
				if err != nil || end-start == b.rows {
					return values, err
				}
				return array.NewSlice(values, int64(start), int64(end)), nil
			}
		}
	}
	const minRows = 1024 // keeps the pieces of a wide table worth their overhead
	pieces := int(b.size)/colscan.PieceBytes() + 1
	step := max((b.rows+pieces-1)/pieces, minRows)
	for start := 0; start < b.rows; start += step {
		end := min(start+step, b.rows)
		load := func() (_ frame.Batch, err error) {
			arrays := make([]arrow.Array, len(columns))
			for i, load := range loaders {
				arrays[i], err = load(start, end)
				if err != nil {
					return frame.Batch{}, fmt.Errorf("column %q: %w", r.Schema.Field(columns[i]).Name, err)
				}
			}
			return frame.Batch{Len: end - start, Columns: arrays}, nil
		}
		if !yield(colscan.Piece{Load: load, First: r.Rows, Done: b.end - b.size/int64(b.rows)*int64(b.rows-end)}, nil) {
			return false
		}
		r.Rows += int64(end - start)
	}
	return true
}

// withDictionary returns dictionaries as m changes them. Earlier batches keep the old map.
func withDictionary(dictionaries map[int64]arrow.ArrayData, m *message, wanted map[int64]*field) (_ map[int64]arrow.ArrayData, err error) {
	defer catch(&err)
	id := m.header.int64(dictionaryID)
	if wanted[id] == nil {
		return dictionaries, nil
	}
	header, _ := m.header.table(dictionaryData)
	b, err := newBatch(m, header, []*field{wanted[id]}, dictionaries)
	if err != nil {
		return nil, err
	}
	values, err := b.array(b.columns[0], 0, b.rows)
	if old := dictionaries[id]; err == nil && old != nil && m.header.byte(dictionaryIsDelta) != 0 {
		values, err = array.Concatenate([]arrow.Array{array.MakeFromData(old), values}, memory.NewGoAllocator())
	}
	if err != nil {
		return nil, err
	}
	dictionaries = maps.Clone(dictionaries)
	dictionaries[id] = values.Data()
	return dictionaries, nil
}
