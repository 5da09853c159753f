package feature

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"github.com/stagecraft/stagecraft/feature/internal/javacase"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/index"
	"github.com/stagecraft/stagecraft/params"
)

// A stopWordFilter settles most tokens by their first bytes and without branching, as no processor
// can predict where the next stop word comes. It looks up only the rest.
type stopWordFilter struct {
	words  index.Texts
	lower  func(dst, text []byte) []byte // nil if case matters
	likely [1 << 14]uint8                // by print: 0 if no stop word has it, else a place in short
	short  shortWords
}

// shortWords holds the codes of stop words, and 0, which is no code, in its other places.
type shortWords [256]uint64

type stopWordScratch struct {
	lowered        []byte
	rows, doubtful []int
}

// wordMarks takes a word's size and the 8 bytes from its start. Its print is a hash whatever its case,
// and 0 unless those of its bytes are ASCII. Its code is its own if it has under 8 bytes.
func wordMarks(start uint64, size int) (wordPrint, code uint64) {
	size = 8 + (size-8)&((size-8)>>63) // min would branch
	start &= wordMasks[size&15]
	wordPrint = (start | 0x2020202020202020) * 0x9E3779B97F4A7C15 >> 50
	ascii := uint64(int64(start&0x8080808080808080>>1-1) >> 63)
	return wordPrint & ascii, start<<8 | uint64(size+1)
}

var wordMasks = [16]uint64{0, 1<<8 - 1, 1<<16 - 1, 1<<24 - 1, 1<<32 - 1, 1<<40 - 1, 1<<48 - 1, 1<<56 - 1, 1<<64 - 1}

// firstBytes returns up to 8 bytes of text.
func firstBytes(text []byte) uint64 {
	var padded [8]byte
	copy(padded[:], text)
	return binary.LittleEndian.Uint64(padded[:])
}

func newStopWordFilter(p params.Set) *stopWordFilter {
	const noPlace = math.MaxUint8
	f, places := new(stopWordFilter), uint8(0)
	if !CaseSensitive.Get(p) {
		f.lower = javacase.LowerIn(Locale.Get(p))
	}
	f.likely[0] = noPlace
	for _, word := range StopWords.Get(p) {
		key := colbuf.AsBytes(word)
		if f.lower != nil {
			key = f.lower(nil, key)
		}
		f.words.Add(key)
		// In some locales an ASCII capital becomes a letter that is not ASCII.
		for _, form := range [][]byte{key, bytes.ReplaceAll(key, []byte("ı"), []byte("I"))} {
			wordPrint, code := wordMarks(firstBytes(form), len(form))
			switch {
			case f.likely[wordPrint] != 0:
			case len(form) < 8 && places+1 < noPlace && f.has(new(stopWordScratch), form):
				places++
				f.likely[wordPrint], f.short[places] = places, code
			default:
				f.likely[wordPrint] = noPlace
			}
		}
	}
	return f
}

func (f *stopWordFilter) has(s *stopWordScratch, token []byte) bool {
	if f.lower != nil && !javacase.IsPlain(token) {
		s.lowered = f.lower(s.lowered[:0], token)
		token = s.lowered
	}
	return f.words.Find(token) >= 0
}

var noShortWords shortWords

func (f *stopWordFilter) appendKept(s *stopWordScratch, out, in *colbuf.Column, row int) {
	if in.IsNull(row) {
		out.AppendNull()
		return
	}
	tokens, short := in.Child(0), &f.short
	if tokens.HasNulls() { // a null's bytes mean nothing
		short = &noShortWords
	}
	start, end := in.Span(row)
	s.rows, s.doubtful = slices.Grow(s.rows[:0], end-start), slices.Grow(s.doubtful[:0], end-start)
	text, bounds := tokens.Texts()
	kept, doubts := f.screen(s.rows[:end-start], s.doubtful[:end-start], short, text, bounds, start)
	rows, found := s.rows[:kept], false
	for _, k := range s.doubtful[:doubts] {
		if f.has(s, tokens.Bytes(rows[k])) && !tokens.IsNull(rows[k]) {
			rows[k], found = -1, true
		}
	}
	if found {
		rows = slices.DeleteFunc(rows, func(row int) bool { return row < 0 })
	}
	out.Child(0).AppendTexts(tokens, rows)
	out.EndRow()
}

// screen lists in rows those of as many tokens, from first on, that are not in short. It lists in
// doubtful which of these may still be stop words.
func (f *stopWordFilter) screen(rows, doubtful []int, short *shortWords, text []byte, bounds []int, first int) (kept, doubts int) {
	doubtful, at := doubtful[:len(rows)], bounds[first]
	for i, end := range bounds[first+1:][:len(rows)] {
		var start uint64
		if at+8 <= len(text) {
			start = binary.LittleEndian.Uint64(text[at : at+8])
		} else {
			start = firstBytes(text[at:])
		}
		wordPrint, code := wordMarks(start, end-at)
		place := f.likely[wordPrint%uint64(len(f.likely))]
		unsure := oneIf(short[place] != code)
		rows[kept], doubtful[doubts] = first+i, kept
		kept, doubts, at = kept+unsure, doubts+unsure&oneIf(place != 0), end
	}
	return kept, doubts
}
