package colbuf

import (
	"encoding/binary"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// markNulls makes null each of n rows from base whose bit is clear in Arrow's validity, from bit start.
func (c *Column) markNulls(base int, validity []byte, start, n int) {
	had, words := len(c.nulls), (base+n+63)>>6
	_ = validity[(start+n-1)>>3] // a bitmap that is too short must fail, not read as nulls
	c.coverNulls(words)
	nulls := c.nulls
	for done := 0; done < n; {
		row := base + done
		take := min(n-done, 64-row&63)
		nulls[row>>6] |= ^wordAt(validity, start+done) & (1<<take - 1) << (row & 63)
		done += take
	}
	for words > had && nulls[words-1] == 0 {
		words--
	}
	c.nulls = nulls[:words]
}

// wordAt returns the 64 bits from the given one on. Those past the end of bitmap are clear.
func wordAt(bitmap []byte, bit int) uint64 {
	var padded [9]byte
	from := bitmap[bit>>3:]
	if len(from) < len(padded) {
		copy(padded[:], from)
		from = padded[:]
	}
	return binary.LittleEndian.Uint64(from)>>(bit&7) | uint64(from[8])<<1<<(63-bit&7)
}

// validity returns Arrow's bitmap for rows start to below end, and how many of them are null.
func (c *Column) validity(start, end int) (*memory.Buffer, int) {
	if !c.HasNulls() {
		return nil, 0
	}
	words := slices.Repeat([]uint64{1<<64 - 1}, (end-start+63)>>6)
	for i := 0; i < len(words) && start>>6+i < len(c.nulls); i++ {
		words[i] = ^wordAt(view[byte](c.nulls), start+64*i)
	}
	validity := view[byte](words)[:bitutil.BytesForBits(int64(end-start))]
	return arrowBuffer(validity), end - start - bitutil.CountSetBits(validity, 0, end-start)
}
