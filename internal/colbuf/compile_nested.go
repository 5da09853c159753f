package colbuf

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"time"
	"unsafe"

	"github.com/stagecraft/stagecraft/internal/gostruct"
	"github.com/stagecraft/stagecraft/types"
)

func (k codec) slice(t types.DataType) (codec, error) {
	sliceType := k.goType
	element, err := compile(sliceType.Elem(), t.Children()[0].Type)
	k.element = &element
	k.read = func(c *Column, i int, dst unsafe.Pointer, borrow bool) error {
		start, end := c.Span(i)
		n, child, header := end-start, c.children[0], (*sliceHeader)(dst)
		if child.HasNulls() && element.pointee == nil {
			for j := range child.nullsIn(start, end) {
				return fmt.Errorf("element %d is %w, which does not fit %s; use []*%s", j, ErrNull, sliceType, element.goType)
			}
		}
		if element.flat && borrow {
			*header = sliceHeader{unsafe.Pointer(unsafe.SliceData(child.data[start*child.width : end*child.width])), n, n}
			return nil
		}
		if header.len = 0; n > header.cap {
			reflect.NewAt(sliceType, dst).Elem().Grow(n)
		}
		header.len = n
		return element.getAll(child, start, header, borrow)
	}
	k.write = func(c *Column, src unsafe.Pointer) error {
		header := (*sliceHeader)(src)
		err := element.writeAll(c.children[0], header.data, header.len)
		c.EndRow()
		return err
	}
	return k, err
}

// getAll fills a slice with the rows from start on. Null rows need a pointer codec.
func (k *codec) getAll(c *Column, start int, dst *sliceHeader, borrow bool) error {
	c.MustBe(k.kind)
	switch {
	case k.flat:
		copy(unsafe.Slice((*byte)(dst.data), dst.len*c.width), c.data[start*c.width:])
	case k.isString:
		texts := unsafe.Slice((*string)(dst.data), dst.len)
		for j := range texts {
			texts[j] = c.textFor(start+j, borrow)
		}
	default:
		for j := range dst.len {
			if err := k.get(c, start+j, unsafe.Add(dst.data, uintptr(j)*k.size), borrow); err != nil {
				return fmt.Errorf("element %d: %w", j, err)
			}
		}
	}
	return nil
}

// mapping writes entries in the order of their keys, so that equal maps give equal columns.
func (k codec) mapping(t types.DataType) (codec, error) {
	mapType := k.goType
	key, keyErr := compile(mapType.Key(), t.Children()[0].Type)
	value, valueErr := compile(mapType.Elem(), t.Children()[1].Type)
	order := keyOrder(mapType.Key())
	if order == nil {
		return k, fmt.Errorf("the keys of %s must be booleans, numbers, strings or times", mapType)
	}
	k.read = func(c *Column, i int, dst unsafe.Pointer, _ bool) error {
		start, end := c.Span(i)
		entries := reflect.MakeMapWithSize(mapType, end-start)
		for j := start; j < end; j++ {
			k, v := reflect.New(key.goType), reflect.New(value.goType)
			if err := cmp.Or(key.get(c.children[0], j, k.UnsafePointer(), false), value.get(c.children[1], j, v.UnsafePointer(), false)); err != nil {
				return fmt.Errorf("entry %v: %w", k.Elem(), err)
			}
			entries.SetMapIndex(k.Elem(), v.Elem())
		}
		reflect.NewAt(mapType, dst).Elem().Set(entries)
		return nil
	}
	k.write = func(c *Column, src unsafe.Pointer) error {
		var entries [][2]reflect.Value
		for cursor := reflect.NewAt(mapType, src).Elem().MapRange(); cursor.Next(); {
			k, v := reflect.New(key.goType), reflect.New(value.goType)
			k.Elem().SetIterKey(cursor)
			v.Elem().SetIterValue(cursor)
			entries = append(entries, [2]reflect.Value{k, v})
		}
		slices.SortFunc(entries, func(a, b [2]reflect.Value) int { return order(a[0].Elem(), b[0].Elem()) })
		for _, entry := range entries {
			if err := cmp.Or(key.write(c.children[0], entry[0].UnsafePointer()), value.write(c.children[1], entry[1].UnsafePointer())); err != nil {
				return err
			}
		}
		c.EndRow()
		return nil
	}
	return k, cmp.Or(keyErr, valueErr)
}

func keyOrder(t reflect.Type) func(a, b reflect.Value) int {
	switch zero := reflect.Zero(t); {
	case zero.CanInt():
		return func(a, b reflect.Value) int { return cmp.Compare(a.Int(), b.Int()) }
	case zero.CanUint():
		return func(a, b reflect.Value) int { return cmp.Compare(a.Uint(), b.Uint()) }
	case zero.CanFloat():
		return func(a, b reflect.Value) int { return cmp.Compare(a.Float(), b.Float()) }
	case t.Kind() == reflect.String:
		return func(a, b reflect.Value) int { return cmp.Compare(a.String(), b.String()) }
	case t.Kind() == reflect.Bool:
		return func(a, b reflect.Value) int { return cmp.Compare(fmt.Sprint(a.Bool()), fmt.Sprint(b.Bool())) }
	case t == reflect.TypeFor[time.Time]():
		return func(a, b reflect.Value) int { return a.Interface().(time.Time).Compare(b.Interface().(time.Time)) }
	}
	return nil
}

func (k codec) structure(t types.DataType) (codec, error) {
	members, err := gostruct.Fields(k.goType)
	if err != nil {
		return k, err
	}
	if len(members) != len(t.Children()) {
		return k, fmt.Errorf("the Go type %s does not have the fields of %s", k.goType, t)
	}
	fields := make([]fieldCodec, len(members))
	for i, member := range members {
		f := &fields[i]
		f.name, f.offset = member.Name, member.Offset
		if f.codec, err = compile(member.Type, t.Children()[i].Type); err != nil {
			return k, f.named(err)
		}
		value := cmp.Or(f.pointee, &f.codec)
		f.isWord, f.isText = value.flat && value.size == 8, value.isString
	}
	k.fields = fields
	k.read = func(c *Column, i int, dst unsafe.Pointer, borrow bool) error {
		for j := range fields {
			f := &fields[j]
			if err := f.get(c.children[j], i, unsafe.Add(dst, f.offset), borrow); err != nil {
				return f.named(err)
			}
		}
		return nil
	}
	k.write = func(c *Column, src unsafe.Pointer) error {
		for j := range fields {
			f := &fields[j]
			if err := f.write(c.children[j], unsafe.Add(src, f.offset)); err != nil {
				return f.named(err)
			}
		}
		c.rows++
		return nil
	}
	return k, nil
}
