package sqleval

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/stagecraft/stagecraft/feature/internal/decimal"
	"github.com/stagecraft/stagecraft/feature/internal/kernel"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

// compare returns the node of a comparison of any two values.
func (c *compiler) compare(op string, a, b *node) *node {
	if areDecimals(a, b) {
		return c.compareDecimals(op, a, b)
	}
	t := c.wider(a.typ, b.typ)
	if !c.ANSI {
		t = cmp.Or(legacyComparisonType(op, a.typ, b.typ), legacyComparisonType(op, b.typ, a.typ), t)
	}
	if t == nil {
		return c.wrongType("%s and %s cannot be compared; CAST one", a.typ, b.typ)
	}
	return c.compareAlike(op, c.cast(a, t), c.cast(b, t))
}

// legacyComparisonType returns the type in which Spark 3 compares a text or a boolean a with b, or nil.
func legacyComparisonType(op string, a, b types.DataType) types.DataType {
	switch isOrder := op != "<=>" && op != "<>" && strings.ContainsAny(op, "<>"); {
	case a.Kind() == types.KindString && b.Kind() == types.KindDecimal:
		return types.Double
	case a.Kind() == types.KindString && isAtomic(b.Kind()), a.Kind() == types.KindBool && b.Kind().IsNumeric() && !isOrder:
		return b
	}
	return nil
}

// compareAlike compares values of one type. Every comparison is < or =, swapped or negated.
func (c *compiler) compareAlike(op string, a, b *node) *node {
	test := comparison{isLess: true}
	switch op {
	case ">", "<=":
		test.left, test.isNegated = 1, op == "<="
	case "<", ">=":
		test.isNegated = op == ">="
	default:
		test = comparison{isNegated: op == "<>" || op == "!="}
	}
	var compare func(*cell) error
	if k := a.kind(); k.IsNumeric() && k != types.KindDecimal {
		compare = forKind(k, compareNumbers[int8], compareNumbers[int16], compareNumbers[int32], compareNumbers[int64],
			compareNumbers[float32], compareNumbers[float64])(test)
	} else {
		compare = compareRows(test, c.orderOf(a.typ))
	}
	if op != "<=>" {
		return c.strict(types.Bool, compare, a, b)
	}
	return c.eager(types.Bool, func(s *cell) error {
		err := compare(s)
		for k, in := range s.in {
			for row := range in.Nulls() {
				s.out.Bools()[row] = s.in[1-k].IsNull(row)
			}
		}
		return err
	}, a, b)
}

type comparison struct {
	left              int // the argument
	isLess, isNegated bool
}

var bools, _ = colbuf.NewCodec[bool](types.Bool) // cannot fail

func (s *cell) growBools() []bool {
	out, _ := bools.Grow(s.out, s.rows)
	return out
}

// compareNumbers takes NaN as equal to itself, and greater than any other number. Its loops do not branch.
//
//go:noinline
func compareNumbers[T integer | floating](test comparison) func(*cell) error {
	return func(s *cell) error {
		out, flip := s.growBools(), kernel.OneIf(test.isNegated)
		a, b := colbuf.Values[T](s.in[test.left])[:len(out)], colbuf.Values[T](s.in[1-test.left])[:len(out)]
		if test.isLess {
			for i := range out {
				out[i] = kernel.OneIf(a[i] >= b[i])|kernel.OneIf(isNaN(a[i])) == flip
			}
			return nil
		}
		for i := range out {
			out[i] = kernel.OneIf(a[i] == b[i])|kernel.OneIf(isNaN(a[i]))&kernel.OneIf(isNaN(b[i])) != flip
		}
		return nil
	}
}

func isNaN[T integer | floating](x T) bool { return T(1)/2 > 0 && math.IsNaN(float64(x)) }

func compareRows(test comparison, order ordering) func(*cell) error {
	return func(s *cell) error {
		out, a, b := s.growBools(), s.in[test.left], s.in[1-test.left]
		for row := range out {
			sign := order(s, a, row, b, row)
			out[row] = (test.isLess && sign < 0 || !test.isLess && sign == 0) != test.isNegated
		}
		return nil
	}
}

