package types

import (
	"fmt"
	"maps"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
)

// vectorStorage is Spark's VectorUDT. Type is 0 for sparse and 1 for dense, which has no size or indices.
var vectorStorage = arrow.StructOf(
	arrow.Field{Name: "type", Type: arrow.PrimitiveTypes.Int8},
	arrow.Field{Name: "size", Type: arrow.PrimitiveTypes.Int32, Nullable: true},
	arrow.Field{Name: "indices", Type: arrow.ListOfField(arrow.Field{Name: "element", Type: arrow.PrimitiveTypes.Int32}), Nullable: true},
	arrow.Field{Name: "values", Type: arrow.ListOfField(arrow.Field{Name: "element", Type: arrow.PrimitiveTypes.Float64}), Nullable: true})

var scalars = map[Kind]struct {
	name    string
	storage arrow.DataType
}{
	KindBool:      {"boolean", arrow.FixedWidthTypes.Boolean},
	KindInt8:      {"int8", arrow.PrimitiveTypes.Int8},
	KindInt16:     {"int16", arrow.PrimitiveTypes.Int16},
	KindInt32:     {"int32", arrow.PrimitiveTypes.Int32},
	KindInt64:     {"int64", arrow.PrimitiveTypes.Int64},
	KindUint8:     {"uint8", arrow.PrimitiveTypes.Uint8},
	KindUint16:    {"uint16", arrow.PrimitiveTypes.Uint16},
	KindUint32:    {"uint32", arrow.PrimitiveTypes.Uint32},
	KindUint64:    {"uint64", arrow.PrimitiveTypes.Uint64},
	KindFloat:     {"float", arrow.PrimitiveTypes.Float32},
	KindDouble:    {"double", arrow.PrimitiveTypes.Float64},
	KindString:    {"string", arrow.BinaryTypes.String},
	KindBytes:     {"bytes", arrow.BinaryTypes.Binary},
	KindDate:      {"date", arrow.FixedWidthTypes.Date32},
	KindTimestamp: {"timestamp", arrow.FixedWidthTypes.Timestamp_us},
	KindDuration:  {"duration", arrow.FixedWidthTypes.Duration_ns},
	KindVector:    {"vector", vectorStorage},
	KindNull:      {"null", arrow.Null},
}

var arrowKinds = map[arrow.Type]Kind{
	arrow.BOOL: KindBool, arrow.NULL: KindNull, arrow.FLOAT16: KindFloat, arrow.FLOAT32: KindFloat, arrow.FLOAT64: KindDouble,
	arrow.INT8: KindInt8, arrow.INT16: KindInt16, arrow.INT32: KindInt32, arrow.INT64: KindInt64,
	arrow.UINT8: KindUint8, arrow.UINT16: KindUint16, arrow.UINT32: KindUint32, arrow.UINT64: KindUint64,
	arrow.STRING: KindString, arrow.LARGE_STRING: KindString, arrow.STRING_VIEW: KindString,
	arrow.BINARY: KindBytes, arrow.LARGE_BINARY: KindBytes, arrow.BINARY_VIEW: KindBytes, arrow.FIXED_SIZE_BINARY: KindBytes,
	arrow.DATE32: KindDate, arrow.DATE64: KindDate, arrow.TIMESTAMP: KindTimestamp, arrow.DURATION: KindDuration,
}

func scalar(kind Kind) *dataType { return &dataType{kind: kind, storage: scalars[kind].storage} }

func clockTime() *dataType {
	return &dataType{kind: KindTimestamp, storage: &arrow.TimestampType{Unit: arrow.Microsecond}}
}

// IsClockTime reports whether t is a timestamp without a zone, as [ClockTime] is.
func IsClockTime(t DataType) bool {
	storage := t.Arrow()
	if encoded, ok := storage.(*arrow.DictionaryType); ok {
		storage = encoded.ValueType
	}
	stamp, ok := storage.(*arrow.TimestampType)
	return ok && stamp.TimeZone == ""
}

func nested(kind Kind, children ...Field) *dataType {
	stored, seen := make([]arrow.Field, len(children)), map[string]bool{}
	for i, child := range children {
		if err := child.check(); err != nil {
			return invalid(err)
		}
		if seen[child.Name] {
			return invalid(fmt.Errorf("two fields are named %q", child.Name))
		}
		stored[i] = child.Arrow()
		seen[child.Name] = true
	}
	t := &dataType{kind: kind, children: children}
	switch kind {
	case KindArray:
		t.storage = arrow.ListOfField(stored[0])
	case KindMap:
		t.storage = arrow.MapOf(stored[0].Type, stored[1].Type)
	default:
		t.storage = arrow.StructOf(stored...)
	}
	return t
}

