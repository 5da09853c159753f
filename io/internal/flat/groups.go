package flat

import (
	"context"
	"errors"
	"iter"
	"math"
	"runtime"
	"sort"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/colbuf"
)

// A Group is consecutive rows of a source.
type Group struct {
	Len     int
	Batches []frame.Batch
	Codings []*Coding // for each column of categories, and nil for the others
}

// Workers returns how many groups or columns a writer encodes at once. More than eight would
// outrun a disk, and only hold more rows in memory.
func Workers() int { return min(runtime.GOMAXPROCS(0), 8) }

// cut yields the groups of [Table.Groups], without their codings.
func cut(ctx context.Context, source frame.Source, maxRows, maxBytes int) iter.Seq2[Group, error] {
	return func(yield func(Group, error) bool) {
		var group Group
		room := maxBytes
		// NewSource checks that each frame has the schema's columns.
		checked := frame.NewSource(source.Schema(), func(ctx context.Context) iter.Seq2[*frame.Frame, error] {
			return source.Scan(ctx)
		})
		for f, err := range checked.Scan(ctx) {
			if err != nil {
				yield(Group{}, err)
				return
			}
			for _, batch := range f.Batches() {
				for start := 0; start < batch.Len; {
					rows, bytes := fit(batch, start, min(batch.Len-start, maxRows-group.Len), room)
					if rows == 0 && group.Len == 0 {
						rows, bytes = 1, batchSize(batch, start, start+1)
						if bytes > math.MaxInt32 {
							yield(Group{}, errors.New("one row has more than 2 GiB of values"))
							return
						}
					}
					if rows > 0 {
						group.Len += rows
						group.Batches = append(group.Batches, batch.Slice(start, start+rows))
					}
					start += rows
					room -= bytes
					if start < batch.Len || group.Len == maxRows {
						if !yield(group, nil) {
							return
						}
						group, room = Group{}, maxBytes
					}
				}
			}
		}
		if group.Len > 0 {
			yield(group, nil)
		}
	}
}

// fit returns how many of the rows from start, up to limit, fit in room bytes, and their size.
// It measures in steps, so that the cost follows the rows that are taken.
func fit(batch frame.Batch, start, limit, room int) (rows, bytes int) {
	const step = 4096
	for rows < limit {
		at, n := start+rows, min(step, limit-rows)
		more := batchSize(batch, at, at+n)
		if bytes+more > room {
			n = sort.Search(n, func(i int) bool { return bytes+batchSize(batch, at, at+i+1) > room })
			return rows + n, bytes + batchSize(batch, at, at+n)
		}
		rows += n
		bytes += more
	}
	return rows, bytes
}

func batchSize(batch frame.Batch, start, end int) (bytes int) {
	for _, values := range batch.Columns {
		bytes += size(values.Data(), start, end)
	}
	return bytes
}

// sizeAt returns the sum of the sizes of a dictionary's values at indices.
func sizeAt(dictionary arrow.ArrayData, indices []int32) (bytes int) {
	if dictionary.DataType().ID() != arrow.STRING || len(indices) == 0 {
		for _, k := range indices {
			bytes += size(dictionary, int(k), int(k)+1)
		}
		return bytes
	}
	// Most categories are text, and a call for each row would take longer than writing them.
	offsets := colbuf.Cast[int32](buffer(dictionary, 1))[dictionary.Offset():]
	for _, k := range indices {
		bytes += 4 + int(offsets[k+1]-offsets[k])
	}
	return bytes
}

// size returns about the bytes that rows of an array fill in a [Column], and at least one for each
// value. It is the sum of the sizes of the single rows.
func size(from arrow.ArrayData, start, end int) int {
	if start == end {
		return 0
	}
	start, end = start+from.Offset(), end+from.Offset()
	t, bytes := Storage(from.DataType()), 4*(end-start)
	span := func(width int) (first, last int) {
		return integer(buffer(from, 1), width, start), integer(buffer(from, 1), width, end)
	}
	switch t.ID() {
	case arrow.DICTIONARY:
		for _, indices := range indexRuns(from, start, end) {
			bytes += sizeAt(from.Dictionary(), indices)
		}
	case arrow.STRING, arrow.BINARY:
		first, last := span(4)
		bytes += last - first
	case arrow.LARGE_STRING, arrow.LARGE_BINARY:
		first, last := span(8)
		bytes += last - first
	case arrow.STRING_VIEW, arrow.BINARY_VIEW:
		for text := range views(from, start, end) {
			bytes += len(text)
		}
	case arrow.LIST, arrow.MAP:
		first, last := span(4)
		bytes += size(from.Children()[0], first, last)
	case arrow.LARGE_LIST:
		first, last := span(8)
		bytes += size(from.Children()[0], first, last)
	case arrow.FIXED_SIZE_LIST, arrow.LIST_VIEW, arrow.LARGE_LIST_VIEW:
		for i := start; i < end; i++ {
			first, last := elements(from, i)
			bytes += size(from.Children()[0], first, last)
		}
	case arrow.STRUCT:
		bytes = end - start
		for _, child := range from.Children() {
			bytes += size(child, start, end)
		}
	default:
		bytes = max(Width(t), 1) * (end - start)
	}
	return bytes
}
