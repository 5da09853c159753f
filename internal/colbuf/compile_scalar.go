package colbuf

import (
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"time"
	"unsafe"

	"github.com/stagecraft/stagecraft/types"
)

func (k *codec) fixed() {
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
}

func readFixed[T Number](c *Column, i int, dst unsafe.Pointer, _ *Arena) error {
	*(*T)(dst) = view[T](c.data)[i]
	return nil
}

func writeFixed[T Number](c *Column, src unsafe.Pointer) error {
	view[T](c.grow(1))[0] = *(*T)(src)
	return nil
}

func (k *codec) text() {
	k.isString = true
	k.read = func(c *Column, i int, dst unsafe.Pointer, _ *Arena) error {
		*(*string)(dst) = c.keptText(i)
		return nil
	}
	k.write = func(c *Column, src unsafe.Pointer) error {
		c.AppendText(*(*string)(src))
		return nil
	}
}

func (m *compiler) bytes(k *codec) {
	element := m.blank(reflect.TypeFor[byte](), types.KindUint8)
	k.isRaw = k.goType == reflect.TypeFor[types.RawBytes]()
	k.read = func(c *Column, i int, dst unsafe.Pointer, arena *Arena) error {
		if k.isRaw && arena != nil {
			*(*[]byte)(dst) = slices.Clip(c.Bytes(i))
		} else {
			copySlice((*[]byte)(dst), c.Bytes(i), element, arena)
		}
		return nil
	}
	k.write = func(c *Column, src unsafe.Pointer) error {
		c.AppendText(AsString(*(*[]byte)(src)))
		return nil
	}
}

// rawJSON is like bytes, except that the empty value, which is no JSON, stands for null.
func (m *compiler) rawJSON(k *codec) {
	m.bytes(k)
	writeBytes := k.write
	k.setNull = func(dst unsafe.Pointer) { *(*[]byte)(dst) = nil }
	k.write = func(c *Column, src unsafe.Pointer) error {
		if len(*(*[]byte)(src)) > 0 {
			return writeBytes(c, src)
		}
		c.AppendNull()
		return nil
	}
}

func (k *codec) byteArray() {
	size := k.goType.Len()
	k.read = func(c *Column, i int, dst unsafe.Pointer, _ *Arena) error {
		value := c.Bytes(i)
		if len(value) != size {
			return fmt.Errorf("%d bytes do not fit %s", len(value), k.goType)
		}
		copy(unsafe.Slice((*byte)(dst), size), value)
		return nil
	}
	k.write = func(c *Column, src unsafe.Pointer) error {
		c.AppendText(unsafe.String((*byte)(src), size))
		return nil
	}
}

// marshalledText is for a type with MarshalText and UnmarshalText.
func (k *codec) marshalledText() {
	k.read = func(c *Column, i int, dst unsafe.Pointer, _ *Arena) error {
		value := reflect.NewAt(k.goType, dst)
		value.Elem().SetZero() // or it might reuse memory that an earlier value still has
		// It gets a copy, as some keep or change the text in spite of their contract.
		err := value.Interface().(encoding.TextUnmarshaler).UnmarshalText([]byte(c.LentText(i)))
		if err != nil {
			return fmt.Errorf("not a valid %s: %w", k.goType, err)
		}
		return nil
	}
	k.write = func(c *Column, src unsafe.Pointer) error {
		text, err := reflect.NewAt(k.goType, src).Interface().(encoding.TextMarshaler).MarshalText()
		if err != nil {
			return fmt.Errorf("not a valid %s: %w", k.goType, err)
		}
		c.AppendText(AsString(text))
		return nil
	}
}

func (k *codec) time() {
	k.read = func(c *Column, i int, dst unsafe.Pointer, _ *Arena) error {
		*(*time.Time)(dst) = c.Time(i)
		return nil
	}
	k.write = func(c *Column, src unsafe.Pointer) error { return c.AppendTime(*(*time.Time)(src)) }
}

func (k *codec) duration() {
	k.read = func(c *Column, i int, dst unsafe.Pointer, _ *Arena) (err error) {
		*(*time.Duration)(dst), err = c.Duration(i)
		return err
	}
	k.write = func(c *Column, src unsafe.Pointer) error { return c.AppendDuration(*(*time.Duration)(src)) }
}

func (m *compiler) vector(k *codec) {
	index := m.blank(reflect.TypeFor[int32](), types.KindInt32)
	value := m.blank(reflect.TypeFor[float64](), types.KindDouble)
	k.read = func(c *Column, i int, dst unsafe.Pointer, arena *Arena) error {
		to := (*types.Vector)(dst)
		size, indices, values := c.VectorParts(i)
		to.Size = size
		copySlice(&to.Indices, indices, index, arena)
		copySlice(&to.Values, values, value, arena)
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
}
