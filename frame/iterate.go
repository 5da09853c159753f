package frame

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

// streamRows is how many rows are held as Go values, or gathered into a frame, at a time.
const streamRows = 4096

// FromSeq returns the source of the structs that rows yields, as [FromStructs] would make them a
// frame. It copies each at once. A fit may range over rows several times, and must get the same ones.
func FromSeq[T any](rows iter.Seq[T]) (Source, error) {
	schema, err := wholeSchemaOf[T]()
	if err != nil {
		return nil, err
	}
	schema = withZones(schema, func(int) bool { return true }) // any later row may have one
	t := types.StructOf(schema.Fields()...)
	codec, err := colbuf.NewCodec[T](t)
	if err != nil {
		return nil, err
	}
	return NewSource(schema, func(context.Context) iter.Seq2[*Frame, error] {
		return func(yield func(*Frame, error) bool) {
			const mostBytes, rowsPerCheck = 16 << 20, 64
			pending := colbuf.New(t)
			current := new(T)
			number := 0
			for *current = range rows {
				number++
				if err := codec.Append(pending, current); err != nil {
					yield(nil, fmt.Errorf("row %d: column %w", number, err))
					return
				}
				isFull := pending.Len() == streamRows || pending.Len()%rowsPerCheck == 0 && pending.Footprint() > mostBytes
				if !isFull {
					continue
				}
				if !yield(fromColumns(schema, fieldsOf(pending)...)) {
					return
				}
				pending.Reset()
			}
			if pending.Len() > 0 {
				yield(fromColumns(schema, fieldsOf(pending)...))
			}
		}
	}), nil
}

// Rows yields each row of the frame as a struct T, as [Structs] would make it, and ends after an error.
func (f *Frame) Rows[T any]() iter.Seq2[T, error] { return ScanRows[T](context.Background(), f) }

// ScanRows is [Frame.Rows] for any source, such as a file or a model's output. It streams, and asks
// only for the columns that T names.
func ScanRows[T any](ctx context.Context, source Source) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var none T
		r, err := newStructReader[T](source.Schema())
		if err != nil {
			yield(none, err)
			return
		}
		for f, err := range source.Scan(ctx, slices.Compact(slices.Sorted(slices.Values(r.names)))...) {
			if err != nil {
				yield(none, err)
				return
			}
			for start := 0; start < f.rows; start += streamRows {
				values, err := r.readFrame(f.Slice(start, start+streamRows))
				for _, value := range values {
					if !yield(value, nil) {
						return
					}
				}
				if err != nil {
					yield(none, err)
					return
				}
			}
		}
	}
}
