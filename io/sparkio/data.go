package sparkio

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/io/parquetio"
)

// maxDataBytes limits what all of a model's tables take once they are decoded, with their sparse
// vectors and matrices made dense.
const maxDataBytes = 1 << 30

var errTooLarge = errors.New("the model's data is larger than 1 GiB when decoded, which is the limit")

// data reads the tables of one stage after another. Its first error sticks, and from then on all
// that it reads is empty, so a translation checks for none.
type data struct {
	fsys  fs.FS
	stage *savedStage
	left  int64  // of maxDataBytes
	dir   string // of the last table
	err   error
}

func newData(fsys fs.FS) *data { return &data{fsys: fsys, left: maxDataBytes} }

// fail records a problem with the last table, if there is one.
func (d *data) fail(err error) {
	if d.err == nil && err != nil {
		d.err = fmt.Errorf("%s: %w", d.dir, err)
	}
}

// require records a problem unless ok, and reports whether there has been none.
func (d *data) require(ok bool, format string, args ...any) bool {
	if !ok {
		d.fail(fmt.Errorf(format, args...))
	}
	return d.err == nil
}

// spend takes size bytes from the limit, and reports whether there has been no problem.
func (d *data) spend(size int64) bool {
	d.left -= min(size, maxDataBytes+1)
	return d.require(d.left >= 0, "%w", errTooLarge)
}

// A table is a directory of Parquet files. Its frame is nil after an error.
type table struct {
	*frame.Frame
	*data
}

// table reads the stage's own table.
func (d *data) table() table { return d.tableIn(d.stage.dir, "data") }

func (d *data) tableIn(dir, name string) table {
	t := table{data: d}
	if d.err != nil {
		return t
	}
	d.dir, _, d.err = partFiles(d.fsys, dir, name)
	if d.err != nil {
		return t
	}
	ctx := context.Background()
	source, err := parquetio.OpenFS(ctx, d.fsys, d.dir)
	if err != nil {
		d.err = err
		return t
	}
	var batches []frame.Batch
	for f, err := range source.Scan(ctx) {
		if err != nil {
			d.err = err
			return t
		}
		const rowBytes = 64 // about what a row costs as a Go value, beyond its own data
		size := int64(f.Len()) * rowBytes
		for _, batch := range f.Batches() {
			for _, values := range batch.Columns {
				size += int64(values.Data().SizeInBytes())
			}
		}
		if !d.spend(size) {
			return t
		}
		batches = append(batches, f.Batches()...)
	}
	t.Frame, err = frame.FromBatches(source.Schema(), batches...)
	d.fail(err)
	return t
}

func (t table) columns() []string {
	if t.Frame == nil {
		return nil
	}
	return t.Schema().Names()
}

// has reports whether the table has a column, which tells one version's layout from another's.
func (t table) has(name string) bool { return slices.Contains(t.columns(), name) }

// rows returns the columns that the fields of T name, in any case.
func rows[T any](t table) []T {
	if t.err != nil {
		return nil
	}
	all, err := frame.Structs[T](t.Frame)
	t.fail(err)
	return all
}

// cell returns one column of a table of one row.
func cell[T any](t table, name string) (only T) {
	if t.err != nil {
		return only
	}
	if !t.require(t.Len() == 1, "it has %d rows, want 1", t.Len()) {
		return only
	}
	all, err := frame.Values[T](t.Frame, name)
	if err != nil {
		t.fail(err)
		return only
	}
	return all[0]
}

// inOrder sorts items by their ids, which must count from 0.
func inOrder[T any](d *data, what string, items []T, id func(*T) int) []T {
	sorted, seen := make([]T, len(items)), make([]bool, len(items))
	for i := range items {
		at := id(&items[i])
		if at < 0 || at >= len(items) || seen[at] {
			d.fail(fmt.Errorf("%s %d is repeated or out of range among %d; is a part file missing or doubled?", what, at, len(items)))
			return nil
		}
		sorted[at] = items[i]
		seen[at] = true
	}
	return sorted
}

// byIndex lists a map's keys in the order of their values, which must count from 0.
func byIndex[K comparable](d *data, what string, indices map[K]int) []K {
	return inOrder(d, what, slices.Collect(maps.Keys(indices)), func(key *K) int {
		if index, ok := indices[*key]; ok {
			return index
		}
		return -1 // NaN
	})
}

// whole returns the categories that Spark holds as doubles.
func (d *data) whole(values []float64) []int {
	categories := make([]int, len(values))
	for i, value := range values {
		categories[i] = int(int32(value))
		if float64(categories[i]) != value {
			d.fail(fmt.Errorf("%v is not the index of a category", value))
		}
	}
	return categories
}
