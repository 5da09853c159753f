package types

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/stagecraft/stagecraft/internal/gostruct"
)

// RawBytes is text that is lent, as with sql.RawBytes: it must not be changed, and lasts only until
// the function that was given it returns. It is the way to read a string column without a copy.
type RawBytes []byte

// Of returns the column type of T: a bool, integer, float, string, []byte, time.Time, time.Duration
// or [Vector], a type defined on one, or a pointer, slice, array, map or struct of those.
//
// A [time.Time] is a timestamp. A type with MarshalText and UnmarshalText is a string, as is
// json.RawMessage. The type sql.Null[T] and its siblings are a T that may be null.
//
// A struct's exported fields are named by their `col:"name"` tags or else their own names, with
// those of embedded structs promoted and hidden as in Go. `col:"-"` leaves a field out, and
// `coltype:"date"` makes a time a date.
//
// For any other T the result carries an error, which is reported where it is used.
func Of[T any]() Type[T] { return Type[T]{dataType: ofGo(reflect.TypeFor[T](), nil)} }

// OfGo is [Of] for a Go type that is known only at run time.
func OfGo(t reflect.Type) DataType { return ofGo(t, nil) }

var goKinds = map[reflect.Kind]Kind{
	reflect.Bool: KindBool, reflect.String: KindString, reflect.Float32: KindFloat, reflect.Float64: KindDouble,
	reflect.Int8: KindInt8, reflect.Int16: KindInt16, reflect.Int32: KindInt32, reflect.Int64: KindInt64,
	reflect.Uint8: KindUint8, reflect.Uint16: KindUint16, reflect.Uint32: KindUint32, reflect.Uint64: KindUint64,
	reflect.Int: KindInt64, reflect.Uint: KindUint64,
}

func ofGo(t reflect.Type, enclosing []reflect.Type) *dataType {
	if slices.Contains(enclosing, t) {
		return invalid(fmt.Errorf("the Go type %s contains itself, which no column can", t))
	}
	result := *meaningOfGo(t, append(enclosing, t))
	result.goType = t
	return &result
}

func meaningOfGo(t reflect.Type, enclosing []reflect.Type) *dataType {
	switch gostruct.FormOf(t) {
	case gostruct.Time:
		return scalar(KindTimestamp)
	case gostruct.Duration:
		return scalar(KindDuration)
	case gostruct.Text, gostruct.JSON:
		return scalar(KindString)
	case gostruct.Optional:
		return ofGo(gostruct.OptionalValue(t).Type, enclosing)
	}
	kind := t.Kind()
	isList := kind == reflect.Slice || kind == reflect.Array
	switch {
	case goKinds[kind] != KindInvalid:
		return scalar(goKinds[kind])
	case t == reflect.TypeFor[Vector]():
		return scalar(KindVector)
	case t == reflect.TypeFor[RawBytes]():
		return scalar(KindString)
	case kind == reflect.Pointer && t.Elem().Kind() != reflect.Pointer:
		return ofGo(t.Elem(), enclosing)
	case isList && t.Elem().Kind() == reflect.Uint8 && gostruct.FormOf(t.Elem()) == gostruct.Structural:
		return scalar(KindBytes)
	case isList:
		return ArrayOf(ofGo(t.Elem(), enclosing)).describe()
	case kind == reflect.Map:
		return MapOf(ofGo(t.Key(), enclosing), ofGo(t.Elem(), enclosing)).describe()
	case kind == reflect.Struct:
		return ofGoStruct(t, enclosing)
	}
	return invalid(fmt.Errorf("the Go type %s has no column type; use a bool, number, string, []byte, time.Time, "+
		"types.Vector or a type with MarshalText and UnmarshalText, or a pointer, slice, map or struct of those", t))
}

func ofGoStruct(t reflect.Type, enclosing []reflect.Type) *dataType {
	members := gostruct.Fields(t)
	if len(members) == 0 {
		return invalid(fmt.Errorf("the Go type %s has no exported fields", t))
	}
	fields := make([]Field, len(members))
	for i, member := range members {
		fields[i] = Field{Name: member.Name, Type: ofGoField(member, enclosing)}
	}
	return nested(KindStruct, fields...)
}

func ofGoField(member gostruct.Field, enclosing []reflect.Type) DataType {
	if member.Err != nil {
		return invalid(member.Err)
	}
	if member.ColumnType == "" {
		return ofGo(member.Type, enclosing)
	}
	tagged, err := Parse(member.ColumnType)
	if err != nil {
		return invalid(fmt.Errorf("coltype tag of %s: %w", member.Name, err))
	}
	return tagged
}

// SchemaOf returns the schema with a column for each field of the struct T. See [Of].
func SchemaOf[T any]() (*Schema, error) {
	goType := reflect.TypeFor[T]()
	if goType.Kind() != reflect.Struct || goType == reflect.TypeFor[Vector]() {
		return nil, fmt.Errorf("a row must be a struct with a field for each column, not %s", goType)
	}
	t := ofGoStruct(goType, []reflect.Type{goType})
	if t.err != nil {
		return nil, t.err
	}
	return NewSchema(t.children...)
}
