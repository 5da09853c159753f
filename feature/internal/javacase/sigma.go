package javacase

import (
	"strings"
	"unicode"
)

// hasCased reports whether the word of a sigma has a cased letter in text, which adjoins the sigma
// and is read away from it. Java's words are not Unicode's: they run on over digits, and over one
// hyphen or the like between two letters.
func hasCased(text []byte, d direction) bool {
	const softHyphen = 0xAD
	var inNumber, joined, marked bool
	for len(text) > 0 {
		var r rune
		r, text = d.next(text)
		isDigit := unicode.IsNumber(r)
		switch {
		case isDigit || isWordLetter(r):
			if joined && isDigit != inNumber {
				return false
			}
			if r >= 0x2B0 && unicode.In(r, unicode.Other_Lowercase, unicode.Other_Uppercase) || unicode.In(r, unicode.Ll, unicode.Lu, unicode.Lt) {
				return true
			}
			inNumber, joined, marked = isDigit, false, false
		case r != softHyphen && unicode.Is(unicode.Cf, r):
		case unicode.In(r, unicode.Mn, unicode.Me) && (!joined || d == backwards):
			marked = true
		case joined || marked && d == backwards: // a mark needs a letter or digit to be on
			return false
		case inNumber && strings.ContainsRune("\"',.\u066B", r):
			joined = true
		case !inNumber && (unicode.In(r, unicode.Pd, unicode.Pc) || strings.ContainsRune("\"'.\u00AD\u2027", r)):
			joined = true
		default:
			return false
		}
	}
	return false
}

func isWordLetter(r rune) bool {
	isKanjiOrKana := r == 0x3005 || 0x3041 <= r && r <= 0x30FE || 0x4E00 <= r && r <= 0x9FA5 || 0xF900 <= r && r <= 0xFA2D
	return !isKanjiOrKana && (unicode.IsLetter(r) || unicode.Is(unicode.Mc, r))
}
