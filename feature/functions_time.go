package feature

import (
	"fmt"
	"strings"
	"time"

	"github.com/stagecraft/stagecraft/feature/internal/javatime"
	"github.com/stagecraft/stagecraft/feature/internal/unicode15"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
	"github.com/stagecraft/stagecraft/unary"
)

// Functions that read dates and times from text, ignoring white space around it.
var (
	// ParseDate gives the day that the text names.
	ParseDate = stock.Register("parseDate", eachColumn(bindParseDate, Layout, offLayout))
	// ParseTimestamp gives the instant that the text names, in timeZone unless the text has an offset.
	// As in Spark, a time that daylight saving skips or repeats takes the offset from before the change:
	// a skipped 02:15 is 03:15, and a repeated one is the earlier.
	ParseTimestamp = stock.Register("parseTimestamp", unary.Configure(timestampParser, Layout.WithDefault(time.RFC3339), TimeZone, offLayout))
)

// Functions that give a part of a date, or of a timestamp as it reads in timeZone, as an int32.
var (
	// Year is the year.
	Year = timePart("year", time.Time.Year)
	// Quarter is from 1 to 4.
	Quarter = timePart("quarter", func(t time.Time) int { return (int(t.Month()) + 2) / 3 })
	// Month is from 1 to 12.
	Month = timePart("month", func(t time.Time) int { return int(t.Month()) })
	// DayOfYear is from 1 to 366.
	DayOfYear = timePart("dayOfYear", time.Time.YearDay)
	// DayOfMonth is from 1 to 31.
	DayOfMonth = timePart("dayOfMonth", time.Time.Day)
	// DayOfWeek is from 1 for Sunday to 7 for Saturday, as in Spark SQL.
	DayOfWeek = timePart("dayOfWeek", func(t time.Time) int { return int(t.Weekday()) + 1 })
	// Hour is from 0 to 23.
	Hour = timePart("hour", time.Time.Hour)
	// Minute is from 0 to 59.
	Minute = timePart("minute", time.Time.Minute)
)

// Params of the functions of dates and times.
var (
	// Layout is a layout of package time. It may not have a zone's abbreviation, which is ambiguous.
	Layout = params.New("layout", "how the text would spell 2 January 2006 at 15:04:05, offset -07:00", time.DateOnly, params.Rule[string]{
		Text:   `a layout of Go's package time with a year and without MST, such as "02/01/2006 15:04"`,
		Allows: func(layout string) bool { return strings.Contains(layout, "06") && !strings.Contains(layout, "MST") },
	})
	// TimeZone is looked up in the host's database, or in that of package time/tzdata if it is imported.
	TimeZone = params.New("timeZone", "time zone of clock readings", "UTC", params.Rule[string]{
		Text:   `a zone's name, such as "Europe/Oslo", or an offset, such as "+05:30"`,
		Allows: func(name string) bool { return name != "" && name != "Local" && name != "localtime" },
	})
)

func loadTimeZone(p params.Set) (*time.Location, error) {
	for _, layout := range []string{"-07:00", "-07:00:00"} {
		if t, err := time.Parse(layout, TimeZone.Get(p)); err == nil {
			_, offset := t.Zone()
			return time.FixedZone(TimeZone.Get(p), offset), nil
		}
	}
	zone, err := time.LoadLocation(TimeZone.Get(p))
	if err != nil {
		return nil, fmt.Errorf("%w %q: %w; check the name or, on a host with no zone database, import time/tzdata", params.ErrInvalid, "timeZone", err)
	}
	return zone, nil
}

var offLayout = errorOrNull("text that does not fit the layout")

