package colbuf

import (
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/stagecraft/stagecraft/internal/gostruct"
	"github.com/stagecraft/stagecraft/types"
)

// A codec is a [Codec] without its type parameter. Reflection builds it once; it then runs on
// pointers to values of goType.
type codec struct {
	goType   reflect.Type
	size     uintptr
	kind     types.Kind
	number   int  // tells it from the other codecs of one compilation
	flat     bool // the Go value has the column's layout
	isString bool
	isRaw    bool         // it is types.RawBytes
	fields   []fieldCodec // of a struct
	element  *codec       // of a slice
	pointee  *codec       // of a pointer

	// read sets dst to a row that is not null. It allocates from arena, unless that is nil.
	read func(c *Column, i int, dst unsafe.Pointer, arena *Arena) error
	// setNull is nil if the Go type cannot hold a null.
	setNull func(dst unsafe.Pointer)
	write   func(c *Column, src unsafe.Pointer) error
}

// get sets dst to row i, which may be null.
func (k *codec) get(c *Column, i int, dst unsafe.Pointer, arena *Arena) error {
	c.MustBe(k.kind)
	if !c.IsNull(i) {
		return k.read(c, i, dst, arena)
	}
	if k.setNull == nil {
		return fmt.Errorf("a %w does not fit %s; use *%[2]s", ErrNull, k.goType)
	}
	k.setNull(dst)
	return nil
}

// getAll sets the n values at first to the rows from start on. It returns how many it has set.
func (k *codec) getAll(c *Column, start int, first unsafe.Pointer, n int, arena *Arena) (int, error) {
	c.MustBe(k.kind)
	hasNulls := c.HasNullsIn(start, start+n)
	switch {
	case k.flat && !hasNulls:
		copy(unsafe.Slice((*byte)(first), n*c.width), c.data[start*c.width:])
	case k.isString && !hasNulls:
		texts := unsafe.Slice((*string)(first), n)
		for j := range texts {
			texts[j] = c.keptText(start + j)
		}
	case k.isRaw && !hasNulls && arena != nil:
		texts := unsafe.Slice((*[]byte)(first), n)
		for j := range texts {
			texts[j] = slices.Clip(c.Bytes(start + j))
		}
	default:
		for j := range n {
			if err := k.get(c, start+j, unsafe.Add(first, uintptr(j)*k.size), arena); err != nil {
				return j, err
			}
		}
	}
	return n, nil
}

// writeAll appends the n values at first.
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
	case k.fields != nil && n > 1:
		return k.writeStructs(c, first, n)
	default:
		for i := range uintptr(n) {
			if err := k.write(c, unsafe.Add(first, i*k.size)); err != nil {
				return err
			}
		}
	}
	return nil
}

// A compiler builds the codec of a Go type, and those of its parts.
type compiler struct{ codecs int }

func newCodec(goType reflect.Type, t types.DataType) (*codec, error) {
	if err := t.Err(); err != nil {
		return nil, err
	}
	return new(compiler).compile(goType, t)
}

// blank returns a numbered codec that can neither read nor write yet.
func (m *compiler) blank(goType reflect.Type, kind types.Kind) *codec {
	m.codecs++
	return &codec{goType: goType, size: goType.Size(), kind: kind, number: m.codecs - 1}
}

func (m *compiler) compile(goType reflect.Type, t types.DataType) (*codec, error) {
	k := m.blank(goType, t.Kind())
	goKind := goType.Kind()
	isText := k.kind == types.KindString || k.kind == types.KindBytes
	isTime := k.kind == types.KindDate || k.kind == types.KindTimestamp
	form := formFor(goType, t)
	switch {
	case goKind == reflect.Pointer:
		return k, m.pointer(k, t)
	case form == gostruct.Optional:
		return k, m.optional(k, t)
	case form == gostruct.Text && isText:
		k.marshalledText()
	case form == gostruct.JSON && isText:
		m.rawJSON(k)
	case form == gostruct.Time && isTime:
		k.time()
	case form == gostruct.Duration && k.kind == types.KindDuration:
		k.duration()
	case flatKind(goType) == k.kind:
		k.fixed()
	case isText && goKind == reflect.String:
		k.text()
	case isText && goKind == reflect.Slice && goType.Elem().Kind() == reflect.Uint8:
		m.bytes(k)
	case isText && goKind == reflect.Array && goType.Elem().Kind() == reflect.Uint8:
		k.byteArray()
	case k.kind == types.KindVector && goType == reflect.TypeFor[types.Vector]():
		m.vector(k)
	case k.kind == types.KindArray && goKind == reflect.Slice:
		return k, m.slice(k, t)
	case k.kind == types.KindArray && goKind == reflect.Array:
		return k, m.array(k, t)
	case k.kind == types.KindMap && goKind == reflect.Map:
		return k, m.mapping(k, t)
	case k.kind == types.KindStruct && goKind == reflect.Struct:
		return k, m.structure(k, t)
	default:
		return nil, fmt.Errorf("the Go type %s does not hold values of type %s", goType, t)
	}
	return k, nil
}

// formFor returns the form in which goType meets a column of type t. That is its own, unless t was
// not made from a Go type and spells out its structure: a coltype tag and [Format1Type] can.
func formFor(goType reflect.Type, t types.DataType) gostruct.Form {
	form := gostruct.FormOf(goType)
	if form == gostruct.Structural || form == gostruct.Time {
		return form
	}
	if t.GoType() == nil && t.Equal(Format1Type(goType)) {
		return gostruct.Structural
	}
	return form
}

// HoldsNull reports whether a goType can stand for a null in a column of type t.
func HoldsNull(goType reflect.Type, t types.DataType) bool {
	form := formFor(goType, t)
	return goType.Kind() == reflect.Pointer || form == gostruct.Optional || form == gostruct.JSON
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
