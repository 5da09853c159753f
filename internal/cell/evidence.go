package cell

import (
	"bytes"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

// A sign is something that a cell shows of its column.
type sign uint16

const (
	isText    sign = 1 << iota
	isMissing      // a word such as NA, which is text unless the column has other values
	isBool
	isNumber
	isTime

	twoWays // it has another value with the other decimal mark, or with day and month swapped
	notDayFirst
	notMonthFirst
	hasClock
	hasZone
	lacksZone
	hasNanos
	isLocalized // a date in another form than 2024-01-31
	beyondNanos // its year is out of the range of a timestamp in nanoseconds

	kinds = isText | isBool | isNumber | isTime
)

// A reading is what numbers show when they are read with one decimal mark.
type reading uint8

const (
	unreadable reading = 1 << iota
	fractional
	beyondInt
	beyondDouble
	grouped
	spaced // grouped by plain spaces, as telephone numbers are too
)

// A Sample is a cell and its place.
type Sample struct {
	Text   string
	Offset int64
}

// Evidence is what the cells of a column have shown of its type. The zero value has seen none.
type Evidence struct {
	signs        sign
	point, comma reading
	// Doubt is the first cell that two notations read differently, or only a decimal comma reads.
	Doubt Sample
}

// IsText reports whether the column is text, whatever else it holds.
func (e *Evidence) IsText() bool { return e.signs&isText != 0 }

// HasValues reports whether any cell was a boolean, a number or a date.
func (e *Evidence) HasValues() bool { return e.signs&kinds&^isText != 0 }

// Merge adds what later cells have shown.
func (e *Evidence) Merge(later *Evidence) {
	e.add(later.signs, later.point, later.comma)
	if e.Doubt.Text == "" {
		e.Doubt = later.Doubt
	}
}

func (e *Evidence) add(signs sign, point, comma reading) {
	e.signs |= signs
	e.point |= point
	e.comma |= comma
}

func (e *Evidence) doubt(text []byte, offset int64) {
	if e.Doubt.Text == "" {
		e.Doubt = Sample{string(text), offset}
	}
}

// Observe takes in a cell that is not null. Years of two digits make dates only if order is given.
func (e *Evidence) Observe(text []byte, offset int64, order string) {
	// Each observe method takes the cell in only if it is of its kind. The likeliest are tried first.
	if e.signs&isTime != 0 {
		if e.observeTime(text, offset, order) {
			return
		}
	}
	if e.observePlain(text) {
		return
	}
	text = bytes.TrimSpace(text)
	switch _, special := nonFinite(text); {
	case Missing(text):
		e.signs |= isMissing
	case special:
		e.add(isNumber, fractional, fractional)
	case len(text) == 4 && strings.EqualFold(colbuf.AsString(text), "true") || len(text) == 5 && strings.EqualFold(colbuf.AsString(text), "false"):
		e.signs |= isBool
	case e.observeNumber(text, offset):
	case e.observeTime(text, offset, order):
	default:
		e.signs |= isText
	}
}

// readings returns the likelier decimal mark, what it has shown, and what the other has.
func (e *Evidence) readings() (mark byte, own, other *reading) {
	if e.point&unreadable != 0 {
		return ',', &e.comma, &e.point
	}
	return '.', &e.point, &e.comma
}

// Knows reports whether the column is already known to hold numbers. If so, a cell that
// [ShortNumbers] takes with the returned mark would add nothing, and need not be observed.
func (e *Evidence) Knows() (mark byte, ok bool) {
	mark, own, other := e.readings()
	if *own&fractional == 0 || *other&unreadable == 0 {
		mark = NoMark
	}
	return mark, e.signs&kinds == isNumber
}

// observePlain is a fast observeNumber for digits with at most one mark. It returns false for any
// other cell, and for one such as 1.234 if that may be the first to raise a doubt.
func (e *Evidence) observePlain(text []byte) bool {
	mark, own, other := e.readings()
	text, _ = cutMinus(text)
	digits, scale, ok := scanDigits(text, mark)
	switch whole := len(text) - scale - min(scale, 1); {
	case !ok || whole > 1 && text[0] == '0':
		return false
	case scale == 0:
		e.signs |= isNumber
		return digits <= maxExact || digits < 1<<63 && *own&*other&beyondDouble != 0
	case digits >= 1e17:
		return false
	case scale != 3 || whole > 3 || text[0] == '0':
		*other |= unreadable
	case *other&unreadable == 0 && (e.signs&twoWays == 0 || *other&grouped == 0):
		return false
	}
	e.signs |= isNumber
	*own |= fractional
	return true
}

func (e *Evidence) observeNumber(text []byte, offset int64) bool {
	point, comma := read(text, '.'), read(text, ',')
	if point&comma&unreadable != 0 {
		return false
	}
	e.add(isNumber, point, comma)
	if both := (point|comma)&unreadable == 0; both && point&fractional != comma&fractional {
		e.signs |= twoWays
		e.doubt(text, offset)
	} else if point&unreadable != 0 {
		e.doubt(text, offset)
	}
	return true
}

// read says what text is with one decimal mark. What only looks like a number is unreadable: a
// code such as 00417, a telephone number such as +4930123456, an address such as 10.200.100.101.
func read(text []byte, decimal byte) (r reading) {
	const shortestPhoneNumber = 7
	var scratch [40]byte
	n, ok := readNumeral(scratch[:], text, decimal)
	if !ok || n.padded || text[0] == '+' && n.isInteger() && n.whole >= shortestPhoneNumber {
		return unreadable
	}
	if n.group == '.' {
		if _, err := netip.ParseAddr(string(text)); err == nil {
			return unreadable
		}
	}
	if !n.isInteger() {
		r |= fractional
	} else if _, err := strconv.ParseInt(colbuf.AsString(n.plain), 10, 64); err != nil {
		r |= beyondInt
	}
	if (n.exponent || n.whole+n.fraction > 15) && !n.survives() {
		r |= beyondDouble
	}
	switch n.group {
	case ' ':
		r |= spaced
	case '.', ',':
		r |= grouped
	}
	return r
}

func (e *Evidence) observeTime(text []byte, offset int64, order string) bool {
	m, ok := readMoment(colbuf.AsString(text))
	if !ok || m.oddYear || m.shortYear && order == "" {
		return false
	}
	t, ok := m.in(order)
	if m.order == "" && order == "" {
		monthFirst, monthOK := m.in(MonthFirst)
		switch {
		case !ok:
			t, ok = monthFirst, monthOK
			e.signs |= notDayFirst
		case !monthOK:
			e.signs |= notMonthFirst
		case !t.Equal(monthFirst):
			e.signs |= twoWays
			e.doubt(text, offset)
		}
	}
	if !ok {
		return false
	}
	isISO := m.order == YearFirst && len(text) >= len(time.DateOnly) && text[4] == '-' && text[7] == '-'
	e.signs |= isTime | when(!isISO, isLocalized) | when(m.timed, hasClock) | when(m.zoned, hasZone) | when(!m.zoned, lacksZone) |
		when(m.clock%time.Microsecond != 0, hasNanos) | when(!time.Unix(0, t.UnixNano()).Equal(t), beyondNanos)
	return true
}

func when(condition bool, s sign) sign {
	if condition {
		return s
	}
	return 0
}

func (e *Evidence) has(all sign) bool { return e.signs&all == all }

// Decimal returns the one decimal mark with which the numbers can be read, or else 0.
func (e *Evidence) Decimal() byte {
	switch point, comma := e.point&unreadable == 0, e.comma&unreadable == 0; {
	case point == comma:
		return 0
	case point:
		return '.'
	}
	return ','
}

// DateOrder returns the one order in which the dates can be read, or else "".
func (e *Evidence) DateOrder() string {
	switch e.signs & (notDayFirst | notMonthFirst) {
	case notMonthFirst:
		return DayFirst
	case notDayFirst:
		return MonthFirst
	}
	return ""
}

// Type returns the type that holds every cell when it is read in a notation, and is string if no
// other does. It fails if the notation leaves open something that matters.
func (e *Evidence) Type(n Notation) (types.DataType, error) {
	switch e.signs & kinds {
	case 0:
		if e.signs == 0 {
			return types.FromArrow(arrow.Null), nil
		}
	case isBool:
		return types.Bool, nil
	case isNumber:
		return e.numberType(n)
	case isTime:
		return e.timeType(n)
	}
	return types.String, nil
}

func (e *Evidence) numberType(n Notation) (types.DataType, error) {
	r := e.point
	if n.Decimal == ',' {
		r = e.comma
	}
	switch {
	case e.has(twoWays) && (e.point|e.comma)&unreadable == 0 && (n.Decimal == 0 || n.Assumed && r&grouped != 0),
		r&unreadable != 0 && (n.Decimal == 0 || n.Assumed) && e.comma&(unreadable|fractional) == fractional:
		return nil, ErrDecimal
	case r&unreadable != 0:
	case r&fractional != 0 && r&beyondDouble == 0:
		return types.Double, nil
	case r&(fractional|beyondInt) == 0 && (r&spaced == 0 || n.Decimal != 0 && !n.Assumed):
		return types.Int64, nil
	}
	return types.String, nil
}

func (e *Evidence) timeType(n Notation) (types.DataType, error) {
	switch {
	case e.has(notDayFirst|notMonthFirst) || e.has(hasZone|lacksZone) || e.has(hasNanos|beyondNanos):
		return types.String, nil
	case e.has(twoWays) && n.DateOrder == "":
		return nil, ErrDateOrder
	case !e.has(hasClock):
		return types.Date, nil
	}
	stamp := &arrow.TimestampType{Unit: arrow.Microsecond}
	if e.has(hasNanos) {
		stamp.Unit = arrow.Nanosecond
	}
	if e.has(hasZone) {
		stamp.TimeZone = "UTC"
	}
	return types.FromArrow(stamp), nil
}

// Zone returns [Zoned] if every time had a zone, [Zoneless] if none had, and otherwise "".
func (e *Evidence) Zone() string {
	switch e.signs & (hasZone | lacksZone) {
	case hasZone:
		return Zoned
	case lacksZone:
		return Zoneless
	}
	return ""
}

// UsesMark reports whether any number is read differently with the other decimal mark, or not at all.
func (e *Evidence) UsesMark() bool { return e.has(twoWays) || (e.point|e.comma)&unreadable != 0 }

// Groups reports whether, with this decimal mark, the other one sets thousands apart in any number.
func (e *Evidence) Groups(decimal byte) bool {
	if decimal == ',' {
		return e.comma&grouped != 0
	}
	return e.point&grouped != 0
}

// IsPlain reports whether every number and date is spelled as programs do, so that its text can be
// read without knowing the column's notation.
func (e *Evidence) IsPlain() bool {
	return e.signs&isLocalized == 0 && e.point&(unreadable|grouped|spaced) == 0
}

// FitsDouble reports whether a double keeps every digit of each number.
func (e *Evidence) FitsDouble() bool { return (e.point|e.comma)&beyondDouble == 0 }
