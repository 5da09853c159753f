package jsonx

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"math"
	"reflect"
	"time"
	"unicode/utf8"

	"github.com/stagecraft/stagecraft/internal/display"
)

// CheckRoundTrip returns an error that names the place, unless v can be encoded and comes back the same.
func CheckRoundTrip[T any](v T) error {
	_, err := AsLoaded(v)
	return err
}

// AsLoaded is [Copy], but returns v itself where no copy could differ from it.
func AsLoaded[T any](v T) (T, error) {
	t := reflect.TypeFor[T]()
	if CheckWhole(t) == nil && isPlain(t) && isAllSaved(reflect.ValueOf(&v).Elem()) {
		return v, nil
	}
	return Copy(v)
}

// Copy returns v as saving and loading would give it, or the error of [CheckRoundTrip]. What a type
// with an encoding of its own leaves out is not in the copy.
func Copy[T any](v T) (back T, err error) {
	if err := CheckWhole(reflect.TypeFor[T]()); err != nil {
		return back, err
	}
	data, err := MarshalState(v)
	if err != nil {
		return back, err
	}
	if err := Unmarshal(data, &back); err != nil {
		return back, fmt.Errorf("it could not be loaded again: %w", err)
	}
	return back, compare(reflect.ValueOf(&v).Elem(), reflect.ValueOf(&back).Elem())
}

// isAllSaved reports whether v, which has a plain type, has only UTF-8 strings and nothing in a skipped field.
func isAllSaved(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.String:
		return utf8.ValidString(v.String())
	case reflect.Pointer:
		return v.IsNil() || isAllSaved(v.Elem())
	case reflect.Struct:
		for field, value := range v.Fields() {
			if isSkipped(field) && !value.IsZero() || !isSkipped(field) && !isAllSaved(value) {
				return false
			}
		}
	case reflect.Slice, reflect.Array:
		if v.Type().Elem().Kind() <= reflect.Float64 { // booleans and numbers
			return true
		}
		for i := range v.Len() {
			if !isAllSaved(v.Index(i)) {
				return false
			}
		}
	case reflect.Map:
		for key, value := range v.Seq2() {
			if !isAllSaved(key) || !isAllSaved(value) {
				return false
			}
		}
	}
	return true
}

// A difference is the place at which a value and its decoded copy differ.
type difference struct {
	path        string
	saved, back reflect.Value
}

func (d *difference) Error() string {
	spell := func(v reflect.Value) string { return display.Fit(fmt.Sprint(v), 60) }
	return fmt.Sprintf("at %s: %s would come back as %s", display.Fit("/"+d.path, 80), spell(d.saved), spell(d.back))
}

// within puts the name of a field or an element in front of a difference's path.
func within(name any, err error) error {
	if d, ok := errors.AsType[*difference](err); ok && d.path == "" {
		d.path = fmt.Sprint(name)
	} else if ok {
		d.path = fmt.Sprint(name, "/", d.path)
	}
	return err
}

// compare returns a difference unless back is what was saved. NaN equals NaN, and nil equals empty.
func compare(saved, back reflect.Value) error {
	var same bool
	switch t := saved.Type(); {
	case t != back.Type():
	case t == timeType && saved.CanInterface():
		same = sameTime(saved.Interface().(time.Time), back.Interface().(time.Time))
	case t == reflect.TypeFor[jsontext.Value]():
		same = true // it is JSON already, and only its spaces may change
	case saved.CanFloat():
		same = saved.Float() == back.Float() || math.IsNaN(saved.Float()) && math.IsNaN(back.Float())
	case t.Kind() == reflect.Pointer || t.Kind() == reflect.Interface:
		if !saved.IsNil() && !back.IsNil() {
			return compare(saved.Elem(), back.Elem())
		}
		same = saved.IsNil() == back.IsNil()
	case t.Kind() == reflect.Struct:
		return compareFields(saved, back)
	case t.Kind() == reflect.Slice || t.Kind() == reflect.Array || t.Kind() == reflect.Map:
		if saved.Len() == back.Len() {
			return compareElements(saved, back)
		}
	default:
		same = saved.IsZero() && back.IsZero() || saved.Comparable() && saved.Equal(back)
	}
	if same {
		return nil
	}
	return &difference{saved: saved, back: back}
}

// sameTime compares the instants and the offsets, and the zones unless saved is in the local one.
func sameTime(saved, back time.Time) bool {
	_, savedOffset := saved.Zone()
	_, backOffset := back.Zone()
	isUnnamed := saved.Location() == time.Local || saved.Location().String() == ""
	return saved.Equal(back) && savedOffset == backOffset && (isUnnamed || saved.Location().String() == back.Location().String())
}

// compareFields leaves what a type keeps to itself to that type's own encoding.
func compareFields(saved, back reflect.Value) error {
	for field, value := range saved.Fields() {
		if isSkipped(field) && !value.IsZero() && back.FieldByIndex(field.Index).IsZero() {
			return fmt.Errorf("field %s of %s has the tag `json:\"-\"`, so its value would be lost; "+
				"save it, or leave it empty", field.Name, saved.Type())
		}
		if isSkipped(field) || !field.IsExported() && !field.Anonymous {
			continue
		}
		if err := compare(value, back.FieldByIndex(field.Index)); err != nil {
			return within(field.Name, err)
		}
	}
	if encodesItself(saved.Type()) && saved.CanInterface() {
		first, _ := json.Marshal(saved.Interface(), generalOptions) // it has been encoded before
		second, err := json.Marshal(back.Interface(), generalOptions)
		if err != nil || !bytes.Equal(first, second) {
			return &difference{saved: saved, back: back}
		}
	}
	return nil
}

func compareElements(saved, back reflect.Value) error {
	for key, value := range saved.Seq2() {
		var other reflect.Value
		switch {
		case saved.Kind() != reflect.Map:
			other = back.Index(int(key.Int()))
		case !key.Equal(key): //nolint:gocritic // a key that holds NaN cannot be looked up
			continue
		default:
			other = back.MapIndex(key)
		}
		if !other.IsValid() {
			return fmt.Errorf("the key %s would come back as another; use a key of plain values", display.Fit(fmt.Sprint(key), 60))
		}
		if err := compare(value, other); err != nil {
			return within(key, err)
		}
	}
	return nil
}
