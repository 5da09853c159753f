package parquet

import (
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/stagecraft/stagecraft/io/internal/flat"
	"github.com/stagecraft/stagecraft/types"
)

// describe returns the schema entries for a field of a flat type. Every field is optional, so that
// no null can be lost, but for a map's keys and what Spark requires of a vector.
func describe(f arrow.Field, repetition format.FieldRepetitionType, inVector bool) ([]format.SchemaElement, error) {
	e := format.SchemaElement{Name: f.Name, RepetitionType: thrift.New(repetition)}
	var fields []arrow.Field
	var repeated []format.SchemaElement
	wrap := func(name string, annotation format.LogicalTypeValue, converted deprecated.ConvertedType) {
		e.LogicalType.Value = annotation
		e.ConvertedType.Set(converted)
		e.NumChildren.Set(1)
		repeated = append(repeated, format.SchemaElement{Name: name, RepetitionType: thrift.New(format.Repeated), NumChildren: thrift.New(int32(len(fields)))})
	}
	switch t := f.Type.(type) {
	case *arrow.DictionaryType:
		return describe(flat.Loosen(f), repetition, inVector)
	case *arrow.MapType:
		fields = []arrow.Field{
			{Name: "key", Type: t.KeyType(), Metadata: t.KeyField().Metadata},
			{Name: "value", Type: t.ItemType(), Nullable: true, Metadata: t.ItemField().Metadata},
		}
		wrap("key_value", &format.MapType{}, deprecated.Map)
	case arrow.ListLikeType:
		fields = []arrow.Field{{Name: "element", Type: t.Elem(), Nullable: !inVector, Metadata: t.ElemField().Metadata}}
		wrap("list", &format.ListType{}, deprecated.List)
	case *arrow.StructType:
		inVector = isVector(t)
		fields = t.Fields()
		if len(fields) == 0 {
			return nil, errors.New("a struct without fields cannot be written to Parquet; write an Arrow file instead")
		}
		for i := range fields {
			fields[i].Nullable = !inVector || types.VectorType.Arrow().(*arrow.StructType).Field(i).Nullable
		}
		e.NumChildren = thrift.New(int32(len(fields)))
	default:
		if !describeLeaf(&e, t) {
			return nil, fmt.Errorf("type %s cannot be written to Parquet; write an Arrow file instead", t)
		}
	}
	applyMetadata(&e, f)
	elements := slices.Insert(repeated, 0, e)
	for _, field := range fields {
		repetition := format.Required
		if field.Nullable {
			repetition = format.Optional
		}
		below, err := describe(field, repetition, inVector)
		if err != nil {
			return nil, err
		}
		elements = append(elements, below...)
	}
	return elements, nil
}

// describeLeaf gives e the type that stores t, if there is one.
func describeLeaf(e *format.SchemaElement, t arrow.DataType) bool {
	physical, annotation, ok := storage(t)
	e.Type.Set(physical)
	e.LogicalType.Value = annotation
	if physical == format.FixedLenByteArray {
		e.TypeLength.Set(int32(flat.Width(t)))
	}
	if decimal, isDecimal := annotation.(*format.DecimalType); isDecimal {
		e.ConvertedType.Set(deprecated.Decimal)
		e.Precision.Set(decimal.Precision)
		e.Scale.Set(decimal.Scale)
	}
	for converted, meaning := range annotations { // for older readers
		if annotation != nil && meaning.String() == annotation.String() {
			e.ConvertedType.Set(converted)
		}
	}
	return ok
}

// storage returns the physical type and the annotation that values of type t are written with.
func storage(t arrow.DataType) (_ format.Type, _ format.LogicalTypeValue, ok bool) {
	switch t := t.(type) {
	case *arrow.NullType:
		return format.Int32, &format.NullType{}, true
	case *arrow.BooleanType:
		return format.Boolean, nil, true
	case *arrow.Int32Type:
		return format.Int32, nil, true
	case *arrow.Int64Type, *arrow.DurationType:
		return format.Int64, nil, true
	case *arrow.Uint64Type:
		return format.Int64, &format.IntType{BitWidth: 64}, true
	case *arrow.Int8Type, *arrow.Int16Type, *arrow.Uint8Type, *arrow.Uint16Type, *arrow.Uint32Type:
		return format.Int32, &format.IntType{BitWidth: int8(8 * flat.Width(t)), IsSigned: arrow.IsSignedInteger(t.ID())}, true
	case *arrow.Float16Type, *arrow.Float32Type:
		return format.Float, nil, true
	case *arrow.Float64Type:
		return format.Double, nil, true
	case *arrow.StringType:
		return format.ByteArray, &format.StringType{}, true
	case *arrow.BinaryType:
		return format.ByteArray, nil, true
	case *arrow.FixedSizeBinaryType:
		return format.FixedLenByteArray, nil, t.ByteWidth > 0
	case *arrow.Date32Type, *arrow.Date64Type:
		return format.Int32, &format.DateType{}, true
	case *arrow.Time32Type:
		return format.Int32, &format.TimeType{Unit: millis}, true
	case *arrow.Time64Type:
		if t.Unit == arrow.Nanosecond {
			return format.Int64, &format.TimeType{Unit: nanos}, true
		}
		return format.Int64, &format.TimeType{Unit: micros}, true
	case *arrow.TimestampType: // Spark refuses nanoseconds
		if t.Unit <= arrow.Millisecond {
			return format.Int64, &format.TimestampType{IsAdjustedToUTC: t.TimeZone != "", Unit: millis}, true
		}
		return format.Int64, &format.TimestampType{IsAdjustedToUTC: t.TimeZone != "", Unit: micros}, true
	case arrow.DecimalType:
		scale, precision := t.GetScale(), t.GetPrecision()
		return format.FixedLenByteArray, &format.DecimalType{Scale: scale, Precision: precision}, scale >= 0 && scale <= precision
	}
	return 0, nil, false
}
