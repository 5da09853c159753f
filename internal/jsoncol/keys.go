package jsoncol

import (
	"encoding/json/jsontext"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/stagecraft/stagecraft/internal/colbuf"
)

// keys finds the position of a key among those of an object.
type keys struct {
	names     []string
	spellings []string // each name as programs write it, up to its colon
	positions map[string]int
}

func (x *keys) add(name string) {
	if x.positions == nil {
		x.positions = map[string]int{}
	}
	spelling, _ := jsontext.AppendQuote(nil, name) // an invalid name is mended, and matches no key
	x.positions[name] = len(x.names)
	x.names = append(x.names, name)
	x.spellings = append(x.spellings, string(spelling)+":")
}

// read consumes a key and returns its position, or else -1 and its text. Objects mostly have their
// keys in one order, so it tries position likely first.
func (x *keys) read(s *Scanner, likely int) (int, []byte, error) {
	s.Peek()
	if likely < len(x.spellings) {
		if spelling, rest := x.spellings[likely], s.Text[s.At:]; len(rest) >= len(spelling) && string(rest[:len(spelling)]) == spelling {
			s.At += len(spelling)
			return likely, nil, nil
		}
	}
	key, err := s.key()
	if k, ok := x.positions[string(key)]; ok {
		return k, nil, err
	}
	return -1, key, err
}

// Lookalikes finds the name that a key matches in any case. The zero value has no names.
type Lookalikes struct {
	names   map[string]string // by their lower case
	lengths uint64            // a bit for each name's length, modulo 64, which rules most keys out at once
	scratch []byte
}

// Add adds a name.
func (l *Lookalikes) Add(name string) {
	if l.names == nil {
		l.names = map[string]string{}
	}
	l.names[strings.ToLower(name)] = name
	l.lengths |= 1 << (len(name) % 64)
}

// Find returns the name that key matches.
func (l *Lookalikes) Find(key []byte) (string, bool) {
	if l.lengths&(1<<(len(key)%64)) == 0 {
		return "", false
	}
	l.scratch = l.scratch[:0]
	for _, r := range colbuf.AsString(key) {
		l.scratch = utf8.AppendRune(l.scratch, unicode.ToLower(r))
	}
	name, ok := l.names[string(l.scratch)]
	return name, ok
}
