package arrowipc

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"golang.org/x/exp/constraints"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/display"
	"github.com/stagecraft/stagecraft/io/internal/flat"
)

// array returns rows start to below end of a column. They are validated, so no use of them can panic.
func (b *batch) array(p *part, start, end int) (_ arrow.Array, err error) {
	defer catch(&err)
	data, err := b.load(p, start, end)
	if err != nil {
		return nil, err
	}
	return array.MakeFromData(data), nil
}

// A loading is an array that is being put together.
type loading struct {
	*batch
	part       *part
	start, end int
	valid      []byte
	buffers    []*memory.Buffer
	children   []arrow.ArrayData
}

func (b *batch) load(p *part, start, end int) (arrow.ArrayData, error) {
	if start < 0 || start > end || end > p.length {
		return nil, damaged("values %d to %d are wanted of an array of %d", start, end, p.length)
	}
	if isScattered(p.typ) {
		return b.loadScattered(p, start, end)
	}
	l, rows := loading{batch: b, part: p, start: start, end: end, buffers: []*memory.Buffer{nil}}, end-start
	if rows > math.MaxInt32 {
		return nil, damaged("an array claims %d values, and the limit is %d", rows, math.MaxInt32)
	}
	if flat.Storage(p.typ).ID() == arrow.NULL {
		return array.NewData(p.typ, rows, l.buffers, nil, rows, 0), nil
	}
	nulls, err := l.loadValidity()
	if err == nil {
		err = l.loadValues()
	}
	if err != nil {
		return nil, err
	}
	if p.values == nil {
		return array.NewData(p.typ, rows, l.buffers, l.children, nulls, 0), nil
	}
	dictionary, err := l.dictionary()
	if err != nil {
		return nil, err
	}
	return array.NewDataWithDictionary(p.typ, rows, l.buffers, nulls, 0, dictionary.(*array.Data)), nil
}

func (l *loading) loadValidity() (nulls int, err error) {
	if l.part.nulls == 0 {
		return 0, nil
	}
	l.valid, err = l.bits(0)
	if err != nil {
		return 0, err
	}
	rows := l.end - l.start
	nulls = rows - bitutil.CountSetBits(l.valid, 0, rows)
	if rows == l.part.length && nulls != l.part.nulls {
		return 0, damaged("an array has %d nulls, but claims %d", nulls, l.part.nulls)
	}
	l.buffers[0] = memory.NewBufferBytes(l.valid)
	return nulls, nil
}

// bits returns the rows of buffer i, which is a bitmap.
func (l *loading) bits(i int) ([]byte, error) {
	stored, err := l.bytes(l.part.buffers[i], l.start/8, (l.end+7)/8)
	if err != nil || l.start%8 == 0 {
		return stored, err
	}
	shifted := make([]byte, len(stored))
	bitutil.CopyBitmap(stored, l.start%8, l.end-l.start, shifted, 0)
	return shifted, nil
}

func (l *loading) add(data []byte, err error) error {
	l.buffers = append(l.buffers, memory.NewBufferBytes(data))
	return err
}

func (l *loading) addChildren(start, end int) error {
	for _, p := range l.part.parts {
		child, err := l.load(p, start, end)
		if err != nil {
			return err
		}
		l.children = append(l.children, child)
	}
	return nil
}

func (l *loading) loadValues() error {
	switch t := flat.Storage(l.part.typ).(type) {
	case *arrow.BooleanType:
		return l.add(l.bits(1))
	case *arrow.StringType, *arrow.BinaryType, *arrow.ListType, *arrow.MapType:
		return loadVariable[int32](l, 4)
	case *arrow.LargeStringType, *arrow.LargeBinaryType, *arrow.LargeListType:
		return loadVariable[int64](l, 8)
	case *arrow.FixedSizeListType:
		return l.addChildren(l.start*int(t.Len()), l.end*int(t.Len()))
	case *arrow.StructType:
		return l.addChildren(l.start, l.end)
	default:
		width := flat.Width(t)
		return l.add(l.bytes(l.part.buffers[1], l.start*width, l.end*width))
	}
}

