package sqleval

import (
	"math"

	"github.com/stagecraft/stagecraft/feature/internal/decimal"
	"github.com/stagecraft/stagecraft/feature/internal/kernel"
	cells "github.com/stagecraft/stagecraft/internal/cell"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

const errRange = invalid("the value is out of the range of the type that it is cast to; try_cast gives null")

// cast converts n as CAST does.
func (c *compiler) cast(n *node, to types.DataType) *node {
	switch {
	case same(n.typ, to):
		return n
	case c.err != nil:
		return c.null(to)
	case n.kind() == types.KindNull:
		return c.folded(c.strict(to, eachRow((*cell).putNull), n))
	case n.input != nil && n.kind().IsNumeric() && to.Kind() == types.KindDouble:
		return c.read(&input{name: n.input.name, as: to}, to) // so that a column of whole numbers may be served fractions
	}
	converted := c.conversion(n, to)
	if converted == nil {
		c.wrongType("%s cannot be cast to %s", n.typ, to)
		return c.null(to)
	}
	converted = c.folded(converted)
	if n.units != nil && n.value == nil && to.Kind() == types.KindDouble {
		return orElse(c.unitsAsDouble(n), converted)
	}
	return converted
}

// conversion returns nil if there is none.
func (c *compiler) conversion(n *node, to types.DataType) *node {
	switch from, want := n.kind(), to.Kind(); {
	case from == types.KindArray && want == types.KindArray:
		return c.eachElement(n, func(element *node) *node { return c.cast(element, elementOf(to)) })
	case want == types.KindString:
		return c.toText(n)
	case from == types.KindString:
		return c.fromText(n, to)
	case isTime(from) || isTime(want):
		return c.timeConversion(n, to)
	case !from.IsNumeric() && from != types.KindBool || !want.IsNumeric() && want != types.KindBool:
		return nil
	case colbuf.Widens(n.typ, to):
		return c.strict(to, func(s *cell) error { return s.out.AppendRows(s.in[0], 0, s.rows) }, n)
	case want == types.KindBool:
		return c.not(c.compare("=", n, c.number(int8(0))))
	case want == types.KindDecimal:
		return c.toDecimal(n, to)
	case from == types.KindDecimal:
		return c.fromDecimal(n, to)
	case want == types.KindFloat && from == types.KindDouble:
		return c.rowwise(to, func(s *cell) error { return s.put(float32(s.double(0))) }, n)
	case want == types.KindFloat:
		return c.rowwise(to, func(s *cell) error { return s.put(colbuf.At[float32](s.in[0], s.row)) }, n)
	case want == types.KindDouble:
		return c.rowwise(to, func(s *cell) error { return s.put(colbuf.At[float64](s.in[0], s.row)) }, n)
	case isFloating(from):
		return c.strict(to, forKind(want, truncate[int8], truncate[int16], truncate[int32], truncate[int64])(c.ANSI), c.cast(n, types.Double))
	}
	isChecked := c.ANSI
	return c.rowwise(to, func(s *cell) error { return s.putInteger(colbuf.At[int64](s.in[0], s.row), isChecked) }, n)
}

// forKind picks one of the choices, which are for tinyint, smallint, int, bigint, float and double.
func forKind[T any](kind types.Kind, choices ...T) T {
	if kind >= types.KindFloat {
		return choices[4+kind-types.KindFloat]
	}
	return choices[kind-types.KindInt8]
}

// putInteger appends x to a column of any integers. If it does not fit, it wraps around unless isChecked.
func (s *cell) putInteger(x int64, isChecked bool) error {
	kind := s.out.Type().Kind()
	if unused := 64 - 8<<(kind-types.KindInt8); isChecked && x<<unused>>unused != x {
		return errRange
	}
	switch kind {
	case types.KindInt8:
		return s.put(int8(x))
	case types.KindInt16:
		return s.put(int16(x))
	case types.KindInt32:
		return s.put(int32(x))
	}
	return s.put(x)
}

// truncate returns the kernel from doubles to integers. Without isChecked it converts as Java does.
func truncate[T integer](isChecked bool) func(*cell) error {
	limit := math.Ldexp(1, 8*colbuf.SizeOf[T]()-1)
	return func(s *cell) error {
		out := colbuf.Grow[T](s.out, s.rows)
		for row, x := range colbuf.Values[float64](s.in[0]) {
			switch whole := math.Trunc(x); {
			case -limit <= whole && whole < limit || x == 0x1p63 && limit == x: // Spark takes 2⁶³ for the greatest bigint
				out[row] = T(javaLong(x))
			case isChecked:
				if err := s.fail(row, errRange); err != nil {
					return err
				}
			case limit == 0x1p63:
				out[row] = T(javaLong(x))
			default:
				out[row] = T(min(max(javaLong(x), math.MinInt32), math.MaxInt32))
			}
		}
		return nil
	}
}

// javaLong truncates x, and gives the nearest bigint if it is out of range, and 0 for NaN.
func javaLong(x float64) int64 {
	switch {
	case math.Abs(x) < 0x1p63:
		return int64(x)
	case x > 0:
		return math.MaxInt64
	case x < 0:
		return math.MinInt64
	}
	return 0
}

func (c *compiler) toDecimal(n *node, to types.DataType) *node {
	from := n.kind()
	if from == types.KindFloat {
		n, from = c.cast(n, types.Double), types.KindDouble
	}
	return c.rowwise(to, func(s *cell) error {
		number := stateOf[decimal.Number](s)
		if from == types.KindBool {
			number.Set(colbuf.At[int64](s.in[0], s.row), 0)
			return s.putDecimal(number)
		}
		s.buffer = cells.AppendJava(s.buffer[:0], s.in[0], s.row)
		if !number.Parse(colbuf.AsString(s.buffer)) {
			return s.putNull() // NaN or an infinity
		}
		return s.putDecimal(number)
	}, n)
}

func (c *compiler) fromDecimal(n *node, to types.DataType) *node {
	isChecked := c.ANSI
	return c.rowwise(to, func(s *cell) error {
		if to.Kind() == types.KindFloat {
			return s.putFloating(s.text(0))
		}
		number, _ := s.decimals()
		number.Round(0, decimal.Down)
		whole, fits := number.Units()
		if !fits && isChecked {
			return errRange
		}
		return s.putInteger(whole, isChecked)
	}, n)
}

// eachElement returns the arrays whose elements are those of array, mapped by a tree of their own.
func (c *compiler) eachElement(array *node, mapped func(element *node) *node) *node {
	body := mapped(&node{typ: elementOf(array.typ), eval: func(f *frame) (*colbuf.Column, error) { return f.inputs[0], nil }})
	return c.strict(types.ArrayOf(body.typ), func(s *cell) error {
		elements := stateOf[frame](s)
		s.choices = s.choices[:0]
		for row := range s.rows {
			isShut := int32(kernel.OneIf(!s.isLive(row)))
			for _, end := s.in[0].Span(row); len(s.choices) < end; {
				s.choices = append(s.choices, isShut)
			}
		}
		elements.rows, elements.inputs = len(s.choices), append(elements.inputs[:0], s.in[0].Child(0))
		values, err := elements.under(guard{admits: chosen, choices: s.choices}, body)
		if err != nil {
			return err
		}
		s.out.EndRowsLike(s.in[0])
		return s.out.Child(0).AppendRows(values, 0, elements.rows)
	}, array)
}
