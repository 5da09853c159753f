package unicode15

import (
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

var (
	unassigned = sync.OnceValue(func() *unicode.RangeTable { return Category("Cn") })
	letters    = sync.OnceValue(func() *unicode.RangeTable { return Category("L") })
)

// AppendNormal appends text in a normal form.
//
// Package norm follows the toolchain. But Unicode never changes the normal form of characters that it
// has assigned, so it is enough to keep those that are newer than 15.0 away from it.
func AppendNormal(dst []byte, form norm.Form, text []byte) []byte {
	const firstUnassigned = 0x378
	start := 0
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRune(text[at:])
		if r >= firstUnassigned && unicode.Is(unassigned(), r) {
			dst = appendRun(dst, form, text[start:at])
			dst = append(dst, text[at:at+size]...)
			start = at + size
		}
		at += size
	}
	return appendRun(dst, form, text[start:])
}

// appendRun is form.Append, but does not join text to what dst ends with.
func appendRun(dst []byte, form norm.Form, text []byte) []byte {
	if form.QuickSpan(text) == len(text) {
		return append(dst, text...)
	}
	return append(dst, form.Append(dst[len(dst):], text...)...)
}

// A Folder removes accents. Its zero value is ready.
type Folder struct{ apart, bare []byte }

var unstroked = map[rune]byte{'ø': 'o', 'Ø': 'O', 'ł': 'l', 'Ł': 'L', 'đ': 'd', 'Đ': 'D', 'ħ': 'h', 'Ħ': 'H', 'ŧ': 't', 'Ŧ': 'T'}

// Fold returns text in NFC, without the accents and strokes of its letters. The result lasts until the next call.
func (f *Folder) Fold(text []byte) []byte {
	const firstAccent, lastAccent = 0x300, 0x36F
	f.apart = AppendNormal(f.apart[:0], norm.NFD, text)
	f.bare = f.bare[:0]
	base := rune(0) // the last character that is no accent
	for rest := f.apart; len(rest) > 0; {
		r, size := utf8.DecodeRune(rest)
		switch {
		case r < utf8.RuneSelf:
			f.bare = append(f.bare, byte(r))
			base = r
		case firstAccent <= r && r <= lastAccent:
			if !unicode.Is(letters(), base) { // ≠ must not become =
				f.bare = append(f.bare, rest[:size]...)
			}
		case unstroked[r] != 0:
			f.bare = append(f.bare, unstroked[r])
			base = r
		default:
			f.bare = append(f.bare, rest[:size]...)
			base = r
		}
		rest = rest[size:]
	}
	f.apart = AppendNormal(f.apart[:0], norm.NFC, f.bare)
	return f.apart
}
