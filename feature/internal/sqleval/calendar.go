package sqleval

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/stagecraft/stagecraft/feature/internal/javatime"
	"github.com/stagecraft/stagecraft/feature/internal/kernel"
	"github.com/stagecraft/stagecraft/feature/internal/sqlparse"
	"github.com/stagecraft/stagecraft/types"
)

// This file has arithmetic on dates and times.

const secondsPerDay = 24 * 60 * 60

func (c *compiler) dateArithmetic(op string, a, b *node) *node {
	if op == "+" && b.kind() == types.KindDate {
		a, b = b, a
	}
	if op != "+" && op != "-" || a.kind() != types.KindDate || !b.kind().IsInteger() && b.kind() != types.KindNull {
		return c.wrongType("%s does not take %s and %s; add days or an INTERVAL, or use datediff or unix_timestamp", op, a.typ, b.typ)
	}
	return addDays(1-2*kernel.OneIf(op == "-"))(c, []*node{a, c.cast(b, types.Int32)})
}

func addDays(sign int) func(*compiler, []*node) *node {
	return func(c *compiler, args []*node) *node {
		return c.rowwise(types.Date, func(s *cell) error { return s.putTime(s.time(0).AddDate(0, 0, sign*s.int(1))) }, args...)
	}
}

// addMonths keeps the day of the month, or takes the last of a shorter month.
func addMonths(t time.Time, months int) time.Time {
	shifted := t.AddDate(0, months, 0)
	if shifted.Day() != t.Day() {
		return shifted.AddDate(0, 0, -shifted.Day())
	}
	return shifted
}

// An interval is a length of time, whose months and days are those of the calendar.
type interval struct {
	months, days int
	exact        time.Duration
}

var intervalUnits = map[string]interval{
	"YEAR": {months: 12}, "MONTH": {months: 1}, "WEEK": {days: 7}, "DAY": {days: 1}, "HOUR": {exact: time.Hour},
	"MINUTE": {exact: time.Minute}, "SECOND": {exact: time.Second}, "MILLISECOND": {exact: time.Millisecond}, "MICROSECOND": {exact: time.Microsecond},
}

// shift adds an INTERVAL to a date or timestamp, or subtracts it.
func (c *compiler) shift(n *node, written *sqlparse.Expr, isBack bool) *node {
	const mostUnits = 1e6
	var by interval
	hasClock := false
	for _, part := range written.Args {
		amount, err := strconv.Atoi(part.Args[0].Text)
		unit, isUnit := intervalUnits[part.Text]
		if err != nil || !isUnit || math.Abs(float64(amount)) > mostUnits || len(written.Args) > len(intervalUnits) {
			return c.fail(sqlparse.Unsupported("an INTERVAL has whole numbers of up to a million, each with a unit from YEAR to MICROSECOND"))
		}
		if isBack {
			amount = -amount
		}
		by = interval{by.months + amount*unit.months, by.days + amount*unit.days, by.exact + time.Duration(amount)*unit.exact}
		hasClock = hasClock || unit.exact != 0
	}
	if n.kind() == types.KindString {
		return c.wrongType("an INTERVAL cannot be added to text; use to_date or to_timestamp first")
	}
	if n.kind() != types.KindTimestamp && (hasClock || n.kind() != types.KindDate) {
		n = c.coerce(n, types.Timestamp)
	}
	by.days += int(by.exact / (24 * time.Hour)) // as in Spark, 24 hours are a day of the calendar
	by.exact %= 24 * time.Hour
	zone := c.zoneOf(n.typ)
	return c.rowwise(n.typ, func(s *cell) error {
		t := s.time(0)
		if by.months != 0 || by.days != 0 {
			t = inPlaceOf(t, addMonths(javatime.Clock(t, zone), by.months).AddDate(0, 0, by.days), zone)
		}
		return s.putTime(t.Add(by.exact))
	}, n)
}