// FromArrow returns the column type that is stored as storage. Large, view and dictionary
// encodings have the type of their values, and Spark's vector struct is a vector.
func FromArrow(storage arrow.DataType) DataType {
	t := *meaning(storage).describe()
	if t.kind == KindInvalid {
		t = dataType{kind: KindOther, name: storage.String()}
	}
	t.storage = storage
	return &t
}

// meaning returns the type of the values in storage, or an invalid type if stages have none for them.
func meaning(storage arrow.DataType) DataType {
	switch s := storage.(type) {
	case *arrow.DictionaryType:
		return FromArrow(s.ValueType)
	case arrow.DecimalType:
		return &dataType{kind: KindDecimal, name: fmt.Sprintf("decimal(%d,%d)", s.GetPrecision(), s.GetScale())}
	case *arrow.MapType:
		return MapOf(FromArrow(s.KeyType()), FromArrow(s.ItemType()))
	case *arrow.ListType, *arrow.LargeListType, *arrow.FixedSizeListType:
		return ArrayOf(FromArrow(s.(arrow.ListLikeType).Elem()))
	case *arrow.StructType:
		if slices.EqualFunc(s.Fields(), vectorStorage.Fields(), func(a, b arrow.Field) bool {
			return a.Name == b.Name && a.Type.ID() != arrow.DICTIONARY && FromArrow(a.Type).Equal(FromArrow(b.Type))
		}) {
			return scalar(KindVector)
		}
		fields := make([]Field, s.NumFields())
		for i, field := range s.Fields() {
			fields[i] = Field{Name: field.Name, Type: FromArrow(field.Type)}
		}
		return StructOf(fields...)
	}
	return scalar(arrowKinds[storage.ID()])
}

// Plain returns t in the storage that stages write. Other types, and decimals that Spark cannot hold,
// have none, and give a type that carries an error.
func Plain(t DataType) DataType {
	if IsClockTime(t) {
		return clockTime()
	}
	if _, ok := scalars[t.Kind()]; ok {
		return scalar(t.Kind())
	}
	if d, ok := t.Arrow().(arrow.DecimalType); ok && 0 <= d.GetScale() && d.GetScale() <= d.GetPrecision() && d.GetPrecision() <= 38 {
		return FromArrow(&arrow.Decimal128Type{Precision: d.GetPrecision(), Scale: d.GetScale()})
	}
	switch t.Kind() {
	case KindInvalid:
		return t
	case KindDecimal, KindOther:
		return invalid(fmt.Errorf("a column of type %s can pass through but cannot be computed", t))
	}
	children := slices.Clone(t.Children())
	for i := range children {
		children[i].Type = Plain(children[i].Type)
	}
	return nested(t.Kind(), children...)
}

// attributesKey is the metadata key under which Spark keeps what is known of a column.
const attributesKey = "ml_attr"

// Arrow returns f as a nullable Arrow field, with its attributes as Spark's "ml_attr" metadata.
func (f Field) Arrow() arrow.Field {
	metadata := map[string]string{}
	maps.Copy(metadata, f.Metadata)
	if attributes := f.SparkAttributes(); attributes != nil {
		metadata[attributesKey] = string(attributes)
	}
	return arrow.Field{Name: f.Name, Type: f.Type.Arrow(), Nullable: true, Metadata: arrow.MetadataFrom(metadata)}
}

// Arrow returns s as an Arrow schema.
func (s *Schema) Arrow() *arrow.Schema {
	fields := make([]arrow.Field, len(s.fields))
	for i, field := range s.fields {
		fields[i] = field.Arrow()
	}
	return arrow.NewSchema(fields, new(arrow.MetadataFrom(s.metadata)))
}

// SchemaFromArrow is the inverse of [Schema.Arrow].
func SchemaFromArrow(schema *arrow.Schema) (*Schema, error) {
	fields := make([]Field, schema.NumFields())
	for i, stored := range schema.Fields() {
		fields[i] = Field{Name: stored.Name, Type: FromArrow(stored.Type), Metadata: stored.Metadata.ToMap()}
		if attributes, ok := fields[i].Metadata[attributesKey]; ok {
			delete(fields[i].Metadata, attributesKey)
			var err error
			fields[i], err = fields[i].WithSparkAttributes([]byte(attributes))
			if err != nil {
				return nil, err
			}
		}
	}
	s, err := NewSchema(fields...)
	if err != nil {
		return nil, err
	}
	return s.WithMetadata(schema.Metadata().ToMap()), nil
}
