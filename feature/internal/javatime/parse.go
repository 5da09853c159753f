package javatime

import (
	"strings"
	"time"
)

// The fields of a time that is being read.
const (
	year = iota
	month
	day
	dayOfYear
	hour
	halfDayHour
	afternoon
	minute
	second
	micros
	offset
	fieldCount
)

// A reading is how far a pattern has got in a text.
type reading struct {
	scanner
	fields    [fieldCount]int
	has       [fieldCount]bool
	isLenient bool
}

// Parse reads text, in zone unless it has an offset. What the pattern lacks is that of 1970-01-01 00:00.
func (p Pattern) Parse(text string, zone *time.Location) (time.Time, bool) {
	return p.parse(reading{scanner: scanner(text)}, zone)
}

// ParsesLeniently reports whether Spark 2 would read text: it took numbers of any width, and ignored
// whatever follows.
func (p Pattern) ParsesLeniently(text string) bool {
	_, ok := p.parse(reading{scanner: scanner(text), isLenient: true}, time.UTC)
	return ok
}

func (p Pattern) parse(r reading, zone *time.Location) (time.Time, bool) {
	r.fields[year], r.fields[month], r.fields[day] = 1970, 1, 1
	if !r.read(p) || r.scanner != "" && !r.isLenient {
		return time.Time{}, false
	}
	f := &r.fields
	date, ok := Date(f[year], f[month], f[day])
	if r.has[dayOfYear] {
		date = time.Date(f[year], time.January, f[dayOfYear], 0, 0, 0, 0, time.UTC)
		ok = date.Year() == f[year] && r.set(month, int(date.Month()), 1, 12) && r.set(day, date.Day(), 1, 31)
	}
	if !r.has[hour] {
		f[hour] = f[halfDayHour] + 12*f[afternoon]
	} else if r.has[afternoon] && f[hour]/12 != f[afternoon] && !r.isLenient {
		ok = false
	}
	clock := date.Add(time.Duration(3600*f[hour]+60*f[minute]+f[second])*time.Second + time.Duration(f[micros])*time.Microsecond)
	if r.has[offset] {
		return clock.Add(-time.Duration(f[offset]) * time.Second), ok
	}
	return Instant(clock, zone), ok
}

// read reads the parts in turn. An optional section that does not fit is left out.
func (r *reading) read(p Pattern) bool {
	for i := 0; i < len(p); i++ {
		if p[i].letter != '[' {
			if !r.readPart(p[i], p[i+1:]) {
				return false
			}
			continue
		}
		section, before := p[i+1:].section(), *r
		if !r.read(section) {
			*r = before
		}
		i += len(section) + 1
	}
	return true
}

// section returns the parts up to the bracket that closes them.
func (p Pattern) section() Pattern {
	depth := 0
	for i, part := range p {
		switch {
		case part.letter == '[':
			depth++
		case part.letter == ']' && depth == 0:
			return p[:i]
		case part.letter == ']':
			depth--
		}
	}
	return p
}

// set reports whether value is in range, and agrees with what was read before.
func (r *reading) set(field, value, least, most int) bool {
	agrees := !r.has[field] || r.fields[field] == value
	r.fields[field], r.has[field] = value, true
	return agrees && least <= value && value <= most
}

func (p part) isNumber() bool {
	return strings.IndexByte("ydDHhKkmsS", p.letter) >= 0 || (p.letter == 'M' || p.letter == 'L') && p.count <= 2
}

// width takes a number. One of no fixed width leaves the digits that the numbers right after it need.
func (r *reading) width(p part, following Pattern) int {
	const mostDigits = 9
	isAdjacent := len(following) > 0 && following[0].isNumber()
	switch isFixed := p.count > 1 && (p.letter != 'D' || p.count == 3); {
	case r.isLenient && !isAdjacent:
		r.scanner = scanner(strings.TrimLeft(string(r.scanner), " \t"))
		return r.number(1, mostDigits)
	case isFixed && (p.letter != 'y' || p.count != 3) || r.isLenient:
		return r.number(p.count, p.count)
	}
	most := r.digits()
	for i := 0; i < len(following) && following[i].isNumber() && following[i].count > 1; i++ {
		most -= following[i].count
	}
	return r.number(p.count, min(most, mostDigits))
}

func (r *reading) readPart(p part, following Pattern) bool {
	switch {
	case p.letter == 0:
		return r.accept(p.text)
	case p.letter == 'a':
		if r.accept("PM") {
			return r.set(afternoon, 1, 0, 1)
		}
		return r.accept("AM") && r.set(afternoon, 0, 0, 1)
	case p.letter == 'S':
		return r.digits() > 0 && r.set(micros, r.fraction(p.count), 0, 999_999)
	case p.letter == 'X' || p.letter == 'x' || p.letter == 'Z':
		return r.readOffset(p)
	case !p.isNumber():
		return r.readMonthName(p)
	}
	value := r.width(p, following)
	switch p.letter {
	case 'y':
		if p.count == 2 && value >= 0 {
			value += 2000
		}
		return r.set(year, value, 0, 290_000)
	case 'M', 'L':
		return r.set(month, value, 1, 12)
	case 'd':
		return r.set(day, value, 1, 31)
	case 'D':
		return r.set(dayOfYear, value, 1, 366)
	case 'H':
		return r.set(hour, value, 0, 23)
	case 'k':
		return 1 <= value && value <= 24 && r.set(hour, value%24, 0, 23)
	case 'h':
		return 1 <= value && value <= 12 && r.set(halfDayHour, value%12, 0, 11)
	case 'K':
		return r.set(halfDayHour, value, 0, 11)
	case 'm':
		return r.set(minute, value, 0, 59)
	}
	return r.set(second, value, 0, 59)
}

func (r *reading) readMonthName(p part) bool {
	for m := time.January; m <= time.December; m++ {
		if r.isLenient && (r.accept(m.String()) || r.accept(m.String()[:3])) || r.accept(p.shorten(m.String())) {
			return r.set(month, int(m), 1, 12)
		}
	}
	return false
}

func (r *reading) readOffset(p part) bool {
	if p.letter == 'X' && r.accept("Z") {
		return r.set(offset, 0, 0, 0)
	}
	before := len(r.scanner)
	seconds, ok := r.offset()
	switch size := before - len(r.scanner); {
	case p.letter != 'Z' && p.count == 3:
		ok = ok && size == len("+01:00")
	case p.letter == 'Z' || p.count == 2 || size != len("+01"):
		ok = ok && size == len("+0100")
	}
	return ok && r.set(offset, seconds, seconds, seconds)
}
