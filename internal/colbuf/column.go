// Package colbuf holds a few thousand rows of one column, as plain slices in Arrow's layout. The
// engine, the stock kernels and the file formats work on it; package column shows users the safe
// part. It is the one package that imports unsafe.
//
// A [Column] is read by row and written by appending. Whatever a read returns is lent: it must not
// be changed, and it lasts until the column is next written or reset. A method that does not suit
// the column's type may panic, which the engine reports as the stage's error.
//
// A [Codec] reads and writes Go values of any supported type.
package colbuf

import (
	"fmt"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"golang.org/x/exp/constraints"

	"github.com/stagecraft/stagecraft/types"
)

// A Column is a reusable buffer of values of one type. It is not safe for concurrent use.
//
// Decimals and values of [types.KindOther] are held as their text.
type Column buffer

// buffer is the underlying type of both [Column] and the public column.
type buffer = struct {
	kind  types.Kind
	rows  int
	nulls []uint64 // bit i is set if row i is null; ends after the last null

	data    []byte // fixed-width values, or the bytes of all strings
	offsets []int  // where each row starts in data or in the children, and where the last ends
	frozen  string // an immutable copy of data, if it is as long
	shared  bool   // data, or a vector column's values, belongs to an Arrow array
	spare   []byte // the column's own buffer while that is so

	cells   []VectorEnd
	values  []float64
	indices []int32
	run     denseRun

	children []*Column

	typ        types.DataType
	width      int // of a fixed-width value, else 0
	unit       arrow.TimeUnit
	hasOffsets bool
	dictionary *dictionary
	listEnds   []int // scratch for reading vectors
}

var widths = [types.KindOther + 1]int{
	types.KindBool: 1, types.KindInt8: 1, types.KindUint8: 1, types.KindInt16: 2, types.KindUint16: 2,
	types.KindInt32: 4, types.KindUint32: 4, types.KindFloat: 4, types.KindDate: 4,
	types.KindInt64: 8, types.KindUint64: 8, types.KindDouble: 8, types.KindTimestamp: 8, types.KindDuration: 8,
}

// New returns an empty column of type t.
func New(t types.DataType) *Column {
	c := &Column{typ: t, kind: t.Kind(), width: widths[t.Kind()], unit: arrow.Microsecond}
	storage := t.Arrow()
	if encoded, ok := storage.(*arrow.DictionaryType); ok {
		storage = encoded.ValueType
	}
	if timed, ok := storage.(arrow.TemporalWithUnit); ok {
		c.unit = timed.TimeUnit()
	}
	switch {
	case c.kind == types.KindVector:
		c.cells = []VectorEnd{{}}
	case c.holdsText() || c.holdsLists():
		c.offsets = []int{0}
	}
	for _, child := range t.Children() {
		c.children = append(c.children, New(child.Type))
	}
	return c
}

func (c *Column) holdsText() bool {
	return 1<<c.kind&(1<<types.KindString|1<<types.KindBytes|1<<types.KindDecimal|1<<types.KindOther) != 0
}

func (c *Column) holdsLists() bool { return c.kind == types.KindArray || c.kind == types.KindMap }

// Type returns the column's type.
func (c *Column) Type() types.DataType { return c.typ }

// Len returns the number of rows.
func (c *Column) Len() int { return c.rows }

// Footprint returns about how many bytes the rows take.
func (c *Column) Footprint() int {
	size := len(c.data) + 8*len(c.offsets) + 24*len(c.cells) + 8*len(c.values) + 4*len(c.indices)
	for _, child := range c.children {
		size += child.Footprint()
	}
	return size
}

// Reset empties the column and keeps its memory.
func (c *Column) Reset() {
	if c.shared {
		c.unshare()
	}
	if c.resetFlat() {
		return
	}
	if c.offsets != nil {
		c.offsets = c.offsets[:1]
		c.frozen = ""
	}
	for _, child := range c.children {
		if child.shared || !child.resetFlat() { // resetFlat is inlined, which saves most children a call
			child.Reset()
		}
	}
}

// resetFlat empties a column of numbers or vectors and reports true. Any other has more to reset.
func (c *Column) resetFlat() bool {
	c.rows = 0
	c.nulls = c.nulls[:0]
	c.data = c.data[:0]
	if c.cells == nil {
		return c.width > 0
	}
	c.resetVectors()
	return true
}

// unshare goes back to the column's own buffer.
func (c *Column) unshare() {
	if c.cells != nil {
		c.values = view[float64](c.spare)
	} else {
		c.data = c.spare[:0]
	}
	c.spare = nil
	c.shared = false
}

// A Number is a Go integer or float.
type Number interface {
	constraints.Integer | constraints.Float
}

// Values returns the values of a column of Ts. Those in null rows mean nothing.
func Values[T Number](c *Column) []T {
	if c.kind != kindOf[T]() {
		panic(misuse{c})
	}
	return view[T](c.data)
}

// Grow appends n rows to a column of Ts and returns them. The caller must set every one.
func Grow[T Number](c *Column, n int) []T {
	if c.kind != kindOf[T]() {
		panic(misuse{c})
	}
	return view[T](c.grow(n))
}

