package colbuf

import (
	"fmt"
	"reflect"
	"slices"
	"time"
	"unsafe"

	"github.com/stagecraft/stagecraft/types"
)

// A codec is a [Codec] without its type parameter. Reflection builds it once; it then runs on
// pointers to values of goType.
type codec struct {
	goType   reflect.Type
	size     uintptr
	kind     types.Kind
	flat     bool // the Go value has the column's layout
	isString bool
	fields   []fieldCodec // of a struct
	element  *codec       // of a slice
	pointee  *codec       // of a pointer, which is what can hold a null

	read  func(c *Column, i int, dst unsafe.Pointer, borrow bool) error // of a row that is not null
	write func(c *Column, src unsafe.Pointer) error
}

type fieldCodec struct {
	codec
	name   string
	offset uintptr

	isWord, isText bool // it is, or points to, an 8-byte number or a string
}

func (f *fieldCodec) named(err error) error { return fmt.Errorf("%q: %w", f.name, err) }

func (k *codec) get(c *Column, i int, dst unsafe.Pointer, borrow bool) error {
	c.MustBe(k.kind)
	if !c.IsNull(i) {
		return k.read(c, i, dst, borrow)
	}
	if k.pointee == nil {
		return fmt.Errorf("a %w does not fit %s; use *%[2]s", ErrNull, k.goType)
	}
	*(*unsafe.Pointer)(dst) = nil
	return nil
}

func (k *codec) writeAll(c *Column, first unsafe.Pointer, n int) error {
	c.MustBe(k.kind)
	switch {
	case k.flat:
		copy(c.grow(n), unsafe.Slice((*byte)(first), n*c.width))
	case k.isString:
		c.appendStrings(unsafe.Slice((*string)(first), n))
	case k.element != nil && k.element.isString:
		child := c.children[0]
		child.MustBe(k.element.kind)
		for _, texts := range unsafe.Slice((*[]string)(first), n) {
			child.appendStrings(texts)
			c.EndRow()
		}
	default:
		for i := range uintptr(n) {
			if err := k.write(c, unsafe.Add(first, i*k.size)); err != nil {
				return err
			}
		}
	}
	return nil
}

func compile(goType reflect.Type, t types.DataType) (codec, error) {
	k := codec{goType: goType, size: goType.Size(), kind: t.Kind()}
	isText := k.kind == types.KindString || k.kind == types.KindBytes
	switch goKind := goType.Kind(); {
	case goKind == reflect.Pointer:
		return k.pointer(t)
	case flatKind(goType) == k.kind:
		return k.fixed(), nil
	case isText && goKind == reflect.String:
		return k.text(), nil
	case isText && goKind == reflect.Slice && goType.Elem().Kind() == reflect.Uint8:
		return k.bytes(), nil
	case (k.kind == types.KindDate || k.kind == types.KindTimestamp) && goType.ConvertibleTo(reflect.TypeFor[time.Time]()):
		return k.time(), nil
	case k.kind == types.KindVector && goType == reflect.TypeFor[types.Vector]():
		return k.vector(), nil
	case k.kind == types.KindArray && goKind == reflect.Slice:
		return k.slice(t)
	case k.kind == types.KindMap && goKind == reflect.Map:
		return k.mapping(t)
	case k.kind == types.KindStruct && goKind == reflect.Struct:
		return k.structure(t)
	}
	return k, fmt.Errorf("the Go type %s does not hold values of type %s", goType, t)
}

// flatKind returns the kind of column that has the layout of a Go bool, integer or float.
func flatKind(t reflect.Type) types.Kind {
	rank := types.Kind(slices.Index([]uintptr{1, 2, 4, 8}, t.Size()))
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.Bool:
		return types.KindBool
	case zero.CanInt():
		return types.KindInt8 + rank
	case zero.CanUint():
		return types.KindUint8 + rank
	case zero.CanFloat():
		return types.KindFloat + rank - 2
	}
	return types.KindInvalid
}

func (k codec) fixed() codec {
	k.flat = true
	switch k.size {
	case 1:
		k.read, k.write = readFixed[uint8], writeFixed[uint8]
	case 2:
		k.read, k.write = readFixed[uint16], writeFixed[uint16]
	case 4:
		k.read, k.write = readFixed[uint32], writeFixed[uint32]
	default:
		k.read, k.write = readFixed[uint64], writeFixed[uint64]
	}
	return k
}

func readFixed[T Number](c *Column, i int, dst unsafe.Pointer, _ bool) error {
	*(*T)(dst) = view[T](c.data)[i]
	return nil
}

func writeFixed[T Number](c *Column, src unsafe.Pointer) error {
	view[T](c.grow(1))[0] = *(*T)(src)
	return nil
}

func (c *Column) textFor(i int, borrow bool) string {
	if borrow {
		return c.LentText(i)
	}
	return c.keptText(i)
}

func (k codec) text() codec {
	k.isString = true
	k.read = func(c *Column, i int, dst unsafe.Pointer, borrow bool) error {
		*(*string)(dst) = c.textFor(i, borrow)
		return nil
	}
	k.write = func(c *Column, src unsafe.Pointer) error {
		c.AppendText(*(*string)(src))
		return nil
	}
	return k
}

// assign sets *dst to values, or to a copy of them in dst's memory.
func assign[T any](dst *[]T, values []T, borrow bool) {
	if borrow {
		*dst = slices.Clip(values)
	} else {
		*dst = (*dst)[:0]
		*dst = append(*dst, values...)
	}
}

func (k codec) bytes() codec {
	k.read = func(c *Column, i int, dst unsafe.Pointer, borrow bool) error {
		assign((*[]byte)(dst), c.Bytes(i), borrow)
		return nil
	}
	k.write = func(c *Column, src unsafe.Pointer) error {
		c.AppendText(AsString(*(*[]byte)(src)))
		return nil
	}
	return k
}

func (k codec) time() codec {
	k.read = func(c *Column, i int, dst unsafe.Pointer, _ bool) error {
		*(*time.Time)(dst) = c.Time(i)
		return nil
	}
	k.write = func(c *Column, src unsafe.Pointer) error { return c.AppendTime(*(*time.Time)(src)) }
	return k
}

func (k codec) vector() codec {
	k.read = func(c *Column, i int, dst unsafe.Pointer, borrow bool) error {
		to := (*types.Vector)(dst)
		size, indices, values := c.VectorParts(i)
		to.Size = size
		assign(&to.Indices, indices, borrow)
		assign(&to.Values, values, borrow)
		return nil
	}
	k.write = func(c *Column, src unsafe.Pointer) error {
		v := (*types.Vector)(src)
		if err := v.Check(); err != nil {
			return err
		}
		c.AppendVector(*v)
		return nil
	}
	return k
}

func (k codec) pointer(t types.DataType) (codec, error) {
	pointee := k.goType.Elem()
	element, err := compile(pointee, t)
	k.pointee = &element
	k.read = func(c *Column, i int, dst unsafe.Pointer, borrow bool) error {
		target := (*unsafe.Pointer)(dst)
		switch {
		case borrow && element.flat:
			*target = unsafe.Pointer(&c.data[i*c.width])
			return nil
		case !borrow || *target == nil:
			*target = reflect.New(pointee).UnsafePointer()
		}
		return element.read(c, i, *target, borrow)
	}
	k.write = func(c *Column, src unsafe.Pointer) error {
		if target := *(*unsafe.Pointer)(src); target != nil {
			return element.write(c, target)
		}
		c.AppendNull()
		return nil
	}
	return k, err
}
