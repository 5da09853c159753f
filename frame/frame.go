// Package frame holds tables in memory.
//
// A [Frame] is immutable and lives in Arrow memory that the garbage collector manages. Make one
// from Go slices ([New]), structs ([FromStructs]) or Arrow records ([FromArrow]), and read it back
// with [Values], [Structs] or [Frame.Arrow]. A [Source] is a table that is read a frame at a time.
package frame

import (
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

// A Frame is an immutable table. It is safe for concurrent use.
type Frame struct {
	schema  *types.Schema
	batches []Batch // none is empty
	rows    int
}

// A Batch is consecutive rows of a frame: an array of Len values for each column.
type Batch struct {
	Len     int
	Columns []arrow.Array
}

// Slice returns rows start to below end, without copying them.
func (b Batch) Slice(start, end int) Batch {
	if start == 0 && end == b.Len {
		return b
	}
	columns := make([]arrow.Array, len(b.Columns))
	for i, values := range b.Columns {
		columns[i] = array.NewSlice(values, int64(start), int64(end))
	}
	return Batch{end - start, columns}
}

// FromBatches returns the frame of batches, which it keeps. With none it has no rows.
func FromBatches(schema *types.Schema, batches ...Batch) (*Frame, error) {
	f := &Frame{schema: schema}
	for _, batch := range batches {
		if len(batch.Columns) != schema.Len() {
			return nil, fmt.Errorf("a batch has %d columns, but its schema has %d", len(batch.Columns), schema.Len())
		}
		for i, values := range batch.Columns {
			field := schema.Field(i)
			if got, want := values.DataType(), field.Type.Arrow(); got != want && !arrow.TypeEqual(got, want) {
				return nil, fmt.Errorf("column %q is stored as %s, but its schema says %s", field.Name, got, want)
			}
			if values.Len() != batch.Len {
				return nil, fmt.Errorf("column %q has %d rows, but its batch has %d", field.Name, values.Len(), batch.Len)
			}
		}
		f.add(batch)
	}
	return f, nil
}

func (f *Frame) add(batch Batch) {
	if batch.Len > 0 {
		f.batches = append(f.batches, batch)
		f.rows += batch.Len
	}
}

// fromColumns returns the frame of columns, and may take over their memory.
func fromColumns(schema *types.Schema, columns ...*colbuf.Column) (*Frame, error) {
	if slices.ContainsFunc(columns, (*colbuf.Column).HasOffsets) {
		schema = withZones(schema, func(i int) bool { return columns[i].HasOffsets() })
	}
	batches, err := colbuf.Batches[Batch](schema, columns...)
	if err != nil {
		return nil, err
	}
	return FromBatches(schema, batches...)
}

// FromArrow returns the frame of records, without copying them. It retains their arrays, so the
// caller may release the records, but must not change their memory.
func FromArrow(schema *arrow.Schema, records ...arrow.RecordBatch) (*Frame, error) {
	fields, err := types.SchemaFromArrow(schema)
	if err != nil {
		return nil, err
	}
	batches := make([]Batch, len(records))
	for i, record := range records {
		batches[i] = Batch{int(record.NumRows()), slices.Clone(record.Columns())}
		for k, values := range batches[i].Columns {
			if k < schema.NumFields() && record.ColumnName(k) != schema.Field(k).Name {
				return nil, fmt.Errorf("record %d has column %q where the schema has %q", i, record.ColumnName(k), schema.Field(k).Name)
			}
			values.Retain()
		}
	}
	return FromBatches(fields, batches...)
}

// Arrow returns the frame as Arrow records, without copying it. Releasing them is optional.
func (f *Frame) Arrow() []arrow.RecordBatch {
	schema, records := f.schema.Arrow(), make([]arrow.RecordBatch, len(f.batches))
	for i, batch := range f.batches {
		records[i] = array.NewRecordBatch(schema, batch.Columns, int64(batch.Len))
	}
	return records
}

// Batches returns the frame's rows in order. No batch is empty, and the caller must change none.
func (f *Frame) Batches() []Batch { return f.batches }

// Schema returns the frame's columns.
func (f *Frame) Schema() *types.Schema { return f.schema }

// Len returns the number of rows.
func (f *Frame) Len() int { return f.rows }

// Select returns the named columns, in that order.
func (f *Frame) Select(columns ...string) (*Frame, error) {
	schema, positions, err := f.schema.Select(columns...)
	if err != nil {
		return nil, err
	}
	selected := &Frame{schema: schema}
	for _, batch := range f.batches {
		arrays := make([]arrow.Array, len(positions))
		for i, position := range positions {
			arrays[i] = batch.Columns[position]
		}
		selected.add(Batch{batch.Len, arrays})
	}
	return selected, nil
}

// Drop returns all but the named columns.
func (f *Frame) Drop(columns ...string) (*Frame, error) {
	dropped := map[string]bool{}
	for _, name := range columns {
		position, err := f.schema.Index(name)
		if err != nil {
			return nil, err
		}
		dropped[f.schema.Field(position).Name] = true
	}
	return f.Select(slices.DeleteFunc(f.schema.Names(), func(name string) bool { return dropped[name] })...)
}

// Head returns the first n rows, or all if there are fewer.
func (f *Frame) Head(n int) *Frame { return f.Slice(0, n) }

// Slice returns those of rows start to below end that exist, without copying them.
func (f *Frame) Slice(start, end int) *Frame {
	sliced := &Frame{schema: f.schema}
	start, end = max(start, 0), max(end, 0)
	for _, batch := range f.batches {
		if first, last := max(start, 0), min(end, batch.Len); first < last {
			sliced.add(batch.Slice(first, last))
		}
		start, end = start-batch.Len, end-batch.Len
	}
	return sliced
}
