package colbuf

import (
	"errors"
	"reflect"
	"unsafe"

	"github.com/stagecraft/stagecraft/types"
)

// ErrNull is wrapped by the error for a null that meets a Go type that cannot hold one.
var ErrNull = errors.New("null")

// A Codec moves Ts in and out of columns of one type. It is safe for concurrent use.
//
// The pointers that its methods take escape to the heap, so hot code points into reused memory.
type Codec[T any] struct{ codec }

// NewCodec returns the codec between T and columns of type t. That is [types.Of] T or [Format1Type]
// of T, except that a time may be a date, bytes may be a string, and a struct may lack fields.
func NewCodec[T any](t types.DataType) (*Codec[T], error) {
	compiled, err := newCodec(reflect.TypeFor[T](), t)
	if err != nil {
		return nil, err
	}
	return &Codec[T]{*compiled}, nil
}

// HoldsNull reports whether a T can stand for a null.
func (k *Codec[T]) HoldsNull() bool { return k.setNull != nil }

// Read sets *dst to row i. The value is the caller's to keep and change. It reuses the slices in
// *dst, and nothing else of it.
func (k *Codec[T]) Read(c *Column, i int, dst *T) error {
	return k.get(c, i, unsafe.Pointer(dst), nil)
}

// Lend is like Read, but allocates from arena: the value's slices and pointers last until that is
// reset, and its [types.RawBytes] until the column changes. Its strings last.
func (k *Codec[T]) Lend(c *Column, i int, dst *T, arena *Arena) error {
	return k.get(c, i, unsafe.Pointer(dst), arena)
}

// ReadAll fills dst with the rows from start on. It is Lend for each or, with a nil arena, Read.
// It returns how many it has read.
func (k *Codec[T]) ReadAll(c *Column, start int, dst []T, arena *Arena) (int, error) {
	return k.getAll(c, start, unsafe.Pointer(unsafe.SliceData(dst)), len(dst), arena)
}

// Append appends a copy of *value. After an error the column must be reset.
func (k *Codec[T]) Append(c *Column, value *T) error {
	c.MustBe(k.kind)
	return k.write(c, unsafe.Pointer(value))
}

// AppendAll appends a copy of each value. After an error the column must be reset.
func (k *Codec[T]) AppendAll(c *Column, values []T) error {
	return k.writeAll(c, unsafe.Pointer(unsafe.SliceData(values)), len(values))
}

// Values returns the column's own memory as Ts, if T is a bool, integer or float.
func (k *Codec[T]) Values(c *Column) ([]T, bool) {
	if !k.flat {
		return nil, false
	}
	c.MustBe(k.kind)
	return view[T](c.data), true
}

// Grow is like the function [Grow], if T is a bool, integer or float.
func (k *Codec[T]) Grow(c *Column, n int) ([]T, bool) {
	if !k.flat {
		return nil, false
	}
	c.MustBe(k.kind)
	return view[T](c.grow(n)), true
}

// Recycler returns a function that gives the empty value lent as much room as result needed, if T
// is a slice or a vector. It never takes result's memory, which may be shared.
func Recycler[T any]() (recycle func(lent, result *T), ok bool) {
	t := reflect.TypeFor[T]()
	switch {
	case t == reflect.TypeFor[types.Vector]():
		return func(lent, result *T) {
			to, from := (*types.Vector)(unsafe.Pointer(lent)), (*types.Vector)(unsafe.Pointer(result))
			if len(from.Values) > cap(to.Values) {
				to.Values = make([]float64, 0, 2*len(from.Values))
			}
			if len(from.Indices) > cap(to.Indices) {
				to.Indices = make([]int32, 0, 2*len(from.Indices))
			}
		}, true
	case t.Kind() == reflect.Slice:
		return func(lent, result *T) {
			needed := (*sliceHeader)(unsafe.Pointer(result)).len
			if needed > (*sliceHeader)(unsafe.Pointer(lent)).cap {
				reflect.ValueOf(lent).Elem().Set(reflect.MakeSlice(t, 0, 2*needed))
			}
		}, true
	}
	return nil, false
}
