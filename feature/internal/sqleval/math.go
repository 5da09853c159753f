package sqleval

import (
	"fmt"
	"math"
	"strconv"

	"github.com/stagecraft/stagecraft/feature/internal/decimal"
	cells "github.com/stagecraft/stagecraft/internal/cell"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/types"
)

func mathFunctions() map[string]function {
	all := map[string]function{
		"sqrt": borrowed("double", "sqrt"),
		"exp":  borrowed("double", "exp"),

		"abs":      does("number", (*compiler).abs),
		"negative": does("number", func(c *compiler, args []*node) *node { return c.negate(args[0]) }),
		"floor":    does("any int?", wholeNumber(decimal.Floor, math.Floor)),
		"ceil":     does("any int?", wholeNumber(decimal.Ceiling, math.Ceil)),
		"round":    does("number int?", rounding(decimal.HalfUp)),
		"bround":   does("number int?", rounding(decimal.HalfEven)),

		"ln":    logarithm(0, math.Log),
		"log1p": logarithm(-1, math.Log1p),
		"log2":  logarithm(0, func(x float64) float64 { return math.Log(x) / math.Ln2 }),
		"log10": logarithm(0, log10),
		"log":   does("double double?", (*compiler).log),

		"pow":   ofTwoDoubles(pow),
		"hypot": ofTwoDoubles(math.Hypot),
		"atan2": ofTwoDoubles(func(y, x float64) float64 { return math.Atan2(y+0, x+0) }),
		"pi":    does("", func(c *compiler, _ []*node) *node { return c.number(math.Pi) }),
		"e":     does("", func(c *compiler, _ []*node) *node { return c.number(math.E) }),
	}
	for name, f := range map[string]func(float64) float64{
		"sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "asin": math.Asin, "acos": math.Acos, "atan": math.Atan,
		"sinh": math.Sinh, "cosh": math.Cosh, "tanh": math.Tanh, "cbrt": math.Cbrt, "expm1": math.Expm1,
		"rint": math.RoundToEven, "sign": sign,
		"degrees": func(x float64) float64 { return x * (180 / math.Pi) },
		"radians": func(x float64) float64 { return x * (math.Pi / 180) },
	} {
		all[name] = does("double", func(c *compiler, args []*node) *node { return c.mapDoubles(args[0], f) })
	}
	for name, op := range map[string]string{"mod": "%", "pmod": "PMOD"} {
		all[name] = does("any any", func(c *compiler, args []*node) *node { return c.arithmetic(op, args[0], args[1]) })
	}
	for name, op := range map[string]string{"try_add": "+", "try_subtract": "-", "try_multiply": "*", "try_divide": "/", "try_mod": "%"} {
		all[name] = does("any any", func(c *compiler, args []*node) *node {
			wasLenient := c.lenient
			defer func() { c.lenient = wasLenient }()
			c.lenient = true
			a, b := c.operands(args[0], args[1])
			return c.numberArithmetic(op, a, b, true)
		})
	}
	return all
}

func (c *compiler) mapDoubles(n *node, f func(float64) float64) *node {
	return c.strict(types.Double, func(s *cell) error {
		mapValues(s, f)
		return nil
	}, n)
}

func mapValues(s *cell, f func(float64) float64) {
	out := colbuf.Grow[float64](s.out, s.rows)
	for row, x := range colbuf.Values[float64](s.in[0])[:len(out)] {
		out[row] = f(x)
	}
}

func ofTwoDoubles(f func(x, y float64) float64) function {
	return does("double double", func(c *compiler, args []*node) *node {
		return c.strict(types.Double, func(s *cell) error {
			out, a, b := operandsOf[float64](s)
			for row := range out {
				out[row] = f(a[row], b[row])
			}
			return nil
		}, args...)
	})
}

func sign(x float64) float64 {
	if x == 0 || math.IsNaN(x) {
		return x
	}
	return math.Copysign(1, x)
}

// pow is Java's, which has no answer for 1 to the power of NaN or an infinity.
func pow(x, y float64) float64 {
	switch {
	case y == 2:
		return x * x
	case math.IsNaN(y) || math.Abs(x) == 1 && math.IsInf(y, 0):
		return math.NaN()
	}
	return math.Pow(x, y)
}

// log10 is exact for a power of ten, as that of package math is not.
func log10(x float64) float64 {
	result := math.Log10(x)
	if whole := math.Round(result); math.Abs(result-whole) < 1e-12 && math.Pow10(int(whole)) == x {
		return whole
	}
	return result
}

