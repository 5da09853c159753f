package unicode15

import (
	_ "embed" // for the table
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// cases has a line for each character that has another case: its code point, its lower case, its
// upper case and then, if they differ from that, the characters of its full upper case.
//
//go:embed cases.txt
var cases string

// A CaseTable gives the other cases of any character.
type CaseTable struct {
	cased []rune
	pages [unicode.MaxRune>>8 + 1]*[256]mapping // nil for a page without cases
}

type mapping struct {
	toLower, toUpper rune   // what to add to the code point
	fullUpper        string // empty unless it is several characters
}

// Cases returns the table of cases, which it reads on the first call.
var Cases = sync.OnceValue(func() *CaseTable {
	table := new(CaseTable)
	for line := range strings.Lines(cases) {
		fields := strings.Fields(line)
		r := parseHex(fields[0])
		m := mapping{toLower: parseHex(fields[1]) - r, toUpper: parseHex(fields[2]) - r}
		for _, field := range fields[3:] {
			m.fullUpper += string(parseHex(field))
		}
		if table.pages[r>>8] == nil {
			table.pages[r>>8] = new([256]mapping)
		}
		table.pages[r>>8][byte(r)] = m
		table.cased = append(table.cased, r)
	}
	return table
})

var unchanged mapping

func (t *CaseTable) of(r rune) *mapping {
	if page := t.pages[r>>8]; page != nil {
		return &page[byte(r)]
	}
	return &unchanged
}

// Cased returns the characters that have another case, in order. The caller must not change them.
func (t *CaseTable) Cased() []rune { return t.cased }

// Lower returns the one character that is r in lower case.
func (t *CaseTable) Lower(r rune) rune { return r + t.of(r).toLower }

// Upper returns the one character that is r in upper case.
func (t *CaseTable) Upper(r rune) rune { return r + t.of(r).toUpper }

// AppendUpper appends text in upper case by the full rules, so ß gives SS. Invalid bytes stay.
func (t *CaseTable) AppendUpper(dst, text []byte) []byte {
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		switch m := t.of(r); {
		case m.fullUpper != "":
			dst = append(dst, m.fullUpper...)
		case r == utf8.RuneError:
			dst = append(dst, text[:size]...)
		default:
			dst = utf8.AppendRune(dst, r+m.toUpper)
		}
		text = text[size:]
	}
	return dst
}
