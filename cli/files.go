package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

const dataHelp = `DATA may be several files with the same columns, a pattern such as 'part-*.csv', or - for stdin.`

// expandPatterns puts the files that each pattern matches in its place, in the order of their names.
// A file with that very name wins over a pattern. As in a shell, a pattern passes over hidden files.
func expandPatterns(args []string) (paths []string, _ error) {
	for _, arg := range args {
		if arg == standardStream && slices.Contains(paths, arg) {
			return nil, usagef("stdin can be read only once")
		}
		if _, err := os.Lstat(arg); err == nil || !strings.ContainsAny(arg, "*?[") {
			paths = append(paths, arg)
			continue
		}
		matches, err := filepath.Glob(arg)
		if err != nil {
			return nil, usagef("%s: %w", arg, err)
		}
		isHidden := func(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") }
		if !isHidden(arg) {
			matches = slices.DeleteFunc(matches, isHidden)
		}
		if len(matches) == 0 {
			return nil, fmt.Errorf("no file matches %s", arg)
		}
		paths = append(paths, matches...)
	}
	return paths, nil
}

// join returns the input's sources as one table, with the columns in the order of the first.
func (in *input) join(sources []frame.Source) (frame.Source, error) {
	if len(sources) == 1 {
		return sources[0], nil
	}
	j := &joined{sources: sources}
	for _, file := range in.files {
		j.names = append(j.names, displayName(file.name))
	}
	first := sources[0].Schema()
	for i, source := range sources[1:] {
		err := cmp.Or(checkHasAll(source.Schema(), j.names[i+1], first, j.names[0]), checkHasAll(first, j.names[0], source.Schema(), j.names[i+1]))
		if err != nil {
			return nil, err
		}
	}
	fields := first.Fields()
	for k := range fields {
		column := sharedColumn{field: fields[k], typedBy: j.names[0], spelledBy: j.names[0], isText: formats[in.format].family != ""}
		for i, source := range sources[1:] {
			field, _ := source.Schema().Lookup(fields[k].Name) // it has them all
			if err := column.admit(field, j.names[i+1]); err != nil {
				return nil, fmt.Errorf("the files disagree: column %q %w", field.Name, err)
			}
		}
		fields[k] = column.field
	}
	var err error
	j.schema, err = first.Derive(fields...)
	return j, err
}

func checkHasAll(schema *types.Schema, name string, other *types.Schema, otherName string) error {
	for _, column := range other.Names() {
		if field, ok := schema.Lookup(column); !ok || field.Name != column {
			return fmt.Errorf("the files disagree: column %q is in %s, but not in %s", column, otherName, name)
		}
	}
	return nil
}

// A joined is the rows of several sources, one after another.
type joined struct {
	schema  *types.Schema
	sources []frame.Source
	names   []string
}

func (j *joined) Schema() *types.Schema { return j.schema }

func (j *joined) Scan(ctx context.Context, columns ...string) iter.Seq2[*frame.Frame, error] {
	return func(yield func(*frame.Frame, error) bool) {
		schema := j.schema
		if len(columns) > 0 {
			selected, _, err := j.schema.Select(columns...)
			if err != nil {
				yield(nil, err)
				return
			}
			schema = selected
		}
		for i, source := range j.sources {
			for f, err := range source.Scan(ctx, schema.Names()...) {
				if err == nil {
					f, err = conform(f, schema, j.names[i])
				}
				if !yield(f, err) || err != nil {
					return
				}
			}
		}
	}
}

// conform returns the rows of f, from the named file, with the columns and the storage of schema.
func conform(f *frame.Frame, schema *types.Schema, file string) (*frame.Frame, error) {
	has, positions, err := f.Schema().Select(schema.Names()...)
	if err != nil {
		return nil, err
	}
	var batches []frame.Batch
	for _, batch := range f.Batches() {
		arrays := make([]arrow.Array, len(positions))
		for k, position := range positions {
			arrays[k], err = storeAs(batch.Columns[position], has.Field(k).Type, schema.Field(k).Type)
			if err != nil {
				return nil, fmt.Errorf("%s, column %q: %w", file, has.Field(k).Name, err)
			}
		}
		batches = append(batches, frame.Batch{Len: batch.Len, Columns: arrays})
	}
	return frame.FromBatches(schema, batches...)
}

// storeAs returns values of one type in the storage of another, which holds them all.
func storeAs(values arrow.Array, from, to types.DataType) (arrow.Array, error) {
	switch {
	case arrow.TypeEqual(from.Arrow(), to.Arrow()):
		return values, nil
	case from.Kind() == types.KindNull:
		return array.MakeArrayOfNull(memory.DefaultAllocator, to.Arrow(), values.Len()), nil
	}
	read, converted := colbuf.New(from), colbuf.New(to)
	if err := read.AppendArrow(values, 0, values.Len()); err != nil {
		return nil, err
	}
	if from.Equal(types.Int64) && to.Equal(types.Double) {
		for i, whole := range colbuf.Values[int64](read) {
			if !read.IsNull(i) && (whole > 1<<53 || whole < -1<<53) {
				return nil, fmt.Errorf("%d would lose digits beside the fractions of another file; give its type with --type", whole)
			}
		}
	}
	if err := converted.AppendRows(read, 0, read.Len()); err != nil {
		return nil, err
	}
	if end, err := converted.Fit(0, read.Len()); err != nil || end < read.Len() {
		return nil, cmp.Or(err, errors.New("a batch is too large for the storage of the other files"))
	}
	return converted.Arrow(0, read.Len()), nil
}