// logarithm is a function that gives null for a value that is not above a limit.
func logarithm(limit float64, f func(float64) float64) function {
	return does("double", func(c *compiler, args []*node) *node {
		return c.strict(types.Double, func(s *cell) error {
			mapValues(s, f)
			for row, x := range colbuf.Values[float64](s.in[0]) {
				if x <= limit {
					s.out.SetNull(row)
				}
			}
			return nil
		}, args[0])
	})
}

// log is ln of one argument, and takes the base first if there are two.
func (c *compiler) log(args []*node) *node {
	if len(args) == 1 {
		return logarithm(0, math.Log).build(c, args)
	}
	return c.rowwise(types.Double, func(s *cell) error {
		if s.double(0) <= 0 || s.double(1) <= 0 {
			return s.putNull()
		}
		return s.put(math.Log(s.double(1)) / math.Log(s.double(0)))
	}, args...)
}

func (c *compiler) abs(args []*node) *node {
	n := args[0]
	if isFloating(n.kind()) {
		return c.cast(c.callKey("abs", c.cast(n, types.Double)), n.typ)
	}
	return c.shared(n, func(n *node) *node {
		return c.cases([]*node{c.compare("<", n, c.number(int8(0))), c.negate(n), n})
	})
}

// wholeNumber returns floor or ceil, which give a bigint or a decimal.
func wholeNumber(mode decimal.Rounding, f func(float64) float64) func(*compiler, []*node) *node {
	return func(c *compiler, args []*node) *node {
		if len(args) == 2 && args[0].kind() == types.KindString {
			args[0] = c.cast(args[0], decimalType(38, 18))
		}
		n := c.numeric(args[0])
		precision, scale := digitsOf(n.typ)
		switch {
		case len(args) == 2 && n.kind() == types.KindFloat:
			return rounding(mode)(c, []*node{c.cast(n, decimalType(14, 7)), args[1]})
		case len(args) == 2 && n.kind() == types.KindDouble:
			return rounding(mode)(c, []*node{c.cast(n, decimalType(30, 15)), args[1]})
		case len(args) == 2:
			return rounding(mode)(c, []*node{c.cast(n, decimalType(precision, scale)), args[1]})
		case n.kind().IsInteger():
			return c.cast(n, types.Int64)
		case n.kind() == types.KindDecimal && scale == 0:
			return n
		case n.kind() == types.KindDecimal:
			return c.roundDecimal(n, 0, mode)
		}
		return c.strict(types.Int64, truncate[int64](false), c.mapDoubles(c.cast(n, types.Double), f))
	}
}

// rounding returns a function that rounds to a constant number of digits, and keeps the type.
func rounding(mode decimal.Rounding) func(*compiler, []*node) *node {
	const mostDigits, mostEverydayDigits = 400, 22
	return func(c *compiler, args []*node) *node {
		n := args[0]
		digits, isConstant := withDefaults(args, 2, c.number(int32(0)))[1].constantInt()
		switch size := max(digits, -digits); {
		case !isConstant || size > mostDigits:
			return c.fail(fmt.Errorf("the number of digits must be a constant from -%d to %[1]d", mostDigits))
		case n.kind() == types.KindDecimal:
			return c.roundDecimal(n, digits, mode)
		case n.kind().IsInteger() && digits >= 0:
			return n
		case n.kind().IsInteger():
			return c.cast(c.roundDecimal(c.cast(n, decimalType(20, 0)), digits, mode), n.typ)
		case n.kind() == types.KindDouble && mode == decimal.HalfUp && size <= mostEverydayDigits:
			rounded := c.callKey("round", n, params.FromJSON("digits", []byte(strconv.Itoa(digits))))
			return c.arithmetic("+", rounded, c.number(0.0)) // Spark gives no negative zero
		}
		return c.rowwise(n.typ, func(s *cell) error {
			number := stateOf[decimal.Number](s)
			s.buffer = cells.AppendJavaFloat(s.buffer[:0], colbuf.At[float64](s.in[0], s.row), 64)
			if !number.Parse(colbuf.AsString(s.buffer)) {
				return s.putRow(s.in[0], s.row) // NaN or an infinity
			}
			number.Round(digits, mode)
			number.Round(max(digits, 0), mode)
			s.buffer = number.Append(s.buffer[:0])
			return s.putFloating(colbuf.AsString(s.buffer))
		}, n)
	}
}

func (c *compiler) roundDecimal(n *node, digits int, mode decimal.Rounding) *node {
	precision, scale := digitsOf(n.typ)
	whole := precision - scale + 1
	scale = min(scale, max(digits, 0))
	t := decimalType(min(max(whole+scale, 1-digits), decimal.MaxDigits), scale)
	return c.rowwise(t, func(s *cell) error {
		number, _ := s.decimals()
		number.Round(min(digits, scale), mode)
		return s.putDecimal(number)
	}, n)
}
