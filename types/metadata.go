package types

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"maps"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
)

// Metadata returns what a Parquet or Arrow file says of the table as a whole, such as pandas'
// account of its index. The caller must not change it.
func (s *Schema) Metadata() map[string]string { return s.metadata }

// WithMetadata returns s with other metadata.
func (s *Schema) WithMetadata(metadata map[string]string) *Schema {
	changed := *s
	changed.metadata = maps.Clone(metadata)
	return &changed
}

// Derive returns the schema of a table that is made from a table of s. It has the given fields and
// the metadata of s, less what pandas and GeoParquet say there of columns that are gone or retyped.
func (s *Schema) Derive(fields ...Field) (*Schema, error) {
	derived, err := NewSchema(fields...)
	if err != nil || len(s.metadata) == 0 {
		return derived, err
	}
	kept := map[string]bool{}
	for _, field := range fields {
		if i, ok := s.index.Exact(field.Name); ok && sameStorage(field, s.fields[i]) {
			kept[field.Name] = true
		}
	}
	derived.metadata = maps.Clone(s.metadata)
	if len(kept) == s.Len() && len(kept) == len(fields) {
		return derived, nil
	}
	for key, prune := range map[string]pruner{"pandas": prunePandas, "geo": pruneGeo} {
		delete(derived.metadata, key)
		if text, ok := prune(s.metadata[key], kept, len(kept) < len(fields)); ok {
			derived.metadata[key] = text
		}
	}
	return derived, nil
}

func sameStorage(a, b Field) bool {
	return arrow.TypeEqual(a.Type.Arrow(), b.Type.Arrow()) && maps.Equal(a.Metadata, b.Metadata)
}

// A pruner returns another program's description of a table with only the kept columns in it.
// Added says whether the table also has new columns. It reports false if nothing valid is left.
type pruner func(text string, kept map[string]bool, added bool) (string, bool)

func prunePandas(text string, kept map[string]bool, added bool) (string, bool) {
	var table struct {
		Index   []any `json:"index_columns"` // the names of columns, or one range of numbers
		Columns []struct {
			Field string         `json:"field_name"`
			Rest  jsontext.Value `json:",embed"`
		} `json:"columns"`
		Levels []map[string]any `json:"column_indexes"` // how to parse the columns' names
		Rest   jsontext.Value   `json:",embed"`
	}
	if json.Unmarshal([]byte(text), &table) != nil {
		return "", false
	}
	table.Index = slices.DeleteFunc(table.Index, func(level any) bool {
		name, isColumn := level.(string)
		return isColumn && !kept[name]
	})
	columns := table.Columns[:0]
	for _, column := range table.Columns {
		if kept[column.Field] {
			columns = append(columns, column)
		}
	}
	table.Columns = columns
	namesAreText := len(table.Levels) == 1 && table.Levels[0]["pandas_type"] == "unicode"
	if added && !namesAreText { // pandas would fail to parse a new name as a number or a tuple
		table.Levels = nil
	}
	data, err := json.Marshal(table, json.Deterministic(true))
	return string(data), err == nil
}

func pruneGeo(text string, kept map[string]bool, _ bool) (string, bool) {
	var table struct {
		Primary string                    `json:"primary_column"`
		Columns map[string]jsontext.Value `json:"columns"`
		Rest    jsontext.Value            `json:",embed"`
	}
	if json.Unmarshal([]byte(text), &table) != nil {
		return "", false
	}
	maps.DeleteFunc(table.Columns, func(name string, _ jsontext.Value) bool { return !kept[name] })
	if len(table.Columns) == 0 {
		return "", false
	}
	if !kept[table.Primary] {
		table.Primary = slices.Min(slices.Collect(maps.Keys(table.Columns)))
	}
	data, err := json.Marshal(table, json.Deterministic(true))
	return string(data), err == nil
}
