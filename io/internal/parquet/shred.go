package parquet

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/float16"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/io/internal/flat"
)

// A shredding is one leaf of a column, as the levels and values that a column chunk holds.
type shredding struct {
	leaf       *node
	defs, reps []byte
	values

	from   *flat.Column // the leaf's
	taken  [][2]int32   // the ranges of it that are values
	copied values       // memory for those, where they are not all of it
}

// shred fills s with a leaf of column n. The values may point into c.
func (s *shredding) shred(n *node, c *flat.Column, leaf *node) error {
	*s = shredding{leaf: leaf, defs: s.defs[:0], reps: s.reps[:0], taken: s.taken[:0], copied: s.copied}
	if err := s.walk(n, c, 0, c.Len); err != nil {
		return err
	}
	s.takeValues()
	return nil
}

// walk adds the levels of values start to below end of n. Each value's first level repeats the list around n.
func (s *shredding) walk(n *node, c *flat.Column, start, end int) error {
	for start < end {
		valid, stop := flat.Run(c.Valid, start, end)
		var err error
		switch {
		case !valid && !n.optional:
			return errors.New("a map's key, or a vector's type, index or value, is null")
		case !valid:
			s.add(stop-start, n.def-1, n.rep)
		case n.isLeaf():
			s.add(stop-start, n.def, n.rep)
			s.take(c, start, stop)
		case n.isList():
			err = s.walkLists(n, c, start, stop)
		default:
			k, _ := slices.BinarySearchFunc(n.children, s.leaf.index, func(child *node, index int) int {
				return child.leaves[len(child.leaves)-1].index - index
			})
			err = s.walk(n.children[k], c.Children[k], start, stop)
		}
		if err != nil {
			return err
		}
		start = stop
	}
	return nil
}

// walkLists is walk for lists that are not null.
func (s *shredding) walkLists(n *node, c *flat.Column, start, end int) error {
	innermost := s.leaf.rep == n.rep+1 // so each element has one level, and many lists can be walked at once
	for offsets := c.Offsets; start < end; {
		stop, empty := start+1, offsets[start+1] == offsets[start]
		for (empty || innermost) && stop < end && (offsets[stop+1] == offsets[stop]) == empty {
			stop++
		}
		if empty {
			s.add(stop-start, n.def, n.rep)
		} else {
			first := len(s.reps)
			if err := s.walk(n.children[0], c.Children[0], int(offsets[start]), int(offsets[stop])); err != nil {
				return err
			}
			// The walk marked every element as continuing a list. The first of each list starts one.
			for _, offset := range offsets[start:stop] {
				s.reps[first+int(offset-offsets[start])] = n.rep
			}
		}
		start = stop
	}
	return nil
}

func (s *shredding) add(n int, def, rep byte) {
	s.defs = appendLevels(s.defs, n, def)
	if s.leaf.rep > 0 {
		s.reps = appendLevels(s.reps, n, rep)
	}
}

func appendLevels(levels []byte, n int, level byte) []byte {
	levels = flat.Grow(levels, n)[:len(levels)+n]
	fill(levels[len(levels)-n:], level)
	return levels
}

func (s *shredding) take(c *flat.Column, start, end int) {
	if last := len(s.taken) - 1; last >= 0 && s.taken[last][1] == int32(start) {
		s.taken[last][1] = int32(end)
	} else {
		s.from = c
		s.taken = append(s.taken, [2]int32{int32(start), int32(end)})
	}
}

// takeValues sets the values to the ranges that were taken.
func (s *shredding) takeValues() {
	c, v := s.from, values{data: s.copied.data[:0], offsets: append(s.copied.offsets[:0], 0)}
	if c == nil {
		s.values = v
		return
	}
	width, isBool := flat.Width(c.Type), c.Type.ID() == arrow.BOOL
	if !isBool && s.taken[0] == [2]int32{0, int32(c.Len)} {
		s.values = values{c.Len, c.Data, c.Offsets}
		return
	}
	for _, taken := range s.taken {
		start, end := int(taken[0]), int(taken[1])
		v.len += end - start
		switch {
		case isBool:
			for i := start; i < end; i++ {
				v.data = append(v.data, c.Data[i>>3]>>(i&7)&1)
			}
		case width > 0:
			v.data = flat.Append(v.data, c.Data[start*width:end*width]...)
		default:
			shift := int32(len(v.data)) - c.Offsets[start]
			for _, offset := range c.Offsets[start+1 : end+1] {
				v.offsets = append(v.offsets, offset+shift)
			}
			v.data = flat.Append(v.data, c.Data[c.Offsets[start]:c.Offsets[end]]...)
		}
	}
	s.values, s.copied = v, v
}

// store returns values of Arrow type t in the form that [storage] names.
func store(s *scratch, t arrow.DataType, data []byte) ([]byte, error) {
	const millisPerDay = 86400e3
	switch t := t.(type) {
	case *arrow.Int8Type:
		return convert(s, data, widen[int8]), nil
	case *arrow.Int16Type:
		return convert(s, data, widen[int16]), nil
	case *arrow.Uint8Type:
		return convert(s, data, widen[uint8]), nil
	case *arrow.Uint16Type:
		return convert(s, data, widen[uint16]), nil
	case *arrow.Float16Type:
		return convert(s, data, func(x float16.Num) uint32 { return math.Float32bits(x.Float32()) }), nil
	case *arrow.Date64Type:
		return convert(s, data, func(x arrow.Date64) int32 { return int32(math.Floor(float64(x) / millisPerDay)) }), nil
	case *arrow.Time32Type:
		return convert(s, data, func(x int32) int32 { return x * int32(t.Unit.Multiplier()/time.Millisecond) }), nil
	case *arrow.TimestampType:
		return storeTimestamps(s, t.Unit, data)
	case arrow.DecimalType:
		reversed := borrow[byte](s, len(data))
		copy(reversed, data)
		for digits := range slices.Chunk(reversed, flat.Width(t)) {
			slices.Reverse(digits)
		}
		return reversed, nil
	}
	return data, nil
}

func widen[T int8 | int16 | uint8 | uint16](x T) int32 { return int32(x) }

func convert[From any, To int32 | uint32 | int64](s *scratch, data []byte, change func(From) To) []byte {
	from := colbuf.Cast[From](data)
	to := borrow[To](s, len(from))
	for i, x := range from {
		to[i] = change(x)
	}
	return colbuf.Cast[byte](to)
}

func storeTimestamps(s *scratch, unit arrow.TimeUnit, data []byte) (_ []byte, err error) {
	switch unit {
	case arrow.Second:
		data = convert(s, data, func(x int64) int64 {
			if x*1000/1000 != x {
				err = fmt.Errorf("a timestamp of %d seconds is out of Parquet's range", x)
			}
			return x * 1000
		})
	case arrow.Nanosecond:
		data = convert(s, data, func(x int64) int64 {
			if x%1000 != 0 && err == nil {
				err = fmt.Errorf("%s would lose its nanoseconds, as Parquet is written in the microseconds that Spark reads; "+
					"write an Arrow file instead, or leave the column out", time.Unix(0, x).UTC().Format(time.RFC3339Nano))
			}
			return x / 1000
		})
	}
	return data, err
}
