package sqleval

import (
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/stagecraft/stagecraft/feature/internal/decimal"
	"github.com/stagecraft/stagecraft/feature/internal/sqlparse"
	"github.com/stagecraft/stagecraft/types"
)

// This file has Spark's rules for which type two values meet in.

var nullType = types.FromArrow(arrow.Null)

func decimalType(precision, scale int) types.DataType {
	return types.FromArrow(&arrow.Decimal128Type{Precision: int32(precision), Scale: int32(scale)})
}

// digitsOf returns the precision and scale of a decimal type, or of the one that holds an integer type.
func digitsOf(t types.DataType) (precision, scale int) {
	if storage, ok := t.Arrow().(arrow.DecimalType); ok {
		return int(storage.GetPrecision()), int(storage.GetScale())
	}
	return integerDigits[t.Kind()], 0
}

var integerDigits = map[types.Kind]int{types.KindInt8: 3, types.KindInt16: 5, types.KindInt32: 10, types.KindInt64: 20}

// same is Equal, but tells clock times from instants.
func same(a, b types.DataType) bool {
	if a.Kind() == types.KindArray && b.Kind() == types.KindArray {
		return same(elementOf(a), elementOf(b))
	}
	return a.Equal(b) && types.IsClockTime(a) == types.IsClockTime(b)
}

func elementOf(array types.DataType) types.DataType { return array.Children()[0].Type }

func isFloating(k types.Kind) bool { return k == types.KindFloat || k == types.KindDouble }
func isTime(k types.Kind) bool     { return k == types.KindDate || k == types.KindTimestamp }

func isAtomic(k types.Kind) bool {
	return k.IsNumeric() || isTime(k) || k == types.KindBool || k == types.KindString
}

// wider returns the type that values of both types are brought to, or nil if there is none.
func (c *compiler) wider(a, b types.DataType) types.DataType {
	if a.Kind() > b.Kind() {
		a, b = b, a
	}
	switch low, high := a.Kind(), b.Kind(); {
	case same(a, b) || high == types.KindNull:
		return a
	case low == types.KindString && isAtomic(high):
		return c.widerWithText(b)
	case high == types.KindString && isAtomic(low):
		return c.widerWithText(a)
	case low.IsNumeric() && high.IsNumeric():
		return c.widerNumber(a, b)
	case low == types.KindDate && high == types.KindTimestamp:
		return b
	case low == types.KindTimestamp && high == types.KindTimestamp:
		return types.Timestamp
	case low == types.KindArray && high == types.KindArray:
		if element := c.wider(elementOf(a), elementOf(b)); element != nil {
			return types.ArrayOf(element)
		}
	}
	return nil
}

func (c *compiler) widerWithText(t types.DataType) types.DataType {
	switch k := t.Kind(); {
	case !c.ANSI && k == types.KindBool:
		return nil
	case !c.ANSI:
		return types.String
	case k.IsInteger():
		return types.Int64
	case k.IsNumeric():
		return types.Double
	}
	return t
}

// widerNumber takes its types in the order of their kinds.
func (c *compiler) widerNumber(low, high types.DataType) types.DataType {
	if high.Kind() == types.KindFloat && c.ANSI || high.Kind() == types.KindDecimal && isFloating(low.Kind()) {
		return types.Double
	}
	if high.Kind() != types.KindDecimal {
		return high
	}
	p1, s1 := digitsOf(low)
	p2, s2 := digitsOf(high)
	scale := max(s1, s2)
	precision := max(p1-s1, p2-s2) + scale
	if excess := precision - decimal.MaxDigits; excess > 0 && c.ANSI { // Spark 3 cut the whole digits
		scale = max(scale-excess, 0)
	}
	return decimalType(min(precision, decimal.MaxDigits), scale)
}

// unified returns the nodes in the one type that they all can take.
func (c *compiler) unified(nodes ...*node) []*node {
	t := nullType
	for _, n := range nodes { // Spark 3 starts with text, as the order matters
		if n.kind() == types.KindString && !c.ANSI {
			t = n.typ
		}
	}
	for _, n := range nodes {
		both := c.wider(t, n.typ)
		if both == nil {
			c.wrongType("%s and %s have no common type; CAST one", t, n.typ)
			both = nullType
		}
		t = both
	}
	return c.castAll(nodes, t)
}

func (c *compiler) castAll(nodes []*node, t types.DataType) []*node {
	converted := make([]*node, len(nodes))
	for i, n := range nodes {
		converted[i] = c.cast(n, t)
	}
	return converted
}

// coerce casts n to the type that a function takes, where Spark does so without being asked.
func (c *compiler) coerce(n *node, to types.DataType) *node {
	switch from, want := n.kind(), to.Kind(); {
	case from == types.KindNull, from == want,
		from == types.KindString && isAtomic(want) && (want != types.KindBool || c.ANSI),
		want == types.KindString && isAtomic(from),
		from.IsNumeric() && want.IsNumeric(),
		isTime(from) && isTime(want):
		return c.cast(n, to)
	}
	c.wrongType("got %s, want %s", n.typ, to)
	return c.null(to)
}

func (c *compiler) condition(n *node) *node { return c.coerce(n, types.Bool) }

// numeric returns a number as it is, and text or a null as a double.
func (c *compiler) numeric(n *node) *node {
	if n.kind().IsNumeric() {
		return n
	}
	return c.coerce(n, types.Double)
}

var typeNames = map[string]types.DataType{
	"BOOLEAN": types.Bool, "TINYINT": types.Int8, "BYTE": types.Int8, "SMALLINT": types.Int16, "SHORT": types.Int16,
	"INT": types.Int32, "INTEGER": types.Int32, "BIGINT": types.Int64, "LONG": types.Int64,
	"FLOAT": types.Float, "REAL": types.Float, "DOUBLE": types.Double, "STRING": types.String,
	"DATE": types.Date, "TIMESTAMP": types.Timestamp, "TIMESTAMP_LTZ": types.Timestamp, "TIMESTAMP_NTZ": types.ClockTime,
}

func (c *compiler) parseType(text string) types.DataType {
	if t, ok := typeNames[text]; ok {
		return t
	}
	if element, ok := strings.CutPrefix(text, "ARRAY<"); ok {
		return types.ArrayOf(c.parseType(strings.TrimSuffix(element, ">")))
	}
	switch name, size, _ := strings.Cut(text, "("); name {
	case "VARCHAR", "CHAR":
		return types.String
	case "DECIMAL", "DEC", "NUMERIC":
		precision, scale := 10, 0
		_, _ = fmt.Sscanf(size, "%d,%d", &precision, &scale) // either may be left out
		if 0 <= scale && scale <= precision && 1 <= precision && precision <= decimal.MaxDigits {
			return decimalType(precision, scale)
		}
	}
	c.fail(sqlparse.Unsupported("there is no cast to %.40q; the types are BOOLEAN, TINYINT, SMALLINT, INT, BIGINT, FLOAT, DOUBLE, "+
		"DECIMAL of up to 38 digits, STRING, DATE, TIMESTAMP, TIMESTAMP_NTZ and ARRAY", text))
	return nullType
}
