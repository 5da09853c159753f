package colbuf

import (
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"

	"github.com/stagecraft/stagecraft/types"
)

// AppendArrow appends rows start to below end of an array that has the storage of c's type.
// An empty column shares the array's memory where it can. A malformed vector is an error.
func (c *Column) AppendArrow(from arrow.Array, start, end int) error {
	if start == end {
		return nil
	}
	base := c.rows
	if err := c.appendArrowValues(from, start, end); err != nil {
		return err
	}
	if validity := from.NullBitmapBytes(); len(validity) > 0 && from.Data().NullN() != 0 {
		c.markNulls(base, validity, from.Data().Offset()+start, end-start)
	}
	return nil
}

func (c *Column) appendArrowValues(from arrow.Array, start, end int) error {
	if encoded, ok := from.(*array.Dictionary); ok {
		return c.appendDecoded(encoded, start, end)
	}
	switch c.kind {
	case types.KindNull:
		for range end - start {
			c.AppendNull()
		}
	case types.KindDecimal, types.KindOther:
		for i := start; i < end; i++ {
			c.AppendText(arrowText(from, i))
		}
	case types.KindString, types.KindBytes:
		c.appendArrowText(from, start, end)
	case types.KindVector:
		return c.appendArrowVectors(from.(*array.Struct), start, end)
	case types.KindArray, types.KindMap:
		return c.appendArrowLists(from.(array.ListLike), start, end)
	case types.KindStruct:
		c.rows += end - start
		return c.appendArrowFields(from.(*array.Struct), start, end)
	default:
		c.appendArrowFixed(from, start, end)
	}
	return nil
}

// share appends immutable bytes to data, without copying them if they are the first.
func (c *Column) share(data []byte) {
	if len(c.data) > 0 || c.shared {
		c.data = append(c.data, data...)
		return
	}
	c.spare = c.data
	c.data = slices.Clip(data)
	c.shared = true
	if c.width == 0 {
		c.frozen = AsString(data)
	}
}

func (c *Column) appendArrowFixed(from arrow.Array, start, end int) {
	offset := from.Data().Offset()
	switch from := from.(type) {
	case *array.Boolean:
		values, packed := view[bool](c.grow(end-start)), from.Data().Buffers()[1].Bytes()
		for i := range values {
			values[i] = bitutil.BitIsSet(packed, offset+start+i)
		}
	case *array.Float16:
		values := Grow[float32](c, end-start)
		for i := range values {
			values[i] = from.Value(start + i).Float32()
		}
	case *array.Date64:
		days := view[arrow.Date32](c.grow(end - start))
		for i := range days {
			days[i] = arrow.Date32FromTime(from.Value(start + i).ToTime())
		}
	default:
		c.share(from.Data().Buffers()[1].Bytes()[(offset+start)*c.width : (offset+end)*c.width])
		c.rows += end - start
	}
}

func (c *Column) appendArrowText(from arrow.Array, start, end int) {
	switch from := from.(type) {
	case interface{ ValueOffsets() []int32 }:
		appendOffsetText(c, from.(arrow.Array), from.ValueOffsets()[start:end+1])
	case interface{ ValueOffsets() []int64 }:
		appendOffsetText(c, from.(arrow.Array), from.ValueOffsets()[start:end+1])
	default:
		text, isString := from.(*array.StringView)
		for i := start; i < end; i++ {
			switch {
			case from.IsNull(i):
				c.AppendText("")
			case isString:
				c.AppendText(text.Value(i))
			default:
				c.AppendBytes(from.(interface{ Value(int) []byte }).Value(i))
			}
		}
	}
}

func appendOffsetText[O int32 | int64](c *Column, from arrow.Array, offsets []O) {
	c.offsets = appendEnds(c.offsets, offsets, len(c.data))
	c.rows += len(offsets) - 1
	if first, last := offsets[0], offsets[len(offsets)-1]; last > first {
		c.share(from.Data().Buffers()[2].Bytes()[first:last])
	}
}

// appendEnds appends all but the first of offsets, moved so that the first would be base.
func appendEnds[O int | int32 | int64](dst []int, offsets []O, base int) []int {
	shift, had := base-int(offsets[0]), len(dst)
	dst = slices.Grow(dst, len(offsets)-1)[:had+len(offsets)-1]
	added := dst[had:]
	for i, offset := range offsets[1:][:len(added)] {
		added[i] = int(offset) + shift
	}
	return dst
}

