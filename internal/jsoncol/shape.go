package jsoncol

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/stagecraft/stagecraft/internal/cell"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/jsonx"
	"github.com/stagecraft/stagecraft/types"
)

// A form is a kind of JSON value.
type form int

const (
	formBool form = iota
	formNumber
	formNonFinite // a string such as "NaN", which is a number among numbers
	formString
	formArray
	formObject
	forms
)

var formNames = [forms]string{"a boolean", "a number", "a string", "a string", "an array", "an object"}

// A shape is what the values at one place in the rows have shown of their type.
// The zero value has seen none.
type shape struct {
	first     [forms]int64 // one more than the offset of the first value of each form, or else 0
	count     float64      // of values, nulls included
	numbers   cell.Evidence
	strings   *cell.Evidence // nil unless they stand for numbers or times
	element   *shape
	keys      keys
	fields    []*shape // nil for a key whose values are ignored
	notVector bool     // some object was not a vector
}

// A Survey infers the columns of objects.
type Survey struct {
	// MaxFields is the limit on distinct keys, at all depths together.
	MaxFields int
	// Wanted reports whether the values of a key at the top matter.
	Wanted func(key string) bool
	// Spelled reports whether the strings of a wanted key stand for numbers or times.
	Spelled func(key string) bool
	// Listed reports whether a key at the top must be among [Survey.Keys]. Of the others only the
	// first are, which is enough to suggest the right spelling of a name.
	Listed func(key string) bool

	root   shape
	fields int
	vector vectorReader
}

// Keys returns the keys at the top, in the order in which they first appeared.
func (v *Survey) Keys() []string { return v.root.keys.names }

// Observe consumes the object that is next in s, whose text lies at offset.
func (v *Survey) Observe(s *Scanner, offset int64) error {
	v.root.count++
	return v.observeObject(&v.root, s, offset)
}

// IsEmpty reports whether no object has been observed.
func (v *Survey) IsEmpty() bool { return v.root.count == 0 }

// Cells returns the number of values and nulls that the wanted keys would fill.
func (v *Survey) Cells() float64 { return v.root.cells(v.root.count) }

func (at *shape) cells(rows float64) float64 {
	if at == nil {
		return 0
	}
	cells := rows
	if at.element != nil {
		cells += at.element.cells(at.element.count)
	}
	for _, field := range at.fields {
		cells += field.cells(rows)
	}
	return cells
}

func (v *Survey) observe(at *shape, s *Scanner, offset int64) (err error) {
	at.count++
	next := s.Peek()
	start, seen := s.At, formNumber
	var text []byte
	switch next {
	case '{':
		seen = formObject
		if ahead := *s; !at.notVector {
			_, notVector := v.vector.read(&ahead)
			at.notVector = notVector != nil
		}
		err = v.observeObject(at, s, offset)
	case '[':
		seen = formArray
		if at.element == nil {
			at.element = &shape{}
		}
		err = s.elements(func() error { return v.observe(at.element, s, offset) })
	case '"':
		text, err = s.str()
		seen = formString
		if at.strings != nil {
			at.strings.Observe(text, 0, "")
		}
		if at.first[formString] == 0 {
			if _, ok := jsonx.NonFinite(colbuf.AsString(text)); ok {
				seen = formNonFinite
			}
		}
	case 'n':
		_, err = s.literal()
		return err
	case 't', 'f':
		seen = formBool
		_, err = s.literal()
	default:
		text, err = s.literal()
		if err == nil {
			at.numbers.Observe(text, 0, "")
		}
	}
	if at.first[seen] == 0 {
		at.first[seen] = offset + int64(start) + 1
	}
	return err
}

func (v *Survey) observeObject(at *shape, s *Scanner, offset int64) error {
	more, err := s.enter('}')
	for likely := 0; more; more, err = s.next('}') {
		k, key, err := at.keys.read(s, likely)
		if err == nil && k < 0 {
			k, err = v.addField(at, string(key))
		}
		if err != nil {
			return err
		}
		if k < 0 {
			if err := s.skip(); err != nil {
				return err
			}
			continue
		}
		likely = k + 1
		if at.fields[k] == nil {
			err = s.skip()
		} else {
			err = v.observe(at.fields[k], s, offset)
		}
		if err != nil {
			return within(at.keys.names[k], err)
		}
	}
	return err
}