// bindParseDate writes a kernel, since package unary would add a third to the time of a plain date.
func bindParseDate(b *pipeline.Binder) (pipeline.Kernel, error) {
	layout := Layout.Get(b.Params())
	isPlain := layout == time.DateOnly
	parse := func(out *colbuf.Column, text string) bool {
		var date time.Time
		if isPlain && readPlainDate(&date, text) {
			return castTime(out, date)
		}
		date, err := time.ParseInLocation(layout, unicode15.TrimSpace(text), time.UTC)
		return err == nil && castTime(out, date)
	}
	invalid := unlessTolerated(b.Params(), "want a date in the layout %q", layout)
	return skipNewNulls(b, bindValues(b, types.String, types.Date, castKernel((*colbuf.Column).LentText, parse, invalid))), nil
}

func timestampParser(p params.Set) (*unary.UnaryTransformer[types.RawBytes, time.Time], error) {
	layout := Layout.Get(p)
	zone, err := loadTimeZone(p)
	hasOffset := strings.Contains(layout, "Z07") || strings.Contains(layout, "-07")
	parse := time.ParseInLocation
	if zone != time.UTC && !hasOffset && !p.Format1() { // format 1 left the choice to package time
		parse = parseClockTime
	}
	invalid := invalidValue("want a timestamp in the layout %q", layout)
	return unary.NewScratch(types.Timestamp, func(_ *struct{}, text types.RawBytes) (time.Time, error) {
		t, err := parse(layout, unicode15.TrimSpace(colbuf.AsString(text)), zone)
		if err != nil {
			return t, invalid
		}
		return t, nil
	}), err
}

// parseClockTime is time.ParseInLocation for a layout without an offset, but with Spark's choice where
// the clocks change.
func parseClockTime(layout, text string, zone *time.Location) (time.Time, error) {
	clock, err := time.Parse(layout, text)
	if err != nil {
		return clock, err
	}
	return javatime.Instant(clock, zone), nil
}

// readPlainDate reports whether text is just a day that every year has, as in 2006-01-02, and reads it if so.
func readPlainDate(date *time.Time, text string) bool {
	if len(text) != len(time.DateOnly) || text[4] != '-' || text[7] != '-' {
		return false
	}
	century, year, month, day := twoDigits(text), twoDigits(text[2:]), twoDigits(text[5:]), twoDigits(text[8:])
	if century|year < 0 || month < 1 || month > 12 || day < 1 || day > monthDays[month-1] {
		return false
	}
	*date = time.Date(100*century+year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	return true
}

var monthDays = [12]int{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}

// twoDigits returns the number that starts text, or -1.
func twoDigits(text string) int {
	if tens, units := text[0]-'0', text[1]-'0'; tens <= 9 && units <= 9 {
		return int(10*tens + units)
	}
	return -1
}

func timePart(key string, part func(time.Time) int) *pipeline.FuncTransformer {
	return stock.Register(key, eachColumn(func(b *pipeline.Binder) (pipeline.Kernel, error) {
		p := b.Params()
		zone, err := loadTimeZone(p)
		as := types.Timestamp
		if t := valueType(b); t.Kind() == types.KindDate { // a day is the same everywhere
			zone, as = time.UTC, types.Date
		} else if types.IsClockTime(t) && !p.Format1() { // it reads as it was typed
			zone = time.UTC
		}
		return bindValues(b, as, types.Int32, func(c *pipeline.Chunk, out, in *colbuf.Column) error {
			const manyRows, mostDays, secondsPerDay = 1024, 1 << 15, 24 * 60 * 60
			parts := colbuf.Grow[int32](out, in.Len())
			known := pipeline.Scratch[[]int16](c) // caches the part of each day from 1970, as dates repeat; 0 means not yet known
			if *known == nil && in.Len() >= manyRows && as.Equal(types.Date) {
				*known = make([]int16, mostDays)
			}
			for row := range parts {
				t := in.Time(row)
				day := uint64(t.Unix()) / secondsPerDay
				if day >= uint64(len(*known)) {
					parts[row] = int32(part(t.In(zone)))
					continue
				}
				if (*known)[day] == 0 {
					(*known)[day] = int16(part(t))
				}
				parts[row] = int32((*known)[day])
			}
			out.CopyNulls(in)
			return nil
		}), err
	}, TimeZone))
}
