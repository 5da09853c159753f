// Package javaregex matches the patterns of Java 17's java.util.regex against UTF-8 text.
//
// A pattern is translated for a backtracking engine or, if it is one class of characters or a plain
// chain of them, run from tables. What cannot be translated is refused. Unlike Java, it follows
// Unicode 15, and never looks between the halves of a surrogate pair. An invalid byte matches
// as U+FFFD.
package javaregex

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2"
)

// Limits on the search for one match.
const (
	searchTime    = 3 * time.Second
	searchEntries = 1 << 23 // of the backtracking stack
)

// A Pattern is a compiled pattern. It is safe for concurrent use.
type Pattern struct {
	referable []bool // by group
	names     map[string]int

	anyText, asciiText *regexp2.Regexp // nil if there is a class
	chain              chain           // stands in for them on short ASCII text, unless it is nil

	class set
	ascii [utf8.RuneSelf]bool // the start of class
	run   bool
}

// Java's \b takes letters and digits of any script for word characters, with the marks that follow
// them. The engine's own agrees on ASCII, and is faster.
var exactBoundaries = sync.OnceValue(func() *strings.Replacer {
	base, mark := fromClasses("L", "Nd").String(), fromClasses("Mn").String()
	behind := "_|" + base + mark + "*"
	ahead := "_|" + base + "|" + mark + "(?<=" + base + mark + "+)"
	return strings.NewReplacer(`\b`, spellBoundary(behind, ahead, false), `\B`, spellBoundary(behind, ahead, true))
})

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
	var err error
	compiled.asciiText, err = engine(whole.text)
	compiled.anyText = compiled.asciiText
	if exact := exactBoundaries().Replace(whole.text); err == nil && exact != whole.text {
		compiled.anyText, err = engine(exact)
	}
	return compiled, err
}

func engine(translated string) (*regexp2.Regexp, error) {
	re, err := regexp2.Compile(translated, regexp2.OptionMaxBacktrackingStackSize(searchEntries))
	if err != nil {
		return nil, fmt.Errorf("the pattern is not supported: %.200w", err)
	}
	re.MatchTimeout = searchTime
	return re, nil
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
	spans  []Span
	runes  []rune
	starts []int // of each rune and of the end; empty for ASCII
}

// ErrTooHard is wrapped by the error of a search that reaches a limit on time or memory.
var ErrTooHard = errors.New("the pattern backtracks too much on this text")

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
	re := p.asciiText
	s.decode(text)
	if len(s.starts) > 0 {
		re = p.anyText
	}
	err := re.FindRunesMatches(s.runes, 0, func(match regexp2.MatchView) bool {
		for group := range last + 1 {
			start, length, _ := match.GroupRange(group)
			if len(s.starts) > 0 {
				s.spans = append(s.spans, Span{s.starts[start], s.starts[start+length]})
			} else {
				s.spans = append(s.spans, Span{start, start + length})
			}
		}
		matches--
		return matches != 0
	})
	if err != nil {
		return nil, fmt.Errorf("%w (%w); avoid nested repeats such as (a+)+, or make them possessive, as in a++", ErrTooHard, err)
	}
	return s.spans, nil
}

func (s *Scratch) decode(text []byte) {
	runes := slices.Grow(s.runes[:0], len(text))[:len(text)]
	starts := s.starts[:0]
	var all byte
	for i, b := range text {
		runes[i] = rune(b)
		all = all | b
	}
	if all >= utf8.RuneSelf {
		runes = runes[:0]
		for start := 0; start < len(text); {
			r, size := utf8.DecodeRune(text[start:])
			runes = append(runes, r)
			starts = append(starts, start)
			start = start + size
		}
		starts = append(starts, len(text))
	}
	s.runes, s.starts = runes, starts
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
