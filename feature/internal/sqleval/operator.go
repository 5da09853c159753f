package sqleval

import (
	"slices"

	"github.com/stagecraft/stagecraft/feature/internal/sqlparse"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

func (c *compiler) operator(e *sqlparse.Expr) *node {
	isInterval := func(arg *sqlparse.Expr) bool { return arg.Kind == sqlparse.Interval }
	if k := slices.IndexFunc(e.Args, isInterval); len(e.Args) == 2 && (k == 1 && e.Text == "-" || k >= 0 && e.Text == "+") {
		return c.shift(c.compile(e.Args[1-k]), e.Args[k], e.Text == "-")
	}
	args := c.compileAll(e.Args)
	if c.err != nil {
		return c.null(nullType)
	}
	first, last := args[0], args[len(args)-1]
	switch op := e.Text; op {
	case "NOT":
		return c.not(first)
	case "AND", "OR":
		return c.connect(op == "OR", first, last)
	case "IS NULL":
		return c.isNull(first)
	case "IN":
		return c.in(args)
	case "BETWEEN":
		return c.shared(first, func(value *node) *node {
			return c.connect(false, c.compare(">=", value, args[1]), c.compare("<=", value, last))
		})
	case "||":
		return c.concat(args)
	case "~":
		return c.bitwise("^", first, c.number(int8(-1)))
	case "&", "|", "^", "<<", ">>", ">>>":
		return c.bitwise(op, first, last)
	case "+", "-", "*", "/", "%", "DIV":
		if len(args) == 2 {
			return c.folded(c.arithmetic(op, first, last))
		}
		if op == "-" {
			return c.folded(c.negate(c.numeric(first)))
		}
		return c.numeric(first)
	}
	return c.compare(e.Text, first, last)
}

func (c *compiler) bitwise(op string, a, b *node) *node {
	pair := c.unified(a, b)
	if isShift := op[0] == '<' || op[0] == '>'; isShift {
		pair = []*node{c.unified(a, c.number(int32(0)))[0], c.coerce(b, types.Int32)}
	}
	if !pair[0].kind().IsInteger() && pair[0].kind() != types.KindNull {
		return c.wrongType("%s takes whole numbers, not %s", op, pair[0].typ)
	}
	width := forKind(min(pair[0].kind(), types.KindInt64), 8, 16, 32, 64)
	return c.rowwise(pair[0].typ, func(s *cell) error {
		x, y := colbuf.At[int64](s.in[0], s.row), colbuf.At[int64](s.in[1], s.row)
		switch places := int(y) & (width - 1); op {
		case "&":
			x &= y
		case "|":
			x |= y
		case "^":
			x ^= y
		case "<<":
			x <<= places
		case ">>":
			x >>= places
		default:
			x = int64(uint64(x) << (64 - width) >> (64 - width + places))
		}
		return s.putInteger(x, false)
	}, pair...)
}
