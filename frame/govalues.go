package frame

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/gostruct"
	"github.com/stagecraft/stagecraft/types"
)

// A Series is a named column of Go values, for [New].
type Series struct {
	name   string
	values *Frame // of this one column
	err    error
}

// Col returns a column with a copy of values, whose type is [types.Of] T. Nil pointers are nulls.
func Col[T any](name string, values []T) Series { return ColOf(name, types.Of[T](), values) }

// ColOf is [Col] with a stated type, such as [types.Date].
func ColOf[T any](name string, t types.Type[T], values []T) Series {
	schema, err := types.NewSchema(types.Field{Name: name, Type: t})
	if err != nil {
		return Series{err: err}
	}
	if err := gostruct.CheckWhole(reflect.TypeFor[T]()); err != nil {
		return Series{err: fmt.Errorf("column %q: %w", name, err)}
	}
	c, err := fill(t, values)
	if err != nil {
		return Series{err: fmt.Errorf("column %q: %w", name, err)}
	}
	f, err := fromColumns(schema, c)
	return Series{name, f, err}
}

// fill returns a column of values. Its error names the row at fault.
func fill[T any](t types.DataType, values []T) (*colbuf.Column, error) {
	codec, err := colbuf.NewCodec[T](t)
	if err != nil {
		return nil, err
	}
	c := colbuf.New(t)
	err = codec.AppendAll(c, values)
	if err == nil {
		return c, nil
	}
	c.Reset()
	for row := range values {
		if err := codec.Append(c, &values[row]); err != nil {
			return nil, fmt.Errorf("row %d: %w", row+1, err)
		}
	}
	return nil, err
}

// New returns the frame of the columns, which must have equal lengths.
func New(series ...Series) (*Frame, error) {
	fields := make([]types.Field, len(series))
	var ends []int // of every column's batches, of which a column of gigabytes has several
	for i, s := range series {
		if s.err != nil {
			return nil, s.err
		}
		if s.values == nil {
			return nil, fmt.Errorf("column %d is the zero Series; make it with Col", i+1)
		}
		if first := series[0]; s.values.rows != first.values.rows {
			return nil, fmt.Errorf("column %q has %d rows, but %q has %d", s.name, s.values.rows, first.name, first.values.rows)
		}
		fields[i] = s.values.schema.Field(0)
		end := 0
		for _, batch := range s.values.batches {
			end += batch.Len
			ends = append(ends, end)
		}
	}
	schema, err := types.NewSchema(fields...)
	if err != nil {
		return nil, err
	}
	slices.Sort(ends)
	f := &Frame{schema: schema}
	for _, end := range slices.Compact(ends) {
		batch := Batch{end - f.rows, make([]arrow.Array, len(series))}
		for i, s := range series {
			batch.Columns[i] = s.values.Slice(f.rows, end).batches[0].Columns[0]
		}
		f.add(batch)
	}
	return f, nil
}

// FromStructs returns a frame with a copy of rows, and a column for each exported field of the
// struct T. See [types.Of] for the tags.
func FromStructs[T any](rows []T) (*Frame, error) {
	schema, err := wholeSchemaOf[T]()
	if err != nil {
		return nil, err
	}
	all, err := fill(types.StructOf(schema.Fields()...), rows)
	if err != nil {
		return nil, err
	}
	return fromColumns(schema, fieldsOf(all)...)
}

// wholeSchemaOf returns the schema of the struct T, if its columns hold all of their fields' values.
func wholeSchemaOf[T any]() (*types.Schema, error) {
	schema, err := types.SchemaOf[T]()
	if err != nil {
		return nil, err
	}
	for _, member := range gostruct.Fields(reflect.TypeFor[T]()) {
		if err := gostruct.CheckWhole(member.Type); err != nil && member.ColumnType == "" {
			return nil, fmt.Errorf("column %q: %w", member.Name, err)
		}
	}
	return schema, nil
}

// fieldsOf returns the children of a column of structs.
func fieldsOf(structs *colbuf.Column) []*colbuf.Column {
	columns := make([]*colbuf.Column, len(structs.Type().Children()))
	for i := range columns {
		columns[i] = structs.Child(i)
	}
	return columns
}

// withZones returns schema with a note on the chosen columns of instants that their times came with
// zones. A model that was fitted on clock times refuses those, as their own clock is lost.
func withZones(schema *types.Schema, isChosen func(i int) bool) *types.Schema {
	fields := schema.Fields()
	for i, field := range fields {
		if field.Type.Kind() == types.KindTimestamp && !types.IsClockTime(field.Type) && isChosen(i) {
			fields[i].Notation = &types.Notation{Zone: "given"}
		}
	}
	noted, _ := types.NewSchema(fields...) // they were valid in schema
	return noted
}
