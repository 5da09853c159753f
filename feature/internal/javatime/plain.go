// Package javatime reads and writes dates and times as Spark does: in its plain form, and by its
// datetime patterns, which are Java's.
package javatime

import (
	"strings"
	"sync"
	"time"
)

// Instant returns when the clocks of a zone show clock, which is given as if in UTC. A time that
// daylight saving skips or repeats takes the offset from before the change.
func Instant(clock time.Time, zone *time.Location) time.Time {
	if zone == time.UTC {
		return clock
	}
	// No offset reaches a day, so this is the offset from before any change that is near.
	before := offsetAt(clock.Add(-24*time.Hour), zone)
	instant := clock.Add(-before)
	after := offsetAt(instant, zone)
	if after != before && offsetAt(clock.Add(-after), zone) == after {
		return clock.Add(-after) // the time is past the change, and exists
	}
	return instant
}

// Clock returns what the clocks of a zone show at an instant, as if in UTC.
func Clock(instant time.Time, zone *time.Location) time.Time {
	return instant.Add(offsetAt(instant, zone)).UTC()
}

func offsetAt(instant time.Time, zone *time.Location) time.Duration {
	_, seconds := instant.In(zone).Zone()
	return time.Duration(seconds) * time.Second
}

// Date returns midnight of a day, and whether the calendar has that day.
func Date(year, month, day int) (time.Time, bool) {
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	return date, date.Day() == day && int(date.Month()) == month && date.Year() == year
}

// AppendPlain appends t as a cast to text does: 2006-01-02, and perhaps 15:04:05.999999.
func AppendPlain(dst []byte, t time.Time, withClock bool) []byte {
	if t.Year() > 9999 {
		dst = append(dst, '+')
	}
	if withClock {
		return t.AppendFormat(dst, "2006-01-02 15:04:05.999999")
	}
	return t.AppendFormat(dst, time.DateOnly)
}

// A scanner is the text that is still to be read.
type scanner string

func (s *scanner) accept(prefix string) bool {
	if len(*s) < len(prefix) || !strings.EqualFold(string((*s)[:len(prefix)]), prefix) {
		return false
	}
	*s = (*s)[len(prefix):]
	return true
}

// digits counts those that come next.
func (s *scanner) digits() int {
	n := 0
	for n < len(*s) && (*s)[n]-'0' <= 9 {
		n++
	}
	return n
}

// number takes at most so many digits, and gives -1 if there are too few.
func (s *scanner) number(least, most int) int {
	size := min(s.digits(), most)
	if size < least {
		return -1
	}
	value := 0
	for _, digit := range []byte((*s)[:size]) {
		value = 10*value + int(digit-'0')
	}
	*s = (*s)[size:]
	return value
}

// fraction takes at most so many digits, and gives the microseconds that they stand for after a point.
func (s *scanner) fraction(most int) int {
	size := min(s.digits(), most)
	micros := s.number(0, min(size, 6))
	for range 6 - size {
		micros *= 10
	}
	*s = (*s)[max(size-6, 0):]
	return micros
}

// date takes a year, and perhaps a month and a day. It reports whether it took all three.
func (s *scanner) date(yearDigits int) (date time.Time, isWhole, ok bool) {
	sign := 1
	if !s.accept("+") && s.accept("-") {
		sign = -1
	}
	year, month, day := s.number(4, yearDigits), 1, 1
	if s.accept("-") {
		month = s.number(1, 2)
		isWhole = s.accept("-")
	}
	if isWhole {
		day = s.number(1, 2)
	}
	date, ok = Date(sign*year, month, day)
	return date, isWhole, ok && year >= 0
}

// ParseDate reads 2006, 2006-1 or 2006-1-2. After a whole date, a space or a T may start anything.
func ParseDate(text string) (time.Time, bool) {
	s := scanner(text)
	date, isWhole, ok := s.date(7)
	return date, ok && (s == "" || isWhole && (s[0] == ' ' || s[0] == 'T'))
}

// ParseTimestamp reads a date, and perhaps a time such as 15, 15:04 or 15:04:05.999 with a zone.
// It returns the clock time, and the zone or nil.
func ParseTimestamp(text string) (clock time.Time, zone *time.Location, ok bool) {
	s := scanner(text)
	clock, isWhole, ok := s.date(6)
	if !ok || s == "" {
		return clock, nil, ok
	}
	if !isWhole || s[0] != ' ' && s[0] != 'T' {
		return clock, nil, false
	}
	s = s[1:]
	for _, unit := range [...]time.Duration{time.Hour, time.Minute, time.Second} {
		amount := s.number(1, 2)
		if amount < 0 || amount > 59 || unit == time.Hour && amount > 23 {
			return clock, nil, false
		}
		clock = clock.Add(time.Duration(amount) * unit)
		if unit != time.Second && !s.accept(":") {
			return clock, nil, s == ""
		}
	}
	if s.accept(".") {
		clock = clock.Add(time.Duration(s.fraction(len(s))) * time.Microsecond)
	}
	if s == "" {
		return clock, nil, true
	}
	zone, ok = Zone(strings.TrimSpace(string(s)))
	return clock, zone, ok
}

// zones holds each zone that has been found, by its name.
var zones sync.Map

// Zone returns the zone of a name such as Europe/Oslo, Z, +01:00 or GMT-5.
func Zone(name string) (*time.Location, bool) {
	if name == "Z" || name == "UTC" {
		return time.UTC, true
	}
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location), true
	}
	zone, ok := findZone(strings.Clone(name))
	if ok {
		zones.Store(strings.Clone(name), zone)
	}
	return zone, ok
}

// shortZones has the abbreviations of Java's that name another zone than the database's, or none there.
var shortZones = map[string]string{
	"PST": "America/Los_Angeles", "CST": "America/Chicago", "IST": "Asia/Kolkata", "JST": "Asia/Tokyo",
	"EST": "Etc/GMT+5", "MST": "Etc/GMT+7", "HST": "Etc/GMT+10",
}

func findZone(name string) (*time.Location, bool) {
	s := scanner(name)
	for _, prefix := range [...]string{"UTC", "GMT", "UT"} {
		s = scanner(strings.TrimPrefix(string(s), prefix))
	}
	if seconds, ok := s.offset(); ok && s == "" {
		return time.FixedZone(name, seconds), true
	}
	if full, ok := shortZones[name]; ok {
		name = full
	}
	zone, err := time.LoadLocation(name)
	return zone, err == nil && name != "" && name != "Local" && name != "localtime" && !strings.Contains(name, "//")
}

// offset takes +1, +01, +0130 or +01:30, and gives its seconds.
func (s *scanner) offset() (seconds int, ok bool) {
	sign := 1
	if s.accept("-") {
		sign = -1
	} else if !s.accept("+") {
		return 0, false
	}
	hours, minutes := s.number(1, 2), 0
	if s.accept(":") || s.digits() == 2 {
		minutes = s.number(1, 2)
	}
	seconds = 3600*hours + 60*minutes
	return sign * seconds, hours >= 0 && minutes >= 0 && minutes < 60 && seconds <= 18*3600
}
