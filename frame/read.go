package frame

import (
	"fmt"
	"reflect"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

// Values returns a copy of the named column, whose type must be or widen to [types.Of] T.
// A null is an error unless T can hold one, as a pointer can.
func Values[T any](f *Frame, name string) ([]T, error) {
	r, err := newReader[T](f.schema, []types.Field{{Name: name, Type: types.Of[T]()}}, false)
	if err != nil {
		return nil, err
	}
	return r.readAll(f)
}

// Structs returns a copy of the columns that the fields of the struct T name, as [Values] would.
func Structs[T any](f *Frame) ([]T, error) {
	r, err := newStructReader[T](f.schema)
	if err != nil {
		return nil, err
	}
	return r.readAll(f)
}

// A reader makes Go values of the rows of frames: of one column, or of a column for each field.
type reader[T any] struct {
	codec           *colbuf.Codec[T]
	names           []string // of the columns that it reads, as the schema spells them
	stored, widened []*colbuf.Column
	values          *colbuf.Column // what the codec reads: the one widened column, or a struct of them
	isStruct        bool
	rows            int // read so far
}

func newStructReader[T any](schema *types.Schema) (*reader[T], error) {
	wanted, err := types.SchemaOf[T]()
	if err != nil {
		return nil, err
	}
	return newReader[T](schema, wanted.Fields(), true)
}

func newReader[T any](schema *types.Schema, wanted []types.Field, isStruct bool) (*reader[T], error) {
	r := &reader[T]{isStruct: isStruct}
	for i, want := range wanted {
		position, err := schema.Index(want.Name)
		if err != nil {
			return nil, err
		}
		have := schema.Field(position)
		wanted[i].Type = colbuf.ReadAs(have.Type, want.Type)
		if err := wanted[i].Type.Err(); err != nil {
			return nil, err
		}
		if !colbuf.Widens(have.Type, wanted[i].Type) {
			return nil, fmt.Errorf("column %q has type %s, but %s wants %s", have.Name, have.Type, reflect.TypeFor[T](), want.Type)
		}
		r.names = append(r.names, have.Name)
		r.stored = append(r.stored, colbuf.New(have.Type))
		r.widened = append(r.widened, colbuf.New(wanted[i].Type))
	}
	r.values = r.widened[0]
	if isStruct {
		r.values = colbuf.New(types.StructOf(wanted...))
	}
	var err error
	r.codec, err = colbuf.NewCodec[T](r.values.Type())
	return r, err
}

func (r *reader[T]) readAll(f *Frame) ([]T, error) {
	values, err := r.readFrame(f)
	if err != nil {
		return nil, err
	}
	return values, nil
}

// readFrame returns the values of the rows of f, which has at least the reader's columns. With an
// error, it returns those before the row at fault.
func (r *reader[T]) readFrame(f *Frame) ([]T, error) {
	positions := make([]int, len(r.names))
	for i, name := range r.names {
		var err error
		positions[i], err = f.schema.Index(name)
		if err != nil {
			return nil, err
		}
	}
	values := make([]T, f.rows)
	before := r.rows
	for _, batch := range f.batches {
		for start := 0; start < batch.Len; start += streamRows {
			n := min(streamRows, batch.Len-start)
			err := r.load(batch, positions, start, n)
			if err == nil {
				err = r.decode(values[r.rows-before:][:n])
			}
			if err != nil {
				return values[:r.rows-before], err
			}
		}
	}
	return values, nil
}

// load fills r.values with n rows of the columns of batch at positions.
func (r *reader[T]) load(batch Batch, positions []int, start, n int) error {
	for i, position := range positions {
		r.stored[i].Reset()
		r.widened[i].Reset()
		err := r.stored[i].AppendArrow(batch.Columns[position], start, start+n)
		if err == nil {
			err = r.widened[i].AppendRows(r.stored[i], 0, n)
		}
		if err != nil {
			return fmt.Errorf("column %q: %w", r.names[i], err)
		}
	}
	if r.isStruct {
		r.values.Zip(r.widened)
	}
	return nil
}

func (r *reader[T]) decode(dst []T) error {
	done, err := r.codec.ReadAll(r.values, 0, dst, nil)
	r.rows += done
	switch {
	case err == nil:
		return nil
	case r.isStruct:
		return fmt.Errorf("row %d: column %w", r.rows+1, err)
	}
	return fmt.Errorf("row %d: column %q: %w", r.rows+1, r.names[0], err)
}
