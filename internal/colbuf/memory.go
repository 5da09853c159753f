package colbuf

import "unsafe"

// Of returns the buffer behind a public column, whose type is defined on [Column].
func Of[C ~buffer](c *C) *Column { return (*Column)(unsafe.Pointer(c)) }

// All is [Of] for a slice, which it does not copy.
func All[C ~buffer](columns []*C) []*Column { return *(*[]*Column)(unsafe.Pointer(&columns)) }

// Public is the inverse of [All].
func Public[C ~buffer](columns []*Column) []*C { return *(*[]*C)(unsafe.Pointer(&columns)) }

// AsString returns text as a string without copying it. The string lasts until text changes, so it
// must never reach a user.
func AsString(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

// AsBytes returns text as a slice without copying it. The slice must not be changed.
func AsBytes(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

// ShortText is the size of the window that [Window] returns.
const ShortText = 16

// Window returns the bytes of text from start on. The caller has checked that there are enough.
func Window(text []byte, start int) *[ShortText]byte {
	return (*[ShortText]byte)(unsafe.Pointer(&text[start]))
}

// SizeOf returns the number of bytes in a T.
func SizeOf[T Number]() int { return int(unsafe.Sizeof(T(0))) }

// Cast returns the memory of values as a slice of another type. Neither type may hold pointers.
func Cast[To, From any](values []From) []To {
	from, to := int(unsafe.Sizeof(*new(From))), int(unsafe.Sizeof(*new(To)))
	if cap(values)*from < to {
		return nil
	}
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(values))), cap(values)*from/to)[:len(values)*from/to]
}

// view is a [Cast] that has no spare capacity, and is cheap enough to be inlined.
func view[To, From any](values []From) []To {
	n := int(uintptr(len(values)) * unsafe.Sizeof(values[0]) / unsafe.Sizeof(*new(To)))
	return *(*[]To)(unsafe.Pointer(&sliceHeader{unsafe.Pointer(unsafe.SliceData(values)), n, n}))
}

// A sliceHeader has the layout of any slice.
type sliceHeader struct {
	data     unsafe.Pointer
	len, cap int
}
