package flat

import (
	"iter"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"

	"github.com/stagecraft/stagecraft/internal/colbuf"
)

// The functions of this file take positions in an array's buffers, which include its offset.

func buffer(from arrow.ArrayData, i int) []byte {
	if b := from.Buffers()[i]; b != nil {
		return b.Bytes()
	}
	return nil
}

// validity returns an array's bitmap, or nil if it is known to have no nulls.
func validity(from arrow.ArrayData) []byte {
	if valid := buffer(from, 0); len(valid) > 0 && from.NullN() != 0 {
		return valid
	}
	return nil
}

// integer returns element i of a buffer of unsigned integers. It is negative if it overflows an int.
func integer(data []byte, width, i int) int {
	switch width {
	case 1:
		return int(data[i])
	case 2:
		return int(colbuf.Cast[uint16](data)[i])
	case 4:
		return int(colbuf.Cast[uint32](data)[i])
	}
	return int(colbuf.Cast[int64](data)[i])
}

// indexRuns yields the rows from start to below end of a valid dictionary array, in runs: the number
// of rows, and their indices, which are nil for a run of nulls. The indices last until the next run.
func indexRuns(from arrow.ArrayData, start, end int) iter.Seq2[int, []int32] {
	return func(yield func(int, []int32) bool) {
		width, data := Width(Storage(from.DataType())), buffer(from, 1)
		var widened []int32
		for start < end {
			valid, stop := Run(validity(from), start, end)
			var indices []int32
			switch {
			case valid && width == 4:
				indices = colbuf.Cast[int32](data)[start:stop]
			case valid:
				widened = widened[:0]
				for i := start; i < stop; i++ {
					widened = append(widened, int32(integer(data, width, i)))
				}
				indices = widened
			}
			if !yield(stop-start, indices) {
				return
			}
			start = stop
		}
	}
}

// views yields the text of a view array, with none for a null.
func views(from arrow.ArrayData, start, end int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		headers, valid, buffers := colbuf.Cast[arrow.ViewHeader](buffer(from, 1)), validity(from), from.Buffers()
		for i := start; i < end; i++ {
			var text []byte
			switch h := &headers[i]; {
			case valid != nil && !bitutil.BitIsSet(valid, i):
			case h.IsInline():
				text = h.InlineBytes()
			default:
				text = buffers[2+h.BufferIndex()].Bytes()[h.BufferOffset():][:h.Len()]
			}
			if !yield(text) {
				return
			}
		}
	}
}

// elements returns the range of the child that row i of a fixed-size list or a list view spans.
func elements(from arrow.ArrayData, i int) (first, last int) {
	width := 4
	switch t := Storage(from.DataType()).(type) {
	case *arrow.FixedSizeListType:
		return i * int(t.Len()), (i + 1) * int(t.Len())
	case *arrow.LargeListViewType:
		width = 8
	}
	if valid := validity(from); valid != nil && !bitutil.BitIsSet(valid, i) {
		return 0, 0
	}
	first = integer(buffer(from, 1), width, i)
	return first, first + integer(buffer(from, 2), width, i)
}
