package colbuf

import "unsafe"

// Load makes *value, a struct, the only row of the struct column c. The column shares its strings,
// so reading those back allocates nothing.
func (k *Codec[T]) Load(c *Column, value *T) error {
	c.rows = 1
	base := unsafe.Pointer(value)
	done := overwrite(c.children, k.fields, base)
	for done < len(k.fields) {
		f := &k.fields[done]
		if err := f.load(c.children[done], f.locate(base)); err != nil {
			return f.named(err)
		}
		done++
		if done < len(k.fields) {
			done += overwrite(c.children[done:], k.fields[done:], base)
		}
	}
	return nil
}

// load makes the value at src, or a null if src is nil, the only row of c.
func (k *codec) load(c *Column, src unsafe.Pointer) error {
	c.Reset()
	if k.pointee != nil && src != nil {
		k, src = k.pointee, *(*unsafe.Pointer)(src)
	}
	if src == nil {
		c.AppendNull()
		return nil
	}
	err := k.write(c, src)
	if k.isString {
		c.frozen = *(*string)(src)
		if cap(c.data) < ShortText {
			c.reserve(ShortText)
		}
	}
	return err
}

// overwrite is load for the leading fields that are 8-byte numbers or short labels, and whose
// columns hold one row already. It returns how many those are.
// The loop calls no function, so its values stay in registers.
func overwrite(columns []*Column, fields []fieldCodec, value unsafe.Pointer) int {
	for i, c := range columns[:len(fields)] {
		f := &fields[i]
		if !f.isWord && !f.isText {
			return i
		}
		src := unsafe.Add(value, f.offset)
		if f.pointee != nil {
			src = *(*unsafe.Pointer)(src)
		}
		if src == nil || c.rows != 1 || c.shared {
			return i
		}
		c.nulls = c.nulls[:0]
		to := unsafe.Pointer(unsafe.SliceData(c.data))
		switch {
		case f.isWord && c.width == 8:
			move[uint64](to, src, 0)
		case f.isText:
			text := *(*string)(src)
			from, last := unsafe.Pointer(unsafe.StringData(text)), len(text)-4
			if uint(last) > ShortText-4 || cap(c.data) < ShortText {
				return i
			}
			move[[4]byte](to, from, 0)
			move[[4]byte](to, from, least(4, last))
			move[[4]byte](to, from, least(8, last))
			move[[4]byte](to, from, last)
			c.data = c.data[:len(text)]
			c.offsets[1] = len(text)
			c.frozen = text
		default:
			return i
		}
	}
	return len(fields)
}