// listSpan returns the elements of lists start to below end.
func listSpan(lists array.ListLike, start, end int) (first, last int) {
	low, _ := lists.ValueOffsets(start)
	_, high := lists.ValueOffsets(end - 1)
	return int(low), int(high)
}

// plainOffsets returns the offsets round lists start to below end, or nil if their storage has others.
func plainOffsets(lists array.ListLike, start, end int) []int32 {
	if plain, ok := lists.(*array.List); ok {
		return plain.Offsets()[plain.Data().Offset():][start : end+1]
	}
	return nil
}

// appendListEnds is appendEnds for rows of a list array.
func appendListEnds(dst []int, from array.ListLike, start, end, base int) []int {
	if offsets := plainOffsets(from, start, end); offsets != nil {
		return appendEnds(dst, offsets, base)
	}
	low, _ := from.ValueOffsets(start)
	for i := start; i < end; i++ {
		_, rowEnd := from.ValueOffsets(i)
		dst = append(dst, base+int(rowEnd-low))
	}
	return dst
}

// arrowText returns the exact text of a decimal, or Arrow's text for any other value.
func arrowText(from arrow.Array, i int) string {
	if from.IsNull(i) {
		return ""
	}
	var digits string
	switch from := from.(type) {
	case *array.Decimal32:
		digits = strconv.FormatInt(int64(from.Value(i)), 10)
	case *array.Decimal64:
		digits = strconv.FormatInt(int64(from.Value(i)), 10)
	case *array.Decimal128:
		if value := from.Value(i); value.HighBits() == int64(value.LowBits())>>63 {
			digits = strconv.FormatInt(int64(value.LowBits()), 10)
		} else {
			digits = value.BigInt().String()
		}
	case *array.Decimal256:
		digits = from.Value(i).BigInt().String()
	default:
		return from.ValueStr(i)
	}
	scale := int(from.DataType().(arrow.DecimalType).GetScale())
	switch {
	case scale == 0:
		return digits
	case scale < 0 || scale > 76: // beyond the digits of any decimal
		return digits + "e" + strconv.Itoa(-scale)
	}
	unsigned := strings.TrimPrefix(digits, "-")
	padded := strings.Repeat("0", max(0, scale+1-len(unsigned))) + unsigned
	return digits[:len(digits)-len(unsigned)] + padded[:len(padded)-scale] + "." + padded[len(padded)-scale:]
}

func (c *Column) appendArrowLists(from array.ListLike, start, end int) error {
	first, last := listSpan(from, start, end)
	c.offsets = appendListEnds(c.offsets, from, start, end, c.children[0].rows)
	c.rows += end - start
	if c.kind == types.KindMap {
		return c.appendArrowFields(from.ListValues().(*array.Struct), first, last)
	}
	return c.children[0].AppendArrow(from.ListValues(), first, last)
}

func (c *Column) appendArrowFields(from *array.Struct, start, end int) error {
	for k, child := range c.children {
		if err := child.AppendArrow(from.Field(k), start, end); err != nil {
			return err
		}
	}
	return nil
}

// A dictionary is the decoded values of the dictionary that a column last read from.
type dictionary struct {
	source arrow.ArrayData
	values *Column
}

func (c *Column) appendDecoded(from *array.Dictionary, start, end int) error {
	if source := from.Data().Dictionary(); c.dictionary == nil || c.dictionary.source != source {
		values := New(c.typ)
		// A fresh array, as from.Dictionary() fills a cache without a lock.
		if err := values.AppendArrow(array.MakeFromData(source), 0, source.Len()); err != nil {
			return err
		}
		c.dictionary = &dictionary{source, values}
	}
	values := c.dictionary.values
	plainText := values.holdsText() && !values.HasNulls()
	for i := start; i < end; i++ {
		if from.IsNull(i) {
			c.AppendNull()
		} else if k := from.GetValueIndex(i); plainText {
			c.AppendBytes(values.Bytes(k))
		} else if err := c.AppendRows(values, k, k+1); err != nil {
			return err
		}
	}
	return nil
}
