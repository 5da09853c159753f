package jsonx

import (
	"encoding"
	"encoding/json/v2"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
)

func encodesAsText(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextMarshaler]())
}

// encodesItself reports whether t has a method that writes its JSON.
func encodesItself(t reflect.Type) bool {
	pointer := reflect.PointerTo(t)
	return encodesAsText(t) || pointer.Implements(reflect.TypeFor[json.Marshaler]()) || pointer.Implements(reflect.TypeFor[json.MarshalerTo]())
}

func isSkipped(field reflect.StructField) bool { return field.Tag.Get("json") == "-" }

// mayLosePointer reports whether a field that points to an empty value would come back nil.
func mayLosePointer(field reflect.StructField) bool {
	return field.Type.Kind() == reflect.Pointer && strings.Contains(field.Tag.Get("json"), ",omitempty")
}

func hasElements(t reflect.Type) bool {
	return t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice || t.Kind() == reflect.Array || t.Kind() == reflect.Map
}

var plainTypes sync.Map // of reflect.Type to bool

// isPlain reports whether every value of type t comes back the same by JSON's own rules, provided
// that its text is UTF-8.
func isPlain(t reflect.Type) bool {
	plain, known := plainTypes.Load(t)
	if !known {
		plain = isPlainWithin(t, nil)
		plainTypes.Store(t, plain)
	}
	return plain.(bool)
}

func isPlainWithin(t reflect.Type, enclosing []reflect.Type) bool {
	if slices.Contains(enclosing, t) || t == durationType || encodesItself(t) {
		return false
	}
	enclosing = append(enclosing, t)
	switch zero := reflect.Zero(t); {
	case zero.CanFloat():
		return t.PkgPath() == ""
	case t.Kind() == reflect.Map:
		return isName(t.Key()) && isPlainWithin(t.Key(), enclosing) && isPlainWithin(t.Elem(), enclosing)
	case hasElements(t):
		return isPlainWithin(t.Elem(), enclosing)
	case t.Kind() != reflect.Struct:
		return t.Kind() == reflect.Bool || t.Kind() == reflect.String || zero.CanInt() || zero.CanUint()
	}
	for field := range t.Fields() {
		if !isSkipped(field) && (field.Anonymous || mayLosePointer(field) || !isPlainWithin(field.Type, enclosing)) {
			return false
		}
	}
	_, err := json.Marshal(reflect.New(t).Interface()) // finds bad tags, such as two fields of one name
	return err == nil
}

// walkFields calls visit with each struct field that is saved of a value of type t, and its path.
func walkFields(t reflect.Type, path string, enclosing []reflect.Type, visit func(owner reflect.Type, field reflect.StructField, path string)) {
	if slices.Contains(enclosing, t) || encodesItself(t) {
		return
	}
	enclosing = append(enclosing, t)
	if t.Kind() == reflect.Map {
		walkFields(t.Key(), path+"key.", enclosing, visit)
	}
	if hasElements(t) {
		walkFields(t.Elem(), path, enclosing, visit)
	}
	if t.Kind() != reflect.Struct {
		return
	}
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		isStruct := field.Type.Kind() == reflect.Struct || field.Type.Kind() == reflect.Pointer && field.Type.Elem().Kind() == reflect.Struct
		switch {
		case isSkipped(field):
			continue
		case name == "" && field.Anonymous && isStruct:
			walkFields(field.Type, path, enclosing, visit)
			continue
		case name == "":
			name = field.Name
		}
		visit(t, field, path+name)
		walkFields(field.Type, path+name+".", enclosing, visit)
	}
}

// Fields returns the sorted paths, such as "bins.low", of the struct fields in the JSON of a t.
func Fields(t reflect.Type) []string {
	var paths []string
	walkFields(t, "", nil, func(_ reflect.Type, _ reflect.StructField, path string) { paths = append(paths, path) })
	slices.Sort(paths)
	return paths
}

// CheckWhole returns an error if encoding a value of type t would leave out an unexported field.
func CheckWhole(t reflect.Type) (err error) {
	walkFields(t, "", nil, func(owner reflect.Type, field reflect.StructField, _ string) {
		if err == nil && !field.IsExported() {
			err = fmt.Errorf("field %s of %s would not be saved; export it, or tag it `json:\"-\"`", field.Name, owner)
		}
	})
	return err
}