// loadVariable loads text or lists, whose offsets have the given width, and makes those start at 0.
func loadVariable[O int32 | int64](l *loading, width int) error {
	offsets := []O{0}
	if l.start < l.end {
		stored, err := l.bytes(l.part.buffers[1], l.start*width, (l.end+1)*width)
		if err != nil {
			return err
		}
		offsets = colbuf.Cast[O](stored)
	}
	first, last := offsets[0], O(0)
	for _, offset := range offsets {
		if offset < last {
			return damaged("an array's offsets do not ascend")
		}
		last = offset
	}
	if first != 0 {
		shifted := make([]O, len(offsets))
		for i, offset := range offsets {
			shifted[i] = offset - first
		}
		offsets = shifted
	}
	l.buffers = append(l.buffers, memory.NewBufferBytes(colbuf.Cast[byte](offsets)))
	t, isText := flat.Storage(l.part.typ).(arrow.BinaryDataType)
	if !isText {
		return l.addChildren(int(first), int(last))
	}
	text, err := l.bytes(l.part.buffers[2], int(first), int(last))
	if err == nil && t.IsUtf8() {
		err = flat.CheckText(text, offsets, l.valid)
	}
	return l.add(text, err)
}

// dictionary returns the dictionary of the loaded indices, if they are all within it.
func (l *loading) dictionary() (dictionary arrow.ArrayData, err error) {
	t := flat.Storage(l.part.typ).(*arrow.DictionaryType)
	dictionary = l.dictionaries[l.part.dictionary]
	if dictionary == nil { // a column of nulls needs none
		dictionary = array.MakeArrayOfNull(memory.NewGoAllocator(), t.ValueType, 0).Data()
	}
	if !arrow.TypeEqual(dictionary.DataType(), t.ValueType) {
		return nil, damaged("columns of two types share a dictionary")
	}
	within := map[arrow.Type]func([]byte, []byte, int) bool{
		arrow.INT8: below[int8], arrow.INT16: below[int16], arrow.INT32: below[int32], arrow.INT64: below[int64],
		arrow.UINT8: below[uint8], arrow.UINT16: below[uint16], arrow.UINT32: below[uint32], arrow.UINT64: below[uint64],
	}[t.IndexType.ID()]
	if !within(l.buffers[1].Bytes(), l.valid, dictionary.Len()) {
		return nil, damaged("an index is outside its dictionary of %d values", dictionary.Len())
	}
	return dictionary, nil
}

func below[I constraints.Integer](indices, valid []byte, limit int) bool {
	for i, index := range colbuf.Cast[I](indices) {
		if uint64(index) >= uint64(limit) && (valid == nil || bitutil.BitIsSet(valid, i)) {
			return false
		}
	}
	return true
}

// loadScattered loads all of an array, has arrow-go validate it, and returns the rows that are wanted.
func (b *batch) loadScattered(p *part, start, end int) (arrow.ArrayData, error) {
	l := loading{batch: b, part: p}
	if id := flat.Storage(p.typ).ID(); arrow.IsUnion(id) || id == arrow.RUN_END_ENCODED {
		l.buffers = append(l.buffers, nil) // where other types have their bitmap
	}
	for i, e := range p.buffers {
		if i == 0 && len(l.buffers) == 0 && p.nulls == 0 {
			l.buffers = append(l.buffers, nil)
		} else if err := l.add(b.bytes(e, 0, toEnd)); err != nil {
			return nil, err
		}
	}
	for _, part := range p.parts {
		child, err := b.load(part, 0, part.length)
		if err != nil {
			return nil, err
		}
		l.children = append(l.children, child)
	}
	data := array.NewData(p.typ, p.length, l.buffers, l.children, p.nulls, 0)
	if err := array.ValidateFull(array.MakeFromData(data)); err != nil {
		return nil, damaged("%s", display.Fit(err.Error(), 200)) // which may quote a value
	}
	return array.NewSliceData(data, int64(start), int64(end)), nil
}
