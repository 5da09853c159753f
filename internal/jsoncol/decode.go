package jsoncol

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"strings"

	"github.com/stagecraft/stagecraft/internal/cell"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/display"
	"github.com/stagecraft/stagecraft/types"
)

// MaxAbsent is how many missing keys one value may leave null. Without a limit, a short list of
// empty objects could ask for a huge table.
const MaxAbsent = 1 << 24

// ErrRepeated is the fault of a key that an object has twice.
var ErrRepeated = errors.New("the object has this key twice")

var (
	errTooSparse = fmt.Errorf("the objects of one row lack more keys than the limit of %d", MaxAbsent)

	// numbers is the notation of JSON's own numbers, and quoted that of a number within a string
	// where no field says how it is spelled.
	numbers = cell.Notation{Decimal: '.', OnlyDecimal: true}
	quoted  = cell.Notation{Decimal: '.', OnlyDecimal: true, Assumed: true}

	plainLiterals = &cell.Reader{Notation: numbers}
	plainStrings  = &cell.Reader{Notation: quoted}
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
//
// A struct's field that has a [types.Notation] is read in it, with its null markers. So a reader
// into a struct of a model's inputs reads a row as the fit would have.
type Reader struct {
	// SkipUnknown makes a struct ignore the keys that are not its fields. It is still an error if
	// an object lacks a field but has a key that differs from it only in case, unless the field is
	// marked ExactCase.
	SkipUnknown bool
	// CheckUnknown, if it is set, may refuse a key that would be ignored.
	CheckUnknown func(key []byte) error
	// Witnesses has the strings that showed a field's notation, with their offsets in the scanner's text.
	Witnesses cell.Witnesses
	// Seen is set once an object has had the key of this field.
	Seen bool

	column            *colbuf.Column
	kind              types.Kind
	strings, literals *cell.Reader
	children          []*Reader
	keys              keys
	lookalikes        Lookalikes // of the fields whose keys must not be in another case
	twins             []int      // the fields of the parent that have this one's name in any case
	objects           int        // how many a struct has read
	lastRow           int        // the number of the last of those that had this field
	leaves            int        // the number of columns that a null fills
	vector            vectorReader
	inner             *Scanner
}

// NewReader returns a reader into c.
func NewReader(c *colbuf.Column) *Reader {
	r := &Reader{column: c, kind: c.Type().Kind(), strings: plainStrings, literals: plainLiterals, leaves: 1}
	for k, field := range c.Type().Children() {
		child := NewReader(c.Child(k))
		r.children = append(r.children, child)
		if r.kind != types.KindStruct {
			continue
		}
		r.keys.add(field.Name)
		r.leaves += child.leaves
		if field.Notation != nil {
			child.strings = cell.FieldReader(field)
			literals := numbers
			literals.Rounds = field.Notation.Rounds
			child.literals = cell.NewReader(field.Type, literals, field.Notation.Nulls)
		}
	}
	if r.kind == types.KindStruct {
		r.findLookalikes()
	}
	return r
}

// findLookalikes prepares a struct to notice a key that is a field's name in another case.
func (r *Reader) findLookalikes() {
	spellings := map[string][]int{}
	for k, name := range r.keys.names {
		spellings[strings.ToLower(name)] = append(spellings[strings.ToLower(name)], k)
	}
	for k, field := range r.column.Type().Children() {
		if !field.ExactCase {
			r.lookalikes.Add(field.Name)
			r.children[k].twins = spellings[strings.ToLower(field.Name)]
		}
	}
}

// Field returns the reader of a struct's field k.
func (r *Reader) Field(k int) *Reader { return r.children[k] }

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
	var reason error // why a string does not suit the column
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
		text, err = s.str()
		if err != nil {
			return err
		}
		reason = r.appendString(text, start)
		if reason == nil {
			return nil
		}
	default:
		text, err = s.literal()
		if err != nil {
			return err
		}
		if next == 'n' {
			return r.appendNull(s)
		}
		if r.appendLiteral(text) {
			return nil
		}
	}
	if err != nil {
		return err
	}
	text = s.Text[start:s.At]
	s.At = start
	return r.misfit(text, reason)
}

// misfit words the error about a value that the column cannot take.
func (r *Reader) misfit(value []byte, reason error) error {
	err := fmt.Errorf("got %s, want %s", display.Fit(colbuf.AsString(value), 60), display.Fit(r.column.Type().String(), 200))
	if reason == nil || errors.Is(reason, cell.ErrMisfit) {
		return err
	}
	return fmt.Errorf("%w, but %w", err, reason)
}

