package sqleval

import (
	"math"
	"strconv"
	"strings"

	"github.com/stagecraft/stagecraft/feature/internal/decimal"
	"github.com/stagecraft/stagecraft/feature/internal/javatime"
	cells "github.com/stagecraft/stagecraft/internal/cell"
	"github.com/stagecraft/stagecraft/types"
)

const errMalformed = invalid("the text is not a value of the type that it is cast to; try_cast gives null")

// toText returns nil for a type that has no text.
func (c *compiler) toText(n *node) *node {
	switch k := n.kind(); {
	case k == types.KindArray:
		return c.concat([]*node{c.string("["), c.joinArray([]*node{c.cast(n, types.ArrayOf(types.String)), c.string(", "), c.string("null")}), c.string("]")})
	case k == types.KindBytes:
		return c.rowwise(types.String, func(s *cell) error { return s.putText(s.text(0)) }, n)
	case isTime(k):
		zone := c.zoneOf(n.typ)
		return c.rowwise(types.String, func(s *cell) error {
			return s.putBuffer(javatime.AppendPlain(s.buffer[:0], s.time(0).In(zone), k == types.KindTimestamp))
		}, n)
	case k == types.KindDecimal && !c.ANSI:
		return c.rowwise(types.String, func(s *cell) error { return s.putBuffer(appendScientific(s.buffer[:0], s.text(0))) }, n)
	case isAtomic(k):
		return c.rowwise(types.String, func(s *cell) error { return s.putBuffer(cells.AppendJava(s.buffer[:0], s.in[0], s.row)) }, n)
	}
	return nil
}

// appendScientific appends a decimal as Java's BigDecimal does, which gives a tiny one an exponent.
func appendScientific(dst []byte, plain string) []byte {
	size, isNegative := strings.CutPrefix(plain, "-")
	fraction, isSmall := strings.CutPrefix(size, "0.")
	if !isSmall || len(fraction) <= 6 || fraction[:6] != "000000" {
		return append(dst, plain...)
	}
	zeros := len(fraction) - max(len(strings.TrimLeft(fraction, "0")), 1)
	if isNegative {
		dst = append(dst, '-')
	}
	dst = append(dst, fraction[zeros])
	if rest := fraction[zeros+1:]; rest != "" {
		dst = append(append(dst, '.'), rest...)
	}
	return strconv.AppendInt(append(dst, "E-"...), int64(zeros+1), 10)
}

// trimControls removes spaces and control characters from both ends, as Spark's casts do.
func trimControls(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return r <= ' ' || r == 0x7f })
}

// fromText returns nil for a type that text does not convert to.
func (c *compiler) fromText(n *node, to types.DataType) *node {
	switch k, isANSI := to.Kind(), c.ANSI; {
	case k == types.KindBool:
		return c.rowwise(to, readBool, n)
	case k.IsInteger():
		return c.rowwise(to, func(s *cell) error { return readInteger(s, !isANSI) }, n)
	case isFloating(k):
		return c.rowwise(to, readFloating, n)
	case k == types.KindDecimal:
		return c.rowwise(to, func(s *cell) error {
			number := stateOf[decimal.Number](s)
			if !number.Parse(trimControls(s.text(0))) {
				return errMalformed
			}
			return s.putDecimal(number)
		}, n)
	case isTime(k):
		return c.timeFromText(n, to)
	}
	return nil
}

func readBool(s *cell) error {
	text := trimControls(s.text(0))
	for i, word := range [...]string{"false", "true", "f", "t", "no", "yes", "n", "y", "0", "1"} {
		if len(text) == len(word) && strings.EqualFold(text, word) {
			return s.putBool(i%2 == 1)
		}
	}
	return errMalformed
}

func readInteger(s *cell, cutsFraction bool) error {
	text := trimControls(s.text(0))
	if whole, fraction, hasPoint := strings.Cut(text, "."); hasPoint && cutsFraction && strings.Trim(fraction, "0123456789") == "" {
		if whole == "" || whole == "-" || whole == "+" {
			whole = "0"
		}
		text = whole
	}
	x, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return errMalformed
	}
	return s.putInteger(x, true)
}

func readFloating(s *cell) error {
	text := trimControls(s.text(0))
	if last := len(text) - 1; last > 0 && strings.IndexByte("dDfF", text[last]) >= 0 && text[last-1] <= '9' {
		text = text[:last] // Java's suffix
	}
	if text == "-NaN" || text == "+NaN" {
		text = text[1:]
	}
	return s.putFloating(text)
}

// putFloating appends the float or double that is nearest to a text.
func (s *cell) putFloating(text string) error {
	bits := 64
	if s.out.Type().Kind() == types.KindFloat {
		bits = 32
	}
	x, err := strconv.ParseFloat(text, bits)
	if err != nil && !math.IsInf(x, 0) || strings.Contains(text, "_") {
		return errMalformed
	}
	if bits == 32 {
		return s.put(float32(x))
	}
	return s.put(x)
}
