// Package display makes users' text safe and measurable in a terminal.
package display

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// Escape spells control characters, direction overrides and invalid UTF-8 as Go escapes.
func Escape(text string) string {
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 || unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			quoted := strconv.QuoteToASCII(text[:size])
			out.WriteString(quoted[1 : len(quoted)-1])
		} else {
			out.WriteString(text[:size])
		}
		text = text[size:]
	}
	return out.String()
}

// Width returns the terminal cells that escaped text fills.
func Width(text string) int { return uniseg.StringWidth(text) }

// Fit escapes text and, if it is wider than width cells, cuts it between characters and adds "...".
func Fit(text string, width int) string {
	const ellipsis, maxBytesPerCell = "...", 64
	cut := len(text)/maxBytesPerCell > width
	if cut {
		text = strings.ToValidUTF8(text[:width*maxBytesPerCell], "\uFFFD")
	}
	text = Escape(text)
	if !cut && Width(text) <= width {
		return text
	}
	end, room := 0, width-len(ellipsis)
	for characters := uniseg.NewGraphemes(text); characters.Next() && characters.Width() <= room; {
		room -= characters.Width()
		_, end = characters.Positions()
	}
	return text[:end] + ellipsis
}
