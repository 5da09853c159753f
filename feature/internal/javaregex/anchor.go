package javaregex

import "sync"

// An anchor is a test of a position, which takes no characters.
type anchor struct {
	holds func(m *machine, at int) bool
}

// The anchors that no flag changes: \A, \z and \G.
var (
	textStart    = &anchor{func(_ *machine, at int) bool { return at == 0 }}
	textEnd      = &anchor{func(m *machine, at int) bool { return at == len(m.text) }}
	lastMatchEnd = &anchor{func(m *machine, at int) bool { return at == m.lastEnd }}
)

// anchor reads an anchor, if one comes next.
func (p *parser) anchor() *anchor {
	switch {
	case p.accept("^"):
		if p.flags&multiline != 0 {
			return lineStart(p.lineEnds())
		}
		return textStart
	case p.accept("$"):
		return lineEnd(p.lineEnds(), p.flags&multiline != 0)
	case p.accept(`\Z`):
		return lineEnd(p.lineEnds(), false)
	case p.accept(`\A`):
		return textStart
	case p.accept(`\z`):
		return textEnd
	case p.accept(`\G`):
		return lastMatchEnd
	case p.accept(`\b`):
		return p.boundary(false)
	case p.accept(`\B`):
		return p.boundary(true)
	}
	return nil
}

// insideBreak reports whether at is in the middle of a \r\n that counts as one line break.
func insideBreak(breaks set, text []byte, at int) bool {
	return at > 0 && at < len(text) && text[at-1] == '\r' && text[at] == '\n' && breaks.has('\r')
}

// lineStart holds at the start of each line, but never at the end of the text.
func lineStart(breaks set) *anchor {
	return &anchor{func(m *machine, at int) bool {
		before, _ := m.neighbour(at, true)
		return at < len(m.text) && (at == 0 || breaks.has(before) && !insideBreak(breaks, m.text, at))
	}}
}

// lineEnd holds at the end of the text, and before the break that ends it or, if anyLine, before any.
func lineEnd(breaks set, anyLine bool) *anchor {
	return &anchor{func(m *machine, at int) bool {
		if !anyLine && len(m.text)-at > len("\u2028") {
			return false // no line break is so long
		}
		next, beyond := m.neighbour(at, false)
		if !breaks.has(next) || insideBreak(breaks, m.text, at) {
			return next == end
		}
		if insideBreak(breaks, m.text, beyond) {
			beyond++
		}
		return anyLine || beyond == len(m.text)
	}}
}

// boundary returns \b or, if negated, \B.
func (p *parser) boundary(negated bool) *anchor {
	isWord := isJavaWord
	if p.flags&unicodeClasses != 0 {
		word, _ := shorthand('w', p.flags)
		p.spend(word)
		isWord = func(m *machine, at int, before bool) bool {
			r, _ := m.neighbour(at, before)
			return word.has(r)
		}
	}
	return &anchor{func(m *machine, at int) bool {
		differ := isWord(m, at, true) != isWord(m, at, false)
		return differ != negated
	}}
}

var (
	asciiWord       = firstBytes(between('0', '9', 'A', 'Z', '_', '_', 'a', 'z'))
	lettersAndMarks = sync.OnceValues(func() (set, set) { return fromClasses("L", "Nd"), fromClasses("Mn") })
)

// isJavaWord reports whether the character after at, or before it, is part of a word for Java's \b.
// That is an underscore, a letter or digit of any script, or a mark on such a letter or digit.
func isJavaWord(m *machine, at int, before bool) bool {
	r, beyond := m.neighbour(at, before)
	if r < 0x80 {
		return r != end && asciiWord.has(byte(r))
	}
	letters, marks := lettersAndMarks()
	at = min(at, beyond)
	for marks.has(r) {
		m.steps--
		r, at = m.neighbour(at, true)
	}
	return letters.has(r)
}
