package javatime

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// A Pattern is a datetime pattern, such as "yyyy-MM-dd HH:mm".
type Pattern []part

// A part is a run of one letter, a bracket around optional parts, or else literal text.
type part struct {
	letter byte
	count  int
	text   string
}

// longestRuns has the letters of a pattern, with how often each may be repeated.
var longestRuns = map[byte]int{
	'y': 6, 'M': 4, 'L': 4, 'd': 2, 'D': 3, 'E': 4, 'Q': 3, 'q': 2, 'a': 1,
	'H': 2, 'h': 2, 'K': 2, 'k': 2, 'm': 2, 's': 2, 'S': 9, 'X': 3, 'x': 3, 'Z': 3,
}

// Compile reads a pattern.
func Compile(pattern string) (Pattern, error) {
	var p Pattern
	for rest := pattern; rest != ""; {
		c := rest[0]
		next, size := part{text: rest[:1]}, 1
		switch {
		case c == '\'':
			quoted, _, isClosed := strings.Cut(rest[1:], "'")
			if !isClosed {
				return nil, fmt.Errorf("datetime pattern %.60q: a quote is not closed", pattern)
			}
			next.text, size = quoted, len(quoted)+2
			if quoted == "" || strings.HasPrefix(rest[size:], "'") {
				next.text += "'"
			}
		case c == '[' || c == ']':
			next = part{letter: c}
		case 'a' <= c|0x20 && c|0x20 <= 'z':
			size = len(rest) - len(strings.TrimLeft(rest, rest[:1]))
			next = part{letter: c, count: size}
			if size > longestRuns[c] {
				return nil, fmt.Errorf("datetime pattern %.60q: %.12q is not supported; the letters are y M d D E Q a H h K k m s S X x Z, "+
					"and other text goes in quotes", pattern, rest[:size])
			}
		}
		p = append(p, next)
		rest = rest[size:]
	}
	return p, nil
}

// CompileParser is [Compile] for a pattern that is to read text.
func CompileParser(pattern string) (Pattern, error) {
	p, err := Compile(pattern)
	depth := 0
	for _, part := range p {
		switch part.letter {
		case 'E', 'Q', 'q':
			return nil, fmt.Errorf("datetime pattern %.60q: %c can be written, but not read", pattern, part.letter)
		case '[':
			depth++
		case ']':
			depth--
		}
		if depth < 0 || depth > maxOptional {
			return nil, errors.New("a datetime pattern's brackets do not match, or are nested too deeply")
		}
	}
	return p, err
}

const maxOptional = 16

// Append appends t as it reads in its own location.
func (p Pattern) Append(dst []byte, t time.Time) []byte {
	for _, part := range p {
		dst = part.append(dst, t)
	}
	return dst
}

func (p part) append(dst []byte, t time.Time) []byte {
	switch p.letter {
	case 'y':
		if p.count == 2 {
			return appendPadded(dst, max(t.Year(), -t.Year())%100, 2)
		}
		if p.count == 4 && t.Year() > 9999 {
			dst = append(dst, '+')
		}
		return appendPadded(dst, t.Year(), p.count)
	case 'M', 'L':
		if p.count > 2 {
			return append(dst, p.shorten(t.Month().String())...)
		}
		return appendPadded(dst, int(t.Month()), p.count)
	case 'E':
		return append(dst, p.shorten(t.Weekday().String())...)
	case 'Q', 'q':
		if p.count == 3 {
			return appendPadded(append(dst, 'Q'), (int(t.Month())+2)/3, 1)
		}
		return appendPadded(dst, (int(t.Month())+2)/3, p.count)
	case 'a':
		return t.AppendFormat(dst, "PM")
	case 'S':
		return appendPadded(dst, t.Nanosecond()/1000*1000, 9)[:len(dst)+p.count]
	case 'X', 'x', 'Z':
		return p.appendOffset(dst, t)
	}
	if k := strings.IndexByte("dDHhKkms", p.letter); k >= 0 {
		hour, minute, second := t.Clock()
		values := [...]int{t.Day(), t.YearDay(), hour, (hour+11)%12 + 1, hour % 12, (hour+23)%24 + 1, minute, second}
		return appendPadded(dst, values[k], p.count)
	}
	return append(dst, p.text...)
}

func (p part) shorten(name string) string {
	if p.count < 4 {
		return name[:3]
	}
	return name
}

func (p part) appendOffset(dst []byte, t time.Time) []byte {
	switch _, seconds := t.Zone(); {
	case p.letter == 'X' && seconds == 0:
		return append(dst, 'Z')
	case p.letter != 'Z' && p.count == 3:
		return t.AppendFormat(dst, "-07:00")
	case p.letter != 'Z' && p.count == 1 && seconds/60%60 == 0:
		return t.AppendFormat(dst, "-07")
	}
	return t.AppendFormat(dst, "-0700")
}

func appendPadded(dst []byte, value, width int) []byte {
	if value < 0 {
		dst, value = append(dst, '-'), -value
	}
	for limit := 10; width > 1; width, limit = width-1, 10*limit {
		if value < limit {
			dst = append(dst, '0')
		}
	}
	return strconv.AppendInt(dst, int64(value), 10)
}
