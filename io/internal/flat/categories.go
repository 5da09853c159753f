package flat

import (
	"encoding/binary"
	"errors"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/index"
)

// categories is the one dictionary that a writer makes of the dictionaries of a column's batches.
// It keeps their order, and the categories that no row uses.
type categories struct {
	typ     *arrow.DictionaryType
	values  *Column         // each category once; none is null
	known   index.Texts     // the key of each of them
	sources int             // how many dictionaries were added
	last    arrow.ArrayData // the latest of them
	places  []int32         // where its entries are in values, with -1 for a null
}

func newCategories(t *arrow.DictionaryType) *categories {
	c := &categories{values: new(Column), typ: t}
	c.values.reset(t.ValueType)
	return c
}

// A Coding says where the categories of one column of a group are in one dictionary.
type Coding struct {
	// Values is that dictionary.
	Values *Column
	// Repeated says that the group before had the same one.
	Repeated bool

	places [][]int32 // for each batch
}

// add extends c with the categories of column k of batches.
func (c *categories) add(batches []frame.Batch, k int) (*Coding, error) {
	coding := &Coding{Values: c.values, Repeated: true}
	for _, batch := range batches {
		if dictionary := batch.Columns[k].Data().Dictionary(); !c.follow(dictionary) {
			coding.Repeated = false
			if err := c.merge(dictionary); err != nil {
				return nil, err
			}
		}
		coding.places = append(coding.places, c.places)
	}
	return coding, nil
}

// restart forgets the categories of earlier groups, unless they are just those of column k of batches.
// The values that earlier codings point to then never change, so other goroutines may read them.
func (c *categories) restart(batches []frame.Batch, k int) {
	same := c.sources == 1
	for i := 0; same && i < len(batches); i++ {
		same = c.follow(batches[i].Columns[k].Data().Dictionary())
	}
	if !same {
		*c = *newCategories(c.typ)
	}
}

// follow reports whether dictionary has the same entries as the latest one, and then takes it as that.
// Each row group of a Parquet file brings its own copy of the same text, which is quicker to compare than to merge.
func (c *categories) follow(dictionary arrow.ArrayData) bool {
	if dictionary == c.last {
		return true
	}
	if c.last == nil || dictionary.DataType().ID() != arrow.STRING || !array.Equal(array.MakeFromData(dictionary), array.MakeFromData(c.last)) {
		return false
	}
	c.last = dictionary
	return true
}

func (c *categories) merge(dictionary arrow.ArrayData) error {
	const maxBytes = 1 << 30
	known, _ := c.known.Keys()
	if size(dictionary, 0, dictionary.Len())+len(known) > maxBytes {
		return errors.New("its categories have more than 1 GiB, which is the limit; make it a column of plain values")
	}
	var entries Column
	entries.reset(c.typ.ValueType)
	entries.append(dictionary, 0, dictionary.Len())
	if err := entries.checkText(); err != nil {
		return err
	}
	places := make([]int32, entries.Len)
	var key []byte
	for i := range places {
		if entries.isNull(i) {
			places[i] = -1
			continue
		}
		key = entries.appendKey(key[:0], i)
		places[i] = int32(c.known.Add(key))
		if c.known.Len() > c.values.Len {
			c.values.append(dictionary, i, i+1)
		}
	}
	if c.typ.Ordered && !keepsOrder(places, c.values.Len) {
		return errors.New("its categories are ordered, but not alike in all its parts; give every part the same categories")
	}
	c.sources++
	c.last = dictionary
	c.places = places
	return nil
}

// keepsOrder reports whether places, which are below n, ascend. It passes over nulls and repeats.
func keepsOrder(places []int32, n int) bool {
	seen := make([]bool, n)
	highest := int32(-1)
	for _, place := range places {
		if place < 0 || seen[place] {
			continue
		}
		if place < highest {
			return false
		}
		seen[place] = true
		highest = place
	}
	return true
}

func (c *Column) isNull(i int) bool { return c.Nulls > 0 && !bitutil.BitIsSet(c.Valid, i) }

// appendKey appends bytes that are the same for two values only if the values are.
func (c *Column) appendKey(key []byte, i int) []byte {
	if c.isNull(i) {
		return append(key, 0)
	}
	key = append(key, 1)
	switch c.Type.(type) {
	case *arrow.BooleanType:
		return append(key, c.Data[i>>3]>>(i&7)&1)
	case arrow.BinaryDataType:
		text := c.Data[c.Offsets[i]:c.Offsets[i+1]]
		return append(binary.AppendUvarint(key, uint64(len(text))), text...)
	case arrow.ListLikeType:
		key = binary.AppendUvarint(key, uint64(c.Offsets[i+1]-c.Offsets[i]))
		for element := c.Offsets[i]; element < c.Offsets[i+1]; element++ {
			key = c.Children[0].appendKey(key, int(element))
		}
		return key
	}
	for _, child := range c.Children {
		key = child.appendKey(key, i)
	}
	return append(key, c.Data[i*c.width:][:c.width]...)
}

// JoinIndices fills c with the 32-bit index, in the coding's dictionary, of each row of column k of batches.
func (c *Column) JoinIndices(coding *Coding, batches []frame.Batch, k int) {
	c.reset(arrow.PrimitiveTypes.Int32)
	for b, batch := range batches {
		from := batch.Columns[k].Data()
		for rows, indices := range indexRuns(from, from.Offset(), from.Offset()+batch.Len) {
			if indices == nil {
				c.appendNulls(rows)
			} else {
				c.appendPlaces(coding.places[b], indices)
			}
		}
	}
}

// appendPlaces adds the places at indices. A negative place stands for a null.
func (c *Column) appendPlaces(places, indices []int32) {
	for len(indices) > 0 {
		c.Data = Grow(c.Data, 4*len(indices))
		out := colbuf.Cast[int32](c.Data[len(c.Data):][:4*len(indices)])
		n := 0
		for n < len(indices) && places[indices[n]] >= 0 {
			out[n] = places[indices[n]]
			n++
		}
		c.Data = c.Data[:len(c.Data)+4*n]
		c.addRows(n, 0)
		if n < len(indices) {
			c.appendNulls(1)
			n++
		}
		indices = indices[n:]
	}
}
