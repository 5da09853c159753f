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

// A fieldCodec is the codec of a struct's field, and the way to that field.
type fieldCodec struct {
	codec
	name    string
	offset  uintptr
	through []gostruct.Embedded

	isWord, isText bool // it is in the struct itself, and is or points to an 8-byte number or a string
}

func (f *fieldCodec) named(err error) error { return fmt.Errorf("%q: %w", f.name, err) }

// locate returns the field of the struct at base, or nil if an embedded pointer on the way is nil.
func (f *fieldCodec) locate(base unsafe.Pointer) unsafe.Pointer {
	for _, embedded := range f.through {
		base = *(*unsafe.Pointer)(unsafe.Add(base, embedded.Offset))
		if base == nil {
			return nil
		}
	}
	return unsafe.Add(base, f.offset)
}

// allocate makes the embedded structs on the way to the field, where they are missing.
func (f *fieldCodec) allocate(base unsafe.Pointer) {
	for _, embedded := range f.through {
		pointer := (*unsafe.Pointer)(unsafe.Add(base, embedded.Offset))
		if *pointer == nil {
			*pointer = reflect.New(embedded.Struct).UnsafePointer()
		}
		base = *pointer
	}
}

// Members returns the field of the struct goType for each of t's.
func Members(goType reflect.Type, t types.DataType) ([]gostruct.Field, error) {
	for _, all := range [][]gostruct.Field{gostruct.Fields(goType), gostruct.Format1Fields(goType)} {
		var members []gostruct.Field
		for k, child := range t.Children() {
			if k >= len(all) || all[k].Name != child.Name {
				k = slices.IndexFunc(all, func(member gostruct.Field) bool { return member.Name == child.Name })
			}
			if k >= 0 {
				members = append(members, all[k])
			}
		}
		if len(members) == len(t.Children()) {
			return members, nil
		}
	}
	return nil, fmt.Errorf("the Go type %s does not have the fields of %s", goType, t)
}

func (m *compiler) structure(k *codec, t types.DataType) error {
	members, err := Members(k.goType, t)
	if err != nil {
		return err
	}
	k.read = k.readFields
	k.write = k.writeFields
	k.fields = make([]fieldCodec, len(members))
	for i, member := range members {
		f := &k.fields[i]
		*f = fieldCodec{name: member.Name, offset: member.Offset, through: member.Through}
		compiled, err := m.compile(member.Type, t.Children()[i].Type)
		if err != nil {
			return f.named(err)
		}
		f.codec = *compiled
		if len(f.through) > 0 {
			k.read = k.readPromotedFields
			continue
		}
		value := cmp.Or(f.pointee, compiled)
		f.isWord = value.flat && value.size == 8
		f.isText = value.isString
	}
	return nil
}

func (k *codec) readFields(c *Column, i int, dst unsafe.Pointer, arena *Arena) error {
	for j := range k.fields {
		f := &k.fields[j]
		if err := f.get(c.children[j], i, unsafe.Add(dst, f.offset), arena); err != nil {
			return f.named(err)
		}
	}
	return nil
}

// readPromotedFields is readFields for a struct that embeds pointers. Such a pointer is nil if all
// the fields behind it are null.
func (k *codec) readPromotedFields(c *Column, i int, dst unsafe.Pointer, arena *Arena) error {
	for j := range k.fields {
		if through := k.fields[j].through; len(through) > 0 {
			*(*unsafe.Pointer)(unsafe.Add(dst, through[0].Offset)) = nil
		}
	}
	for j := range k.fields {
		if !c.children[j].IsNull(i) {
			k.fields[j].allocate(dst)
		}
	}
	for j := range k.fields {
		f := &k.fields[j]
		field := f.locate(dst)
		if field == nil {
			continue
		}
		if err := f.get(c.children[j], i, field, arena); err != nil {
			return f.named(err)
		}
	}
	return nil
}

// writeFrom appends the field of the struct at base.
func (f *fieldCodec) writeFrom(c *Column, base unsafe.Pointer) error {
	field := f.locate(base)
	if field == nil {
		c.AppendNull()
	} else if err := f.write(c, field); err != nil {
		return f.named(err)
	}
	return nil
}

func (k *codec) writeFields(c *Column, src unsafe.Pointer) error {
	for j := range k.fields {
		if err := k.fields[j].writeFrom(c.children[j], src); err != nil {
			return err
		}
	}
	c.rows++
	return nil
}

// writeStructs appends the n structs at first, a field at a time.
func (k *codec) writeStructs(c *Column, first unsafe.Pointer, n int) error {
	for j := range k.fields {
		f, child := &k.fields[j], c.children[j]
		switch {
		case f.isWord && f.flat:
			words := view[uint64](child.grow(n))
			for i := range words {
				words[i] = *(*uint64)(unsafe.Add(first, uintptr(i)*k.size+f.offset))
			}
		case f.isText && f.isString:
			var texts [64]string
			for start := 0; start < n; start += len(texts) {
				some := texts[:min(len(texts), n-start)]
				for i := range some {
					some[i] = *(*string)(unsafe.Add(first, uintptr(start+i)*k.size+f.offset))
				}
				child.appendStrings(some)
			}
		default:
			for i := range uintptr(n) {
				if err := f.writeFrom(child, unsafe.Add(first, i*k.size)); err != nil {
					return err
				}
			}
		}
	}
	c.rows += n
	return nil
}
