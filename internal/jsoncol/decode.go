package jsoncol

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"

	"github.com/stagecraft/stagecraft/internal/cell"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/display"
	"github.com/stagecraft/stagecraft/types"
)

// MaxAbsent is how many missing keys one value may leave null. Without a limit, a short list of
// empty objects could ask for a huge table.
const MaxAbsent = 1 << 24

var (
	errRepeated  = errors.New("the object has this key twice")
	errTooSparse = fmt.Errorf("the objects of one row lack more keys than the limit of %d", MaxAbsent)

	// numbers is the notation of JSON's own numbers, and quoted that of a value within a string.
	numbers, quoted = cell.Notation{Decimal: '.'}, cell.Notation{Decimal: '.', Assumed: true}
)

// Decode appends the next value of d to c. After an error, c must be reset.
func Decode(d *jsontext.Decoder, c *colbuf.Column) error {
	value, err := d.ReadValue()
	if err != nil {
		return err
	}
	return NewReader(c).ReadAll(value)
}

// A Reader appends values to a column. After an error, the column must be reset.
//
// A string may spell a number, a boolean or a date, and a column of strings takes the text of a
// number or a boolean. A key that an object lacks is null.
type Reader struct {
	// SkipUnknown makes a struct ignore the keys that are not its fields.
	SkipUnknown bool

	column   *colbuf.Column
	kind     types.Kind
	children []*Reader
	keys     keys
	leaves   int // the number of columns that a null fills
	vector   vectorReader
	inner    *Scanner
}

// NewReader returns a reader into c.
func NewReader(c *colbuf.Column) *Reader {
	r := &Reader{column: c, kind: c.Type().Kind(), leaves: 1}
	for k, child := range c.Type().Children() {
		r.children = append(r.children, NewReader(c.Child(k)))
		if r.kind == types.KindStruct {
			r.keys.add(child.Name)
			r.leaves += r.children[k].leaves
		}
	}
	return r
}

// ReadAll appends the one value that text holds.
func (r *Reader) ReadAll(text []byte) error {
	if r.inner == nil {
		r.inner = &Scanner{}
	}
	s := r.inner
	*s = Scanner{Text: text, scratch: s.scratch}
	err := r.read(s)
	if err == nil && !s.Done() {
		return s.Unexpected("only one value")
	}
	return err
}

// Read appends the next value of s, and returns how many nulls it filled in for missing keys.
func (r *Reader) Read(s *Scanner) (absent int, err error) {
	s.absent = 0
	err = r.read(s)
	return s.absent, err
}

func (r *Reader) read(s *Scanner) (err error) {
	next := s.Peek()
	start := s.At
	var text []byte
	switch {
	case next == '{' && r.kind == types.KindStruct:
		return r.readStruct(s)
	case next == '{' && r.kind == types.KindMap:
		return r.endRow(s.members(func(key []byte) error { return r.readEntry(s, key) }))
	case next == '[' && r.kind == types.KindArray:
		return r.endRow(s.elements(func() error { return r.children[0].read(s) }))
	case (next == '{' || next == '[') && r.kind == types.KindVector:
		v, err := r.vector.read(s)
		if err == nil {
			r.column.AppendVector(v)
		}
		return err
	case next == '{' || next == '[':
		err = s.skip()
	case next == '"':
		if text, err = s.str(); err == nil && r.appendString(text) {
			return nil
		}
	default:
		if text, err = s.literal(); err == nil && next == 'n' {
			return r.appendNull(s)
		} else if err == nil && r.appendLiteral(text) {
			return nil
		}
	}
	if err != nil {
		return err
	}
	text, s.At = s.Text[start:s.At], start
	return fmt.Errorf("got %s, want %s", display.Fit(colbuf.AsString(text), 60), display.Fit(r.column.Type().String(), 200))
}

func (r *Reader) endRow(err error) error {
	if err == nil {
		r.column.EndRow()
	}
	return err
}

func (r *Reader) appendNull(s *Scanner) error {
	if s.absent += r.leaves - 1; s.absent > MaxAbsent {
		return errTooSparse
	}
	r.column.AppendNull()
	return nil
}

func (r *Reader) appendString(text []byte) bool {
	if r.kind == types.KindString {
		r.column.AppendBytes(text)
		return true
	}
	return r.kind < types.KindVector && quoted.Append(r.column, text) == nil
}

// appendLiteral appends a number or a boolean, if it suits the column.
func (r *Reader) appendLiteral(text []byte) bool {
	if r.kind == types.KindDouble {
		if value, ok := cell.Double(text, '.'); ok {
			colbuf.Grow[float64](r.column, 1)[0] = value
			return true
		}
	}
	return r.kind != types.KindBytes && numbers.Append(r.column, text) == nil
}

func (r *Reader) readEntry(s *Scanner, key []byte) error {
	keys := r.children[0]
	if !keys.appendString(key) && keys.ReadAll(key) != nil || keys.column.IsNull(keys.column.Len()-1) {
		return fmt.Errorf("got the key %s, want %s", cell.Quote(key), keys.column.Type())
	}
	return r.children[1].read(s)
}

func (r *Reader) readStruct(s *Scanner) error {
	rows, filled, likely := r.column.Len(), 0, 0
	more, err := s.enter('}')
	for ; more; more, err = s.next('}') {
		k, key, err := r.keys.read(s, likely)
		switch {
		case err != nil:
			return err
		case k < 0 && r.SkipUnknown:
			if err := s.skip(); err != nil {
				return err
			}
			continue
		case k < 0:
			return fmt.Errorf("%s has no field %s", display.Fit(r.column.Type().String(), 200), cell.Quote(key))
		case r.children[k].column.Len() > rows:
			err = errRepeated
		default:
			err = r.children[k].read(s)
		}
		if err != nil {
			return within(r.keys.names[k], err)
		}
		filled, likely = filled+1, k+1
	}
	for k := 0; err == nil && filled < len(r.children); k++ {
		if r.children[k].column.Len() == rows {
			s.absent++
			filled, err = filled+1, r.children[k].appendNull(s)
		}
	}
	return r.endRow(err)
}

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
	x.names, x.spellings = append(x.names, name), append(x.spellings, string(spelling)+":")
}

// read consumes a key and returns its position, or else -1 and its text. Objects mostly have their
// keys in one order, so it tries position likely first.
func (x *keys) read(s *Scanner, likely int) (int, []byte, error) {
	if s.Peek(); likely < len(x.spellings) {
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
