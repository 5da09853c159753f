package javaregex

import (
	"fmt"
	"unicode/utf8"
)

// A Replacer replaces the matches of a pattern. It is safe for concurrent use.
type Replacer struct {
	pattern *Pattern
	parts   []replacementPart
	last    int // the highest group in parts
}

// A replacementPart is literal text, followed by a group unless that is negative.
type replacementPart struct {
	text  []byte
	group int
}

// Replacer reads a replacement, where $1 and ${name} stand for groups and \ escapes a character.
func (p *Pattern) Replacer(replacement string) (*Replacer, error) {
	r, s := &Replacer{pattern: p}, scanner{rest: replacement}
	var text []byte
	for next := s.take(); next != end; next = s.take() {
		switch next {
		case '$':
			group := p.readGroup(&s)
			r.parts = append(r.parts, replacementPart{text, group})
			r.last = max(r.last, group)
			text = nil
			continue
		case '\\':
			next = s.take()
			if next == end {
				s.fail(`it ends in a \`)
			}
		}
		text = utf8.AppendRune(text, next)
	}
	if s.err != nil {
		return nil, fmt.Errorf("replacement %.80q: %w", replacement, s.err)
	}
	r.parts = append(r.parts, replacementPart{text, -1})
	return r, nil
}

// readGroup reads a name in braces, or as many digits as make the number of a group.
func (p *Pattern) readGroup(s *scanner) int {
	group := -1
	if s.accept("{") {
		if number, ok := p.names[s.until("}")]; ok {
			group = number
		}
	} else {
		for '0' <= s.peek() && s.peek() <= '9' && 10*max(group, 0)+int(s.peek()-'0') < len(p.referable) {
			group = 10*max(group, 0) + int(s.take()-'0')
		}
	}
	if group < 0 {
		s.fail(`a $ needs the {name} of a group, or a number up to %d; write \$ for the character`, len(p.referable)-1)
	} else if err := p.CheckGroup(group); err != nil {
		s.fail("%w", err)
	}
	return group
}

// Append appends text with every match replaced.
func (r *Replacer) Append(dst []byte, s *Scratch, text []byte) ([]byte, error) {
	groups, err := r.pattern.Find(s, text, r.last, -1)
	done := 0
	for ; len(groups) > 0; groups = groups[r.last+1:] {
		dst = append(dst, text[done:groups[0].Start]...)
		done = groups[0].End
		for _, part := range r.parts {
			dst = append(dst, part.text...)
			if part.group >= 0 {
				dst = append(dst, text[groups[part.group].Start:groups[part.group].End]...)
			}
		}
	}
	return append(dst, text[done:]...), err
}
