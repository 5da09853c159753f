package javacase

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/stagecraft/stagecraft/feature/internal/unicode15"
)

// LowerIn returns [AppendLower] for a language. Only "tr", "az" and "lt" have rules of their own.
func LowerIn(language string) func(dst, text []byte) []byte {
	switch language {
	case "tr", "az":
		return func(dst, text []byte) []byte { return appendLowerFrom(dst, text, 0, turkish) }
	case "lt":
		return func(dst, text []byte) []byte { return appendLowerFrom(dst, text, 0, lithuanian) }
	}
	return AppendLower
}

const dotAbove = '\u0307'

// turkish pairs I with ı, and İ, composed or not, with i.
func turkish(dst, text []byte, r rune, start, end int) ([]byte, bool) {
	switch r {
	case 'İ':
		return append(dst, 'i'), true
	case 'I':
		if after, _ := skipLowMarks(text[end:], forwards); after != dotAbove {
			return append(dst, "ı"...), true
		}
	case dotAbove:
		before, _ := skipLowMarks(text[:start], backwards)
		return dst, before == 'I'
	}
	return dst, false
}

// lithuanian keeps the dot of an i or j under an accent.
func lithuanian(dst, text []byte, r rune, start, end int) ([]byte, bool) {
	switch r {
	case 'Ì', 'Í', 'Ĩ':
		accent := norm.NFD.Properties(text[start:]).Decomposition()[1:]
		return append(append(dst, "i\u0307"...), accent...), true
	case 'I', 'J', 'Į':
		if _, isAbove := skipLowMarks(text[end:], forwards); isAbove {
			return utf8.AppendRune(utf8.AppendRune(dst, unicode15.Cases().Lower(r)), dotAbove), true
		}
	}
	return dst, false
}

// skipLowMarks returns the first character that is a mark above, or is no combining mark.
func skipLowMarks(text []byte, d direction) (r rune, isAbove bool) {
	const above = 230
	for len(text) > 0 {
		r, text = d.next(text)
		if !unicode.Is(wordClasses().mark, r) {
			return r, false
		}
		// Unicode never changes the combining class of a character that it has assigned.
		if class := norm.NFD.PropertiesString(string(r)).CCC(); class == 0 || class == above {
			return r, class == above
		}
	}
	return 0, false
}
