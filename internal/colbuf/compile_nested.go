package colbuf

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/stagecraft/stagecraft/internal/gostruct"
	"github.com/stagecraft/stagecraft/types"
)

func (m *compiler) pointer(k *codec, t types.DataType) error {
	pointee, err := m.compile(k.goType.Elem(), t)
	k.pointee = pointee
	k.setNull = func(dst unsafe.Pointer) { *(*unsafe.Pointer)(dst) = nil }
	k.read = func(c *Column, i int, dst unsafe.Pointer, arena *Arena) error {
		target := (*unsafe.Pointer)(dst)
		if arena == nil {
			*target = reflect.New(pointee.goType).UnsafePointer()
		} else {
			*target = arena.take(pointee, 1)
		}
		return pointee.read(c, i, *target, arena)
	}
	k.write = func(c *Column, src unsafe.Pointer) error {
		if target := *(*unsafe.Pointer)(src); target != nil {
			return pointee.write(c, target)
		}
		c.AppendNull()
		return nil
	}
	return err
}

// optional is for sql.Null[T] and its like.
func (m *compiler) optional(k *codec, t types.DataType) error {
	value, err := m.compile(gostruct.OptionalValue(k.goType).Type, t)
	validAt := gostruct.OptionalValid(k.goType).Offset
	k.setNull = func(dst unsafe.Pointer) { reflect.NewAt(k.goType, dst).Elem().SetZero() }
	k.read = func(c *Column, i int, dst unsafe.Pointer, arena *Arena) error {
		*(*bool)(unsafe.Add(dst, validAt)) = true
		return value.read(c, i, dst, arena)
	}
	k.write = func(c *Column, src unsafe.Pointer) error {
		if *(*bool)(unsafe.Add(src, validAt)) {
			return value.write(c, src)
		}
		c.AppendNull()
		return nil
	}
	return err
}

func (m *compiler) slice(k *codec, t types.DataType) error {
	element, err := m.compile(k.goType.Elem(), t.Children()[0].Type)
	k.element = element
	k.read = func(c *Column, i int, dst unsafe.Pointer, arena *Arena) error {
		start, end := c.Span(i)
		n := end - start
		header := (*sliceHeader)(dst)
		if arena != nil {
			*header = sliceHeader{arena.take(element, n), n, n}
		} else if n > header.cap {
			header.len = 0
			reflect.NewAt(k.goType, dst).Elem().Grow(n)
		}
		header.len = n
		return element.getElements(c.children[0], start, header.data, n, arena)
	}
	k.write = func(c *Column, src unsafe.Pointer) error {
		header := (*sliceHeader)(src)
		err := element.writeAll(c.children[0], header.data, header.len)
		c.EndRow()
		return err
	}
	return err
}

func (m *compiler) array(k *codec, t types.DataType) error {
	element, err := m.compile(k.goType.Elem(), t.Children()[0].Type)
	n := k.goType.Len()
	k.read = func(c *Column, i int, dst unsafe.Pointer, arena *Arena) error {
		start, end := c.Span(i)
		if end-start != n {
			return fmt.Errorf("%d elements do not fit %s", end-start, k.goType)
		}
		return element.getElements(c.children[0], start, dst, n, arena)
	}
	k.write = func(c *Column, src unsafe.Pointer) error {
		err := element.writeAll(c.children[0], src, n)
		c.EndRow()
		return err
	}
	return err
}

// getElements is getAll with an error that names the element.
func (k *codec) getElements(c *Column, start int, first unsafe.Pointer, n int, arena *Arena) error {
	done, err := k.getAll(c, start, first, n, arena)
	switch {
	case err == nil:
		return nil
	case c.IsNull(start + done):
		return fmt.Errorf("element %d is %w, which does not fit []%s; use []*%[3]s", done, ErrNull, k.goType)
	}
	return fmt.Errorf("element %d: %w", done, err)
}

func (m *compiler) mapping(k *codec, t types.DataType) error {
	keyType := t.Children()[0].Type
	key, keyErr := m.compile(k.goType.Key(), keyType)
	value, valueErr := m.compile(k.goType.Elem(), t.Children()[1].Type)
	if keyType.Kind() >= types.KindVector || HoldsNull(k.goType.Key(), keyType) {
		return fmt.Errorf("the keys of %s must be booleans, numbers, text or times", k.goType)
	}
	k.read = func(c *Column, i int, dst unsafe.Pointer, _ *Arena) error {
		start, end := c.Span(i)
		entries := reflect.MakeMapWithSize(k.goType, end-start)
		for j := start; j < end; j++ {
			k, v := reflect.New(key.goType), reflect.New(value.goType)
			keyErr := key.get(c.children[0], j, k.UnsafePointer(), nil)
			valueErr := value.get(c.children[1], j, v.UnsafePointer(), nil)
			if err := cmp.Or(keyErr, valueErr); err != nil {
				return fmt.Errorf("entry %v: %w", k.Elem(), err)
			}
			entries.SetMapIndex(k.Elem(), v.Elem())
		}
		reflect.NewAt(k.goType, dst).Elem().Set(entries)
		return nil
	}
	k.write = func(c *Column, src unsafe.Pointer) error {
		return writeEntries(c, reflect.NewAt(k.goType, src).Elem(), key, value)
	}
	return cmp.Or(keyErr, valueErr)
}

// writeEntries appends a map in the order of its keys, so that equal maps give equal columns.
func writeEntries(c *Column, entries reflect.Value, key, value *codec) error {
	keys := New(c.children[0].typ)
	var values []unsafe.Pointer
	var order []int
	k := reflect.New(key.goType)
	for cursor := entries.MapRange(); cursor.Next(); {
		k.Elem().SetIterKey(cursor)
		if err := key.write(keys, k.UnsafePointer()); err != nil {
			return err
		}
		v := reflect.New(value.goType)
		v.Elem().SetIterValue(cursor)
		order = append(order, len(values))
		values = append(values, v.UnsafePointer())
	}
	slices.SortFunc(order, keys.compareRows)
	for _, entry := range order {
		if err := c.children[0].AppendRows(keys, entry, entry+1); err != nil {
			return err
		}
		if err := value.write(c.children[1], values[entry]); err != nil {
			return err
		}
	}
	c.EndRow()
	return nil
}

// compareRows orders two rows of a column of scalars.
func (c *Column) compareRows(i, j int) int {
	switch {
	case c.holdsText():
		return cmp.Compare(c.LentText(i), c.LentText(j))
	case c.kind == types.KindDouble || c.kind == types.KindFloat:
		return cmp.Compare(At[float64](c, i), At[float64](c, j))
	case c.kind == types.KindUint64:
		return cmp.Compare(At[uint64](c, i), At[uint64](c, j))
	}
	return cmp.Compare(At[int64](c, i), At[int64](c, j))
}
