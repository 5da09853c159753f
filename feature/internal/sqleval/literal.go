package sqleval

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/stagecraft/stagecraft/feature/internal/decimal"
	"github.com/stagecraft/stagecraft/feature/internal/sqlparse"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

func (c *compiler) null(t types.DataType) *node {
	value := colbuf.New(t)
	value.AppendNull()
	return c.constant(value)
}

func (c *compiler) number[T colbuf.Number](x T) *node {
	value := colbuf.New(types.Of[T]())
	colbuf.Grow[T](value, 1)[0] = x
	return c.constant(value)
}

func (c *compiler) string(text string) *node {
	value := colbuf.New(types.String)
	value.AppendText(text)
	return c.constant(value)
}

func (c *compiler) bool(x bool) *node {
	value := colbuf.New(types.Bool)
	value.AppendBool(x)
	return c.constant(value)
}

func (c *compiler) literal(e *sqlparse.Expr) *node {
	switch {
	case e.Kind == sqlparse.String:
		return c.string(e.Text)
	case e.Text == "NULL":
		return c.null(nullType)
	case e.Kind == sqlparse.Keyword:
		return c.bool(e.Text == "TRUE")
	}
	n := c.numeral(e.Text)
	if n == nil {
		return c.fail(fmt.Errorf("%w: the number does not fit its type", sqlparse.ErrSyntax))
	}
	n.isLiteral = true
	return n
}

// numeral returns the constant that a number in the text stands for, or nil if it is out of range.
// As in Spark, 1 is an int, 1.5 a decimal and 1E0 a double, unless a suffix names the type.
func (c *compiler) numeral(text string) *node {
	digits := strings.TrimRight(text, "BDLSYF")
	suffix := text[len(digits):]
	whole, err := strconv.ParseInt(digits, 10, 64)
	isWhole := err == nil
	switch {
	case suffix == "" && isWhole && whole == int64(int32(whole)):
		return c.number(int32(whole))
	case (suffix == "" || suffix == "L") && isWhole:
		return c.number(whole)
	case suffix == "S" && isWhole && whole == int64(int16(whole)):
		return c.number(int16(whole))
	case suffix == "Y" && isWhole && whole == int64(int8(whole)):
		return c.number(int8(whole))
	case suffix == "F":
		if x, err := strconv.ParseFloat(digits, 32); err == nil {
			return c.number(float32(x))
		}
	case suffix == "D" || suffix == "" && strings.Contains(digits, "E"):
		if x, _ := strconv.ParseFloat(digits, 64); !math.IsInf(x, 0) {
			return c.number(x)
		}
	case suffix == "" || suffix == "BD":
		return c.decimalNumeral(digits)
	}
	return nil
}

func (c *compiler) decimalNumeral(digits string) *node {
	var number decimal.Number
	if !number.Parse(digits) {
		return nil
	}
	scale := max(number.Scale(), 0)
	number.Round(scale, decimal.Down)
	for precision := max(scale, 1); precision <= decimal.MaxDigits; precision++ {
		if number.Fits(precision) {
			value := colbuf.New(decimalType(precision, scale))
			value.AppendBytes(number.Append(nil))
			return c.constant(value)
		}
	}
	return nil
}
