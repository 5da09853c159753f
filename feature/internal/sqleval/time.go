package sqleval

import (
	"errors"
	"slices"
	"strings"

	"github.com/stagecraft/stagecraft/feature/internal/decimal"
	"github.com/stagecraft/stagecraft/feature/internal/javatime"
	"github.com/stagecraft/stagecraft/feature/internal/sqlparse"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

const plainPattern = "yyyy-MM-dd HH:mm:ss"

func timeFunctions() map[string]function {
	return map[string]function{
		"year":       borrowed("date", "year"),
		"quarter":    borrowed("date", "quarter"),
		"month":      borrowed("date", "month"),
		"dayofyear":  borrowed("date", "dayOfYear"),
		"dayofmonth": borrowed("date", "dayOfMonth"),
		"dayofweek":  borrowed("date", "dayOfWeek"),
		"hour":       borrowed("clock", "hour"),
		"minute":     borrowed("clock", "minute"),
		"second":     perRow("clock", types.Int32, func(s *cell) error { return s.putInt(s.time(0).Second()) }),
		"weekday":    perRow("date", types.Int32, func(s *cell) error { return s.putInt(weekday(s.time(0))) }),
		"weekofyear": perRow("date", types.Int32, func(s *cell) error {
			_, week := s.time(0).ISOWeek()
			return s.putInt(week)
		}),
		"date_part": does("string any", (*compiler).datePart),

		"to_date":      does("any string?", func(c *compiler, args []*node) *node { return c.toTime(args, types.Date) }),
		"to_timestamp": does("any string?", func(c *compiler, args []*node) *node { return c.toTime(args, types.Timestamp) }),
		"try_to_timestamp": does("any string?", func(c *compiler, args []*node) *node {
			return c.trying(func() *node { return c.toTime(args, types.Timestamp) })
		}),
		"unix_timestamp": does("any string?", func(c *compiler, args []*node) *node {
			instants := c.toTime(withDefaults(args, 2, c.string(plainPattern)), types.Timestamp)
			return c.rowwise(types.Int64, func(s *cell) error { return s.put(s.time(0).UnixMicro() / 1e6) }, instants)
		}),
		"date_format": does("timestamp string", (*compiler).formatTime),
		"from_unixtime": does("bigint string?", func(c *compiler, args []*node) *node {
			args[0] = c.fromSeconds(args[0])
			return c.formatTime(withDefaults(args, 2, c.string(plainPattern)))
		}),
		"timestamp_seconds": does("number", func(c *compiler, args []*node) *node { return c.fromSeconds(args[0]) }),
		"timestamp_millis": does("bigint", func(c *compiler, args []*node) *node {
			return c.fromSeconds(c.arithmetic("*", args[0], c.numeral("0.001")))
		}),
		"from_utc_timestamp": changingZone(javatime.Clock),
		"to_utc_timestamp":   changingZone(javatime.Instant),
		"make_date": perRow("int int int", types.Date, func(s *cell) error {
			date, ok := javatime.Date(s.int(0), s.int(1), s.int(2))
			if !ok {
				return invalid("the calendar has no such day")
			}
			return s.putTime(date)
		}),

		"date_add":   does("date int", addDays(1)),
		"date_sub":   does("date int", addDays(-1)),
		"add_months": perRow("date int", types.Date, func(s *cell) error { return s.putTime(addMonths(s.time(0), s.int(1))) }),
		"last_day":   perRow("date", types.Date, func(s *cell) error { return s.putTime(lastDay(s.time(0))) }),
		"datediff": perRow("date date", types.Int32, func(s *cell) error {
			return s.put(colbuf.At[int32](s.in[0], s.row) - colbuf.At[int32](s.in[1], s.row))
		}),
		"months_between": does("timestamp timestamp boolean?", (*compiler).monthsBetween),
		"trunc":          perRow("date string", types.Date, truncateDate),
		"date_trunc":     does("string timestamp", (*compiler).truncateTimestamp),
	}
}

// dateParts lists each function that date_part and EXTRACT can name, with its names.
var dateParts = map[string]string{
	"year": "YEAR Y YEARS YR YRS", "quarter": "QUARTER QTR", "month": "MONTH MON MONS MONTHS", "weekofyear": "WEEK W WEEKS",
	"dayofmonth": "DAY D DAYS", "dayofweek": "DAYOFWEEK DOW", "dayofyear": "DOY", "hour": "HOUR H HOURS HR HRS",
	"minute": "MINUTE M MIN MINS MINUTES", "second": "SECOND S SEC SECONDS SECS",
}

func (c *compiler) datePart(args []*node) *node {
	unit, _ := args[0].constantText()
	for name, spellings := range dateParts {
		switch isNamed := slices.Contains(strings.Fields(spellings), strings.ToUpper(unit)); {
		case isNamed && name == "second":
			return c.rowwise(decimalType(8, 6), func(s *cell) error {
				seconds := stateOf[decimal.Number](s)
				seconds.Set(int64(s.time(0).Second()*1e6+s.time(0).Nanosecond()/1e3), 6)
				return s.putDecimal(seconds)
			}, c.clock(args[1]))
		case isNamed:
			return c.apply(name, functions[name], args[1:])
		}
	}
	return c.fail(sqlparse.Unsupported("the part must be YEAR, QUARTER, MONTH, WEEK, DAY, DOW, DOY, HOUR, MINUTE or SECOND"))
}

var errLoosePattern = errors.New("the text fits the pattern only loosely, which Spark 2 allowed and Spark 3 refuses")

// toTime casts a value or, given a pattern, reads text by that.
func (c *compiler) toTime(args []*node, to types.DataType) *node {
	if to.Kind() == types.KindDate && args[0].kind().IsNumeric() {
		args[0] = c.cast(args[0], types.String)
	}
	if len(args) == 1 || isTime(args[0].kind()) {
		return c.cast(args[0], to)
	}
	patternOf, zone, isANSI := prepared(c, args, 1, javatime.CompileParser), c.Zone, c.ANSI
	return c.cast(c.rowwise(types.Timestamp, func(s *cell) error {
		pattern, err := patternOf(s)
		if err != nil {
			return err
		}
		if t, ok := pattern.Parse(s.text(0), zone); ok {
			return s.putTime(t)
		}
		if !isANSI && pattern.ParsesLeniently(s.text(0)) {
			return errLoosePattern
		}
		return invalid("the text does not fit the datetime pattern; try_to_timestamp gives null")
	}, c.argument(args[0], "string"), args[1]), to)
}

func (c *compiler) formatTime(args []*node) *node {
	patternOf, zone := prepared(c, args, 1, javatime.Compile), c.Zone
	return c.rowwise(types.String, func(s *cell) error {
		pattern, err := patternOf(s)
		if err != nil {
			return err
		}
		return s.putBuffer(pattern.Append(s.buffer[:0], s.time(0).In(zone)))
	}, args...)
}
