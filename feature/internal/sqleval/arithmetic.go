package sqleval

import (
	"math"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/vecmath"
	"github.com/stagecraft/stagecraft/types"
)

type (
	integer  interface{ int8 | int16 | int32 | int64 }
	floating interface{ float32 | float64 }
)

const (
	errOverflow = invalid("the result overflows its type; CAST an operand to a wider one")
	errByZero   = invalid("division by zero; try_divide gives null, as does dividing by nullif(x, 0)")
)

// arithmetic returns the node of + - * / %, DIV or PMOD.
func (c *compiler) arithmetic(op string, a, b *node) *node {
	if isTime(a.kind()) || isTime(b.kind()) {
		return c.dateArithmetic(op, a, b)
	}
	a, b = c.operands(a, b)
	return c.numberArithmetic(op, a, b, c.ANSI)
}

// numberArithmetic lets whole numbers wrap around, unless isChecked.
func (c *compiler) numberArithmetic(op string, a, b *node, isChecked bool) *node {
	switch {
	case !a.kind().IsNumeric() || !b.kind().IsNumeric():
		return c.wrongType("%s takes numbers, not %s and %s", op, a.typ, b.typ)
	case areDecimals(a, b):
		return c.decimalArithmetic(op, a, b)
	}
	t := c.wider(a.typ, b.typ)
	switch {
	case op == "/":
		t = types.Double
	case op == "DIV" && isFloating(t.Kind()):
		return c.wrongType("DIV takes whole numbers or decimals, not %s", t)
	case op == "DIV":
		t = types.Int64
	}
	a, b = c.cast(a, t), c.cast(b, t)
	if op != "+" && op != "-" && op != "*" {
		a, b = b, a // Spark computes the divisor first
	}
	build := forKind(t.Kind(), integerKernel[int8], integerKernel[int16], integerKernel[int32], integerKernel[int64],
		floatingKernel[float32], doubleKernel)
	return c.strict(t, build(op, isChecked), a, b)
}

// operands gives a type to an operand that is text or a null.
func (c *compiler) operands(a, b *node) (_, _ *node) {
	typed := func(n, other *node) *node {
		switch isUntyped := n.kind() == types.KindString || n.kind() == types.KindNull; {
		case !isUntyped:
			return n
		case other.kind().IsNumeric() && (c.ANSI || n.kind() == types.KindNull):
			return c.cast(n, c.wider(n.typ, other.typ))
		}
		return c.cast(n, types.Double)
	}
	return typed(a, b), typed(b, a)
}

func (c *compiler) negate(n *node) *node {
	switch k := n.kind(); {
	case k == types.KindDecimal:
		return c.rowwise(n.typ, func(s *cell) error {
			number, _ := s.decimals()
			number.Negate()
			return s.putDecimal(number)
		}, n)
	case isFloating(k):
		return c.arithmetic("*", n, c.cast(c.number(int8(-1)), n.typ))
	}
	return c.arithmetic("-", c.cast(c.number(int8(0)), n.typ), n)
}

// operandsOf appends the rows of the result, and returns them with the two arguments.
func operandsOf[T colbuf.Number](s *cell) (out, a, b []T) {
	out = colbuf.Grow[T](s.out, s.rows)
	return out, colbuf.Values[T](s.in[0])[:len(out)], colbuf.Values[T](s.in[1])[:len(out)]
}

// doubleKernel is floatingKernel with SIMD, where a chunk is long enough to gain by that.
func doubleKernel(op string, isChecked bool) func(*cell) error {
	const manyRows = 16
	plain := floatingKernel[float64](op, isChecked)
	fast, ok := map[string]func(dst, x, y []float64){"+": vecmath.Add, "-": vecmath.Sub, "*": vecmath.Mul, "/": vecmath.Div}[op]
	if !ok {
		return plain
	}
	return func(s *cell) error {
		if s.rows < manyRows {
			return plain(s)
		}
		out, a, b := operandsOf[float64](s)
		if op != "/" {
			fast(out, a, b)
			return nil
		}
		fast(out, b, a)
		if sum := vecmath.Sum(out); math.IsNaN(sum) || math.IsInf(sum, 0) { // as it is if a divisor is zero
			return failZeros(s, a)
		}
		return nil
	}
}

