package colbuf

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// A vectorLayout is all of Spark's vector struct but the indices and values. It is immutable.
type vectorLayout struct {
	forms                       []int8
	sizes, indexEnds, valueEnds []int32
	sparse                      []byte // a bit for each row
	denseRows                   int
}

// layOut returns the layout of the rows that lie between cells.
func layOut(cells []VectorEnd) *vectorLayout {
	rows, first := len(cells)-1, cells[0]
	forms, valueEnds, dense := make([]int8, rows), make([]int32, rows+1), 0
	for i, cell := range cells[1:] {
		valueEnds[i+1] = int32(cell.Values - first.Values)
		if cell.Values-cells[i].Values == cell.Size {
			forms[i] = 1
			dense++
		}
	}
	indexEnds, sparse := make([]int32, rows+1), make([]byte, (rows+7)/8)
	sizes := indexEnds[:rows] // zeros, as long as all are dense
	if dense < rows {
		sizes = make([]int32, rows)
		for i, cell := range cells[1:] {
			indexEnds[i+1] = int32(cell.Indices - first.Indices)
			if forms[i] == 0 {
				sizes[i] = int32(cell.Size)
				sparse[i>>3] |= 1 << (i & 7)
			}
		}
	}
	return &vectorLayout{forms, sizes, indexEnds, valueEnds, sparse, dense}
}

// layout returns the layout of rows start to below end. It is the same for any equally many dense
// vectors of one size, so the last such layout is kept and shared.
func (c *Column) layout(start, end int) *vectorLayout {
	if end > c.run.rows {
		return layOut(c.cells[start : end+1])
	}
	if c.run.layout == nil || c.run.layout.denseRows != end-start {
		c.run.layout = layOut(c.cells[start : end+1])
	}
	return c.run.layout
}

// vectorFields returns the four fields of Spark's vector struct.
func (c *Column) vectorFields(start, end int) []arrow.ArrayData {
	l, first, last := c.layout(start, end), c.cells[start], c.cells[end]
	fields := c.typ.Arrow().(*arrow.StructType)
	field := func(k int, validity, data *memory.Buffer, nulls int, children ...arrow.ArrayData) arrow.ArrayData {
		return array.NewData(fields.Field(k).Type, end-start, []*memory.Buffer{validity, data}, children, nulls, 0)
	}
	return []arrow.ArrayData{
		field(0, nil, arrowBuffer(l.forms), 0),
		field(1, arrowBuffer(l.sparse), arrowBuffer(l.sizes), l.denseRows),
		field(2, arrowBuffer(l.sparse), arrowBuffer(l.indexEnds), l.denseRows, copied(arrow.PrimitiveTypes.Int32, c.indices[first.Indices:last.Indices])),
		field(3, nil, arrowBuffer(l.valueEnds), 0, copied(arrow.PrimitiveTypes.Float64, c.values[first.Values:last.Values])),
	}
}

func copied[T Number](t arrow.DataType, values []T) arrow.ArrayData {
	return array.NewData(t, len(values), []*memory.Buffer{nil, arrowBuffer(slices.Clone(values))}, nil, 0, 0)
}
