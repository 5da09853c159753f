package colbuf

import (
	"reflect"
	"unsafe"
)

// An Arena is the memory behind the slices and pointers that [Codec.Lend] makes. The zero value is
// empty. It serves one codec, and is not safe for concurrent use.
//
// Each value gets memory of its own. So a function may sort or change what it was lent without
// harm to the column, or to the values that are lent next.
type Arena struct {
	slabs []slab // by the codec's number
}

// A slab is an array of one Go type, whose first values are in use.
type slab struct {
	data       unsafe.Pointer
	used, size int
}

// Reset lets the next values reuse the memory of those so far.
func (a *Arena) Reset() {
	for i := range a.slabs {
		a.slabs[i].used = 0
	}
}

// take returns room for n values of the codec's Go type.
func (a *Arena) take(k *codec, n int) unsafe.Pointer {
	for len(a.slabs) <= k.number {
		a.slabs = append(a.slabs, slab{})
	}
	s := &a.slabs[k.number]
	if s.used+n >= s.size { // leaves one spare, so that an empty slice points into the slab too
		size := 2*max(s.size, n) + 1
		*s = slab{data: reflect.MakeSlice(reflect.SliceOf(k.goType), size, size).UnsafePointer(), size: size}
	}
	room := unsafe.Add(s.data, uintptr(s.used)*k.size)
	s.used += n
	return room
}

// copySlice sets *dst to a copy of values, whose codec is element. The copy is in the arena or, if
// that is nil, in dst's own memory.
func copySlice[T any](dst *[]T, values []T, element *codec, arena *Arena) {
	if arena == nil {
		*dst = append((*dst)[:0], values...)
		return
	}
	*dst = unsafe.Slice((*T)(arena.take(element, len(values))), len(values))
	copy(*dst, values)
}