// addField returns the position of a new key, or -1 if it is one too many of those that need not be listed.
func (v *Survey) addField(at *shape, name string) (int, error) {
	const mostOthers = 1000
	if at == &v.root && v.fields >= mostOthers && !v.Listed(name) {
		return -1, nil
	}
	v.fields++
	if v.fields > v.MaxFields {
		return 0, fmt.Errorf("there are more distinct keys than the limit of %d; objects whose keys are data need a type such as map<string,double>", v.MaxFields)
	}
	var field *shape
	if at != &v.root || v.Wanted(name) {
		field = &shape{}
		if at == &v.root && v.Spelled(name) {
			field.strings = new(cell.Evidence)
		}
	}
	at.keys.add(name)
	at.fields = append(at.fields, field)
	return len(at.fields) - 1, nil
}

// Merge adds what later rows have shown.
func (v *Survey) Merge(later *Survey) error { return v.merge(&v.root, &later.root) }

func (v *Survey) merge(at, later *shape) (err error) {
	if later == nil {
		return nil
	}
	for f, offset := range at.first {
		if offset == 0 {
			at.first[f] = later.first[f]
		}
	}
	at.count += later.count
	if at.strings != nil {
		at.strings.Merge(later.strings)
	}
	at.numbers.Merge(&later.numbers)
	at.notVector = at.notVector || later.notVector
	for i, name := range later.keys.names {
		k, ok := at.keys.positions[name]
		if !ok {
			k, err = v.addField(at, name)
		}
		if err == nil && k >= 0 {
			err = v.merge(at.fields[k], later.fields[i])
		}
		if err != nil {
			return err
		}
	}
	if at.element == nil && later.element != nil {
		at.element = &shape{}
	}
	return v.merge(at.element, later.element)
}

// Type returns the type of wanted key k. If its values have no one type, it returns the offset of
// the first that differs.
func (v *Survey) Type(k int) (_ types.DataType, offset int64, _ error) {
	return v.root.fields[k].dataType()
}

// FitsDouble reports whether a double keeps every digit of each number of wanted key k.
func (v *Survey) FitsDouble(k int) bool { return v.root.fields[k].numbers.FitsDouble() }

// HasNonFinite reports whether wanted key k has had a string such as "NaN" before any other string.
func (v *Survey) HasNonFinite(k int) bool { return v.root.fields[k].first[formNonFinite] != 0 }

// Strings returns what the strings of key k have shown, which is nothing unless it is Spelled.
func (v *Survey) Strings(k int) *cell.Evidence {
	if k >= len(v.root.fields) || v.root.fields[k] == nil || v.root.fields[k].strings == nil {
		return new(cell.Evidence)
	}
	return v.root.fields[k].strings
}

// ErrMixedScalars is wrapped by the error about values that are all text or could be read as text.
var ErrMixedScalars = errors.New("a column has one type")

func (at *shape) dataType() (types.DataType, int64, error) {
	first := at.first
	nonFinite := first[formNonFinite] != 0
	if first[formNumber] != 0 || first[formString] != 0 {
		first[formNonFinite] = 0
	}
	var seen []form
	for f, offset := range first {
		if offset != 0 {
			seen = append(seen, form(f))
		}
	}
	slices.SortFunc(seen, func(a, b form) int { return cmp.Compare(first[a], first[b]) })
	switch {
	case len(seen) == 0:
		return types.FromArrow(arrow.Null), 0, nil
	case len(seen) > 1:
		err := fmt.Errorf("got %s after %s", formNames[seen[1]], formNames[seen[0]])
		if slices.Max(seen) <= formString {
			err = fmt.Errorf("%w, but %w", err, ErrMixedScalars)
		}
		return nil, first[seen[1]] - 1, err
	}
	switch seen[0] {
	case formBool:
		return types.Bool, 0, nil
	case formNumber:
		evidence := at.numbers
		if nonFinite {
			evidence.Observe([]byte("NaN"), 0, "")
		}
		t, err := evidence.Type(numbers)
		return t, 0, err
	case formArray:
		element, offset, err := at.element.dataType()
		if err != nil {
			return nil, offset, err
		}
		return types.ArrayOf(element), 0, nil
	case formObject:
		return at.objectType()
	}
	return types.String, 0, nil
}

func (at *shape) objectType() (types.DataType, int64, error) {
	if !at.notVector && at.fields[at.keys.positions["values"]].element.first[formString] == 0 {
		return types.VectorType, 0, nil
	}
	if len(at.fields) == 0 { // few formats can store a struct without fields
		return types.MapOf(types.String, types.String), 0, nil
	}
	fields := make([]types.Field, len(at.fields))
	for k, name := range at.keys.names {
		t, offset, err := at.fields[k].dataType()
		if err != nil {
			return nil, offset, within(name, err)
		}
		fields[k] = types.Field{Name: name, Type: t}
	}
	return types.StructOf(fields...), 0, nil
}
