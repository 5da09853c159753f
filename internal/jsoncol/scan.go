package jsoncol

import (
	"bytes"
	"encoding/binary"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"math/bits"

	"github.com/stagecraft/stagecraft/internal/cell"
	"github.com/stagecraft/stagecraft/types"
)

// A Scanner reads JSON from valid UTF-8. It is strict, except that it takes the bare NaN, Infinity
// and -Infinity that Python writes. After an error, At is the place of the fault.
type Scanner struct {
	Text []byte
	At   int

	depth   int
	scratch []byte
	name    []byte // the key that Members is at
	absent  int    // how many fields that objects lack have been made null
}

// Peek skips white space and returns the next byte, or 0 at the end.
func (s *Scanner) Peek() byte {
	for ; s.At < len(s.Text); s.At++ {
		if b := s.Text[s.At]; b > ' ' || b != ' ' && b != '\n' && b != '\r' && b != '\t' {
			return b
		}
	}
	return 0
}

// Done reports whether only white space is left.
func (s *Scanner) Done() bool { return s.Peek() == 0 && s.At == len(s.Text) }

// Accept consumes b if it is next.
func (s *Scanner) Accept(b byte) bool {
	if s.Peek() != b {
		return false
	}
	s.At++
	return true
}

// Unexpected returns the error that something else is next than what is wanted.
func (s *Scanner) Unexpected(want string) error {
	if s.Done() {
		s.At = len(bytes.TrimRight(s.Text, " \t\r\n"))
		return fmt.Errorf("the JSON is cut short; want %s", want)
	}
	return fmt.Errorf("invalid JSON at %s; want %s", cell.Quote(s.restOfLine()), want)
}

func (s *Scanner) restOfLine() []byte {
	rest := s.Text[s.At:]
	if end := bytes.IndexAny(rest, "\r\n"); end >= 0 {
		return rest[:end]
	}
	return rest
}

// str consumes the string that is next. Its text lasts until the next one is read.
func (s *Scanner) str() ([]byte, error) {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	text, end := s.Text, s.At+1
	for ; end+8 <= len(text); end += 8 {
		word := binary.LittleEndian.Uint64(text[end:])
		// The lowest bit marks the first quote, backslash or control character.
		if found := ((word ^ '"'*ones) - ones | ((word ^ '\\'*ones) - ones) | (word - ' '*ones)) &^ word & tops; found != 0 {
			end += bits.TrailingZeros64(found) / 8
			if text[end] == '"' {
				text = text[s.At+1 : end]
				s.At = end + 1
				return text, nil
			}
			break
		}
	}
	for ; end < len(text) && text[end] != '"' && text[end] >= ' '; end++ {
		if text[end] == '\\' {
			end++
		}
	}
	if end >= len(text) || text[end] != '"' {
		return nil, s.Unexpected("a string that is closed, and has its line breaks and tabs escaped")
	}
	var err error
	s.scratch, err = jsontext.AppendUnquote(s.scratch[:0], text[s.At:end+1])
	if err != nil {
		return nil, s.Unexpected("a string with valid escapes")
	}
	s.At = end + 1
	return s.scratch, nil
}

// literal consumes the number, boolean or null that is next, and returns its text.
func (s *Scanner) literal() ([]byte, error) {
	text := s.Text[s.At:]
	if end := numberEnd(text); end > 0 {
		s.At += end
		return text[:end], nil
	}
	for _, word := range [...]string{"null", "true", "false", "NaN", "Infinity", "-Infinity"} {
		if len(text) >= len(word) && text[0] == word[0] && string(text[:len(word)]) == word {
			s.At += len(word)
			return text[:len(word)], nil
		}
	}
	return nil, s.Unexpected("a value")
}

