// Package flat prepares frames for the columnar writers. It cuts a source into groups of rows, and
// joins a group's many arrays into one buffer of each kind, without dictionaries, views or 64-bit
// offsets. Unlike package column it keeps every value as it is stored: decimals, units and zones.
package flat

import (
	"fmt"
	"maps"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/stagecraft/stagecraft/types"
)

// Type returns the storage that a [Column] gives to values of type t. It reports false, and
// returns t, if that holds a union or a run-end encoding.
func Type(t arrow.DataType) (arrow.DataType, bool) {
	switch t.ID() {
	case arrow.LARGE_STRING, arrow.STRING_VIEW:
		return arrow.BinaryTypes.String, true
	case arrow.LARGE_BINARY, arrow.BINARY_VIEW:
		return arrow.BinaryTypes.Binary, true
	case arrow.SPARSE_UNION, arrow.DENSE_UNION, arrow.RUN_END_ENCODED:
		return t, false
	case arrow.DICTIONARY:
		if values, ok := Type(t.(*arrow.DictionaryType).ValueType); ok {
			return values, true
		}
		return t, false
	case arrow.EXTENSION:
		return Type(Storage(t))
	}
	nested, ok := t.(arrow.NestedType)
	if !ok {
		return t, true
	}
	fields := nested.Fields()
	for i := range fields {
		fields[i].Type, ok = Type(fields[i].Type)
		if !ok {
			return t, false
		}
		fields[i].Metadata = arrow.MetadataFrom(Portable(fields[i].Metadata.ToMap()))
	}
	switch t := t.(type) {
	case *arrow.StructType:
		return arrow.StructOf(fields...), true
	case *arrow.MapType:
		entry := fields[0].Type.(*arrow.StructType)
		return arrow.MapOf(entry.Field(0).Type, entry.Field(1).Type), true
	case *arrow.FixedSizeListType:
		return arrow.FixedSizeListOfField(t.Len(), fields[0]), true
	}
	return arrow.ListOfField(fields[0]), true
}

// Field returns f as an Arrow field of the storage that [Type] gives.
func Field(f types.Field) (arrow.Field, error) {
	f.Metadata = Portable(f.Metadata)
	field := f.Arrow()
	var ok bool
	field.Type, ok = Type(field.Type)
	if !ok {
		return field, fmt.Errorf("column %q holds a union or a run-end encoding, which cannot be written; leave the column out", f.Name)
	}
	return field, nil
}

// Portable returns metadata without the keys that describe storage in one file: Polars' dictionaries
// and Parquet's field ids.
func Portable(metadata map[string]string) map[string]string {
	metadata = maps.Clone(metadata)
	maps.DeleteFunc(metadata, func(key, _ string) bool { return strings.HasPrefix(key, "_PL_") || strings.HasPrefix(key, "PARQUET:") })
	return metadata
}

// Storage returns the type that an extension type is stored as, or else t.
func Storage(t arrow.DataType) arrow.DataType {
	if t.ID() == arrow.EXTENSION {
		return t.(arrow.ExtensionType).StorageType()
	}
	return t
}

// Width returns the bytes that one value of a fixed-width type fills, counting a boolean as one.
// It returns 0 for other types.
func Width(t arrow.DataType) int {
	if fixed, ok := t.(arrow.FixedWidthDataType); ok {
		return (fixed.BitWidth() + 7) / 8
	}
	return 0
}
