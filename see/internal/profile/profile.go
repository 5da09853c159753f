// Package profile summarises the columns of a table in one scan and in bounded memory.
//
// A column is counted value by value, and so exactly, until it has more than [MaxExact] distinct
// ones. From there on sketches stand in for the counts.
package profile

import (
	"context"
	"fmt"
	"iter"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/parallel"
	"github.com/stagecraft/stagecraft/types"
)

// MaxExact is the most distinct values that a column is counted exactly with.
const MaxExact = 1 << 14

// A column is taken in chunks that are cut at fixed rows, so that the result does not depend on
// how the source is batched. Only very long values end a chunk sooner.
const chunkRows, maxChunkBytes = 2048, 4 << 20

// A Column is the summary of one column. At most one of Labels and Numbers is set.
type Column struct {
	Field       types.Field
	Rows, Nulls int64
	Labels      *Labels
	Numbers     Numbers
	// OfLengths says that Numbers describes the lengths of the values.
	OfLengths bool

	pending *colbuf.Column
}

// Scan summarises the given columns of source, several at a time, and counts its rows.
func Scan(ctx context.Context, source frame.Source, schema *types.Schema) (columns []*Column, rows int64, err error) {
	for _, field := range schema.Fields() {
		columns = append(columns, newColumn(field))
	}
	for f, err := range source.Scan(ctx, schema.Names()...) {
		if err != nil {
			return nil, 0, err
		}
		rows += int64(f.Len())
		err = each(ctx, columns, func(c *Column) error { return c.addFrame(f) })
		if err != nil {
			return nil, 0, err
		}
	}
	err = each(ctx, columns, (*Column).finish)
	return columns, rows, err
}

// each calls work for every column, on all cores.
func each(ctx context.Context, columns []*Column, work func(*Column) error) error {
	jobs := func(context.Context) iter.Seq2[*Column, error] {
		return func(yield func(*Column, error) bool) {
			for _, c := range columns {
				if !yield(c, nil) {
					return
				}
			}
		}
	}
	named := func(_ context.Context, c *Column) (*Column, error) {
		if err := work(c); err != nil {
			return nil, fmt.Errorf("column %q: %w", c.Field.Name, err)
		}
		return c, nil
	}
	for _, err := range parallel.Map(ctx, 0, jobs, named) {
		if err != nil {
			return err
		}
	}
	return nil
}

func newColumn(field types.Field) *Column {
	c := &Column{Field: field, pending: colbuf.New(field.Type)}
	switch field.Type.Kind() {
	case types.KindString, types.KindBool, types.KindOther:
		c.Labels = new(Labels)
	case types.KindArray, types.KindMap, types.KindVector, types.KindBytes:
		c.Numbers = newLengths()
		c.OfLengths = true
	case types.KindStruct, types.KindNull:
	default:
		c.Numbers = newNumbers(field.Type)
	}
	return c
}

func (c *Column) addFrame(f *frame.Frame) error {
	position, err := f.Schema().Index(c.Field.Name)
	if err != nil {
		return err
	}
	for _, batch := range f.Batches() {
		if err := c.addArray(batch.Columns[position]); err != nil {
			return err
		}
	}
	return nil
}

func (c *Column) addArray(values arrow.Array) error {
	for start := 0; start < values.Len(); {
		end := min(values.Len(), start+chunkRows-c.pending.Len())
		if err := c.pending.AppendArrow(values, start, end); err != nil {
			return err
		}
		start = end
		if c.pending.Len() < chunkRows && c.pending.Footprint() < maxChunkBytes {
			continue
		}
		if err := c.flush(); err != nil {
			return err
		}
	}
	return nil
}

// flush takes in the pending rows.
func (c *Column) flush() error {
	defer c.pending.Reset()
	c.Rows += int64(c.pending.Len())
	for range c.pending.Nulls() {
		c.Nulls++
	}
	if c.Labels != nil {
		c.Labels.add(c.pending)
	}
	if c.Numbers != nil {
		return c.Numbers.add(c.pending)
	}
	return nil
}

func (c *Column) finish() error {
	if err := c.flush(); err != nil {
		return err
	}
	if c.Numbers != nil {
		c.Numbers.finish()
	}
	return nil
}

// filled yields the bounds of each run of rows that are not null.
func filled(c *colbuf.Column) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for start := 0; start < c.Len(); {
			end := c.NextNull(start)
			if end > start && !yield(start, end) {
				return
			}
			start = end + 1
		}
	}
}
