package javaregex

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// The flags of a pattern, in the order of flagLetters.
type flags uint8

const (
	ignoreCase flags = 1 << iota
	unixLines
	multiline
	dotAll
	unicodeCase
	comments
	unicodeClasses

	flagLetters = "idmsuxU"
)

// end is what a scanner reads past the end of the pattern.
const end rune = -1

// A scanner reads a pattern. It keeps its first error, and is at the end from then on.
type scanner struct {
	rest  string
	flags flags
	err   error
}

func (s *scanner) fail(format string, args ...any) {
	s.rest = ""
	if s.err == nil {
		s.err = fmt.Errorf(format, args...)
	}
}

// take consumes the next character, even if it is a space or starts a comment.
func (s *scanner) take() rune {
	r, size := utf8.DecodeRuneInString(s.rest)
	s.rest = s.rest[size:]
	if size == 0 {
		return end
	}
	return r
}

// peek returns the next character that counts.
func (s *scanner) peek() rune {
	for s.flags&comments != 0 {
		s.rest = strings.TrimLeft(s.rest, " \t\n\v\f\r")
		if !strings.HasPrefix(s.rest, "#") {
			break
		}
		lineEnds := s.lineEnds()
		s.rest = strings.TrimLeftFunc(s.rest, func(r rune) bool { return !lineEnds.has(r) })
	}
	ahead := *s
	return ahead.take()
}

// skipsAfter reports whether token, which comes next, is followed by characters that do not count.
func (s *scanner) skipsAfter(token string) bool {
	ahead := *s
	ahead.rest = s.rest[len(token):]
	ahead.peek()
	return len(ahead.rest) < len(s.rest)-len(token)
}

// accept consumes token if it comes next.
func (s *scanner) accept(token string) (found bool) {
	s.peek()
	s.rest, found = strings.CutPrefix(s.rest, token)
	return found
}

// until consumes the text up to a closing character, and that too.
func (s *scanner) until(closing string) string {
	text, rest, found := strings.Cut(s.rest, closing)
	s.rest = rest
	if !found {
		s.fail("a %s is missing", closing)
	}
	return text
}

func (s *scanner) lineEnds() set {
	if s.flags&unixLines != 0 {
		return anyOf("\n")
	}
	return anyOf("\n\r\u0085\u2028\u2029")
}

// unquote spells each character between \Q and \E as an escape.
func unquote(pattern string) string {
	var plain []byte
	for {
		before, after, found := strings.Cut(pattern, `\`)
		plain = append(plain, before...)
		switch {
		case !found:
			return string(plain)
		case strings.HasPrefix(after, "Q"):
			var quoted string
			quoted, pattern, _ = strings.Cut(after[1:], `\E`)
			for _, r := range quoted {
				plain = fmt.Appendf(plain, `\x{%X}`, r)
			}
		default:
			escaped := min(1, len(after))
			plain = append(append(plain, '\\'), after[:escaped]...)
			pattern = after[escaped:]
		}
	}
}
