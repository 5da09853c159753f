package javacase

import (
	"strings"
	"sync"
	"unicode"

	"github.com/stagecraft/stagecraft/feature/internal/unicode15"
)

// hasCased reports whether the word of a sigma has a cased letter in text, which adjoins the sigma
// and is read away from it. Java's words are not Unicode's: they run on over digits, and over one
// hyphen or the like between two letters.
func hasCased(text []byte, d direction) bool {
	const softHyphen = 0xAD
	is := wordClasses()
	var inNumber, joined, marked bool
	for len(text) > 0 {
		var r rune
		r, text = d.next(text)
		isDigit := unicode.Is(is.number, r)
		switch {
		case isDigit || isWordLetter(is, r):
			if joined && isDigit != inNumber {
				return false
			}
			if r >= 0x2B0 && unicode.In(r, is.otherCased...) || unicode.In(r, is.cased...) {
				return true
			}
			inNumber = isDigit
			joined = false
			marked = false
		case r != softHyphen && unicode.Is(is.format, r):
		case unicode.In(r, is.nonSpacing...) && (!joined || d == backwards):
			marked = true
		case joined || marked && d == backwards: // a mark needs a letter or digit to be on
			return false
		case inNumber && strings.ContainsRune("\"',.\u066B", r):
			joined = true
		case !inNumber && (unicode.In(r, is.joining...) || strings.ContainsRune("\"'.\u00AD\u2027", r)):
			joined = true
		default:
			return false
		}
	}
	return false
}

func isWordLetter(is *classes, r rune) bool {
	isKanjiOrKana := r == 0x3005 || 0x3041 <= r && r <= 0x30FE || 0x4E00 <= r && r <= 0x9FA5 || 0xF900 <= r && r <= 0xFA2D
	return !isKanjiOrKana && unicode.In(r, is.letter...)
}

// classes are the kinds of characters that decide where a word ends.
type classes struct {
	number, format, mark                           *unicode.RangeTable
	letter, cased, otherCased, nonSpacing, joining []*unicode.RangeTable
}

var wordClasses = sync.OnceValue(func() *classes {
	anyOf := func(names ...string) (tables []*unicode.RangeTable) {
		for _, name := range names {
			tables = append(tables, unicode15.Class(name))
		}
		return tables
	}
	return &classes{
		number: unicode15.Class("N"), format: unicode15.Class("Cf"), mark: unicode15.Class("M"),
		letter: anyOf("L", "Mc"), cased: anyOf("Ll", "Lu", "Lt"), otherCased: anyOf("Other_Lowercase", "Other_Uppercase"),
		nonSpacing: anyOf("Mn", "Me"), joining: anyOf("Pd", "Pc"),
	}
})
