// Package gostruct says what a Go type means as a column: which fields of a struct are columns,
// and which types stand for something else than their structure, such as text or a null.
package gostruct

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
)

// A Field is a struct field that stands for a column.
type Field struct {
	Name       string // of the column
	ColumnType string // the coltype tag
	Type       reflect.Type
	Offset     uintptr    // in the struct that the last of Through points to, or else in the outermost
	Through    []Embedded // the pointers that lead to the field, outermost first
	Err        error      // why the field cannot be used

	depth int // the number of embedded structs around it
}

// An Embedded is a pointer to a struct whose fields are promoted.
type Embedded struct {
	Offset uintptr
	Struct reflect.Type
}

// Fields returns the columns of the struct type t. The fields of embedded structs are promoted and,
// as in Go, a field hides the deeper ones of its name.
func Fields(t reflect.Type) []Field {
	all := appendFields(nil, t, Field{}, []reflect.Type{t})
	shallowest := map[string]int{}
	for _, field := range all {
		if depth, seen := shallowest[field.Name]; !seen || field.depth < depth {
			shallowest[field.Name] = field.depth
		}
	}
	var fields []Field
	positions := map[string]int{}
	for _, field := range all {
		if field.depth > shallowest[field.Name] {
			continue
		}
		if first, twice := positions[field.Name]; twice {
			fields[first].Err = fmt.Errorf("in %s, two fields are named %q; give one another name with a col tag", t, field.Name)
			continue
		}
		positions[field.Name] = len(fields)
		fields = append(fields, field)
	}
	return fields
}

// appendFields appends the fields of t, a struct that lies at the given place.
func appendFields(fields []Field, t reflect.Type, place Field, enclosing []reflect.Type) []Field {
	for member := range t.Fields() {
		tag := member.Tag.Get("col")
		field := place
		field.Name = cmp.Or(tag, member.Name)
		field.ColumnType = member.Tag.Get("coltype")
		field.Type = member.Type
		field.Offset += member.Offset
		switch {
		case tag == "-":
		case isPromoted(member):
			inner := Deref(member.Type)
			if slices.Contains(enclosing, inner) {
				continue // all its fields are hidden by those of its earlier appearance
			}
			field.depth++
			if inner != member.Type {
				field.Through = append(slices.Clip(place.Through), Embedded{field.Offset, inner})
				field.Offset = 0
			}
			fields = appendFields(fields, inner, field, append(enclosing, inner))
		case member.IsExported():
			fields = append(fields, field)
		case tag != "":
			field.Err = fmt.Errorf("field %s of %s has a col tag but is not exported; capitalise it", member.Name, t)
			fields = append(fields, field)
		}
	}
	return fields
}

// isPromoted reports whether member is an embedded struct whose own fields are the columns.
func isPromoted(member reflect.StructField) bool {
	inner := Deref(member.Type)
	return member.Anonymous && member.Tag.Get("col") == "" && inner.Kind() == reflect.Struct && FormOf(inner) == Structural
}

// Deref returns the type that t points to, or t if it is no pointer.
func Deref(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

// CheckWhole returns an error if a column would not hold all of a value of type t, which must have
// a column type.
func CheckWhole(t reflect.Type) error { return checkWhole(t, map[reflect.Type]bool{}) }

func checkWhole(t reflect.Type, seen map[reflect.Type]bool) error {
	if seen[t] {
		return nil
	}
	seen[t] = true
	switch form := FormOf(t); {
	case form == Optional:
		return checkWhole(OptionalValue(t).Type, seen)
	case form != Structural:
		return nil
	case t.Kind() == reflect.Pointer, t.Kind() == reflect.Slice, t.Kind() == reflect.Array, t.Kind() == reflect.Map:
		return checkWhole(t.Elem(), seen)
	case t.Kind() != reflect.Struct:
		return nil
	}
	for member := range t.Fields() {
		if member.Tag.Get("col") == "-" || member.Name == "_" || member.Type.Size() == 0 {
			continue
		}
		if !member.IsExported() && !isPromoted(member) {
			return fmt.Errorf("field %s of %s is not exported, so its value would be lost; export it, "+
				"give the type MarshalText and UnmarshalText, or tag the field `col:\"-\"` to leave it out", member.Name, t)
		}
		if err := checkWhole(member.Type, seen); err != nil {
			return err
		}
	}
	return nil
}
