package sqleval

import (
	"slices"

	"github.com/stagecraft/stagecraft/feature/internal/kernel"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

// This file has logic and conditions: the nodes that do not need all their arguments for each row.

func (c *compiler) not(n *node) *node {
	return c.strict(types.Bool, func(s *cell) error {
		out := s.growBools()
		for row, x := range s.in[0].Bools()[:len(out)] {
			out[row] = !x
		}
		return nil
	}, c.condition(n))
}

func (c *compiler) isNull(n *node) *node {
	return c.eager(types.Bool, func(s *cell) error {
		out := s.growBools()
		clear(out)
		for row := range s.in[0].Nulls() {
			out[row] = true
		}
		return nil
	}, n)
}

// connect returns a OR b, or a AND b. Where a decides, b is not live.
func (c *compiler) connect(isOr bool, a, b *node) *node {
	a, b = c.condition(a), c.condition(b)
	undecided := notFalse
	if isOr {
		undecided = notTrue
	}
	return c.lazy(types.Bool, func(s *cell) (err error) {
		s.in[0], err = a.eval(s.frame)
		if err != nil {
			return err
		}
		s.in[1], err = s.under(guard{admits: undecided, column: s.in[0]}, b)
		if err != nil {
			return err
		}
		out := s.growBools()
		left, right := s.in[0].Bools()[:len(out)], s.in[1].Bools()[:len(out)]
		needed := 2 - kernel.OneIf(isOr)
		for row := range out {
			out[row] = kernel.OneIf(left[row])+kernel.OneIf(right[row]) >= needed
		}
		for k, in := range s.in {
			other := s.in[1-k]
			for row := range in.Nulls() {
				out[row] = isOr
				if other.IsNull(row) || other.Bools()[row] != isOr {
					s.out.SetNull(row)
				}
			}
		}
		return nil
	}, a, b)
}

// cases returns the node of conditions and results in turn, and a last result for all other rows.
// A row's choice is the number of conditions that it has failed.
func (c *compiler) cases(args []*node) *node {
	var conditions, results []*node
	for pair := range slices.Chunk(args, 2) {
		results = append(results, pair[len(pair)-1])
		if len(pair) == 2 {
			conditions = append(conditions, c.condition(pair[0]))
		}
	}
	results = c.unified(results...)
	merge := mergerOf(results[0].kind())
	return c.lazy(results[0].typ, func(s *cell) error {
		s.startChoosing()
		reached, left := 0, s.rows
		for ; reached < len(conditions) && left > 0; reached++ {
			holds, err := s.under(s.guardOf(reached), conditions[reached])
			if err != nil {
				return err
			}
			left = passOn(s.choices, int32(reached), holds)
		}
		for k, result := range results[:reached+kernel.OneIf(left > 0)] {
			var err error
			s.in[k], err = s.under(s.guardOf(k), result)
			if err != nil {
				return err
			}
		}
		return merge(s, s.in[:reached+kernel.OneIf(left > 0)])
	}, slices.Concat(results, conditions)...)
}

func (s *cell) startChoosing() {
	s.choices = slices.Grow(s.choices[:0], s.rows)[:s.rows]
	clear(s.choices)
}

func (s *cell) guardOf(choice int) guard {
	return guard{admits: chosen, choices: s.choices, choice: int32(choice)}
}

// passOn gives the next choice to each row of this one whose condition is not true, and counts them.
func passOn(choices []int32, choice int32, holds *colbuf.Column) (passed int) {
	for row, isTrue := range holds.Bools()[:len(choices)] {
		step := kernel.OneIf(choices[row] == choice) & kernel.OneIf(!isTrue)
		choices[row] += int32(step)
		passed += step
	}
	return passed + passOnNulls(choices, choice, holds)
}

func passOnNulls(choices []int32, choice int32, values *colbuf.Column) (passed int) {
	for row := range values.Nulls() {
		if choices[row] == choice {
			choices[row]++
			passed++
		}
	}
	return passed
}

func (c *compiler) switchOn(args []*node) *node {
	return c.shared(args[0], func(value *node) *node {
		rest := slices.Clone(args[1:])
		for k := 0; k+1 < len(rest); k += 2 {
			rest[k] = c.compare("=", value, rest[k])
		}
		return c.cases(rest)
	})
}

func (c *compiler) coalesce(args []*node) *node {
	args = c.unified(args...)
	merge := mergerOf(args[0].kind())
	return c.lazy(args[0].typ, func(s *cell) (err error) {
		s.startChoosing()
		for k := 0; ; k++ {
			s.in[k], err = s.under(s.guardOf(k), args[k])
			if err != nil {
				return err
			}
			if k == len(args)-1 || passOnNulls(s.choices, int32(k), s.in[k]) == 0 {
				return merge(s, s.in[:k+1])
			}
		}
	}, args...)
}

// mergerOf returns what appends each row from the source that it chose.
func mergerOf(kind types.Kind) func(s *cell, sources []*colbuf.Column) error {
	if !kind.IsNumeric() || kind == types.KindDecimal {
		return mergeRuns
	}
	return forKind(kind, mergeNumbers[int8], mergeNumbers[int16], mergeNumbers[int32], mergeNumbers[int64],
		mergeNumbers[float32], mergeNumbers[float64])
}

func mergeRuns(s *cell, sources []*colbuf.Column) error {
	for start, end := 0, 0; start < s.rows; start = end {
		for end < s.rows && s.choices[end] == s.choices[start] {
			end++
		}
		if err := s.out.AppendRows(sources[s.choices[start]], start, end); err != nil {
			return err
		}
	}
	return nil
}

func mergeNumbers[T integer | floating](s *cell, sources []*colbuf.Column) error {
	out, state := colbuf.Grow[T](s.out, s.rows), stateOf[[][]T](s)
	values := (*state)[:0]
	for k, source := range sources {
		values = append(values, colbuf.Values[T](source))
		for row := range source.Nulls() {
			if int(s.choices[row]) == k {
				s.out.SetNull(row)
			}
		}
	}
	*state = values
	for row, choice := range s.choices[:len(out)] {
		out[row] = values[choice][row]
	}
	return nil
}

// extreme returns greatest, whose sign is 1, or least. They pass over nulls.
func extreme(sign int) func(*compiler, []*node) *node {
	return func(c *compiler, args []*node) *node {
		args = c.unified(args...)
		order := c.orderOf(args[0].typ)
		return c.eager(args[0].typ, eachRow(func(s *cell) error {
			best := s.in[0]
			for _, in := range s.in[1:] {
				if !in.IsNull(s.row) && (best.IsNull(s.row) || sign*order(s, in, s.row, best, s.row) > 0) {
					best = in
				}
			}
			return s.putRow(best, s.row)
		}), args...)
	}
}

func (c *compiler) nullIf(value, other *node) *node {
	return c.shared(value, func(value *node) *node {
		return c.cases([]*node{c.compare("=", value, other), c.null(value.typ), value})
	})
}

func (c *compiler) isNaN(n *node) *node {
	return c.compareAlike("<=>", c.coerce(n, types.Double), c.cast(c.string("NaN"), types.Double))
}

func (c *compiler) nanvl(args []*node) *node {
	var t types.DataType = types.Double
	if args[0].kind() == types.KindFloat && (args[1].kind() == types.KindFloat || args[1].kind() == types.KindNull) {
		t = types.Float
	}
	return c.shared(c.coerce(args[0], t), func(value *node) *node {
		return c.cases([]*node{c.isNaN(value), c.coerce(args[1], t), value})
	})
}
