package gostruct

import (
	"encoding"
	"encoding/json/jsontext"
	"reflect"
	"slices"
	"time"
)

// A Form is the way in which a Go type stands for the values of a column.
type Form int

// The forms.
const (
	Structural Form = iota // its kind says it all: a number, a slice, a struct of fields
	Time                   // time.Time, or a type defined on it
	Duration               // time.Duration
	JSON                   // json.RawMessage, which is text, and null when empty
	Optional               // sql.Null[T] and its like: a value, and whether it is valid
	Text                   // it has MarshalText and UnmarshalText
)

type textual interface {
	encoding.TextMarshaler
	encoding.TextUnmarshaler
}

// scanner is sql.Scanner, whose package the core does not link.
type scanner interface{ Scan(any) error }

// FormOf returns the form of t. That of a pointer is Structural.
func FormOf(t reflect.Type) Form {
	switch {
	case t.Kind() == reflect.Struct && t.ConvertibleTo(reflect.TypeFor[time.Time]()):
		return Time
	case t == reflect.TypeFor[time.Duration]():
		return Duration
	case t == reflect.TypeFor[jsontext.Value]():
		return JSON
	case isOptional(t):
		return Optional
	case isText(t):
		return Text
	}
	return Structural
}

func isText(t reflect.Type) bool {
	if !reflect.PointerTo(t).Implements(reflect.TypeFor[textual]()) {
		return false
	}
	if t.Kind() != reflect.Struct || t.NumField() == 1 {
		return true
	}
	// Methods that are promoted from one field would leave out the others.
	for member := range t.Fields() {
		if member.Anonymous && reflect.PointerTo(Deref(member.Type)).Implements(reflect.TypeFor[textual]()) {
			return false
		}
	}
	return true
}

func isOptional(t reflect.Type) bool {
	if t.Kind() != reflect.Struct || !reflect.PointerTo(t).Implements(reflect.TypeFor[scanner]()) {
		return false
	}
	if t.NumField() == 1 {
		return t.Field(0).Anonymous && isOptional(t.Field(0).Type)
	}
	return t.NumField() == 2 && t.Field(1).Name == "Valid" && t.Field(1).Type.Kind() == reflect.Bool
}

// OptionalValue returns the field that holds the value of an [Optional] type. Its offset is 0.
func OptionalValue(t reflect.Type) reflect.StructField { return unwrap(t).Field(0) }

// OptionalValid returns the field that says whether an [Optional] type has a value.
func OptionalValid(t reflect.Type) reflect.StructField { return unwrap(t).Field(1) }

// unwrap returns the optional type that t embeds as its only field, or else t.
func unwrap(t reflect.Type) reflect.Type {
	for t.NumField() == 1 {
		t = t.Field(0).Type
	}
	return t
}

// HasText reports whether t has the form [Text], or leads to such a type through pointers, slices
// and the fields of its columns.
func HasText(t reflect.Type) bool { return hasText(t, map[reflect.Type]bool{}) }

func hasText(t reflect.Type, seen map[reflect.Type]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	switch form := FormOf(t); {
	case form == Optional:
		return hasText(OptionalValue(t).Type, seen)
	case form != Structural:
		return form == Text
	case t.Kind() == reflect.Pointer, t.Kind() == reflect.Slice, t.Kind() == reflect.Array, t.Kind() == reflect.Map:
		return hasText(t.Elem(), seen)
	case t.Kind() == reflect.Struct:
		return slices.ContainsFunc(Fields(t), func(field Field) bool { return hasText(field.Type, seen) })
	}
	return false
}
