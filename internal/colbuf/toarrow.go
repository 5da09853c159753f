package colbuf

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/stagecraft/stagecraft/types"
)

// maxOffset is the most bytes or elements that one Arrow array can address.
var maxOffset = math.MaxInt32

// Fit returns the end of a run of rows, from start and not past end, that fits one Arrow array.
// It fails if row start alone has more than 2 GiB of text or 2^31 elements.
func (c *Column) Fit(start, end int) (int, error) {
	for !c.fits(start, end) {
		if end == start+1 {
			return 0, errors.New("one value has more than 2 GiB of text or 2^31 elements")
		}
		end = (start + end) / 2
	}
	return end, c.checkDecimals(start, end)
}

func (c *Column) fits(start, end int) bool {
	if c.cells != nil {
		return c.cells[end].Values-c.cells[start].Values <= maxOffset
	}
	if c.offsets != nil {
		start, end = c.offsets[start], c.offsets[end]
		if end-start > maxOffset {
			return false
		}
	}
	for _, child := range c.children {
		if !child.fits(start, end) {
			return false
		}
	}
	return true
}

// Arrow returns rows start to below end, which [Column.Fit] allows, as an array of c's type. The
// type must have plain storage (see [types.Plain]). The array may take over the column's memory:
// the column stays readable, but must be reset before it is written again.
func (c *Column) Arrow(start, end int) arrow.Array {
	return array.MakeFromData(c.arrowData(start, end))
}

func (c *Column) arrowData(start, end int) arrow.ArrayData {
	validity, nulls := c.validity(start, end)
	buffers := append(make([]*memory.Buffer, 0, 3), validity)
	var children []arrow.ArrayData
	first, last := start, end
	if c.offsets != nil && c.kind != types.KindDecimal {
		first, last = c.offsets[start], c.offsets[end]
		offsets := make([]int32, end-start+1)
		for i, offset := range c.offsets[start:][:len(offsets)] {
			offsets[i] = int32(offset - first)
		}
		buffers = append(buffers, arrowBuffer(offsets))
	}
	for _, child := range c.children {
		children = append(children, child.arrowData(first, last))
	}
	switch {
	case c.kind == types.KindBool:
		packed, flags := make([]byte, bitutil.BytesForBits(int64(end-start))), c.data[start:end]
		pack(packed, flags)
		for i := range c.NullsIn(start, end) {
			bitutil.ClearBit(packed, i)
		}
		buffers = append(buffers, arrowBuffer(packed))
	case c.width > 0:
		buffers = append(buffers, arrowBuffer(c.fixedBytes(start, end)))
	case c.kind == types.KindDecimal:
		buffers = append(buffers, arrowBuffer(c.decimals(start, end)))
	case c.holdsText():
		buffers = append(buffers, arrowBuffer(bytes.Clone(c.data[first:last])))
	case c.kind == types.KindVector:
		children = c.vectorFields(start, end)
	case c.kind == types.KindMap:
		entry := c.typ.Arrow().(arrow.ListLikeType).Elem()
		children = []arrow.ArrayData{array.NewData(entry, last-first, []*memory.Buffer{nil}, children, 0, 0)}
	case c.kind == types.KindNull:
		buffers[0] = nil
	}
	return array.NewData(c.typ.Arrow(), end-start, buffers, children, nulls, 0)
}

// pack sets a bit of packed, which is clear, for each true byte of flags.
func pack(packed, flags []byte) {
	for i, eight := range view[[8]byte](flags) { // the product gathers the low bit of each byte in the top one
		packed[i] = byte(binary.LittleEndian.Uint64(eight[:]) & 0x0101010101010101 * 0x0102040810204080 >> 56)
	}
	for i := len(flags) &^ 7; i < len(flags); i++ {
		packed[i/8] |= flags[i] & 1 << (i % 8)
	}
}

func arrowBuffer[T any](values []T) *memory.Buffer { return memory.NewBufferBytes(view[byte](values)) }

// fixedBytes gives the column's buffer away if the rows fill it, and otherwise copies them.
// Null rows are zeroed, so that nothing of an earlier chunk lingers in them.
func (c *Column) fixedBytes(start, end int) []byte {
	data := c.data[start*c.width : end*c.width]
	if c.shared || len(data) < cap(c.data)-cap(c.data)/8 {
		data = slices.Clone(data)
	} else {
		c.shared = true
	}
	for i := range c.NullsIn(start, end) {
		clear(data[i*c.width:][:c.width])
	}
	return data
}
