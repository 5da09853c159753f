package parquetio

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"maps"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/stagecraft/stagecraft/io/internal/flat"
	"github.com/stagecraft/stagecraft/io/internal/parquet"
	"github.com/stagecraft/stagecraft/types"
)

// jsonPrefix marks a key of Spark's metadata whose value is not text, and so is kept as JSON.
const jsonPrefix = "spark.json:"

type sparkField struct {
	Name     string                    `json:"name"`
	Type     any                       `json:"type"`
	Nullable bool                      `json:"nullable"`
	Metadata map[string]jsontext.Value `json:"metadata"`
}

// schemaOf returns a file's columns, with the attributes and other text that Spark's schema gives them.
func schemaOf(file *parquet.File) (*types.Schema, error) {
	var spark struct {
		Fields []sparkField `json:"fields"`
	}
	if text := file.Metadata[parquet.SparkSchemaKey]; strings.HasPrefix(text, "{") { // the first versions of Spark did not write JSON
		if err := json.Unmarshal([]byte(text), &spark); err != nil {
			return nil, fmt.Errorf("the file is damaged: Spark's schema in its footer: %w", err)
		}
	}
	known := map[string]sparkField{}
	for _, field := range spark.Fields {
		known[field.Name] = field
	}
	fields := make([]arrow.Field, len(file.Fields))
	for i, field := range file.Fields {
		metadata := map[string]string{}
		for key, value := range known[field.Name].Metadata {
			if key == flat.AttributesKey {
				metadata[key] = string(value)
			} else if text, err := jsontext.AppendUnquote(nil, value); err == nil {
				metadata[key] = string(text)
			} else {
				metadata[jsonPrefix+key] = string(value)
			}
		}
		maps.DeleteFunc(metadata, isAboutStorage)
		// A program that passes Spark's key along unread may leave it stale, but not Arrow's.
		maps.Copy(metadata, field.Metadata.ToMap())
		field.Metadata = arrow.MetadataFrom(metadata)
		fields[i] = field
	}
	return types.SchemaFromArrow(arrow.NewSchema(fields, new(arrow.MetadataFrom(flat.TableMetadata(file.Metadata)))))
}

// isAboutStorage reports whether a key of a column's metadata depends on how the column is stored.
// Such keys stay out of Spark's schema, because Spark would copy them to a file that stores it otherwise.
func isAboutStorage(key, _ string) bool {
	return strings.HasPrefix(key, "ARROW:") || strings.HasPrefix(key, "PARQUET:") || strings.HasPrefix(key, "_PL_")
}

// sparkSchema returns the JSON by which Spark knows the columns. Each column's attributes are spliced
// into its metadata, so that they need not be in memory.
func sparkSchema(fields []arrow.Field, attributes []flat.Text) (flat.Text, error) {
	parts := []flat.Text{flat.Literal(`{"type":"struct","fields":[`)}
	for k, field := range fields {
		if k > 0 {
			parts = append(parts, flat.Literal(","))
		}
		described := describeForSpark(field)
		data, err := json.Marshal(described, json.Deterministic(true))
		if err != nil {
			return flat.Text{}, fmt.Errorf("a column's name or metadata cannot be written: %w", err)
		}
		if attributes[k].Len == 0 {
			parts = append(parts, flat.Literal(data))
			continue
		}
		const end = "}}" // of the metadata and of the field
		start := strings.TrimSuffix(string(data), end)
		if len(described.Metadata) > 0 {
			start += ","
		}
		parts = append(parts, flat.Literal(start+`"`+flat.AttributesKey+`":`), attributes[k], flat.Literal(end))
	}
	return flat.Concat(append(parts, flat.Literal("]}"))...), nil
}

func describeForSpark(field arrow.Field) sparkField {
	described := sparkField{field.Name, sparkType(field.Type), field.Nullable, map[string]jsontext.Value{}}
	metadata := field.Metadata.ToMap()
	maps.DeleteFunc(metadata, isAboutStorage)
	for key, value := range metadata {
		name, isJSON := strings.CutPrefix(key, jsonPrefix)
		if (isJSON || key == flat.AttributesKey) && jsontext.Value(value).IsValid() {
			described.Metadata[name] = jsontext.Value(value)
		} else if quoted, err := jsontext.AppendQuote(nil, value); err == nil { // bytes stay in Arrow's schema alone
			described.Metadata[key] = quoted
		}
	}
	return described
}

func sparkStruct(fields []arrow.Field) any {
	described := make([]sparkField, len(fields))
	for i, field := range fields {
		described[i] = describeForSpark(field)
	}
	return map[string]any{"type": "struct", "fields": described}
}

// sparkScalars gives the type that Spark reads each stored type as. It has no unsigned numbers,
// and takes times of day and durations as the integers that they are stored as.
var sparkScalars = map[arrow.Type]string{
	arrow.BOOL: "boolean", arrow.INT8: "byte", arrow.INT16: "short", arrow.INT32: "integer", arrow.INT64: "long",
	arrow.UINT8: "short", arrow.UINT16: "integer", arrow.UINT32: "long", arrow.UINT64: "decimal(20,0)",
	arrow.FLOAT32: "float", arrow.FLOAT64: "double", arrow.STRING: "string", arrow.DATE32: "date",
	arrow.BINARY: "binary", arrow.FIXED_SIZE_BINARY: "binary",
	arrow.TIME32: "integer", arrow.TIME64: "long", arrow.DURATION: "long", arrow.NULL: "integer",
}

func sparkType(t arrow.DataType) any {
	switch t := t.(type) {
	case *arrow.TimestampType:
		if t.TimeZone == "" {
			return "timestamp_ntz"
		}
		return "timestamp"
	case *arrow.DictionaryType:
		return sparkType(t.ValueType)
	case arrow.DecimalType:
		if t.GetPrecision() > 38 {
			return "binary"
		}
		return fmt.Sprintf("decimal(%d,%d)", t.GetPrecision(), t.GetScale())
	case *arrow.MapType:
		return map[string]any{"type": "map", "keyType": sparkType(t.KeyType()), "valueType": sparkType(t.ItemType()), "valueContainsNull": true}
	case arrow.ListLikeType:
		return map[string]any{"type": "array", "elementType": sparkType(t.Elem()), "containsNull": t.ElemField().Nullable}
	case *arrow.StructType:
		if types.FromArrow(t).Kind() != types.KindVector {
			return sparkStruct(t.Fields())
		}
		return map[string]any{
			"type": "udt", "class": "org.apache.spark.ml.linalg.VectorUDT", "pyClass": "pyspark.ml.linalg.VectorUDT",
			"sqlType": sparkStruct(t.Fields()),
		}
	}
	return sparkScalars[t.ID()]
}
