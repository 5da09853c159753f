package sqleval

import (
	"errors"
	"slices"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

func arrayFunctions() map[string]function {
	return map[string]function{
		"array":      does("any...", (*compiler).newArray),
		"array_size": perRow("array", types.Int32, size),
		"size": does("any", func(c *compiler, args []*node) *node {
			if args[0].kind() != types.KindMap {
				args[0] = c.array(args[0])
			}
			count := c.rowwise(types.Int32, size, args...)
			if c.ANSI {
				return count
			}
			return c.coalesce([]*node{count, c.number(int32(-1))})
		}),
		"element_at": does("any any", (*compiler).elementAt),
		"try_element_at": does("any any", func(c *compiler, args []*node) *node {
			return c.trying(func() *node { return c.elementAt(args) })
		}),
		"get": does("array bigint", func(c *compiler, args []*node) *node {
			return c.trying(func() *node { return c.element(args[0], args[1], 0) })
		}),
		"array_join": does("array string string?", (*compiler).joinArray),
		"array_min":  does("array", extremeElement(-1)),
		"array_max":  does("array", extremeElement(1)),

		"array_contains": does("array any", (*compiler).arrayContains),
		"array_position": does("array any", func(c *compiler, args []*node) *node {
			position := c.positionIn(args)
			return c.rowwise(types.Int64, func(s *cell) error { return s.put(int64(position(s))) }, args...)
		}),
		"array_remove": does("array any", func(c *compiler, args []*node) *node {
			matches := c.matcher(args)
			return c.picking(args, func(s *cell, picked []int) ([]int, error) {
				return slices.DeleteFunc(picked, func(i int) bool { return matches(s, i) }), nil
			})
		}),
		"array_compact": does("array", func(c *compiler, args []*node) *node {
			return c.picking(args, func(s *cell, picked []int) ([]int, error) {
				return slices.DeleteFunc(picked, s.in[0].Child(0).IsNull), nil
			})
		}),
		"array_distinct": does("array", (*compiler).distinctElements),
		"array_union": does("array array", func(c *compiler, args []*node) *node {
			return c.distinctElements([]*node{c.concatArrays(args)})
		}),
		"slice":      does("array int int", func(c *compiler, args []*node) *node { return c.picking(args, slice) }),
		"sort_array": does("array boolean?", (*compiler).sortArray),
		"reverse": does("any", func(c *compiler, args []*node) *node {
			if args[0].kind() != types.KindArray {
				return c.rowwise(types.String, reverseText, c.argument(args[0], "string"))
			}
			return c.picking(args, func(_ *cell, picked []int) ([]int, error) {
				slices.Reverse(picked)
				return picked, nil
			})
		}),
	}
}

// array returns n if it is an array.
func (c *compiler) array(n *node) *node {
	if n.kind() == types.KindArray {
		return n
	}
	if n.kind() != types.KindNull {
		c.wrongType("got %s, want an array", n.typ)
	}
	return c.cast(n, types.ArrayOf(nullType))
}

func size(s *cell) error {
	from, to := s.span(0)
	return s.putInt(to - from)
}

func (c *compiler) newArray(args []*node) *node {
	args = c.unified(args...)
	t := types.ArrayOf(nullType)
	if len(args) > 0 {
		t = types.ArrayOf(args[0].typ)
	}
	return c.folded(c.eager(t, eachRow(func(s *cell) (err error) {
		for _, in := range s.in {
			err = errors.Join(err, s.out.Child(0).AppendRows(in, s.row, s.row+1))
		}
		s.out.EndRow()
		return err
	}), args...))
}

func (c *compiler) concatArrays(args []*node) *node {
	args = c.unified(args...)
	return c.rowwise(args[0].typ, func(s *cell) (err error) {
		for k, in := range s.in {
			from, to := s.span(k)
			err = errors.Join(err, s.out.Child(0).AppendRows(in.Child(0), from, to))
		}
		s.out.EndRow()
		return err
	}, args...)
}

// joinArray passes over nulls, unless a third argument is their text.
func (c *compiler) joinArray(args []*node) *node {
	args[0] = c.cast(args[0], types.ArrayOf(types.String))
	return c.rowwise(types.String, func(s *cell) error {
		joined, texts := s.buffer[:0], s.in[0].Child(0)
		from, to := s.span(0)
		for i := from; i < to; i++ {
			if !texts.IsNull(i) {
				joined = append(append(joined, texts.Bytes(i)...), s.text(1)...)
			} else if len(s.in) > 2 {
				joined = append(append(joined, s.text(2)...), s.text(1)...)
			}
			if len(joined) > maxTextBytes {
				return errTooLong
			}
		}
		return s.putBuffer(joined[:max(len(joined)-len(s.text(1)), 0)])
	}, args...)
}

func extremeElement(sign int) func(*compiler, []*node) *node {
	return func(c *compiler, args []*node) *node {
		order := c.orderOf(elementOf(args[0].typ))
		return c.rowwise(elementOf(args[0].typ), func(s *cell) error {
			elements, best := s.in[0].Child(0), -1
			from, to := s.span(0)
			for i := from; i < to; i++ {
				if !elements.IsNull(i) && (best < 0 || sign*order(s, elements, i, elements, best) > 0) {
					best = i
				}
			}
			if best < 0 {
				return s.putNull()
			}
			return s.putRow(elements, best)
		}, args...)
	}
}

// matcher brings an array and a value to one type, and returns the test of an element against the value.
func (c *compiler) matcher(args []*node) func(s *cell, element int) bool {
	t := c.unified(c.null(elementOf(args[0].typ)), args[1])[0].typ
	args[0], args[1] = c.cast(args[0], types.ArrayOf(t)), c.cast(args[1], t)
	order := c.orderOf(t)
	return func(s *cell, i int) bool {
		return !s.in[0].Child(0).IsNull(i) && order(s, s.in[0].Child(0), i, s.in[1], s.row) == 0
	}
}

// positionIn is like matcher, but returns what finds the value's first position from 1, or 0.
func (c *compiler) positionIn(args []*node) func(s *cell) int {
	matches := c.matcher(args)
	return func(s *cell) int {
		from, to := s.span(0)
		for i := from; i < to; i++ {
			if matches(s, i) {
				return i - from + 1
			}
		}
		return 0
	}
}

func (c *compiler) arrayContains(args []*node) *node {
	position := c.positionIn(args)
	return c.rowwise(types.Bool, func(s *cell) error {
		found := position(s) > 0
		if !found && s.in[0].Child(0).HasNullsIn(s.span(0)) {
			return s.putNull()
		}
		return s.putBool(found)
	}, args...)
}

// picking returns the arrays of some elements of args[0]. Pick is given the indices of them all.
func (c *compiler) picking(args []*node, pick func(s *cell, all []int) ([]int, error)) *node {
	return c.rowwise(args[0].typ, func(s *cell) error {
		s.indices = s.indices[:0]
		for i, to := s.span(0); i < to; i++ {
			s.indices = append(s.indices, i)
		}
		picked, err := pick(s, s.indices)
		for start, end := range colbuf.Runs(picked) {
			err = errors.Join(err, s.out.Child(0).AppendRows(s.in[0].Child(0), start, end))
		}
		s.out.EndRow()
		return err
	}, args...)
}

func slice(s *cell, all []int) ([]int, error) {
	start, length := s.int(1)-1, s.int(2)
	if s.int(1) < 0 {
		start = len(all) + s.int(1)
	}
	switch {
	case s.int(1) == 0:
		return nil, errIndexZero
	case length < 0:
		return nil, errors.New("a slice's length cannot be negative")
	case start < 0 || start >= len(all):
		return nil, nil
	}
	return all[start:min(start+length, len(all))], nil
}

// sortArray puts nulls first, or last if the second argument is false and so the order descends.
func (c *compiler) sortArray(args []*node) *node {
	order := nullsFirst(c.orderOf(elementOf(args[0].typ)))
	return c.picking(withDefaults(args, 2, c.bool(true)), func(s *cell, all []int) ([]int, error) {
		elements := s.in[0].Child(0)
		slices.SortStableFunc(all, func(i, j int) int { return order(s, elements, i, elements, j) })
		if !s.in[1].Bools()[s.row] {
			slices.Reverse(all)
		}
		return all, nil
	})
}

// distinctElements keeps the first of equal elements.
func (c *compiler) distinctElements(args []*node) *node {
	order := nullsFirst(c.orderOf(elementOf(args[0].typ)))
	return c.picking(args, func(s *cell, all []int) ([]int, error) {
		elements := s.in[0].Child(0)
		slices.SortStableFunc(all, func(i, j int) int { return order(s, elements, i, elements, j) })
		firsts := slices.CompactFunc(all, func(i, j int) bool { return order(s, elements, i, elements, j) == 0 })
		slices.Sort(firsts)
		return firsts, nil
	})
}
