package flat

import (
	"context"
	"fmt"
	"iter"
	"maps"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/types"
)

// AttributesKey is the key of a column's metadata under which Spark keeps its labels and slot names.
const AttributesKey = "ml_attr"

// A Table is a source that is being written.
type Table struct {
	// Fields are its columns, as [Field] gives them, without their attributes.
	Fields []arrow.Field
	// Attributes is the JSON that belongs under [AttributesKey] for each column. Its Len is 0 where there is none.
	Attributes []Text
	// Metadata is what a file should say of the whole table.
	Metadata map[string]string
	// OneDictionary makes each column's dictionary grow through all the groups, instead of starting anew in each.
	OneDictionary bool

	source     frame.Source
	categories []*categories // for each column, or nil
}

// NewTable prepares source for one writer. Keep says of which values the format has dictionaries.
func NewTable(source frame.Source, keep func(values arrow.DataType) bool) (*Table, error) {
	schema := source.Schema()
	t := &Table{source: source, Metadata: TableMetadata(schema.Metadata()), categories: make([]*categories, schema.Len())}
	for k := range schema.Len() {
		column := schema.Field(k)
		metadata := maps.Clone(column.Metadata)
		delete(metadata, AttributesKey)
		t.Attributes = append(t.Attributes, measure(column.WriteSparkAttributes))
		field, err := Field(types.Field{Name: column.Name, Type: column.Type, Metadata: metadata}.Arrow(), keep)
		if err != nil {
			return nil, err
		}
		t.Fields = append(t.Fields, field)
		if dictionary, ok := field.Type.(*arrow.DictionaryType); ok {
			t.categories[k] = newCategories(dictionary)
		}
	}
	return t, nil
}

// Groups yields the rows in groups of at most maxRows rows and, unless one row is larger, maxBytes
// bytes. Where a group ends depends on the values alone, not on their batches.
func (t *Table) Groups(ctx context.Context, maxRows, maxBytes int) iter.Seq2[Group, error] {
	return func(yield func(Group, error) bool) {
		for group, err := range cut(ctx, t.source, maxRows, maxBytes) {
			if err == nil {
				group.Codings, err = t.code(group.Batches)
			}
			if err != nil {
				yield(Group{}, err)
				return
			}
			if !yield(group, nil) {
				return
			}
		}
	}
}

func (t *Table) code(batches []frame.Batch) ([]*Coding, error) {
	codings := make([]*Coding, len(t.categories))
	for k, c := range t.categories {
		if c == nil {
			continue
		}
		if !t.OneDictionary {
			c.restart(batches, k)
		}
		coding, err := c.add(batches, k)
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", t.Fields[k].Name, err)
		}
		codings[k] = coding
	}
	return codings, nil
}

// Dictionaries returns the latest dictionary of each column of categories.
func (t *Table) Dictionaries() (dictionaries []*Column) {
	for _, c := range t.categories {
		if c != nil {
			dictionaries = append(dictionaries, c.values)
		}
	}
	return dictionaries
}
