package frame

import (
	"fmt"
	"reflect"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

// A Series is a named column of Go values, for [New].
type Series struct {
	field types.Field
	fill  func() (*colbuf.Column, error)
}

// Col returns a column of values, whose type is [types.Of] T. Nil pointers are nulls.
func Col[T any](name string, values []T) Series { return ColOf(name, types.Of[T](), values) }

// ColOf is [Col] with a stated type, such as [types.Date].
func ColOf[T any](name string, t types.Type[T], values []T) Series {
	return Series{types.Field{Name: name, Type: t}, func() (*colbuf.Column, error) { return fill(t, values) }}
}

func fill[T any](t types.Type[T], values []T) (*colbuf.Column, error) {
	codec, err := colbuf.NewCodec[T](t)
	if err != nil {
		return nil, err
	}
	c := colbuf.New(t)
	if err := codec.AppendAll(c, values); err != nil {
		c.Reset()
		for i := range values {
			if codec.Append(c, &values[i]) != nil {
				return nil, fmt.Errorf("row %d: %w", i+1, err)
			}
		}
	}
	return c, nil
}

// New returns a frame with a copy of the columns, which must have equal lengths.
func New(series ...Series) (*Frame, error) {
	fields, columns := make([]types.Field, len(series)), make([]*colbuf.Column, len(series))
	for i, s := range series {
		fields[i] = s.field
	}
	schema, err := types.NewSchema(fields...)
	if err != nil {
		return nil, err
	}
	for i, s := range series {
		if columns[i], err = s.fill(); err != nil {
			return nil, fmt.Errorf("column %q: %w", s.field.Name, err)
		}
	}
	return fromColumns(schema, columns...)
}

// FromStructs returns a frame with a copy of rows, and a column for each field of the struct T.
// See [types.Of] for the tags.
func FromStructs[T any](rows []T) (*Frame, error) {
	t := types.Of[T]()
	schema, err := types.SchemaOf[T]()
	if err != nil {
		return nil, err
	}
	all, err := fill(t, rows)
	if err != nil {
		return nil, err
	}
	columns := make([]*colbuf.Column, schema.Len())
	for i := range columns {
		columns[i] = all.Child(i)
	}
	return fromColumns(schema, columns...)
}

// Values returns a copy of the named column, whose type must be or widen to [types.Of] T.
// A null is an error unless T is a pointer.
func Values[T any](f *Frame, name string) ([]T, error) {
	return read[T](f, []types.Field{{Name: name, Type: types.Of[T]()}}, func(columns []*colbuf.Column) *colbuf.Column {
		return columns[0]
	}, fmt.Sprintf("column %q: ", name))
}

// Structs returns a copy of the columns that the fields of the struct T name, as [Values] would.
func Structs[T any](f *Frame) ([]T, error) {
	schema, err := types.SchemaOf[T]()
	if err != nil {
		return nil, err
	}
	rows := colbuf.New(types.Of[T]())
	return read[T](f, schema.Fields(), func(columns []*colbuf.Column) *colbuf.Column {
		rows.Zip(columns)
		return rows
	}, "column ")
}

// read widens the wanted columns, and decodes a T from each row of what combine makes of them.
func read[T any](f *Frame, wanted []types.Field, combine func([]*colbuf.Column) *colbuf.Column, label string) ([]T, error) {
	const chunkRows = 4096
	codec, err := colbuf.NewCodec[T](types.Of[T]())
	if err != nil {
		return nil, err
	}
	positions := make([]int, len(wanted))
	stored, widened := make([]*colbuf.Column, len(wanted)), make([]*colbuf.Column, len(wanted))
	for i, want := range wanted {
		if positions[i], err = f.schema.Index(want.Name); err != nil {
			return nil, err
		}
		have := f.schema.Field(positions[i])
		if !colbuf.Widens(have.Type, want.Type) {
			return nil, fmt.Errorf("column %q has type %s, but %s wants %s", have.Name, have.Type, reflect.TypeFor[T](), want.Type)
		}
		stored[i], widened[i] = colbuf.New(have.Type), colbuf.New(want.Type)
	}

	values, row := make([]T, f.rows), 0
	for _, batch := range f.batches {
		for start := 0; start < batch.Len; start += chunkRows {
			n := min(chunkRows, batch.Len-start)
			for i, position := range positions {
				stored[i].Reset()
				widened[i].Reset()
				if err = stored[i].AppendArrow(batch.Columns[position], start, start+n); err == nil {
					err = widened[i].AppendRows(stored[i], 0, n)
				}
				if err != nil {
					return nil, fmt.Errorf("column %q: %w", wanted[i].Name, err)
				}
			}
			chunk := combine(widened)
			if flat, ok := codec.Values(chunk); ok && !chunk.HasNulls() {
				row += copy(values[row:], flat)
				continue
			}
			for i := range n {
				if err := codec.Read(chunk, i, &values[row]); err != nil {
					return nil, fmt.Errorf("row %d: %s%w", row+1, label, err)
				}
				row++
			}
		}
	}
	return values, nil
}
