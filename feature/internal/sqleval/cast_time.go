package sqleval

import (
	"math"
	"time"

	"github.com/stagecraft/stagecraft/feature/internal/javatime"
	"github.com/stagecraft/stagecraft/types"
)

// zoneOf returns the zone in which a column's times read as a user sees them.
func (c *compiler) zoneOf(t types.DataType) *time.Location {
	if isInstant(t) {
		return c.Zone
	}
	return time.UTC
}

func isInstant(t types.DataType) bool {
	return t.Kind() == types.KindTimestamp && !types.IsClockTime(t)
}

// putTime appends t, whose own location counts only for a date or a clock time.
func (s *cell) putTime(t time.Time) error {
	if s.out.AppendTime(t) != nil {
		return invalid("the date or time is out of range")
	}
	return nil
}

// clock returns what a date or timestamp reads as, as a clock time.
func (c *compiler) clock(n *node) *node {
	if !isTime(n.kind()) {
		n = c.coerce(n, types.Timestamp)
	}
	return c.cast(n, types.ClockTime)
}

// timeConversion returns a cast to or from a date or timestamp, or nil if there is none.
func (c *compiler) timeConversion(n *node, to types.DataType) *node {
	from, zone := n.kind(), c.Zone
	switch isChecked := c.ANSI; {
	case isTime(from) && isInstant(to):
		return c.rowwise(to, func(s *cell) error { return s.putTime(javatime.Instant(s.time(0), zone)) }, n)
	case isTime(from) && isTime(to.Kind()):
		zone = c.zoneOf(n.typ)
		return c.rowwise(to, func(s *cell) error { return s.putTime(javatime.Clock(s.time(0), zone)) }, n)
	case isInstant(n.typ) && to.Kind().IsInteger():
		return c.rowwise(to, func(s *cell) error { return s.putInteger(s.time(0).Unix(), true) }, n)
	case isInstant(n.typ) && to.Kind().IsNumeric():
		return c.cast(c.rowwise(types.Double, func(s *cell) error { return s.put(float64(s.time(0).UnixMicro()) / 1e6) }, n), to)
	case from == types.KindDate && to.Kind().IsNumeric() && !isChecked:
		return c.null(to)
	case from.IsNumeric() && isInstant(to):
		return c.fromSeconds(n)
	}
	return nil
}

// fromSeconds returns the instants that are so long after 1970.
func (c *compiler) fromSeconds(n *node) *node {
	if !isFloating(n.kind()) {
		micros := c.numberArithmetic("*", n, c.number(int64(1e6)), true)
		return c.rowwise(types.Timestamp, func(s *cell) error { return s.putTime(time.UnixMicro(s.long(0))) }, c.cast(micros, types.Int64))
	}
	return c.rowwise(types.Timestamp, func(s *cell) error {
		micros := s.double(0) * 1e6
		if !(math.Abs(micros) < 0x1p63) {
			return errRange
		}
		return s.putTime(time.UnixMicro(int64(micros)))
	}, c.cast(n, types.Double))
}

func (c *compiler) timeFromText(n *node, to types.DataType) *node {
	if to.Kind() == types.KindDate {
		return c.rowwise(to, func(s *cell) error {
			date, ok := javatime.ParseDate(trimControls(s.text(0)))
			if !ok {
				return errMalformed
			}
			return s.putTime(date)
		}, n)
	}
	usual, keepsClock := c.Zone, types.IsClockTime(to)
	return c.rowwise(to, func(s *cell) error {
		clock, zone, ok := javatime.ParseTimestamp(trimControls(s.text(0)))
		switch {
		case !ok:
			return errMalformed
		case keepsClock:
			return s.putTime(clock)
		case zone == nil:
			zone = usual
		}
		return s.putTime(javatime.Instant(clock, zone))
	}, n)
}
