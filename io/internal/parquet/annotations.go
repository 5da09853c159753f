package parquet

import (
	"encoding/base64"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"
)

// What Parquet says of a field, and an Arrow type cannot, travels in the field's metadata.
const (
	// fieldIDKey is pyarrow's key for the number by which Iceberg knows a field.
	fieldIDKey = "PARQUET:field_id"
	// annotationKey holds an annotation that Arrow has no type for, as Thrift in base64.
	annotationKey = "PARQUET:annotation"

	uuidExtension = "arrow.uuid"
	jsonExtension = "arrow.json"
)

// metadataOf returns the metadata of the field that e describes, and that was written with hint.
func metadataOf(e *format.SchemaElement, hint arrow.Metadata) arrow.Metadata {
	metadata := hint.ToMap()
	delete(metadata, annotationKey)
	if e.FieldID != 0 {
		metadata[fieldIDKey] = strconv.Itoa(int(e.FieldID))
	}
	extend := func(name string) {
		if metadata[ipc.ExtensionTypeKeyName] == "" {
			metadata[ipc.ExtensionTypeKeyName] = name
			metadata[ipc.ExtensionMetadataKeyName] = ""
		}
	}
	switch annotationOf(e).(type) {
	case *format.UUIDType:
		extend(uuidExtension)
	case *format.JsonType:
		extend(jsonExtension)
	}
	if onlyParquetHas(e) {
		kept := format.SchemaElement{Type: e.Type, TypeLength: e.TypeLength, ConvertedType: e.ConvertedType, LogicalType: e.LogicalType}
		metadata[annotationKey] = base64.StdEncoding.EncodeToString(marshal(&kept))
	}
	return arrow.MetadataFrom(metadata)
}

// onlyParquetHas reports whether the Arrow type of a leaf leaves out what its annotation says.
func onlyParquetHas(e *format.SchemaElement) bool {
	switch a := annotationOf(e).(type) {
	case *format.EnumType, *format.BsonType, *format.GeometryType, *format.GeographyType:
		return true
	case *format.TimeType:
		return a.IsAdjustedToUTC
	}
	return e.ConvertedType.Valid && e.ConvertedType.V == deprecated.Interval
}

// applyMetadata is the inverse of [metadataOf]. It passes over an annotation that does not suit e's type.
func applyMetadata(e *format.SchemaElement, field arrow.Field) {
	text, _ := field.Metadata.GetValue(fieldIDKey)
	if id, err := strconv.ParseInt(text, 10, 32); err == nil {
		e.FieldID = int32(id)
	}
	switch extension, _ := field.Metadata.GetValue(ipc.ExtensionTypeKeyName); {
	case extension == uuidExtension && arrow.TypeEqual(field.Type, &arrow.FixedSizeBinaryType{ByteWidth: 16}):
		e.LogicalType.Value = &format.UUIDType{}
	case extension == jsonExtension && field.Type.ID() == arrow.STRING:
		e.LogicalType.Value = &format.JsonType{}
		e.ConvertedType.Set(deprecated.Json)
	}
	if kept, err := keptAnnotation(field.Metadata); err == nil && suits(kept, e) {
		e.LogicalType = kept.LogicalType
		e.ConvertedType = kept.ConvertedType
	}
}

func keptAnnotation(metadata arrow.Metadata) (_ *format.SchemaElement, err error) {
	defer catch(&err)
	text, _ := metadata.GetValue(annotationKey)
	data, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return nil, err
	}
	kept := new(format.SchemaElement)
	_, err = unmarshal(data, kept)
	return kept, err
}

// suits reports whether the leaf e would be read as the same type with the annotation of kept.
func suits(kept, e *format.SchemaElement) bool {
	var with, without node
	return onlyParquetHas(kept) && with.setLeafType(kept, nil) == nil && without.setLeafType(e, nil) == nil &&
		arrow.TypeEqual(with.typ, without.typ)
}

// annotationOf returns the annotation of e, in its newer form, or nil.
func annotationOf(e *format.SchemaElement) format.LogicalTypeValue {
	converted, ok := e.ConvertedType.Get()
	switch {
	case e.LogicalType.Value != nil || !ok:
		return e.LogicalType.Value
	case converted == deprecated.Decimal:
		return &format.DecimalType{Precision: e.Precision.V, Scale: e.Scale.V}
	}
	return annotations[converted]
}
