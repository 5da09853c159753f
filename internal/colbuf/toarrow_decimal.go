package colbuf

import (
	"fmt"
	"math/bits"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/stagecraft/stagecraft/types"
)

// decimalAt returns the digits of a row of decimals, and whether its text has the type's scale.
func (c *Column) decimalAt(row int) (decimal128.Num, bool) {
	text, isNegative := strings.CutPrefix(c.LentText(row), "-")
	whole, fraction, _ := strings.Cut(text, ".")
	ok := whole != "" && len(fraction) == int(c.typ.Arrow().(arrow.DecimalType).GetScale()) && len(whole)+len(fraction) <= 39
	var high, low uint64
	for _, digits := range [...]string{whole, fraction} {
		for i := range len(digits) {
			over, tens := bits.Mul64(low, 10)
			sum, carry := bits.Add64(tens, uint64(digits[i]-'0'), 0)
			high, low = 10*high+over+carry, sum
			ok = ok && digits[i]-'0' <= 9
		}
	}
	if isNegative {
		return decimal128.New(int64(high), low).Negate(), ok
	}
	return decimal128.New(int64(high), low), ok
}

func (c *Column) decimals(start, end int) []decimal128.Num {
	values := make([]decimal128.Num, end-start)
	for i := range values {
		values[i], _ = c.decimalAt(start + i) // Fit has checked it
	}
	return values
}

// checkDecimals refuses a text, in the rows or within them, that a kernel wrote for a decimal and is none.
func (c *Column) checkDecimals(start, end int) error {
	for row := start; c.kind == types.KindDecimal && row < end; row++ {
		value, ok := c.decimalAt(row)
		if !c.IsNull(row) && (!ok || !value.FitsInPrecision(c.typ.Arrow().(arrow.DecimalType).GetPrecision())) {
			return fmt.Errorf("%.60q is not a %s", c.LentText(row), c.typ)
		}
	}
	if c.holdsLists() {
		start, end = c.offsets[start], c.offsets[end]
	}
	for _, child := range c.children {
		if err := child.checkDecimals(start, end); err != nil {
			return err
		}
	}
	return nil
}
