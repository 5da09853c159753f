package colbuf

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"

	"github.com/stagecraft/stagecraft/internal/vecmath"
	"github.com/stagecraft/stagecraft/types"
)

// appendArrowVectors reads Spark's vector struct.
func (c *Column) appendArrowVectors(from *array.Struct, start, end int) error {
	forms, sizes := from.Field(0).(*array.Int8), from.Field(1).(*array.Int32)
	indexLists, valueLists := from.Field(2).(array.ListLike), from.Field(3).(array.ListLike)
	indices, indicesOK := indexLists.ListValues().(*array.Int32)
	values, valuesOK := valueLists.ListValues().(*array.Float64)
	if !indicesOK || !valuesOK {
		return errors.New("a vector's indices or values are not stored as plain numbers")
	}
	first, last := listSpan(valueLists, start, end)
	firstIndex, lastIndex := listSpan(indexLists, start, end)
	if hasNulls(values, first, last) || hasNulls(indices, firstIndex, lastIndex) {
		return errors.New("a vector has a null among its indices or values")
	}
	rowStart, rowForms := len(c.values), forms.Int8Values()[start:end]
	if rowStart > 0 || c.shared {
		c.values = append(c.values, values.Float64Values()[first:last]...)
	} else {
		c.spare = view[byte](c.values[:cap(c.values)])
		c.values = values.Float64Values()[first:last:last]
		c.shared = true
	}
	if bytes.Count(view[byte](rowForms), []byte{1}) == len(rowForms) && equallyLong(plainOffsets(valueLists, start, end)) {
		c.endDense(len(rowForms), (last-first)/len(rowForms))
		return nil
	}
	c.listEnds = appendListEnds(c.listEnds[:0], valueLists, start, end, rowStart)
	c.cells = slices.Grow(c.cells, len(rowForms))[:len(c.cells)+len(rowForms)]
	cells, ends, anyNull := c.cells[c.rows+1:], c.listEnds, hasNulls(from, start, end) || hasNulls(forms, start, end)
	c.rows += len(rowForms)
	if bytes.Count(view[byte](rowForms), []byte{0}) == len(rowForms) && !anyNull && !hasNulls(sizes, start, end) &&
		c.takeSparse(cells, rowStart, sizes.Int32Values()[start:end], plainOffsets(indexLists, start, end), indices.Int32Values()) {
		return nil
	}
	for k, form := range rowForms {
		size := ends[k] - rowStart
		switch i := start + k; {
		case form == 1 || anyNull && (from.IsNull(i) || forms.IsNull(i)):
		case form == 0 && sizes.IsValid(i):
			low, high := indexLists.ValueOffsets(i)
			v := types.Sparse(int(sizes.Value(i)), indices.Int32Values()[low:high], c.values[rowStart:ends[k]])
			if err := v.Check(); err != nil {
				return err
			}
			size = v.Size
			if !v.IsDense() {
				c.indices = append(c.indices, v.Indices...)
			}
		case size > 0:
			return fmt.Errorf("a vector has type %d; want 1 (dense), or 0 (sparse) with a size", form)
		}
		cells[k] = VectorEnd{ends[k], len(c.indices), size}
		rowStart = ends[k]
	}
	return nil
}

// takeSparse sets the cells of sparse rows whose values run from rowStart to c.listEnds, and copies
// their indices, which lie between offsets. It checks them all at once, and gives up at any doubt.
func (c *Column) takeSparse(cells []VectorEnd, rowStart int, sizes, offsets, all []int32) bool {
	if offsets == nil {
		return false
	}
	indices, falls := all[offsets[0]:offsets[len(sizes)]], 0
	// Count the indices that are not above the one before, by the sign bit and so without a branch.
	previous := int64(-1)
	for _, index := range indices {
		falls += int(uint64(int64(index)-previous-1) >> 63)
		previous = int64(index)
	}
	at, base := 0, len(c.indices)
	for k, size := range sizes {
		end := c.listEnds[k] - rowStart
		if end != int(offsets[k+1]-offsets[0]) || end < at || end-at >= int(size) ||
			end > at && (indices[at] < 0 || indices[end-1] >= size) {
			return false
		}
		if end > at && at > 0 && indices[at] <= indices[at-1] { // they may fall where a row starts
			falls--
		}
		cells[k] = VectorEnd{rowStart + end, base + end, int(size)}
		at = end
	}
	if falls == 0 {
		c.indices = append(c.indices, indices...)
	}
	return falls == 0
}

// equallyLong reports whether there are lists between offsets, and they have one length.
func equallyLong(offsets []int32) bool {
	if offsets == nil {
		return false
	}
	var lengths [1024]int32
	for step := offsets[1] - offsets[0]; len(offsets) > 1; offsets = offsets[min(len(lengths), len(offsets)-1):] {
		vecmath.SubInts(lengths[:], offsets[1:], offsets)
		if least, most := vecmath.MinMaxInts(lengths[:min(len(lengths), len(offsets)-1)]); least != step || most != step {
			return false
		}
	}
	return true
}

// hasNulls reports whether any row from start to below end is null. It does not call the array's
// NullN, which caches its count and so is not safe for concurrent use.
func hasNulls(values arrow.Array, start, end int) bool {
	validity := values.NullBitmapBytes()
	return len(validity) > 0 && bitutil.CountSetBits(validity, values.Data().Offset()+start, end-start) < end-start
}
