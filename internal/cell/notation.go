package cell

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

// The reasons why a cell is not read.
var (
	ErrMisfit    = errors.New("it does not fit the type")
	ErrDecimal   = errors.New("the decimal mark is in doubt")
	ErrDateOrder = errors.New("the order of day, month and year is in doubt")
	ErrZone      = errors.New("times with and without a zone are mixed")
)

// The values of [Notation.Zone].
const (
	Zoned    = "given"
	Zoneless = "none"
)

// A Notation is how a column spells numbers and dates. A cell that it does not fit is still read
// if it has only one meaning, so the zero value reads all such cells and no others.
type Notation struct {
	Decimal   byte // '.' or ','
	Assumed   bool // the other mark is not known to set thousands apart, so 1,234 is in doubt
	DateOrder string
	Zone      string // if it is set, every timestamp must have a zone, or lack one

	// These say that the user stated the mark or the order, so that no cell may have the other.
	OnlyDecimal, OnlyOrder bool

	Rounds bool // a float may round a whole number, which is otherwise an error
}

// FastMark returns the mark to give to [Double] and [ShortNumbers].
func (n Notation) FastMark() byte { return cmp.Or(n.Decimal, NoMark) }

// Missing reports whether text stands for no value in a column that does not hold text.
func Missing(text []byte) bool {
	switch string(bytes.TrimSpace(text)) {
	case "", "NA", "N/A", "n/a", "#N/A", "<NA>", "null", "NULL", "Null", "None", "NaT", `\N`:
		return true
	}
	return false
}

// Quote returns a cell as messages show it.
func Quote(text []byte) string {
	const most = 60
	if shown := fmt.Sprintf("%.*s", most, text); len(shown) < len(text) {
		return strconv.Quote(shown) + "..."
	}
	return strconv.Quote(string(text))
}

// Append appends a cell to a column that is not nested. It fails with one of this package's errors.
func (n Notation) Append(c *colbuf.Column, text []byte) error {
	kind := c.Type().Kind()
	switch {
	case kind == types.KindString:
		c.AppendBytes(text)
		return nil
	case kind == types.KindBytes:
		data, err := base64.StdEncoding.AppendDecode(nil, text)
		if err != nil {
			return ErrMisfit
		}
		c.AppendBytes(data)
		return nil
	case Missing(text):
		c.AppendNull()
		return nil
	}
	text = bytes.TrimSpace(text)
	switch kind {
	case types.KindBool:
		return appendBool(c, text)
	case types.KindDate, types.KindTimestamp:
		return n.appendTime(c, text)
	case types.KindDuration:
		d, err := time.ParseDuration(string(text))
		if err != nil || c.AppendDuration(d) != nil {
			return ErrMisfit
		}
		return nil
	case types.KindDouble:
		return appendFloat[float64](n, c, text)
	case types.KindFloat:
		return appendFloat[float32](n, c, text)
	case types.KindInt8:
		return appendInteger[int8](n, c, text, strconv.ParseInt)
	case types.KindInt16:
		return appendInteger[int16](n, c, text, strconv.ParseInt)
	case types.KindInt32:
		return appendInteger[int32](n, c, text, strconv.ParseInt)
	case types.KindInt64:
		return appendInteger[int64](n, c, text, strconv.ParseInt)
	case types.KindUint8:
		return appendInteger[uint8](n, c, text, strconv.ParseUint)
	case types.KindUint16:
		return appendInteger[uint16](n, c, text, strconv.ParseUint)
	case types.KindUint32:
		return appendInteger[uint32](n, c, text, strconv.ParseUint)
	case types.KindUint64:
		return appendInteger[uint64](n, c, text, strconv.ParseUint)
	}
	return ErrMisfit
}

func appendBool(c *colbuf.Column, text []byte) error {
	for i, word := range [...]string{"false", "true", "0", "1", "f", "t", "no", "yes", "n", "y"} {
		if len(text) == len(word) && bytes.EqualFold(text, []byte(word)) {
			c.AppendBool(i%2 == 1)
			return nil
		}
	}
	return ErrMisfit
}

