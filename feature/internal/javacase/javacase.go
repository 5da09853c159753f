// Package javacase changes the case of UTF-8 text as Java's String does, by Unicode 15.
// Invalid bytes stay as they are.
package javacase

import (
	"encoding/binary"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/stagecraft/stagecraft/feature/internal/unicode15"
)

const (
	eachByte = 0x0101010101010101
	highBits = 0x80 * eachByte
)

// capitals sets the high bit of each byte that is from A to Z, in a word of ASCII.
func capitals(word uint64) uint64 { return letters(word, 'A') }

// letters is like capitals for the 26 letters from a.
func letters(word, a uint64) uint64 {
	return (word + (0x80-a)*eachByte) &^ (word + (0x80-a-26)*eachByte) & highBits
}

// IsShortASCII is a fast test that text is ASCII. It reads 16 bytes of text's capacity, so it is
// false for longer text and for less capacity.
func IsShortASCII(text []byte) bool {
	if len(text) > 16 || cap(text) < 16 {
		return false
	}
	words := (*[16]byte)(text[:16])
	mask := &prefixMasks[len(text)]
	return (binary.LittleEndian.Uint64(words[:])&mask[0]|binary.LittleEndian.Uint64(words[8:])&mask[1])&highBits == 0
}

// IsPlain is a fast test that text is ASCII without capitals, which no locale changes in
// lower-casing. Like [IsShortASCII], it is false for text that it cannot read as 16 bytes.
func IsPlain(text []byte) bool {
	if len(text) > 16 || cap(text) < 16 {
		return false
	}
	words := (*[16]byte)(text[:16])
	mask := &prefixMasks[len(text)]
	low, high := binary.LittleEndian.Uint64(words[:])&mask[0], binary.LittleEndian.Uint64(words[8:])&mask[1]
	return (low|high)&highBits|capitals(low)|capitals(high) == 0
}

var prefixMasks = func() (m [17][2]uint64) {
	for n := range m {
		m[n] = [2]uint64{1<<(8*n) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return m
}()

// AppendLower appends text in lower case, by the rules of no particular language.
func AppendLower(dst, text []byte) []byte {
	dst, done := appendSwapped(dst, text, 'A')
	if done == len(text) {
		return dst
	}
	return appendLowerFrom(dst, text, done, nil)
}

// AppendUpper appends text in upper case, by the full rules of no particular language.
func AppendUpper(dst, text []byte) []byte {
	dst, done := appendSwapped(dst, text, 'a')
	if done == len(text) {
		return dst
	}
	return unicode15.Cases().AppendUpper(dst, text[done:])
}

// appendSwapped appends the first n bytes of text, with the case of the 26 letters from a changed.
// Those bytes are ASCII, and are all of text if it is. It takes eight bytes at a time.
func appendSwapped(dst, text []byte, a uint64) (_ []byte, n int) {
	dst = slices.Grow(dst, len(text))
	room := dst[len(dst):][:len(text)]
	order := binary.LittleEndian
	switch last := len(text) - 4; {
	case len(text) >= 8:
		for n < len(text) {
			at := min(n, len(text)-8) // the last word may overlap the one before
			word := order.Uint64(text[at:])
			if word&highBits != 0 {
				break
			}
			order.PutUint64(room[at:], word^letters(word, a)>>2)
			n = at + 8
		}
	case last >= 0:
		if word := uint64(order.Uint32(text)) | uint64(order.Uint32(text[last:]))<<32; word&highBits == 0 {
			word, n = word^letters(word, a)>>2, len(text)
			order.PutUint32(room, uint32(word))
			order.PutUint32(room[last:], uint32(word>>32))
		}
	default:
		for ; n < len(text) && text[n] < utf8.RuneSelf; n++ {
			room[n] = text[n] ^ byte(letters(uint64(text[n]), a)>>2)
		}
	}
	return dst[:len(dst)+n], n
}

// A tailoring appends a language's own form of r, which is text[start:end], if it has one.
type tailoring func(dst, text []byte, r rune, start, end int) ([]byte, bool)

func appendLowerFrom(dst, text []byte, i int, tailor tailoring) []byte {
	table := lowerTable()
	for size := 0; i < len(text); i += size {
		r, width := rune(text[i]), 1
		if 0xC2 <= r && r < 0xE0 && i+1 < len(text) && text[i+1]&0xC0 == 0x80 { // most alphabets take two bytes
			r, width = r&0x1F<<6|rune(text[i+1]&0x3F), 2
		} else if r >= utf8.RuneSelf {
			r, width = utf8.DecodeRune(text[i:])
		}
		size = width
		if tailor != nil {
			var done bool
			dst, done = tailor(dst, text, r, i, i+size)
			if done {
				continue
			}
		}
		switch {
		case r < utf8.RuneSelf:
			dst = append(dst, byte(r+rune(table[r])))
		case size == 1:
			dst = append(dst, text[i])
		case r == 'İ':
			dst = append(dst, "i\u0307"...)
		case r == 'Σ' && hasCased(text[:i], backwards) && !hasCased(text[i+size:], forwards):
			dst = append(dst, "ς"...)
		case int(r) < len(table):
			if lower := uint16(r) + table[r]; 0x80 <= lower && lower < 0x800 {
				dst = append(dst, 0xC0|byte(lower>>6), 0x80|byte(lower)&0x3F)
			} else {
				dst = utf8.AppendRune(dst, rune(lower))
			}
		default:
			dst = utf8.AppendRune(dst, unicode15.Cases().Lower(r))
		}
	}
	return dst
}

// lowerTable holds what lower-casing adds to each code point of the first plane, modulo 2^16.
var lowerTable = sync.OnceValue(func() *[1 << 16]uint16 {
	table := new([1 << 16]uint16)
	cases := unicode15.Cases()
	for _, r := range cases.Cased() {
		if int(r) < len(table) {
			table[r] = uint16(cases.Lower(r) - r)
		}
	}
	return table
})

// A direction is the order in which a text is read.
type direction bool

const forwards, backwards direction = true, false

func (d direction) next(text []byte) (r rune, rest []byte) {
	if d == forwards {
		r, size := utf8.DecodeRune(text)
		return r, text[size:]
	}
	r, size := utf8.DecodeLastRune(text)
	return r, text[:len(text)-size]
}