// numberEnd returns the length of the number that text starts with, or else 0.
func numberEnd(text []byte) int {
	is := func(i int, b byte) bool { return i < len(text) && text[i] == b }
	digitsEnd := func(i int) int {
		for i < len(text) && text[i]-'0' <= 9 {
			i++
		}
		return i
	}
	start := 0
	if is(0, '-') {
		start++
	}
	end := digitsEnd(start)
	if end == start || text[start] == '0' && end > start+1 {
		return 0
	}
	if is(end, '.') {
		start = end + 1
		end = digitsEnd(start)
		if end == start {
			return 0
		}
	}
	if is(end, 'e') || is(end, 'E') {
		start = end + 1
		if is(start, '+') || is(start, '-') {
			start++
		}
		end = digitsEnd(start)
		if end == start {
			return 0
		}
	}
	return end
}

var errTooDeep = fmt.Errorf("values are nested deeper than the limit of %d", types.MaxDepth)

// enter consumes the bracket or brace that is next, and reports whether an item follows.
func (s *Scanner) enter(closing byte) (bool, error) {
	if s.depth > types.MaxDepth {
		return false, errTooDeep
	}
	s.At++
	if s.Accept(closing) {
		return false, nil
	}
	s.depth++
	return true, nil
}

// next consumes what follows an item, and reports whether another item does.
func (s *Scanner) next(closing byte) (bool, error) {
	switch s.Peek() {
	case ',':
		s.At++
		return true, nil
	case closing:
		s.At++
		s.depth--
		return false, nil
	}
	return false, s.Unexpected("a comma or " + string(closing))
}

// key consumes a member's name and its colon. Its text lasts until the next string is read.
func (s *Scanner) key() ([]byte, error) {
	if s.Peek() != '"' {
		return nil, s.Unexpected("a key in double quotes")
	}
	key, err := s.str()
	if err != nil {
		return nil, err
	}
	if !s.Accept(':') {
		return nil, s.Unexpected("a colon")
	}
	return key, nil
}

// elements consumes the array that is next. Each call of element must consume one value.
func (s *Scanner) elements(element func() error) error {
	more, err := s.enter(']')
	for more {
		if err := element(); err != nil {
			return err
		}
		more, err = s.next(']')
	}
	return err
}

// members consumes the object that is next. Each call of member must consume one value.
func (s *Scanner) members(member func(key []byte) error) error {
	more, err := s.enter('}')
	for more {
		var key []byte
		key, err = s.key()
		if err == nil {
			err = member(key)
		}
		if err != nil {
			return err
		}
		more, err = s.next('}')
	}
	return err
}

// Members consumes the object that is next, and calls visit with each key and the place of its value.
func (s *Scanner) Members(visit func(key []byte, start, end int) error) error {
	s.Peek()
	return s.members(func(key []byte) error {
		s.name = append(s.name[:0], key...) // a string in the value may overwrite key
		s.Peek()
		start := s.At
		if err := s.skip(); err != nil {
			return err
		}
		return visit(s.name, start, s.At)
	})
}

// CountElements consumes the array that is next, and returns how many values it has begun.
func (s *Scanner) CountElements() (count int, err error) {
	s.Peek()
	err = s.elements(func() error {
		count++
		return s.skip()
	})
	return count, err
}

// skip consumes a value.
func (s *Scanner) skip() (err error) {
	switch s.Peek() {
	case '{':
		return s.members(func([]byte) error { return s.skip() })
	case '[':
		return s.elements(s.skip)
	case '"':
		_, err = s.str()
	default:
		_, err = s.literal()
	}
	return err
}

// A FieldError is a fault within the value of an object's key.
type FieldError struct {
	Name string
	Err  error
}

func (e *FieldError) Error() string { return fmt.Sprintf("field %.200q: %v", e.Name, e.Err) }
func (e *FieldError) Unwrap() error { return e.Err }

// within names the field that err is in. A fault of nesting keeps only the outermost name.
func within(name string, err error) error {
	if errors.Is(err, errTooDeep) {
		err = errTooDeep
	}
	return &FieldError{name, err}
}
