package types

import (
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/stagecraft/stagecraft/internal/gostruct"
)

// Of returns the column type of T: a bool, integer, float, string, []byte, time.Time or [Vector],
// a type defined on one, or a pointer, slice, map or struct of those. A [time.Time] is a timestamp.
//
// A struct's exported fields are named by their `col:"name"` tags or else their own names, with
// those of embedded structs promoted. `col:"-"` leaves a field out, and `coltype:"date"` makes a
// time a date.
//
// For any other T the result carries an error, which is reported where it is used.
func Of[T any]() Type[T] { return Type[T]{dataType: ofGo(reflect.TypeFor[T](), nil).describe()} }

var goKinds = map[reflect.Kind]Kind{
	reflect.Bool: KindBool, reflect.String: KindString, reflect.Float32: KindFloat, reflect.Float64: KindDouble,
	reflect.Int8: KindInt8, reflect.Int16: KindInt16, reflect.Int32: KindInt32, reflect.Int64: KindInt64,
	reflect.Uint8: KindUint8, reflect.Uint16: KindUint16, reflect.Uint32: KindUint32, reflect.Uint64: KindUint64,
	reflect.Int: KindInt64, reflect.Uint: KindUint64,
}

func ofGo(t reflect.Type, enclosing []reflect.Type) DataType {
	if slices.Contains(enclosing, t) {
		return invalid(fmt.Errorf("the Go type %s contains itself, which no column can", t))
	}
	enclosing = append(enclosing, t)
	switch kind := t.Kind(); {
	case goKinds[kind] != KindInvalid:
		return scalar(goKinds[kind])
	case t.ConvertibleTo(reflect.TypeFor[time.Time]()):
		return scalar(KindTimestamp)
	case t == reflect.TypeFor[Vector]():
		return scalar(KindVector)
	case t == reflect.TypeFor[RawBytes]():
		return scalar(KindString)
	case kind == reflect.Pointer && t.Elem().Kind() != reflect.Pointer:
		return ofGo(t.Elem(), enclosing)
	case kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return scalar(KindBytes)
	case kind == reflect.Slice:
		return ArrayOf(ofGo(t.Elem(), enclosing))
	case kind == reflect.Map:
		return MapOf(ofGo(t.Key(), enclosing), ofGo(t.Elem(), enclosing))
	case kind == reflect.Struct:
		return ofGoStruct(t, enclosing)
	}
	return invalid(fmt.Errorf("the Go type %s has no column type; use a bool, number, string, []byte, "+
		"time.Time or types.Vector, or a pointer, slice, map or struct of those", t))
}

func ofGoStruct(t reflect.Type, enclosing []reflect.Type) DataType {
	members, err := gostruct.Fields(t)
	if err != nil {
		return invalid(err)
	}
	fields := make([]Field, len(members))
	for i, member := range members {
		fields[i] = Field{Name: member.Name, Type: ofGo(member.Type, enclosing)}
		if member.ColumnType != "" {
			if fields[i].Type, err = Parse(member.ColumnType); err != nil {
				return invalid(fmt.Errorf("coltype tag of %s in %s: %w", member.Name, t, err))
			}
		}
	}
	return StructOf(fields...)
}

// SchemaOf returns the schema with a column for each field of the struct T. See [Of].
func SchemaOf[T any]() (*Schema, error) {
	t := Of[T]()
	if err := t.Err(); err != nil {
		return nil, err
	}
	if goType := reflect.TypeFor[T](); t.kind != KindStruct || goType.Kind() != reflect.Struct {
		return nil, fmt.Errorf("a row must be a struct with a field for each column, not %s", goType)
	}
	return NewSchema(t.children...)
}
