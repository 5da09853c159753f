package flat

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/colbuf"
)

// A Column is values in Arrow's layout, in buffers that are reused. The zero value is ready for Join.
type Column struct {
	Type       arrow.DataType
	Len, Nulls int
	Valid      []byte  // a bitmap, empty if there are no nulls
	Offsets    []int32 // of text, and of every kind of list
	Data       []byte  // fixed-width values, text, or a bitmap of booleans
	Children   []*Column

	width int
}

// Join fills c with column k of a group's batches, as values of the flat type t. It decodes dictionaries.
func (c *Column) Join(t arrow.DataType, batches []frame.Batch, k int) error {
	c.reset(t)
	for _, batch := range batches {
		c.append(batch.Columns[k].Data(), 0, batch.Len)
	}
	return c.checkText()
}

func (c *Column) reset(t arrow.DataType) {
	*c = Column{Type: t, Valid: c.Valid[:0], Offsets: c.Offsets[:0], Data: c.Data[:0], Children: c.Children[:0], width: Width(t)}
	switch t.(type) {
	case arrow.BinaryDataType, arrow.ListLikeType:
		c.Offsets = append(c.Offsets, 0)
	}
	if nested, ok := t.(arrow.NestedType); ok {
		c.Children = slices.Grow(c.Children, nested.NumFields())[:nested.NumFields()]
		for i, field := range nested.Fields() {
			if c.Children[i] == nil {
				c.Children[i] = new(Column)
			}
			c.Children[i].reset(field.Type)
		}
	}
}

func (c *Column) checkText() error {
	if c.Type.ID() == arrow.STRING {
		return CheckText(c.Data, c.Offsets, c.Valid)
	}
	for _, child := range c.Children {
		if err := child.checkText(); err != nil {
			return err
		}
	}
	return nil
}

// append adds rows start to below end of an array.
func (c *Column) append(from arrow.ArrayData, start, end int) {
	if start == end {
		return
	}
	start, end = start+from.Offset(), end+from.Offset()
	switch id := Storage(from.DataType()).ID(); id {
	case arrow.NULL:
		c.appendNulls(end - start)
		return
	case arrow.DICTIONARY:
		dictionary := from.Dictionary()
		for rows, indices := range indexRuns(from, start, end) {
			if indices == nil {
				c.appendNulls(rows)
			}
			for _, k := range indices {
				c.append(dictionary, int(k), int(k)+1)
			}
		}
		return
	case arrow.BOOL:
		c.Data = growBits(c.Data, c.Len+end-start)
		bitutil.CopyBitmap(buffer(from, 1), start, end-start, c.Data, c.Len)
	case arrow.STRING, arrow.BINARY:
		first, last := appendOffsets(c, colbuf.Cast[int32](buffer(from, 1))[start:end+1])
		c.Data = Append(c.Data, buffer(from, 2)[first:last]...)
	case arrow.LARGE_STRING, arrow.LARGE_BINARY:
		first, last := appendOffsets(c, colbuf.Cast[int64](buffer(from, 1))[start:end+1])
		c.Data = Append(c.Data, buffer(from, 2)[first:last]...)
	case arrow.STRING_VIEW, arrow.BINARY_VIEW:
		for text := range views(from, start, end) {
			c.Data = Append(c.Data, text...)
			c.Offsets = append(c.Offsets, int32(len(c.Data)))
		}
	case arrow.LIST, arrow.MAP:
		first, last := appendOffsets(c, colbuf.Cast[int32](buffer(from, 1))[start:end+1])
		c.Children[0].append(from.Children()[0], first, last)
	case arrow.LARGE_LIST:
		first, last := appendOffsets(c, colbuf.Cast[int64](buffer(from, 1))[start:end+1])
		c.Children[0].append(from.Children()[0], first, last)
	case arrow.FIXED_SIZE_LIST, arrow.LIST_VIEW, arrow.LARGE_LIST_VIEW:
		for i := start; i < end; i++ {
			first, last := elements(from, i)
			c.Children[0].append(from.Children()[0], first, last)
			c.Offsets = append(c.Offsets, int32(c.Children[0].Len))
		}
	case arrow.STRUCT:
		for k, child := range c.Children {
			child.append(from.Children()[k], start, end)
		}
	default:
		c.Data = Append(c.Data, buffer(from, 1)[start*c.width:end*c.width]...)
	}
	nulls, valid := 0, validity(from)
	if valid != nil {
		nulls = end - start - bitutil.CountSetBits(valid, start, end-start)
	}
	c.addRows(end-start, nulls)
	if nulls > 0 {
		bitutil.CopyBitmap(valid, start, end-start, c.Valid, c.Len-(end-start))
	}
}

// appendOffsets adds the rows between offsets, and returns the range of bytes or elements that they span.
func appendOffsets[O int32 | int64](c *Column, offsets []O) (first, last int) {
	had, ends := len(c.Offsets), offsets[1:]
	shift := O(c.Offsets[had-1]) - offsets[0]
	c.Offsets = Grow(c.Offsets, len(ends))[:had+len(ends)]
	added := c.Offsets[had:][:len(ends)]
	for i, end := range ends {
		added[i] = int32(end + shift)
	}
	return int(offsets[0]), int(offsets[len(ends)])
}

func (c *Column) appendNulls(n int) {
	switch t := c.Type.(type) {
	case *arrow.NullType:
	case *arrow.BooleanType:
		c.Data = growBits(c.Data, c.Len+n)
	case *arrow.StructType:
		for _, child := range c.Children {
			child.appendNulls(n)
		}
	case *arrow.FixedSizeListType:
		for range n {
			c.Children[0].appendNulls(int(t.Len()))
			c.Offsets = append(c.Offsets, int32(c.Children[0].Len))
		}
	case arrow.FixedWidthDataType:
		c.Data = append(c.Data, make([]byte, n*c.width)...)
	default:
		for range n {
			c.Offsets = append(c.Offsets, c.Offsets[len(c.Offsets)-1])
		}
	}
	c.addRows(n, n)
}

// addRows counts n more rows. It marks them valid if none is null, and otherwise leaves their bits clear.
func (c *Column) addRows(n, nulls int) {
	if c.Nulls+nulls > 0 {
		c.Valid = growBits(c.Valid, c.Len+n)
		if c.Nulls == 0 {
			bitutil.SetBitsTo(c.Valid, 0, int64(c.Len), true)
		} else if nulls == 0 {
			bitutil.SetBitsTo(c.Valid, int64(c.Len), int64(n), true)
		}
	}
	c.Len += n
	c.Nulls += nulls
}

func growBits(bitmap []byte, bits int) []byte {
	return append(bitmap, make([]byte, (bits+7)/8-len(bitmap))...)
}

// Arrow returns the column as array data, which is valid until the next Join.
func (c *Column) Arrow() arrow.ArrayData {
	buffers := []*memory.Buffer{nil}
	if c.Nulls > 0 && c.Type.ID() != arrow.NULL {
		buffers[0] = memory.NewBufferBytes(c.Valid)
	}
	if len(c.Offsets) > 0 && c.Type.ID() != arrow.FIXED_SIZE_LIST {
		buffers = append(buffers, memory.NewBufferBytes(colbuf.Cast[byte](c.Offsets)))
	}
	if len(buffers) < len(c.Type.Layout().Buffers) {
		buffers = append(buffers, memory.NewBufferBytes(c.Data))
	}
	children := make([]arrow.ArrayData, len(c.Children))
	for i, child := range c.Children {
		children[i] = child.Arrow()
	}
	return array.NewData(c.Type, c.Len, buffers, children, c.Nulls, 0)
}