// An ordering compares row i of a with row j of b, which are of one type. It may use the cell's state.
type ordering func(s *cell, a *colbuf.Column, i int, b *colbuf.Column, j int) int

func (c *compiler) orderOf(t types.DataType) ordering {
	switch k := t.Kind(); {
	case k == types.KindString || k == types.KindBytes:
		return func(_ *cell, a *colbuf.Column, i int, b *colbuf.Column, j int) int {
			return strings.Compare(a.LentText(i), b.LentText(j))
		}
	case k == types.KindDecimal:
		return func(s *cell, a *colbuf.Column, i int, b *colbuf.Column, j int) int {
			pair := stateOf[[2]decimal.Number](s)
			pair[0].Parse(a.LentText(i))
			pair[1].Parse(b.LentText(j))
			return pair[0].Compare(&pair[1])
		}
	case isFloating(k):
		return func(_ *cell, a *colbuf.Column, i int, b *colbuf.Column, j int) int {
			return cmp.Compare(-colbuf.At[float64](b, j), -colbuf.At[float64](a, i)) // which puts NaN last
		}
	case k == types.KindTimestamp:
		return func(_ *cell, a *colbuf.Column, i int, b *colbuf.Column, j int) int {
			return cmp.Compare(a.Time(i).UnixMicro(), b.Time(j).UnixMicro())
		}
	case isAtomic(k):
		return func(_ *cell, a *colbuf.Column, i int, b *colbuf.Column, j int) int {
			return cmp.Compare(colbuf.At[int64](a, i), colbuf.At[int64](b, j))
		}
	case k == types.KindArray:
		return arrayOrder(nullsFirst(c.orderOf(elementOf(t))))
	case k != types.KindNull:
		c.wrongType("values of type %s cannot be compared", t)
	}
	return func(*cell, *colbuf.Column, int, *colbuf.Column, int) int { return 0 }
}

func nullsFirst(order ordering) ordering {
	return func(s *cell, a *colbuf.Column, i int, b *colbuf.Column, j int) int {
		if a.IsNull(i) || b.IsNull(j) {
			return kernel.OneIf(b.IsNull(j)) - kernel.OneIf(a.IsNull(i))
		}
		return order(s, a, i, b, j)
	}
}

func arrayOrder(order ordering) ordering {
	return func(s *cell, a *colbuf.Column, i int, b *colbuf.Column, j int) int {
		i, aEnd := a.Span(i)
		j, bEnd := b.Span(j)
		for ; i < aEnd && j < bEnd; i, j = i+1, j+1 {
			if sign := order(s, a.Child(0), i, b.Child(0), j); sign != 0 {
				return sign
			}
		}
		return cmp.Compare(aEnd-i, bEnd-j)
	}
}

// in returns the node of args[0] IN (args[1:]). A list of constants is sorted once, and searched.
func (c *compiler) in(args []*node) *node {
	args = c.unified(args...)
	value, list := args[0], args[1:]
	if slices.ContainsFunc(list, func(n *node) bool { return n.value == nil }) {
		return c.shared(value, func(value *node) *node {
			found := c.compareAlike("=", value, list[0])
			for _, item := range list[1:] {
				found = c.connect(true, found, c.compareAlike("=", value, item))
			}
			return found
		})
	}
	var items []*colbuf.Column
	for _, item := range list {
		if !item.value.IsNull(0) {
			items = append(items, item.value)
		}
	}
	order, sorting := c.orderOf(value.typ), new(cell)
	slices.SortFunc(items, func(a, b *colbuf.Column) int { return order(sorting, a, 0, b, 0) })
	return c.rowwise(types.Bool, func(s *cell) error {
		_, found := slices.BinarySearchFunc(items, s.in[0], func(item, in *colbuf.Column) int { return order(s, item, 0, in, s.row) })
		if !found && len(items) < len(list) {
			return s.putNull()
		}
		return s.putBool(found)
	}, value)
}
