package csvio

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/stagecraft/stagecraft/internal/cell"
	"github.com/stagecraft/stagecraft/io/internal/textfile"
)

// noQuote is the quote of a file without any, as valid UTF-8 never has this byte.
const noQuote = 0xff

// A syntax says where fields and records end. A quote is special only at the start of a field.
type syntax struct {
	separator, quote byte
	padded           bool // spaces around a field are not part of it
}

func isLineEnd(b byte) bool { return b == '\n' || b == '\r' }

// closingQuote returns the position of the first quote from start that is not doubled, or else -1.
func closingQuote(text []byte, start int) int {
	for {
		i := bytes.IndexByte(text[start:], '"')
		if i < 0 {
			return -1
		}
		start += i + 1
		if start == len(text) || text[start] != '"' {
			return start - 1
		}
		start++
	}
}

// openingQuote returns the position of the first quote from start that begins a field, or else len(text).
func (s syntax) openingQuote(text []byte, start int) int {
	for {
		i := bytes.IndexByte(text[start:], s.quote)
		if i < 0 {
			return len(text)
		}
		before := start + i - 1
		for s.padded && before >= 0 && text[before] == ' ' {
			before--
		}
		if before < 0 || text[before] == s.separator || isLineEnd(text[before]) {
			return start + i
		}
		start += i + 1
	}
}

// cut returns the end of the last whole record of text, or else 0. It looks only at quotes and
// near them, so that one core can cut a file for many.
func (s syntax) cut(text []byte) (end int) {
	text = bytes.TrimSuffix(text, []byte("\r")) // it may be half of a CRLF
	for start := 0; ; start++ {
		opening := s.openingQuote(text, start)
		for i := opening; i > start; i-- {
			if isLineEnd(text[i-1]) {
				end = i
				break
			}
		}
		if opening == len(text) {
			return end
		}
		start = closingQuote(text, opening+1)
		if start < 0 {
			return end
		}
	}
}

// A span is the place of a field in a text, without its quotes.
type span = cell.Span

// A splitter finds the fields of whole records.
type splitter struct {
	syntax
	text   []byte
	offset int64 // of text in the file
	at     int   // where the next record starts
	closed int   // the position of the last closing quote

	window int    // the start of the 64 bytes that stops describes
	stops  uint64 // a bit for each separator and control character that is not yet passed
}

func newSplitter(s syntax, text []byte, offset int64) *splitter {
	return &splitter{syntax: s, text: text, offset: offset, window: -64}
}

func (s *splitter) more() bool { return s.at < len(s.text) }

func (s *splitter) bytes(f span) []byte { return s.text[f.Start:f.End] }

func (s *splitter) isQuoted(f span) bool { return f.Start > 0 && s.text[f.Start-1] == s.quote }

// typed returns fields from first to last as they stand in the text, with their quotes.
func (s *splitter) typed(first, last span) []byte {
	if s.isQuoted(last) {
		last.End++
	}
	if s.isQuoted(first) {
		first.Start--
	}
	return s.text[first.Start:last.End]
}

// isEmpty reports whether a field is nothing but spaces.
func (s *splitter) isEmpty(f span) bool {
	return !s.isQuoted(f) && len(bytes.TrimSpace(s.bytes(f))) == 0
}

// value returns a field with its doubled quotes undone, in scratch if it has any.
func (s *splitter) value(f span, scratch *[]byte) []byte {
	text := s.bytes(f)
	if !s.isQuoted(f) || bytes.IndexByte(text, '"') < 0 {
		return text
	}
	*scratch = (*scratch)[:0]
	for i := bytes.IndexByte(text, '"'); i >= 0; i = bytes.IndexByte(text, '"') {
		*scratch = append(*scratch, text[:i+1]...)
		text = text[i+2:]
	}
	*scratch = append(*scratch, text...)
	return *scratch
}

// findStops returns the stops among the 64 bytes from start. Past the text's end, all are stops.
// It tests eight bytes at a time within a word, and gathers their top bits with a multiplication.
func (s *splitter) findStops(start int) uint64 {
	const ones = 0x0101010101010101
	var block *[64]byte
	if start+64 <= len(s.text) {
		block = (*[64]byte)(s.text[start:])
	} else {
		block = new([64]byte)
		copy(block[:], s.text[start:])
	}
	separators := uint64(s.separator) * ones
	in := func(eight []byte) uint64 {
		word := binary.LittleEndian.Uint64(eight)
		low := word & (0x7f * ones)
		others := (low+(0x7f-'\r')*ones)&((low^separators)+0x7f*ones) | word // in each top bit
		return (^others & (0x80 * ones)) * 0x0002040810204081 >> 56
	}
	return in(block[0:]) | in(block[8:])<<8 | in(block[16:])<<16 | in(block[24:])<<24 |
		in(block[32:])<<32 | in(block[40:])<<40 | in(block[48:])<<48 | in(block[56:])<<56
}

// record appends the fields of the next record. A blank line has one.
func (s *splitter) record(fields []span) ([]span, error) {
	text, start, window, stops := s.text, s.at, s.window, s.stops
	for limit := len(fields) + textfile.MaxColumns; len(fields) < limit; {
		var end int
		if start < len(text) && text[start] == s.quote || s.padded {
			field, stop, err := s.slowField(start)
			if err != nil {
				return fields, err
			}
			fields = append(fields, field)
			end = stop
			window, stops = end+1-64, 0 // the next search starts after this field
		} else {
			for {
				for stops == 0 {
					window += 64
					stops = s.findStops(window)
				}
				end = window + bits.TrailingZeros64(stops)
				stops &= stops - 1
				if end >= len(text) || text[end] == s.separator || isLineEnd(text[end]) && end >= start {
					break
				}
			}
			fields = append(fields, span{Start: int32(start), End: int32(end)})
		}
		start = end + 1
		if end >= len(text) || text[end] != s.separator {
			if start < len(text) && text[end] == '\r' && text[start] == '\n' {
				start++
			}
			s.at = min(start, len(text))
			s.window, s.stops = window, stops
			return fields, nil
		}
	}
	return fields, textfile.Faultf(s.offset+int64(s.at), "the row has more fields than the limit of %d", textfile.MaxColumns)
}

// slowField reads a field that is quoted or padded, and returns the position of what ends it.
func (s *splitter) slowField(start int) (field span, stop int, err error) {
	text := s.text
	isStop := func(i int) bool { return i == len(text) || text[i] == s.separator || isLineEnd(text[i]) }
	for start < len(text) && text[start] == ' ' {
		start++
	}
	if start == len(text) || text[start] != s.quote {
		for stop = start; !isStop(stop); {
			stop++
		}
		return span{Start: int32(start), End: int32(start + len(bytes.TrimRight(text[start:stop], " ")))}, stop, nil
	}
	end := closingQuote(text, start+1)
	if end < 0 {
		return field, 0, textfile.Faultf(s.offset+int64(start), "the quote that starts %s is never closed; the file is cut short, or else %s",
			cell.Quote(text[start:]), quoteAdvice)
	}
	for stop = end + 1; !isStop(stop); stop++ {
		if text[stop] != ' ' {
			return field, 0, textfile.Faultf(s.offset+int64(start), "text follows the closing quote of %s; double each quote within a quoted field, or else %s",
				cell.Quote(text[start:]), quoteAdvice)
		}
	}
	s.closed = end
	return span{Start: int32(start + 1), End: int32(end)}, stop, nil
}