// kindOf returns the kind of a column of Ts. It folds to a constant wherever T is known, and has no
// switch so that Values stays small enough to be inlined. The string maps a size in bytes to the
// signed kind of that size; a float keeps its half, and an unsigned integer wraps around.
func kindOf[T Number]() types.Kind {
	kind := types.KindInt8 + types.Kind("_\x00\x01_\x02___\x03"[unsafe.Sizeof(T(0))]) // the signed one of that size
	if T(1)/2 > 0 {
		return kind + (types.KindFloat - types.KindInt32)
	}
	if T(0)-1 > 0 {
		return kind + (types.KindUint8 - types.KindInt8)
	}
	return kind
}

// misuse is the panic of a method that does not suit its column.
type misuse struct{ column *Column }

func (m misuse) Error() string {
	return fmt.Sprintf("a column of type %s was used as another type", m.column.typ)
}

// MustHoldText panics unless the column's rows are held as text.
func (c *Column) MustHoldText() {
	if !c.holdsText() {
		panic(misuse{c})
	}
}

// MustBe panics unless the column is of the given kind.
func (c *Column) MustBe(kind types.Kind) {
	if c.kind != kind {
		panic(misuse{c})
	}
}

// Shrink removes the last n rows of a column of fixed-width values, none of which is null.
func (c *Column) Shrink(n int) {
	c.data = c.data[:len(c.data)-n*c.width]
	c.rows -= n
}

// grow appends n fixed-width rows and returns their bytes.
func (c *Column) grow(n int) []byte {
	start, end := len(c.data), len(c.data)+n*c.width
	if end > cap(c.data) {
		c.reserve(end)
	}
	c.data = c.data[:end]
	c.rows += n
	return c.data[start:]
}

func (c *Column) reserve(size int) {
	size = (max(size, 2*cap(c.data)) + 7) &^ 7 // the allocator aligns a multiple of 8 bytes to 8
	c.data = append(make([]byte, 0, size), c.data...)
}

// Bools returns the values of a boolean column. Those in null rows mean nothing.
func (c *Column) Bools() []bool {
	c.MustBe(types.KindBool)
	return view[bool](c.data)
}

// AppendBool appends a row to a boolean column.
func (c *Column) AppendBool(value bool) {
	c.MustBe(types.KindBool)
	view[bool](c.grow(1))[0] = value
}

// LentText returns row i of a column of strings or bytes. Clone it to keep it, as in a map's key.
func (c *Column) LentText(i int) string { return AsString(c.data[c.offsets[i]:c.offsets[i+1]]) }

// keptText is like Text, but its result lasts. It copies the column's text at most once.
func (c *Column) keptText(i int) string {
	if len(c.frozen) != len(c.data) {
		c.frozen = string(c.data)
	}
	return c.frozen[c.offsets[i]:c.offsets[i+1]]
}

// AppendText appends a row to a column of strings or bytes.
func (c *Column) AppendText(text string) {
	c.data = append(c.data, text...)
	c.offsets = append(c.offsets, len(c.data))
	c.rows++
}

// Bytes is Text as a slice. Its capacity runs on into later rows, so that short values can be read
// a word at a time: never append to it.
func (c *Column) Bytes(i int) []byte { return c.data[c.offsets[i]:c.offsets[i+1]] }

// Texts returns every row of a column of strings or bytes: row i is data[offsets[i]:offsets[i+1]].
func (c *Column) Texts() (data []byte, offsets []int) { return c.data, c.offsets }

// AppendBytes is AppendText for a slice, and faster for a short one. It may read, but does not use,
// what lies between text's length and its capacity.
func (c *Column) AppendBytes(text []byte) {
	const short = 16
	at := len(c.data)
	if len(text) > short || cap(text) < short || cap(c.data)-at < short {
		c.AppendText(AsString(text))
		return
	}
	*(*[short]byte)(c.data[at : at+short]) = [short]byte(text[:short])
	c.data = c.data[:at+len(text)]
	c.offsets = append(c.offsets, len(c.data))
	c.rows++
}

// Child returns an array's elements (0), a map's keys (0) or values (1), or a struct's field k.
func (c *Column) Child(k int) *Column { return c.children[k] }

// Span returns the rows of the children that make up row i of an array or map column.
func (c *Column) Span(i int) (start, end int) { return c.offsets[i], c.offsets[i+1] }

// EndRow appends a row to an array, map or struct column. The row holds what was appended to the
// children since the last one: as many keys as values, or one value for each field.
func (c *Column) EndRow() {
	if c.kind != types.KindStruct {
		c.offsets = append(c.offsets, c.children[0].rows)
	}
	c.rows++
}

// EndRowsLike gives an empty column of arrays the rows of from, whose elements it has been given
// as many of.
func (c *Column) EndRowsLike(from *Column) {
	c.appendOffsets(from.offsets, 0)
	c.CopyNulls(from)
}

// Zip makes the struct column c a view of fields, which have equal lengths and stay their owner's.
// It has no null rows, and resetting it resets them.
func (c *Column) Zip(fields []*Column) {
	c.MustBe(types.KindStruct)
	c.children = fields
	c.rows = fields[0].rows
	c.nulls = c.nulls[:0]
}

// Scribble overwrites the column's own memory, so that a test finds whoever has kept a part of it.
// The column must then be reset.
func (c *Column) Scribble() {
	for _, child := range c.children {
		child.Scribble()
	}
	if c.shared {
		return
	}
	for _, memory := range [][]byte{c.data, view[byte](c.values), view[byte](c.indices)} {
		for i := range memory {
			memory[i] = '#'
		}
	}
}
