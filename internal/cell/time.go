package cell

import (
	"strings"
	"time"
)

// The orders of a date's parts.
const (
	DayFirst   = "dmy"
	MonthFirst = "mdy"
	YearFirst  = "ymd"
)

// A moment is a date as it was written, and perhaps a time of day.
type moment struct {
	parts     [3]int
	order     string // if the spelling shows it
	shortYear bool
	oddYear   bool          // negative, or of more than four digits
	clock     time.Duration // since midnight
	offset    time.Duration // east of UTC
	timed     bool
	zoned     bool
}

// A cursor consumes text.
type cursor struct{ rest string }

// number consumes up to nine digits.
func (c *cursor) number() (value, digits int) {
	for digits < min(len(c.rest), 9) && c.rest[digits]-'0' <= 9 {
		value = 10*value + int(c.rest[digits]-'0')
		digits++
	}
	c.rest = c.rest[digits:]
	return value, digits
}

// accept consumes a prefix, in any case.
func (c *cursor) accept(prefix string) bool {
	found := len(c.rest) >= len(prefix) && strings.EqualFold(c.rest[:len(prefix)], prefix)
	if found {
		c.rest = c.rest[len(prefix):]
	}
	return found
}

// oneOf consumes and returns one of the bytes in set, or else returns 0.
func (c *cursor) oneOf(set string) byte {
	for i := 0; i < len(set) && c.rest != ""; i++ {
		if set[i] == c.rest[0] {
			c.rest = c.rest[1:]
			return set[i]
		}
	}
	return 0
}

// month consumes the English name of a month, or its first three letters. Without one it returns 0.
func (c *cursor) month() int {
	for month := time.January; month <= time.December; month++ {
		if name := month.String(); c.accept(name) || month == time.September && c.accept("Sept") || c.accept(name[:3]) {
			return int(month)
		}
	}
	return 0
}

// readMoment reads dates such as 2024-01-31, 31/1/2024, 31-Jan-24 and January 31, 2024, and then
// perhaps a time such as T10:11:12.5+01:00 or 9:05 PM.
func readMoment(text string) (m moment, ok bool) {
	c := cursor{text}
	negative := c.oneOf("-") != 0
	var digits [3]int
	var marks [2]byte
	for i := range m.parts {
		m.parts[i], digits[i] = c.number()
		if digits[i] == 0 {
			m.parts[i] = c.month()
			if m.parts[i] == 0 || i == 2 || m.order != "" {
				return m, false
			}
			m.order = [2]string{MonthFirst, DayFirst}[i]
		}
		if i < 2 {
			marks[i] = c.oneOf("-/. ,")
			if marks[i] == 0 {
				return m, false
			}
			if marks[i] == ',' {
				if c.oneOf(" ") == 0 {
					return m, false
				}
			}
		}
	}
	switch {
	case digits[1] > 2 || m.order == "" && (marks[0] != marks[1] || marks[0] == ' ' || marks[0] == ','):
		return m, false
	case digits[0] >= 4 && digits[0] <= 7 && digits[2] <= 2:
		m.order = YearFirst
		m.oddYear = negative || digits[0] > 4
		if negative {
			m.parts[0] = -m.parts[0]
		}
	case negative || digits[0] > 2 || digits[2] != 4 && digits[2] != 2:
		return m, false
	default:
		m.shortYear = digits[2] == 2
	}
	m.timed = c.rest != ""
	if !m.timed {
		return m, true
	}
	c.oneOf(",")
	if c.oneOf("Tt ") == 0 {
		return m, false
	}
	if !m.readClock(&c) {
		return m, false
	}
	ok = m.readZone(&c)
	return m, ok
}

func (m *moment) readClock(c *cursor) bool {
	hour, digits := c.number()
	if digits == 0 || digits > 2 || c.oneOf(":") == 0 {
		return false
	}
	minute, digits := c.number()
	second, nanos := 0, 0
	if digits == 2 && c.oneOf(":") != 0 {
		second, digits = c.number()
		if digits == 2 && c.oneOf(".,") != 0 {
			fraction, places := c.number()
			if places == 0 {
				return false
			}
			nanos = fraction * int(powersOfTen[9-places])
		}
	}
	c.oneOf(" ")
	if half := c.oneOf("AaPp"); half != 0 {
		if c.oneOf("Mm") == 0 || hour < 1 || hour > 12 {
			return false
		}
		hour %= 12
		if half == 'P' || half == 'p' {
			hour += 12
		}
		c.oneOf(" ")
	}
	m.clock = time.Duration((hour*60+minute)*60+second)*time.Second + time.Duration(nanos)
	return digits == 2 && hour < 24 && minute < 60 && second < 60
}

func (m *moment) readZone(c *cursor) bool {
	m.zoned = c.rest != ""
	if !m.zoned || c.oneOf("Zz") != 0 || c.accept("UTC") || c.accept("GMT") {
		return c.rest == ""
	}
	sign := c.oneOf("+-")
	hours, digits := c.number()
	minutes := 0
	if digits == 4 {
		hours, minutes = hours/100, hours%100
		digits = 2
	} else if digits == 2 && c.oneOf(":") != 0 {
		minutes, digits = c.number()
	}
	m.offset = time.Duration(hours*60+minutes) * time.Minute
	if sign == '-' {
		m.offset = -m.offset
	}
	return sign != 0 && digits == 2 && hours < 24 && minutes < 60 && c.rest == ""
}

// in returns the instant, if the date exists. Order is for a spelling that does not show its own.
// A time without a zone is taken as UTC, and a year of two digits as one from 1969 to 2068.
func (m moment) in(order string) (time.Time, bool) {
	if m.order != "" && (order != YearFirst || !m.shortYear || m.order != DayFirst) {
		order = m.order
	}
	year, month, day := m.parts[2], m.parts[1], m.parts[0]
	switch order {
	case MonthFirst:
		month, day = day, month
	case YearFirst:
		year, day = day, year
	}
	if m.shortYear {
		year = 1969 + (year+31)%100
	}
	if month < 1 || month > 12 || day < 1 || day > 31 {
		return time.Time{}, false
	}
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	return date.Add(m.clock - m.offset), day <= 28 || date.Day() == day
}
