package sqleval

import (
	"math"
	"strconv"
	"strings"

	"github.com/stagecraft/stagecraft/feature/internal/decimal"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

// areDecimals reports whether two numbers meet as decimals: one is, and neither is a float or double.
func areDecimals(a, b *node) bool {
	isExact := func(n *node) bool { return n.kind().IsInteger() || n.kind() == types.KindDecimal }
	return isExact(a) && isExact(b) && (a.kind() == types.KindDecimal || b.kind() == types.KindDecimal)
}

// asDecimal returns an operand as a decimal. A whole number in the text has just its own digits.
func (c *compiler) asDecimal(n *node) *node {
	precision, scale := digitsOf(n.typ)
	if whole, ok := n.constantInt(); ok && n.isLiteral && n.kind() != types.KindInt8 {
		precision = len(strings.TrimPrefix(strconv.Itoa(whole), "-"))
	}
	return c.cast(n, decimalType(precision, scale))
}

func (c *compiler) decimalArithmetic(op string, a, b *node) *node {
	x, y := c.asDecimal(a), c.asDecimal(b)
	p1, s1 := digitsOf(x.typ)
	p2, s2 := digitsOf(y.typ)
	scale := max(s1, s2)
	whole := min(p1-s1, p2-s2)
	switch op {
	case "+", "-":
		whole = max(p1-s1, p2-s2) + 1
	case "*":
		whole, scale = p1-s1+p2-s2+1, s1+s2
	case "/":
		whole, scale = p1-s1+s2, max(6, s1+p2+1)
	case "DIV":
		return c.cast(c.rowwise(decimalType(decimal.MaxDigits, 0), decimalDivision(op, 0), y, x), types.Int64)
	}
	isExact := whole+scale <= decimal.MaxDigits
	if !isExact {
		scale = max(decimal.MaxDigits-whole, min(scale, 6))
	}
	t := decimalType(min(whole+scale, decimal.MaxDigits), scale)
	if op != "+" && op != "-" && op != "*" {
		return c.rowwise(t, decimalDivision(op, scale), y, x)
	}
	result := c.rowwise(t, func(s *cell) error {
		left, right := s.decimals()
		if op == "-" {
			right.Negate()
		}
		if op == "*" {
			left.Multiply(right)
		} else {
			left.Add(right)
		}
		return s.putDecimal(left)
	}, x, y)
	if op != "*" {
		s1, s2 = scale, scale
	}
	if left, right := c.unitsAt(a, s1), c.unitsAt(b, s2); isExact && left != nil && right != nil {
		result.units = c.checked(op, left, right)
	}
	return result
}

// decimalDivision returns the kernel whose arguments are the divisor and the dividend.
func decimalDivision(op string, scale int) func(*cell) error {
	return func(s *cell) error {
		divisor, dividend := s.decimals()
		switch {
		case divisor.Sign() == 0:
			return errByZero
		case op == "/":
			dividend.Divide(divisor, scale, decimal.HalfUp)
		case op == "DIV":
			dividend.Divide(divisor, 0, decimal.Down)
		default:
			dividend.Remainder(divisor)
		}
		if op == "PMOD" && dividend.Sign() < 0 {
			dividend.Add(divisor)
			dividend.Remainder(divisor)
		}
		return s.putDecimal(dividend)
	}
}

// A decimal such as km + 0.1, made of columns of whole numbers and of constants, is usually on its
// way to a double or a comparison. There it is computed as a bigint of its digits, which is some
// fifty times as fast, and as a decimal only for a chunk in which that overflows.

// unitsAt returns the digits of n at a scale no less than its own, or nil if it has no such form.
func (c *compiler) unitsAt(n *node, scale int) *node {
	const mostZeros = 18
	units := n.units
	if n.kind().IsInteger() && (n.input != nil || n.value != nil) {
		units = c.cast(n, types.Int64)
	}
	_, own := digitsOf(n.typ)
	if units == nil || scale < own || scale-own > mostZeros {
		return nil
	}
	if scale == own {
		return units
	}
	return c.folded(c.checked("*", units, c.number(int64(math.Pow10(scale-own)))))
}

// checked is + - or * on bigints, which fails on overflow in any mode.
func (c *compiler) checked(op string, a, b *node) *node {
	wasLenient := c.lenient
	c.lenient = false
	defer func() { c.lenient = wasLenient }()
	return c.strict(types.Int64, integerKernel[int64](op, true), a, b)
}

// unitsAsDouble divides the digits by a power of ten. It fails unless both are exact, so that it rounds once.
func (c *compiler) unitsAsDouble(n *node) *node {
	const mostExactZeros = 22
	_, scale := digitsOf(n.typ)
	divisor := math.Pow10(scale)
	return c.strict(types.Double, func(s *cell) error {
		var sizes int64
		out := colbuf.Grow[float64](s.out, s.rows)
		for row, units := range colbuf.Values[int64](s.in[0])[:len(out)] {
			out[row] = float64(units) / divisor
			sizes |= units ^ units>>63
		}
		if sizes >= 1<<53 || scale > mostExactZeros {
			return errOverflow
		}
		return nil
	}, n.units)
}

func (c *compiler) compareDecimals(op string, a, b *node) *node {
	pair := c.unified(c.asDecimal(a), c.asDecimal(b))
	slow := c.compareAlike(op, pair[0], pair[1])
	precision, scale := digitsOf(pair[0].typ)
	if left, right := c.unitsAt(a, scale), c.unitsAt(b, scale); left != nil && right != nil && precision < decimal.MaxDigits {
		return orElse(c.compareAlike(op, left, right), slow)
	}
	return slow
}