func (r *Reader) endRow(err error) error {
	if err == nil {
		r.column.EndRow()
	}
	return err
}

func (r *Reader) appendNull(s *Scanner) error {
	s.absent += r.leaves - 1
	if s.absent > MaxAbsent {
		return errTooSparse
	}
	r.column.AppendNull()
	return nil
}

// appendString appends the text of a string that lies at offset. It fails as [cell.Reader.Append] does.
func (r *Reader) appendString(text []byte, offset int) error {
	switch {
	case r.strings.IsMarker(text):
		r.column.AppendNull()
		return nil
	case r.kind == types.KindString:
		r.column.AppendBytes(text)
		return nil
	case r.kind >= types.KindVector:
		return cell.ErrMisfit
	case r.kind.IsNumeric():
		r.Witnesses.Number(r.strings.Notation, text, int64(offset))
	case r.kind == types.KindDate || r.kind == types.KindTimestamp:
		r.Witnesses.Time(r.strings.Notation, text, int64(offset))
	}
	return r.strings.Notation.Append(r.column, text)
}

// appendLiteral appends a number or a boolean, if it suits the column.
func (r *Reader) appendLiteral(text []byte) bool {
	if r.kind == types.KindDouble && !r.literals.HasMarkers() {
		if value, ok := cell.Double(text, '.'); ok {
			colbuf.Grow[float64](r.column, 1)[0] = value
			return true
		}
	}
	if r.kind == types.KindInt64 && !r.literals.HasMarkers() {
		if value, ok := cell.Int(text); ok {
			colbuf.Grow[int64](r.column, 1)[0] = value
			return true
		}
	}
	if r.kind == types.KindBytes {
		return false
	}
	return r.literals.Append(r.column, text) == nil
}

// readEntry appends an entry of a map. A key that is not text is JSON within the string.
func (r *Reader) readEntry(s *Scanner, key []byte) error {
	keys := r.children[0]
	err := keys.appendString(key, s.At)
	if err != nil {
		err = keys.ReadAll(key)
	}
	if err != nil || keys.column.IsNull(keys.column.Len()-1) {
		return fmt.Errorf("got the key %s, want %s", cell.Quote(key), keys.column.Type())
	}
	return r.children[1].read(s)
}

func (r *Reader) readStruct(s *Scanner) error {
	rows, filled, likely := r.column.Len(), 0, 0
	r.objects++
	var otherCase map[string]string // by a field's name, an ignored key that looks like it
	more, err := s.enter('}')
	for ; more; more, err = s.next('}') {
		k, key, err := r.keys.read(s, likely)
		switch {
		case err != nil:
			return err
		case k < 0 && r.SkipUnknown:
			if name, ok := r.lookalikes.Find(key); ok {
				if otherCase == nil {
					otherCase = map[string]string{}
				}
				otherCase[name] = string(key)
			}
			if err := r.skipUnknown(s, key); err != nil {
				return err
			}
			continue
		case k < 0:
			return fmt.Errorf("%s has no field %s", display.Fit(r.column.Type().String(), 200), cell.Quote(key))
		case r.children[k].column.Len() > rows:
			err = ErrRepeated
		default:
			err = r.children[k].read(s)
		}
		if err != nil {
			return within(r.keys.names[k], err)
		}
		r.children[k].Seen = true
		r.children[k].lastRow = r.objects
		filled++
		likely = k + 1
	}
	if err == nil && filled < len(r.children) {
		err = r.fillAbsent(s, rows, otherCase)
	}
	return r.endRow(err)
}

func (r *Reader) skipUnknown(s *Scanner, key []byte) error {
	if r.CheckUnknown != nil {
		if err := r.CheckUnknown(key); err != nil {
			return err
		}
	}
	s.name = append(s.name[:0], key...) // a string in the value may overwrite key
	if err := s.skip(); err != nil {
		return within(string(s.name), err)
	}
	return nil
}

// fillAbsent appends a null to each field that still has only so many rows.
func (r *Reader) fillAbsent(s *Scanner, rows int, otherCase map[string]string) error {
	for k, child := range r.children {
		if child.column.Len() > rows {
			continue
		}
		key, misspelled := otherCase[r.keys.names[k]]
		for _, twin := range child.twins {
			if r.SkipUnknown && r.children[twin].lastRow == r.objects {
				key, misspelled = r.keys.names[twin], true
			}
		}
		if misspelled {
			return within(r.keys.names[k], fmt.Errorf("the object lacks this key, but has %q; spell the key alike in every row", key))
		}
		s.absent++
		if err := child.appendNull(s); err != nil {
			return err
		}
	}
	return nil
}
