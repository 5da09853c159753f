// Package javaregex matches the patterns of Java 17's java.util.regex against UTF-8 text.
//
// A pattern is compiled for a backtracking machine or, if it is one class of characters or a plain
// chain of them, run from tables. What cannot keep Java's meaning is refused. Unlike Java, it follows
// Unicode 15, and never looks between the halves of a surrogate pair. An invalid byte matches as U+FFFD.
package javaregex

import (
	"errors"
	"fmt"
	"math"
	"unicode/utf8"
)

// A Pattern is a compiled pattern. It is safe for concurrent use.
type Pattern struct {
	referable []bool // by group
	names     map[string]int

	steps   int      // that a search may take, beside those for each byte of its text
	program *program // nil if there is a class
	chain   chain    // stands in for the program on short ASCII text, unless it is nil

	class set
	ascii [utf8.RuneSelf]bool // the start of class
	run   bool
}

// Compile returns the pattern, or says why it is malformed or not supported.
func Compile(pattern string) (*Pattern, error) {
	p := parser{rest: unquote(pattern), budget: maxBudget, referable: []bool{true}, names: map[string]int{}}
	whole := p.alternatives()
	if p.rest != "" {
		p.fail(`a ) closes nothing; write \) for the character`)
	}
	if p.err != nil {
		return nil, fmt.Errorf("pattern %.80q: %w", pattern, p.err)
	}
	compiled := &Pattern{referable: p.referable, names: p.names, class: whole.class, run: whole.run}
	if whole.class != nil {
		for r := range compiled.ascii {
			compiled.ascii[r] = whole.class.has(rune(r))
		}
		return compiled, nil
	}
	compiled.chain = newChain(whole)
	compiled.steps = baseSteps
	compiled.program = newProgram(whole.node, len(p.referable))
	return compiled, nil
}

// CheckGroup returns an error unless [Pattern.Find] can tell what a group captures.
func (p *Pattern) CheckGroup(group int) error {
	switch {
	case group >= len(p.referable):
		return fmt.Errorf("there is no group %d; the pattern's last is %d", group, len(p.referable)-1)
	case !p.referable[group]:
		return fmt.Errorf("group %d is %s, where capturing is not supported", group, unreferable)
	}
	return nil
}

// A Span is a part of a text, in bytes.
type Span struct{ Start, End int }

// Scratch is the memory for one search at a time. What a search returns lasts until the next.
type Scratch struct {
	spans   []Span
	machine machine
}

// errTooHard is the error of a search that reaches the limit on its steps or its memory.
var errTooHard = errors.New("the pattern backtracks too much on this text; " +
	"avoid nested repeats such as (a+)+, or make them possessive, as in a++")

// Find returns where groups 0 to last are in each of the first matches in text, or in all if
// matches is negative. A group that takes no part in a match is empty.
func (p *Pattern) Find(s *Scratch, text []byte, last, matches int) ([]Span, error) {
	s.spans = s.spans[:0]
	if p.class != nil {
		s.spans = p.appendRuns(s.spans, text, matches)
		return s.spans, nil
	}
	if p.chain != nil && suitsChain(text) {
		s.spans = p.chain.appendMatches(s.spans, text, last, matches)
		return s.spans, nil
	}
	var finished bool
	s.spans, finished = s.machine.appendMatches(s.spans, p.program, text, last, matches, p.steps+stepsPerByte*min(len(text), math.MaxInt/2/stepsPerByte))
	if !finished {
		return nil, errTooHard
	}
	return s.spans, nil
}

func (p *Pattern) appendRuns(spans []Span, text []byte, matches int) []Span {
	for end := 0; len(spans) != matches; {
		start := p.skip(text, end, false)
		if start == len(text) {
			break
		}
		_, size := utf8.DecodeRune(text[start:])
		end = start + size
		if p.run {
			end = p.skip(text, end, true)
		}
		spans = append(spans, Span{start, end})
	}
	return spans
}

// skip passes over the characters that are in the class, or over those that are not.
func (p *Pattern) skip(text []byte, i int, inClass bool) int {
	for i < len(text) {
		if b := text[i]; b < utf8.RuneSelf {
			if p.ascii[b] != inClass {
				break
			}
			i++
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		if p.class.has(r) != inClass {
			break
		}
		i += size
	}
	return i
}

// Split returns the parts of text between matches, as Java's split does: an empty match at the
// start makes no part, and if anything matched, empty parts at the end are dropped.
func (p *Pattern) Split(s *Scratch, text []byte) ([]Span, error) {
	matches, err := p.Find(s, text, 0, -1)
	parts, start := matches[:0], 0
	for _, match := range matches {
		if match.End > 0 {
			parts = append(parts, Span{start, match.Start})
			start = match.End
		}
	}
	parts = append(parts, Span{start, len(text)})
	for start > 0 && len(parts) > 0 && parts[len(parts)-1].Start == parts[len(parts)-1].End {
		parts = parts[:len(parts)-1]
	}
	s.spans = parts
	return parts, err
}
