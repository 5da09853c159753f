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

// NewCodec returns the codec between T and columns of type t, which is [types.Of] T, except that
// a time may be a date and bytes may be a string.
func NewCodec[T any](t types.DataType) (*Codec[T], error) {
	if err := t.Err(); err != nil {
		return nil, err
	}
	compiled, err := compile(reflect.TypeFor[T](), t)
	return &Codec[T]{compiled}, err
}

// Read sets *dst to row i. The value is the caller's to keep and change. It reuses the slices in
// *dst, and nothing else of it.
func (k *Codec[T]) Read(c *Column, i int, dst *T) error {
	return k.get(c, i, unsafe.Pointer(dst), false)
}

// ReadAll is Read for each of dst, from row start on.
func (k *Codec[T]) ReadAll(c *Column, start int, dst []T) (err error) {
	if k.isString && !c.HasNulls() {
		return k.getAll(c, start, (*sliceHeader)(unsafe.Pointer(&dst)), false)
	}
	for i := 0; i < len(dst) && err == nil; i++ {
		err = k.Read(c, start+i, &dst[i])
	}
	return err
}

// Borrow is like Read, but the value points into the column: it must not be changed or kept.
// It overwrites whatever *dst points to, so dst must never have been passed to Read or to a user.
func (k *Codec[T]) Borrow(c *Column, i int, dst *T) error {
	return k.get(c, i, unsafe.Pointer(dst), true)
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
