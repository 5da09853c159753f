package parquet

import (
	"math/bits"
	"sync"

	"github.com/stagecraft/stagecraft/internal/colbuf"
)

// padding is the room after every borrowed buffer, into which decoders and copies may overrun.
const padding = 64

// spare holds buffers by the logarithm of their size. Larger ones are left to the garbage collector.
var spare [25]sync.Pool

// A scratch lends buffers until it is released. A nil scratch allocates them for good.
type scratch struct{ lent []*[]byte }

// borrow returns n values whose content is arbitrary.
func borrow[T byte | int32 | uint32 | int64](s *scratch, n int) []T {
	size := n*colbuf.SizeOf[T]() + padding
	class := bits.Len(uint(size - 1))
	if s == nil || class >= len(spare) {
		return colbuf.Cast[T](make([]byte, size))[:n]
	}
	buffer, ok := spare[class].Get().(*[]byte)
	if !ok {
		buffer = new(make([]byte, 1<<class))
	}
	s.lent = append(s.lent, buffer)
	return colbuf.Cast[T](*buffer)[:n]
}

func (s *scratch) release() {
	for _, buffer := range s.lent {
		spare[bits.Len(uint(len(*buffer)-1))].Put(buffer)
	}
	s.lent = s.lent[:0]
}
