package colbuf

import (
	"slices"
	"unsafe"
)

// appendStrings is AppendText for each of texts. It copies a short one by overlapping
// moves, as copy would branch on its length, which no processor can predict.
func (c *Column) appendStrings(texts []string) {
	data, had := c.data, len(c.offsets)
	c.offsets = slices.Grow(c.offsets, len(texts))[:had+len(texts)]
	ends := c.offsets[had:]
	var filler [4]byte // stands in for a text of under four bytes, and lands past its end
	sources := [2]unsafe.Pointer{unsafe.Pointer(&filler)}
	for i, text := range texts {
		at, n := len(data), len(text)
		ends[i] = at + n
		if uint(n-1) >= ShortText || at+ShortText > cap(data) {
			data = append(data, text...)
			continue
		}
		data = data[:at+n]
		to, from := unsafe.Pointer(&data[at]), unsafe.Pointer(unsafe.StringData(text))
		sources[1] = from
		long, last := sources[uint(3-n)>>63], n-least(n, 4)
		move[[4]byte](to, long, 0)
		move[[4]byte](to, long, least(4, last))
		move[[4]byte](to, long, least(8, last))
		move[[4]byte](to, long, last)
		move[byte](to, from, 0)
		move[byte](to, from, n>>1)
		move[byte](to, from, n-1)
	}
	c.data = data
	c.rows += len(texts)
}

// least is min without a branch.
func least(a, b int) int { return b + (a-b)&((a-b)>>63) }

func move[T any](to, from unsafe.Pointer, at int) {
	*(*T)(unsafe.Add(to, at)) = *(*T)(unsafe.Add(from, at))
}