func appendFloat[T float32 | float64](n Notation, c *colbuf.Column, text []byte) error {
	value, err := n.float(text, 8*colbuf.SizeOf[T]())
	if err == nil {
		colbuf.Grow[T](c, 1)[0] = T(value)
	}
	return err
}

func appendInteger[T, Wide colbuf.Number](n Notation, c *colbuf.Column, text []byte, parse func(string, int, int) (Wide, error)) error {
	if value, ok := Int(text); ok && int64(T(value)) == value && (T(value) < 0) == (value < 0) {
		colbuf.Grow[T](c, 1)[0] = T(value)
		return nil
	}
	value, err := integer(n, text, 8*colbuf.SizeOf[T](), parse)
	if err == nil {
		colbuf.Grow[T](c, 1)[0] = T(value)
	}
	return err
}

// Double reads a number in any spelling.
func (n Notation) Double(text []byte) (float64, error) { return n.float(bytes.TrimSpace(text), 64) }

// Int reads a whole number in any spelling.
func (n Notation) Int(text []byte) (int64, error) {
	return integer(n, bytes.TrimSpace(text), 64, strconv.ParseInt)
}

func (n Notation) float(text []byte, bits int) (float64, error) {
	var scratch [40]byte
	number, err := n.numeral(scratch[:], text)
	if err != nil {
		if value, ok := nonFinite(text); ok {
			return value, nil
		}
		return 0, err
	}
	value, _ := strconv.ParseFloat(colbuf.AsString(number.plain), bits) // out of range, it is infinite
	if math.IsInf(value, 0) || !n.Rounds && number.isRoundedWhole(value, bits) {
		return 0, ErrMisfit
	}
	return value, nil
}

func integer[Wide colbuf.Number](n Notation, text []byte, bits int, parse func(string, int, int) (Wide, error)) (Wide, error) {
	number, err := n.numeral(nil, text)
	if err != nil {
		return 0, err
	}
	digits, whole := number.integer()
	value, err := parse(digits, 10, bits)
	if err != nil || !whole {
		return 0, ErrMisfit
	}
	return value, nil
}

// numeral reads text with the notation's mark, or with the other if only that can read it.
func (n Notation) numeral(scratch, text []byte) (numeral, error) {
	mark, otherMark := byte('.'), byte(',')
	if n.Decimal == ',' {
		mark, otherMark = otherMark, mark
	}
	number, ok := readNumeral(scratch, text, mark)
	if ok && n.Decimal != 0 && (!n.Assumed || number.group == 0) {
		return number, nil
	}
	other, otherOK := readNumeral(nil, text, otherMark)
	switch {
	case ok && (!otherOK || bytes.Equal(number.plain, other.plain)):
		return number, nil
	case !otherOK:
		return numeral{}, ErrMisfit
	case !ok && !n.OnlyDecimal:
		return other, nil
	}
	return numeral{}, ErrDecimal
}

func (n Notation) appendTime(c *colbuf.Column, text []byte) error {
	m, ok := readMoment(colbuf.AsString(text))
	if !ok {
		return ErrMisfit
	}
	if c.Type().Kind() == types.KindDate {
		if m.clock != 0 {
			return ErrMisfit
		}
		m.offset = 0
	} else if n.Zone != "" && m.zoned != (n.Zone == Zoned) {
		return ErrZone
	}
	t, err := n.instant(m)
	if err == nil && c.AppendTime(t) != nil {
		return ErrMisfit
	}
	return err
}

// instant reads m in the notation's order, or in another if only that makes it a date.
func (n Notation) instant(m moment) (time.Time, error) {
	known := n.DateOrder != "" || m.order != "" && !m.shortYear
	if t, ok := m.in(n.DateOrder); known && ok {
		return t, nil
	}
	dayFirst, dayOK := m.in(DayFirst)
	monthFirst, monthOK := m.in(MonthFirst)
	switch {
	case !dayOK && !monthOK:
		return time.Time{}, ErrMisfit
	case n.OnlyOrder || m.shortYear || dayOK && monthOK && !dayFirst.Equal(monthFirst):
		return time.Time{}, ErrDateOrder
	case dayOK:
		return dayFirst, nil
	}
	return monthFirst, nil
}
