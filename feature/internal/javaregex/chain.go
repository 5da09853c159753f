package javaregex

import (
	"slices"
	"unicode/utf8"
)

// Limits on a chain, which bound the time of its search.
const (
	maxSteps     = 64
	maxChainText = 256
)

// A step takes from low to high characters of a class, as many as it can, or marks an end of a group.
type step struct {
	class         set
	low, high     int
	opens, closes int // the group's number, or 0
}

// join returns nil, which means no chain, if a or b is, or if they are too long together.
func join(a, b []step) []step {
	if a == nil || b == nil || len(a)+len(b) > maxSteps {
		return nil
	}
	return append(a, b...)
}

// A chain is a pattern such as (\d+)-(\w{2}), which matches ASCII text without backtracking, as no
// step takes a character that could start the rest.
type chain []link

type link struct {
	step
	takes [256]bool
}

// newChain returns nil if the pattern may be empty or may need to backtrack.
func newChain(whole term) chain {
	if whole.nullable || whole.steps == nil {
		return nil
	}
	c := make(chain, len(whole.steps))
	var startsRest [utf8.RuneSelf]bool
	for i, s := range slices.Backward(whole.steps) {
		c[i].step = s
		for r := range startsRest {
			takes := s.class.has(rune(r))
			if takes && startsRest[r] && s.low < s.high {
				return nil
			}
			c[i].takes[r], startsRest[r] = takes, takes || s.low == 0 && startsRest[r]
		}
	}
	return c
}

func suitsChain(text []byte) bool {
	return len(text) <= maxChainText && !slices.ContainsFunc(text, func(b byte) bool { return b >= utf8.RuneSelf })
}

// appendMatches appends what [Pattern.Find] returns.
func (c chain) appendMatches(spans []Span, text []byte, last, matches int) []Span {
	first := &c[0]
	for start := 0; start < len(text) && matches != 0; start++ {
		if first.low > 0 && !first.takes[text[start]] {
			continue
		}
		grown := slices.Grow(spans, last+1)[:len(spans)+last+1]
		if groups := grown[len(spans):]; c.match(groups, text, start) {
			spans = grown
			start = groups[0].End - 1
			matches--
		}
	}
	return spans
}

func (c chain) match(groups []Span, text []byte, start int) bool {
	at := start
	for i := range c {
		l, from := &c[i], at
		for at-from < l.high && at < len(text) && l.takes[text[at]] {
			at++
		}
		switch {
		case at-from < l.low:
			return false
		case l.opens > 0 && l.opens < len(groups):
			groups[l.opens].Start = at
		case l.closes > 0 && l.closes < len(groups):
			groups[l.closes].End = at
		}
	}
	groups[0] = Span{start, at}
	return true
}
