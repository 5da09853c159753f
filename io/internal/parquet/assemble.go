package parquet

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/colbuf"
)

// assemble builds an array for each column from the spans of its leaves, and releases the spans.
func assemble(columns []*node, spans [][]span, rows int) (frame.Batch, error) {
	batch := frame.Batch{Len: rows, Columns: make([]arrow.Array, len(columns))}
	for i, column := range columns {
		values, err := assembleColumn(column, spans[:len(column.leaves)], rows)
		if err != nil {
			return batch, fmt.Errorf("column %q: %w", column.leaves[0].path[0], err)
		}
		batch.Columns[i] = values
		spans = spans[len(column.leaves):]
	}
	return batch, nil
}

// An assembly is the levels and values of a column's leaves for one piece.
type assembly struct {
	scratch
	first  int // the index of the first leaf
	stripe []stripe
}

// A stripe is one leaf's part of an assembly.
type stripe struct {
	leaf           *node
	spans          []span
	defs, reps     []byte
	levels, values int
}

func assembleColumn(column *node, spans [][]span, rows int) (_ arrow.Array, err error) {
	defer catch(&err)
	a := assembly{first: column.leaves[0].index}
	defer a.release()
	for i, leaf := range column.leaves {
		s := a.newStripe(leaf, spans[i])
		if s.reps != nil && s.reps[0] != 0 {
			return nil, damaged("a list has elements before its first row")
		}
		a.stripe = append(a.stripe, s)
	}
	data, err := a.build(column, rows)
	if err != nil {
		return nil, err
	}
	for _, s := range a.stripe {
		for _, span := range s.spans {
			span.done()
		}
	}
	return array.MakeFromData(data), nil
}

func (a *assembly) newStripe(leaf *node, spans []span) stripe {
	s := stripe{leaf: leaf, spans: spans}
	for _, span := range spans {
		s.levels += span.end.level - span.start.level
		s.values += span.end.value - span.start.value
	}
	join := func(of func(*page) []byte) []byte {
		if first := spans[0]; len(spans) == 1 {
			return of(first.page)[first.start.level:first.end.level]
		}
		levels := borrow[byte](&a.scratch, s.levels)[:0]
		for _, span := range spans {
			levels = append(levels, of(span.page)[span.start.level:span.end.level]...)
		}
		return levels
	}
	if leaf.def > 0 {
		s.defs = join(func(p *page) []byte { return p.defs })
	}
	if leaf.rep > 0 {
		s.reps = join(func(p *page) []byte { return p.reps })
	}
	return s
}

var errShape = damaged("its levels do not describe whole lists and structs")

// build returns the array of node n. Its parent gives the length, and levels that disagree are damage.
func (a *assembly) build(n *node, length int) (arrow.ArrayData, error) {
	s := &a.stripe[n.leaves[0].index-a.first]
	var slots []byte // the definition level of each of the array's values
	var offsets []int32
	switch {
	case n.isList():
		slots, offsets = a.lists(n, s, length)
	case s.reps == nil:
		slots = s.defs
	default:
		slots = a.slots(n, s)
	}
	if s.defs != nil && len(slots) != length {
		return nil, errShape
	}
	// A field that is required is null only with its parent, and then its own bit does not matter.
	var valid []byte
	buffers := []*memory.Buffer{nil}
	nulls := length - countLevels(slots, n.def, s.leaf.def)
	if s.defs == nil || !n.optional && !n.isLeaf() {
		nulls = 0
	}
	if nulls > 0 {
		valid = packLevels(slots, n.def)
	}
	if n.optional && nulls > 0 {
		buffers[0] = memory.NewBufferBytes(valid)
	} else {
		nulls = 0
	}
	switch {
	case n.typ.ID() == arrow.NULL:
		return array.NewData(n.typ, length, []*memory.Buffer{nil}, nil, length, 0), nil
	case n.categories != nil:
		return a.categories(s, valid, nulls, length), nil
	case n.isLeaf():
		return array.NewData(n.typ, length, append(buffers, a.values(s, valid, length)...), nil, nulls, 0), nil
	}
	childLength := length
	if offsets != nil {
		childLength = int(offsets[length])
	}
	children := make([]arrow.ArrayData, len(n.children))
	for i, child := range n.children {
		data, err := a.build(child, childLength)
		if err != nil {
			return nil, err
		}
		children[i] = data
	}
	if n.typ.ID() == arrow.FIXED_SIZE_LIST {
		elements, err := pad(n, children[0], slots, offsets)
		if err != nil {
			return nil, err
		}
		children[0] = elements
	} else if offsets != nil {
		buffers = append(buffers, memory.NewBufferBytes(colbuf.Cast[byte](offsets)))
	}
	return array.NewData(n.typ, length, buffers, children, nulls, 0), nil
}

// slots returns the definition levels that stand for a value or a null of n.
func (a *assembly) slots(n *node, s *stripe) []byte {
	if n.rep == s.leaf.rep && countLevels(s.defs, n.slot, s.leaf.def) == s.levels {
		return s.defs
	}
	slots, count := borrow[byte](&a.scratch, s.levels), 0
	for i, def := range s.defs {
		slots[count] = def // the next level overwrites it unless it counts
		if def >= n.slot && s.reps[i] <= n.rep {
			count++
		}
	}
	return slots[:count]
}

// lists returns the definition level of each value of the list n, and the offsets of their elements.
func (a *assembly) lists(n *node, s *stripe, length int) (slots []byte, offsets []int32) {
	slots = borrow[byte](&a.scratch, length)[:0]
	offsets = make([]int32, 0, length+1)
	elements := int32(0)
	if s.leaf.rep == 1 {
		// No list is nested in another, so a row has one level for each element, or a single level if
		// it is null or empty. Offsets then follow from where rows start, with no visit to each level.
		before := int32(0)
		for _, span := range s.spans {
			for _, start := range span.starts[span.start.row:span.end.row] {
				def := span.defs[start]
				slots = append(slots, def)
				offsets = append(offsets, before+start-int32(span.start.level))
				if def <= n.def {
					before--
				}
			}
			before += int32(span.end.level - span.start.level)
		}
		return slots, append(offsets, before)
	}
	for i, def := range s.defs {
		rep := s.reps[i]
		if rep <= n.rep && def >= n.slot {
			slots = append(slots, def)
			offsets = append(offsets, elements)
		}
		if rep <= n.rep+1 && def > n.def {
			elements++
		}
	}
	return slots, append(offsets, elements)
}