// inPlaceOf returns the instant of a clock time. If the clocks show it twice, it keeps the offset of old.
func inPlaceOf(old, clock time.Time, zone *time.Location) time.Time {
	if kept := old.Add(clock.Sub(javatime.Clock(old, zone))); javatime.Clock(kept, zone).Equal(clock) {
		return kept
	}
	return javatime.Instant(clock, zone)
}

func lastDay(t time.Time) time.Time { return time.Date(t.Year(), t.Month()+1, 0, 0, 0, 0, 0, time.UTC) }

// monthsBetween takes a month for 31 days, unless both are the same day of theirs, or the last.
func (c *compiler) monthsBetween(args []*node) *node {
	zone := c.Zone
	secondOfDay := func(instant, clock time.Time) int {
		return int(instant.Sub(javatime.Instant(clock.Truncate(24*time.Hour), zone)) / time.Second)
	}
	return c.rowwise(types.Double, func(s *cell) error {
		a, b := javatime.Clock(s.time(0), zone), javatime.Clock(s.time(1), zone)
		months := float64(12*(a.Year()-b.Year()) + int(a.Month()-b.Month()))
		if a.Day() == b.Day() || a.Day() == lastDay(a).Day() && b.Day() == lastDay(b).Day() {
			return s.put(months)
		}
		seconds := (a.Day()-b.Day())*secondsPerDay + secondOfDay(s.time(0), a) - secondOfDay(s.time(1), b)
		months += float64(seconds) / (31 * secondsPerDay)
		if s.in[2].Bools()[s.row] {
			months = math.Floor(float64(months*1e8)+0.5) / 1e8
		}
		return s.put(months)
	}, withDefaults(args, 3, c.bool(true))...)
}

// startOf returns the start of the named unit that holds a clock time, and whether it has whole weeks or more.
func startOf(unit string, t time.Time) (start time.Time, isLong, ok bool) {
	day := t.Truncate(24 * time.Hour)
	switch strings.ToUpper(unit) {
	case "YEAR", "YYYY", "YY":
		return day.AddDate(0, 0, 1-t.YearDay()), true, true
	case "QUARTER":
		return day.AddDate(0, -int(t.Month()-1)%3, 1-t.Day()), true, true
	case "MONTH", "MON", "MM":
		return day.AddDate(0, 0, 1-t.Day()), true, true
	case "WEEK":
		return day.AddDate(0, 0, -weekday(t)), true, true
	case "DAY", "DD":
		return day, false, true
	}
	exact := intervalUnits[strings.ToUpper(unit)].exact
	return t.Truncate(exact), false, exact != 0
}

// weekday counts from 0 for Monday.
func weekday(t time.Time) int { return (int(t.Weekday()) + 6) % 7 }

func truncateDate(s *cell) error {
	start, isLong, _ := startOf(s.text(1), s.time(0))
	if !isLong {
		return s.putNull()
	}
	return s.putTime(start)
}

func (c *compiler) truncateTimestamp(args []*node) *node {
	zone := c.Zone
	return c.rowwise(types.Timestamp, func(s *cell) error {
		start, isLong, ok := startOf(s.text(0), javatime.Clock(s.time(1), zone))
		switch {
		case !ok:
			return s.putNull()
		case isLong:
			return s.putTime(javatime.Instant(start, zone))
		}
		return s.putTime(inPlaceOf(s.time(1), start, zone))
	}, args...)
}

// changingZone returns from_utc_timestamp or to_utc_timestamp.
func changingZone(change func(time.Time, *time.Location) time.Time) function {
	return does("timestamp string", func(c *compiler, args []*node) *node {
		zoneOf := prepared(c, args, 1, func(name string) (*time.Location, error) {
			if zone, ok := javatime.Zone(name); ok {
				return zone, nil
			}
			return nil, fmt.Errorf("there is no time zone %.60q", name)
		})
		return c.rowwise(types.Timestamp, func(s *cell) error {
			zone, err := zoneOf(s)
			if err != nil {
				return err
			}
			return s.putTime(change(s.time(0), zone))
		}, args...)
	})
}
