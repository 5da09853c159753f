package text

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"github.com/stagecraft/stagecraft/feature/internal/javacase"
	"github.com/stagecraft/stagecraft/feature/internal/kernel"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/index"
	"github.com/stagecraft/stagecraft/pipeline"
)

// RemoveStopWords returns the kernel that drops the given words from each column of tokens. Unless
// caseSensitive, it compares both in the lower case of the locale.
func RemoveStopWords(words []string, caseSensitive bool, locale string) pipeline.Kernel {
	filter := newStopWordFilter(words, caseSensitive, locale)
	return func(c *pipeline.Chunk) error {
		s := pipeline.Scratch[stopWordScratch](c)
		for i, in := range colbuf.All(c.In) {
			for row := range c.Len {
				filter.appendKept(s, colbuf.Of(c.Out[i]), in, row)
			}
		}
		return nil
	}
}

// A stopWordFilter drops stop words. It decides most tokens from their first 8 bytes, without a
// branch, because the processor cannot predict where the next stop word comes. A token whose
// fingerprint no stop word has is kept, and one whose code is in short is dropped. Only the rest
// are lower-cased and looked up.
type stopWordFilter struct {
	words  index.Texts
	lower  func(dst, text []byte) []byte // nil if case matters
	likely [1 << 14]uint8                // by fingerprint: 0 if no stop word has it, else a place in short
	short  shortWords
}

// shortWords holds the codes of stop words, and 0, which is no code, in its other places.
type shortWords [256]uint64

type stopWordScratch struct {
	lowered        []byte
	rows, doubtful []int
}

// wordMarks takes a word's size and the 8 bytes from its start. The fingerprint is a hash of those
// bytes that ignores ASCII case, or 0 if they are not all ASCII. The code holds the bytes and the
// size, so no two words of under 8 bytes share one.
func wordMarks(start uint64, size int) (fingerprint, code uint64) {
	size = 8 + (size-8)&((size-8)>>63) // min would branch
	start &= wordMasks[size&15]
	fingerprint = (start | 0x2020202020202020) * 0x9E3779B97F4A7C15 >> 50
	ascii := uint64(int64(start&0x8080808080808080>>1-1) >> 63)
	return fingerprint & ascii, start<<8 | uint64(size+1)
}

var wordMasks = [16]uint64{0, 1<<8 - 1, 1<<16 - 1, 1<<24 - 1, 1<<32 - 1, 1<<40 - 1, 1<<48 - 1, 1<<56 - 1, 1<<64 - 1}

// firstBytes returns up to 8 bytes of text.
func firstBytes(text []byte) uint64 {
	var padded [8]byte
	copy(padded[:], text)
	return binary.LittleEndian.Uint64(padded[:])
}

func newStopWordFilter(words []string, caseSensitive bool, locale string) *stopWordFilter {
	const noPlace = math.MaxUint8
	f, places := new(stopWordFilter), uint8(0)
	if !caseSensitive {
		f.lower = javacase.LowerIn(locale)
	}
	f.likely[0] = noPlace
	for _, word := range words {
		key := colbuf.AsBytes(word)
		if f.lower != nil {
			key = f.lower(nil, key)
		}
		f.words.Add(key)
		// In some locales an ASCII capital becomes a letter that is not ASCII.
		for _, form := range [][]byte{key, bytes.ReplaceAll(key, []byte("ı"), []byte("I"))} {
			fingerprint, code := wordMarks(firstBytes(form), len(form))
			switch {
			case f.likely[fingerprint] != 0:
			case len(form) < 8 && places+1 < noPlace && f.has(new(stopWordScratch), form):
				places++
				f.likely[fingerprint], f.short[places] = places, code
			default:
				f.likely[fingerprint] = noPlace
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
			rows[k] = -1
			found = true
		}
	}
	if found {
		rows = slices.DeleteFunc(rows, func(row int) bool { return row < 0 })
	}
	out.Child(0).AppendTexts(tokens, rows)
	out.EndRow()
}

// screen looks at len(rows) tokens, from first on. It fills rows with those that are not in short,
// and doubtful with the positions in rows of those that may still be stop words. It returns how many
// of each there are.
func (f *stopWordFilter) screen(rows, doubtful []int, short *shortWords, text []byte, bounds []int, first int) (kept, doubts int) {
	doubtful, at := doubtful[:len(rows)], bounds[first]
	for i, end := range bounds[first+1:][:len(rows)] {
		var start uint64
		if at+8 <= len(text) {
			start = binary.LittleEndian.Uint64(text[at : at+8])
		} else {
			start = firstBytes(text[at:])
		}
		fingerprint, code := wordMarks(start, end-at)
		place := f.likely[fingerprint%uint64(len(f.likely))]
		unsure := kernel.OneIf(short[place] != code)
		rows[kept], doubtful[doubts] = first+i, kept
		kept += unsure
		doubts += unsure & kernel.OneIf(place != 0)
		at = end
	}
	return kept, doubts
}
