// Package flat prepares frames for the columnar writers. It cuts a source into groups of rows, and
// joins a group's many arrays into one buffer of each kind, without views or 64-bit offsets. Unlike
// package column it keeps every value as it is stored: decimals, units and zones.
package flat

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
)

// Field returns f with the storage that a [Column] gives its values. An extension type becomes its
// storage and the metadata that names it. A column of categories stays one, with 32-bit indices, if
// keep accepts the type of its values; any other dictionary is decoded.
func Field(f arrow.Field, keep func(values arrow.DataType) bool) (arrow.Field, error) {
	flat, ok := flatten(f)
	if !ok {
		return f, fmt.Errorf("column %q holds a union or a run-end encoding, which cannot be written; leave the column out", f.Name)
	}
	if t, ok := f.Type.(*arrow.DictionaryType); ok && keep(flat.Type) {
		flat.Type = &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: flat.Type, Ordered: t.Ordered}
		flat.Metadata = f.Metadata
	}
	return flat, nil
}

// flatten is [Field] with every dictionary decoded. It reports false for a union or a run-end encoding.
func flatten(f arrow.Field) (_ arrow.Field, ok bool) {
	switch t := f.Type.(type) {
	case *arrow.LargeStringType, *arrow.StringViewType:
		f.Type = arrow.BinaryTypes.String
	case *arrow.LargeBinaryType, *arrow.BinaryViewType:
		f.Type = arrow.BinaryTypes.Binary
	case arrow.UnionType, *arrow.RunEndEncodedType:
		return f, false
	case *arrow.DictionaryType:
		return flatten(decoded(f, t))
	case arrow.ExtensionType:
		metadata := f.Metadata.ToMap()
		metadata[ipc.ExtensionTypeKeyName] = t.ExtensionName()
		metadata[ipc.ExtensionMetadataKeyName] = t.Serialize()
		f.Type = t.StorageType()
		f.Metadata = arrow.MetadataFrom(metadata)
		return flatten(f)
	case arrow.NestedType:
		children := t.Fields()
		for i := range children {
			children[i], ok = flatten(children[i])
			if !ok {
				return f, false
			}
		}
		f.Type = withChildren(t, children)
	}
	return f, true
}

// decoded returns the field of the values of f, whose type is t. Polars' keys describe only the dictionary.
func decoded(f arrow.Field, t *arrow.DictionaryType) arrow.Field {
	f.Type = t.ValueType
	f.Metadata = arrow.MetadataFrom(without(f.Metadata.ToMap(), "_PL_"))
	return f
}

// withChildren returns the flat form of a nested type, with other children.
func withChildren(t arrow.NestedType, children []arrow.Field) arrow.DataType {
	switch t := t.(type) {
	case *arrow.StructType:
		return arrow.StructOf(children...)
	case *arrow.MapType:
		entry := children[0].Type.(*arrow.StructType)
		return MapOf(entry.Field(0), entry.Field(1))
	case *arrow.FixedSizeListType:
		return arrow.FixedSizeListOfField(t.Len(), children[0])
	}
	return arrow.ListOfField(children[0])
}

// MapOf returns the type of maps with the types and metadata of key and value, under Arrow's usual names.
func MapOf(key, value arrow.Field) *arrow.MapType {
	return arrow.MapOfWithMetadata(key.Type, key.Metadata, value.Type, value.Metadata)
}

// Loosen returns a flat field as Parquet's own types describe it: categories are plain values, and
// lists have no fixed size. A field whose type changes is no longer an extension type, such as a tensor.
func Loosen(f arrow.Field) arrow.Field {
	switch t := f.Type.(type) {
	case *arrow.DictionaryType:
		return decoded(f, t)
	case arrow.NestedType:
		children := t.Fields()
		for i := range children {
			children[i] = Loosen(children[i])
		}
		f.Type = withChildren(t, children)
		if t.ID() == arrow.FIXED_SIZE_LIST {
			f.Type = arrow.ListOfField(children[0])
		}
		if !arrow.TypeEqual(f.Type, t) {
			f.Metadata = arrow.MetadataFrom(without(f.Metadata.ToMap(), "ARROW:extension:"))
		}
	}
	return f
}

// TableMetadata returns the part of a file's metadata that is true of its table in any file. It leaves
// out the keys about one writer, and the schemas that some readers would believe over a new file's own.
func TableMetadata(metadata map[string]string) map[string]string {
	return without(metadata, "ARROW:", "org.apache.spark.", "parquet.", "writer.", "thrift.", "avro.schema",
		"iceberg.schema", "content_defined_chunking")
}

// without returns a copy of metadata that has no key with one of the prefixes.
func without(metadata map[string]string, prefixes ...string) map[string]string {
	metadata = maps.Clone(metadata)
	maps.DeleteFunc(metadata, func(key, _ string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
	})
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
