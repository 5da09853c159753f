package javaregex

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/stagecraft/stagecraft/feature/internal/unicode15"
)

// class reads what follows a "[".
func (p *parser) class() set {
	defer p.descend()()
	var negated bool
	p.rest, negated = strings.CutPrefix(p.rest, "^")
	members := union(p.classMembers(true)...)
	for p.accept("&&") {
		startsNested := p.peek() == '['
		operand := p.classMembers(false)
		if startsNested && len(operand) > 1 && strings.HasPrefix(p.rest, "&&") {
			p.fail("a class and more between two && is not supported; put them in one [ ]")
		}
		members = members.intersect(union(operand...))
	}
	if !p.accept("]") {
		p.fail("a ] is missing")
	}
	if negated {
		return members.complement()
	}
	return members
}

// classMembers reads up to the next "&&" or "]", which at the start of a class stands for itself.
func (p *parser) classMembers(atStart bool) (members []set) {
	for next := p.peek(); next != end && !strings.HasPrefix(p.rest, "&&"); next = p.peek() {
		if next == ']' && (!atStart || members != nil) {
			break
		}
		if next == '&' && (!atStart || p.skipsAfter("&")) { // Java then loses the &, or joins it to another
			p.fail(`a single & in a class is not supported after &&, or before a space or comment with (?x); write \&`)
		}
		members = append(members, p.spend(p.classMember()))
	}
	if members == nil && p.peek() != end {
		p.fail("&& needs characters on both sides")
	}
	return members
}

func (p *parser) classMember() set {
	if p.accept("[") {
		return p.class()
	}
	if strings.HasPrefix(p.rest, `\v-`) { // where it may start a range, Java takes \v for the vertical tab
		p.fail(`\v- in a class is ambiguous; write \x0B- for a range, or \v\-`)
	}
	low, class := p.character()
	if low == end {
		return class
	}
	if p.peek() != '-' || strings.HasPrefix(p.rest, "-]") || strings.HasPrefix(p.rest, "-[") {
		return p.literal(low)
	}
	p.take()
	p.peek()
	high, _ := p.character()
	if high < low {
		p.fail("the range that starts at %q needs to end at a later character", low)
		return nil
	}
	return p.withCases(between(low, high))
}

// literal returns the characters that r matches.
func (p *parser) literal(r rune) set {
	if p.flags&ignoreCase != 0 && p.flags&unicodeCase != 0 {
		cases := unicode15.Cases()
		upper := cases.Upper(r)
		if upper == cases.Lower(upper) {
			return between(r, r)
		}
		r = cases.Lower(upper)
	}
	return p.withCases(between(r, r))
}

func (p *parser) withCases(s set) set {
	switch {
	case p.flags&ignoreCase == 0:
		return s
	case p.flags&unicodeCase == 0:
		return s.withCases(unicode.MaxASCII)
	}
	p.budget -= unicodeCaseCost
	return s.withCases(unicode.MaxRune)
}

// character reads a character, escaped or not, or else returns end and the class of an escape.
func (p *parser) character() (rune, set) {
	r := p.take()
	if r != '\\' {
		return r, nil
	}
	r = p.take()
	if i := strings.IndexRune("tnrfae", r); i >= 0 {
		return rune("\t\n\r\f\a\x1B"[i]), nil
	}
	switch {
	case r == '0':
		return p.octal(), nil
	case r == 'x':
		if p.accept("{") {
			return p.hex(p.until("}")), nil
		}
		return p.hexDigits(2), nil
	case r == 'u':
		return p.utf16(), nil
	case r == 'c' && p.rest != "":
		return p.take() ^ 64, nil
	case r == end:
		p.fail(`it ends in a \`)
	case r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r):
		return r, nil
	}
	class := p.namedClass(r)
	if unicode.IsUpper(r) {
		class = class.complement()
	}
	return end, class
}

func (p *parser) namedClass(letter rune) set {
	if letter != 'p' && letter != 'P' {
		class, ok := shorthand(unicode.ToLower(letter), p.flags)
		if !ok {
			p.fail(`\%c is unknown, or not supported here`, letter)
		}
		return class
	}
	var name string
	if p.accept("{") {
		name = p.until("}")
	} else {
		name = string(p.take())
	}
	p.budget -= propertyCost
	class, ok := property(name, p.flags)
	if !ok {
		p.fail("the property %.40q is unknown or not supported", name)
	}
	return class
}

func (p *parser) octal() (r rune) {
	digits := 0
	for ; digits < 3 && r < 0o40 && '0' <= p.peek() && p.peek() <= '7'; digits++ {
		r = 8*r + p.take() - '0'
	}
	if digits == 0 {
		p.fail(`\0 needs an octal number`)
	}
	return r
}

func (p *parser) hex(digits string) rune {
	value, err := strconv.ParseUint(digits, 16, 32)
	if err != nil || value > unicode.MaxRune {
		p.fail("%.10q is not a code point in hexadecimal", digits)
		return 0
	}
	return rune(value)
}

func (p *parser) hexDigits(n int) rune {
	digits := make([]rune, n)
	for i := range digits {
		digits[i] = p.take()
	}
	return p.hex(string(digits))
}

// utf16 reads what follows a \u, and a second escape if the two are a surrogate pair.
func (p *parser) utf16() rune {
	r := p.hexDigits(4)
	if !utf16.IsSurrogate(r) {
		return r
	}
	if before := p.rest; p.accept(`\u`) {
		if pair := utf16.DecodeRune(r, p.hexDigits(4)); pair != unicode.ReplacementChar || p.err != nil {
			return pair
		}
		p.rest = before
	}
	return r
}
