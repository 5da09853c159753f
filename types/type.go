// Package types describes columns: their types, and what is known of their values.
//
// A [DataType] is the type of a column. A [Type] is a DataType that also names the Go type of its
// values, so that the compiler can hold a function to its declared output:
//
//	types.Double                  // Type[float64]
//	types.Array(types.String)     // Type[[]string]
//	types.Nullable(types.Int64)   // Type[*int64]
//	types.Of[Address]()           // a struct, or any other supported Go type
//
// Every column can hold nulls. Go code sees them through pointers.
package types

import (
	"reflect"
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
)

// A Kind is a family of column types.
type Kind uint8

// The kinds. Columns of KindDecimal widen to double, those of KindNull to any type, and those of
// KindOther, which holds every other Arrow type, only pass through.
const (
	KindInvalid Kind = iota
	KindBool
	KindInt8
	KindInt16
	KindInt32
	KindInt64
	KindUint8
	KindUint16
	KindUint32
	KindUint64
	KindFloat
	KindDouble
	KindDecimal
	KindString
	KindBytes
	KindDate
	KindTimestamp
	KindDuration
	KindVector
	KindArray
	KindMap
	KindStruct
	KindNull
	KindOther
)

// IsInteger reports whether k is a signed or unsigned integer.
func (k Kind) IsInteger() bool { return KindInt8 <= k && k <= KindUint64 }

// IsNumeric reports whether k is an integer, a float, a double or a decimal.
func (k Kind) IsNumeric() bool { return KindInt8 <= k && k <= KindDecimal }

// A DataType is the type of a column. Compare two with Equal.
type DataType interface {
	Kind() Kind
	// Children returns an array's element, a map's key and value, or a struct's fields.
	// The caller must not change them.
	Children() []Field
	// Arrow returns the type's storage: the one it came from, or else the plain one.
	Arrow() arrow.DataType
	// Equal reports whether two types hold the same values, whatever their storage.
	Equal(DataType) bool
	// String returns the form that [Parse] reads, such as "array<string>".
	String() string
	// Err says why a Go type has no column type, where Kind is KindInvalid.
	Err() error
	// GoType returns the Go type that [Of] made it of, or nil. It plays no part in Equal.
	GoType() reflect.Type

	describe() *dataType
}

// A Type is a column type whose values are Ts in Go.
type Type[T any] struct {
	_ [0]func() T // forbids ==, which would not mean Equal
	*dataType
}

// The scalar types.
var (
	Bool   = Of[bool]()
	Int    = Of[int]()
	Int8   = Of[int8]()
	Int16  = Of[int16]()
	Int32  = Of[int32]()
	Int64  = Of[int64]()
	Uint   = Of[uint]()
	Uint8  = Of[uint8]()
	Uint16 = Of[uint16]()
	Uint32 = Of[uint32]()
	Uint64 = Of[uint64]()
	Float  = Of[float32]()
	Double = Of[float64]()
	String = Of[string]()
	Bytes  = Of[[]byte]()

	// StringBytes is a string column seen as bytes, for building text without allocating.
	StringBytes = Type[[]byte]{dataType: String.dataType}
	// Date keeps the calendar day that a time has in its own location, and reads as midnight UTC.
	Date = Type[time.Time]{dataType: scalar(KindDate)}
	// Timestamp keeps an instant to the microsecond, as Spark does, and reads as UTC.
	Timestamp = Of[time.Time]()
	// ClockTime is a timestamp without a zone. It keeps the clock time that a time has in its own
	// location, and reads as that clock time in UTC.
	ClockTime = Type[time.Time]{dataType: clockTime()}
	// Duration keeps a length of time to the nanosecond.
	Duration = Of[time.Duration]()
	// VectorType holds dense and sparse vectors.
	VectorType = Of[Vector]()
)

// Nullable returns t with pointers for values, where nil is null.
func Nullable[T any](t Type[T]) Type[*T] { return Type[*T]{dataType: t.dataType} }

// Array returns the type of arrays of elem.
func Array[T any](elem Type[T]) Type[[]T] { return Type[[]T]{dataType: ArrayOf(elem).describe()} }

// Map returns the type of maps from key to value.
func Map[K comparable, V any](key Type[K], value Type[V]) Type[map[K]V] {
	return Type[map[K]V]{dataType: MapOf(key, value).describe()}
}

// ArrayOf is [Array] for a type that is known only at run time.
func ArrayOf(elem DataType) DataType { return nested(KindArray, Field{Name: "element", Type: elem}) }

// MapOf is [Map] for types that are known only at run time.
func MapOf(key, value DataType) DataType {
	return nested(KindMap, Field{Name: "key", Type: key}, Field{Name: "value", Type: value})
}

// StructOf returns the type of structs with the given fields. For a Go struct, use [Of].
func StructOf(fields ...Field) DataType { return nested(KindStruct, slices.Clone(fields)...) }

type dataType struct {
	kind     Kind
	children []Field
	storage  arrow.DataType
	name     string // of a decimal or other type
	err      error
	goType   reflect.Type
}

func (t *dataType) Kind() Kind            { return t.kind }
func (t *dataType) Children() []Field     { return t.children }
func (t *dataType) Arrow() arrow.DataType { return t.storage }
func (t *dataType) Err() error            { return t.err }
func (t *dataType) GoType() reflect.Type  { return t.goType }
func (t *dataType) describe() *dataType   { return t }

func (t *dataType) Equal(other DataType) bool {
	if other == nil {
		return false
	}
	o := other.describe()
	return t == o || t.kind == o.kind && t.name == o.name &&
		slices.EqualFunc(t.children, o.children, func(a, b Field) bool { return a.Name == b.Name && a.Type.Equal(b.Type) })
}

func invalid(err error) *dataType { return &dataType{kind: KindInvalid, storage: arrow.Null, err: err} }
