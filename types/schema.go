package types

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/stagecraft/stagecraft/internal/display"
	"github.com/stagecraft/stagecraft/internal/names"
)

// ErrNoColumn is wrapped by errors about a name that matches no column, or several.
var ErrNoColumn = errors.New("no column")

// A Field is a column's name and type, and what is known of its values.
type Field struct {
	Name string
	Type DataType

	// Attribute describes a column of numbers.
	Attribute Attribute
	// Size is the size of every vector in a column of vectors, or 0 if that is not known.
	Size int
	// Slots describes slot i of those vectors, for i below Size. It is nil if nothing is known of
	// them, and a function so that a wide vector costs nothing until someone asks. With Size 0,
	// one that is not nil says that the vectors are known to be empty.
	Slots func(i int) Attribute
	// Notation is how the values were spelled, or nil if they did not come from text.
	Notation *Notation
	// ExactCase marks a model's input that the fit saw beside a column whose name differed only in
	// case. It is found by its exact name alone.
	ExactCase bool
	// Format1 marks an input of a model that was saved in format 1, and keeps that format's reading.
	Format1 bool
	// Metadata is any other Arrow metadata. It travels with a column that passes through.
	Metadata map[string]string
}

func (f Field) check() error {
	if f.Type == nil || f.Type.describe() == nil {
		return fmt.Errorf("%q has no type", f.Name)
	}
	return f.Type.Err()
}

// Equal reports whether two fields have the same name, type and attributes.
func (f Field) Equal(other Field) bool {
	return f.Name == other.Name && f.Type.Equal(other.Type) && slices.Equal(f.SparkAttributes(), other.SparkAttributes())
}

// String returns the name and type, with a vector's size or a category's count where known.
func (f Field) String() string {
	text := fmt.Sprintf("%s: %s", display.Escape(f.Name), f.Type)
	if f.Size > 0 {
		return fmt.Sprintf("%s (size %d)", text, f.Size)
	}
	if count := f.Attribute.Categories(); count > 0 {
		return fmt.Sprintf("%s (%d categories)", text, count)
	}
	return text
}

// A Schema is an immutable list of fields with distinct names.
type Schema struct {
	fields   []Field
	index    names.Index
	metadata map[string]string
}

// NewSchema returns the schema of fields.
func NewSchema(fields ...Field) (*Schema, error) {
	s := &Schema{fields: slices.Clone(fields), index: names.NewIndex(len(fields))}
	for _, field := range fields {
		if err := field.check(); err != nil {
			return nil, fmt.Errorf("column %q: %w", field.Name, err)
		}
		if _, taken := s.index.Exact(field.Name); taken {
			return nil, fmt.Errorf("two columns are named %q; rename one", field.Name)
		}
		s.index.Add(field.Name)
	}
	return s, nil
}

// Len returns the number of fields.
func (s *Schema) Len() int { return len(s.fields) }

// Field returns field i.
func (s *Schema) Field(i int) Field { return s.fields[i] }

// Fields returns the fields in order.
func (s *Schema) Fields() []Field { return slices.Clone(s.fields) }

// Names returns the fields' names in order.
func (s *Schema) Names() []string { return slices.Clone(s.index.Names()) }

// Index returns the position of the field with exactly this name, or else of the one that differs
// from it only in case. Its error wraps [ErrNoColumn] and suggests the nearest name.
func (s *Schema) Index(name string) (int, error) { return s.index.Resolve(name, ErrNoColumn) }

// Lookup is like Index, but returns the field, and spends nothing on wording an error.
func (s *Schema) Lookup(name string) (Field, bool) {
	if matches := s.index.Matches(name); len(matches) == 1 {
		return s.fields[matches[0]], true
	}
	return Field{}, false
}

// Select returns the schema of the named fields, and their positions in s.
func (s *Schema) Select(columns ...string) (*Schema, []int, error) {
	fields, positions := make([]Field, len(columns)), make([]int, len(columns))
	for i, name := range columns {
		var err error
		positions[i], err = s.Index(name)
		if err != nil {
			return nil, nil, err
		}
		fields[i] = s.fields[positions[i]]
	}
	selected, err := s.Derive(fields...)
	return selected, positions, err
}

// Equal reports whether two schemas have equal fields in the same order.
func (s *Schema) Equal(other *Schema) bool {
	return s == other || s != nil && other != nil && slices.EqualFunc(s.fields, other.fields, Field.Equal)
}

// String lists the fields, one a line.
func (s *Schema) String() string {
	var text strings.Builder
	for _, field := range s.fields {
		fmt.Fprintln(&text, field)
	}
	return text.String()
}

// Identical is a stricter [Schema.Equal], which also compares storage, metadata and notation:
// whatever holds of a table with the one schema holds of a table with the other.
func (s *Schema) Identical(other *Schema) bool {
	return s == other || maps.Equal(s.metadata, other.metadata) && slices.EqualFunc(s.fields, other.fields, Field.identical)
}

func (f Field) identical(other Field) bool {
	return f.Equal(other) && f.Type.GoType() == other.Type.GoType() && (f.Slots == nil) == (other.Slots == nil) &&
		arrow.TypeEqual(f.Type.Arrow(), other.Type.Arrow(), arrow.CheckMetadata()) &&
		maps.Equal(f.Metadata, other.Metadata) && reflect.DeepEqual(f.Notation, other.Notation)
}
