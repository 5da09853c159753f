package parquet

import (
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/io/internal/flat"
)

// This file restores the two Arrow types that Parquet stores as others: categories, which it stores
// as text, and lists of a fixed size. Only the Arrow schema in the footer tells of them.

// isText reports whether categories of type t survive Parquet. As in pyarrow, numbers do not.
func isText(t arrow.DataType) bool { return t.ID() == arrow.STRING || t.ID() == arrow.BINARY }

// categories returns the array of a column of categories. Its dictionary is the chunk's dictionary
// page, which keeps their order, followed by the values of any page that does not use that.
func (a *assembly) categories(s *stripe, valid []byte, nulls, length int) arrow.ArrayData {
	stored := s.spans[0].categories
	all := values{offsets: []int32{0}}
	if stored != nil {
		all = values{stored.len, slices.Clip(stored.data), slices.Clip(stored.offsets)}
	}
	parts := make([][]byte, len(s.spans))
	for i, span := range s.spans {
		first, last := span.start.value, span.end.value
		if span.dictionary != nil {
			parts[i] = colbuf.Cast[byte](span.indices[first:last])
			continue
		}
		indices := borrow[int32](&a.scratch, last-first)
		for k := range indices {
			indices[k] = int32(all.len)
			all.len++
			all.data = append(all.data, span.at(first+k, 0)...)
			all.offsets = append(all.offsets, int32(len(all.data)))
		}
		parts[i] = colbuf.Cast[byte](indices)
	}
	var dictionary *array.Data
	if stored != nil && all.len == stored.len {
		dictionary = stored.array // which pieces share, so that its users need look at it only once
	} else {
		dictionary = all.textArray(s.leaf.typ)
	}
	buffers := []*memory.Buffer{nil, memory.NewBufferBytes(spread(parts, valid, length, 4))}
	if nulls > 0 {
		buffers[0] = memory.NewBufferBytes(valid)
	}
	return array.NewDataWithDictionary(s.leaf.categories, length, buffers, nulls, 0, dictionary)
}

// textArray returns byte arrays as an array of type t, which shares their memory.
func (v values) textArray(t arrow.DataType) *array.Data {
	buffers := []*memory.Buffer{nil, memory.NewBufferBytes(colbuf.Cast[byte](v.offsets)), memory.NewBufferBytes(v.data)}
	return array.NewData(t, v.len, buffers, nil, 0, 0)
}

// A gap is the room that each null of one fixed-size list takes in a leaf's array.
type gap struct {
	levels // of the list
	values int
}

// gapBytes returns the bytes that the span's null lists of a fixed size will fill.
func (s span) gapBytes() (size int) {
	leaf := s.from.leaf
	for _, g := range leaf.gaps {
		if g.def > g.slot {
			nulls := countLevels(s.defs[s.start.level:s.end.level], g.slot, g.def-1)
			size += nulls * min(g.values*max(flat.Width(leaf.typ), 4), math.MaxInt32)
		}
	}
	return size
}

// fixSize makes n, which is a list, one whose rows all have size elements.
func (n *node) fixSize(size int32) {
	n.typ = arrow.FixedSizeListOfField(size, n.typ.(*arrow.ListType).ElemField())
	for _, leaf := range n.leaves {
		values := 1
		if last := len(leaf.gaps) - 1; last >= 0 {
			values = leaf.gaps[last].values
		}
		leaf.gaps = append(leaf.gaps, gap{n.levels, min(values*int(size), math.MaxInt32)})
	}
}

// pad returns the elements of a fixed-size list n as Arrow stores them: a null has its share too,
// where Parquet has none. Slots is the definition level of each list.
func pad(n *node, elements arrow.ArrayData, slots []byte, offsets []int32) (arrow.ArrayData, error) {
	size := int(n.typ.(*arrow.FixedSizeListType).Len())
	for i, def := range slots {
		if got := int(offsets[i+1] - offsets[i]); def >= n.def && got != size {
			return nil, damaged("a list has %d elements, but the Arrow schema in the footer says %d", got, size)
		}
	}
	if elements.Len() == size*len(slots) {
		return elements, nil
	}
	var parts []arrow.Array
	valid := packLevels(slots, n.def)
	for start := 0; start < len(slots); {
		set, end := flat.Run(valid, start, len(slots))
		if set {
			parts = append(parts, array.MakeFromData(array.NewSliceData(elements, int64(offsets[start]), int64(offsets[end]))))
		} else {
			parts = append(parts, array.MakeArrayOfNull(memory.NewGoAllocator(), elements.DataType(), (end-start)*size))
		}
		start = end
	}
	padded, err := array.Concatenate(parts, memory.NewGoAllocator())
	if err != nil {
		return nil, err
	}
	return padded.Data(), nil
}

// hasNullFixedList reports whether c holds a fixed-size list that is null, or whose parent is.
func hasNullFixedList(c *flat.Column, parentHasNulls bool) bool {
	hasNulls := parentHasNulls || c.Nulls > 0
	if hasNulls && c.Type.ID() == arrow.FIXED_SIZE_LIST {
		return true
	}
	return slices.ContainsFunc(c.Children, func(child *flat.Column) bool {
		return hasNullFixedList(child, hasNulls && c.Type.ID() == arrow.STRUCT)
	})
}