//go:noinline
func floatingKernel[T floating](op string, _ bool) func(*cell) error {
	return func(s *cell) error {
		out, a, b := operandsOf[T](s)
		switch op[0] {
		case '+':
			for i := range out {
				out[i] = a[i] + b[i]
			}
		case '-':
			for i := range out {
				out[i] = a[i] - b[i]
			}
		case '*':
			for i := range out {
				out[i] = a[i] * b[i]
			}
		case '/':
			for i := range out {
				out[i] = b[i] / a[i]
			}
			return failZeros(s, a)
		default:
			for i := range out {
				out[i] = T(math.Mod(float64(b[i]), float64(a[i])))
				if op == "PMOD" && out[i] < 0 {
					out[i] = T(math.Mod(float64(out[i]+a[i]), float64(a[i])))
				}
			}
			return failZeros(s, a)
		}
		return nil
	}
}

func failZeros[T colbuf.Number](s *cell, divisors []T) error {
	for row, divisor := range divisors {
		if divisor != 0 {
			continue
		}
		if err := s.fail(row, errByZero); err != nil {
			return err
		}
	}
	return nil
}

// integerKernel computes all rows with wrapping, and looks for the one at fault only if some overflowed.
//
//go:noinline
func integerKernel[T integer](op string, isChecked bool) func(*cell) error {
	if op != "+" && op != "-" && op != "*" {
		return func(s *cell) error { return divideIntegers[T](s, op, isChecked) }
	}
	return func(s *cell) error {
		out, a, b := operandsOf[T](s)
		if !mayOverflow(op[0], out, a, b) || !isChecked {
			return nil
		}
		for row := range out {
			if !overflows(op[0], out[row], a[row], b[row]) {
				continue
			}
			if err := s.fail(row, errOverflow); err != nil {
				return err
			}
		}
		return nil
	}
}

// mayOverflow computes out, and reports false if no row overflowed.
func mayOverflow[T integer](op byte, out, a, b []T) bool {
	var signs, sizes T
	a, b = a[:len(out)], b[:len(out)]
	switch op {
	case '+':
		for i := range out {
			out[i] = a[i] + b[i]
			signs |= (a[i] ^ out[i]) & (b[i] ^ out[i])
		}
	case '-':
		for i := range out {
			out[i] = a[i] - b[i]
			signs |= (a[i] ^ b[i]) & (a[i] ^ out[i])
		}
	default:
		sign := 8*colbuf.SizeOf[T]() - 1
		for i := range out {
			out[i] = a[i] * b[i]
			sizes |= (a[i] ^ a[i]>>sign) | (b[i] ^ b[i]>>sign)
		}
	}
	return signs < 0 || sizes>>(4*colbuf.SizeOf[T]()-1) != 0
}

func overflows[T integer](op byte, result, a, b T) bool {
	switch op {
	case '+':
		return (a^result)&(b^result) < 0
	case '-':
		return (a^b)&(a^result) < 0
	}
	return a != 0 && (result/a != b || a == -1 && b != 0 && result == b)
}

func divideIntegers[T integer](s *cell, op string, isChecked bool) error {
	out, divisors, dividends := operandsOf[T](s)
	for row, divisor := range divisors {
		switch dividend := dividends[row]; {
		case divisor == 0:
			out[row] = 0
		case op != "DIV":
			out[row] = dividend % divisor
			if op == "PMOD" && out[row] < 0 {
				out[row] = (out[row] + divisor) % divisor
			}
		case isChecked && overflows('*', -dividend, -1, dividend) && divisor == -1:
			if err := s.fail(row, errOverflow); err != nil {
				return err
			}
		default:
			out[row] = dividend / divisor
		}
	}
	return failZeros(s, divisors)
}
