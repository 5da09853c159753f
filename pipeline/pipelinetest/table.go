package pipelinetest

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/jsoncol"
	"github.com/stagecraft/stagecraft/types"
)

// A table is a frame's rows, with each value as exact text.
type table [][]string

func columnsOf(f *frame.Frame) ([]*colbuf.Column, error) {
	columns := make([]*colbuf.Column, f.Schema().Len())
	for k, field := range f.Schema().Fields() {
		columns[k] = colbuf.New(field.Type)
		for _, batch := range f.Batches() {
			if err := columns[k].AppendArrow(batch.Columns[k], 0, batch.Len); err != nil {
				return nil, fmt.Errorf("column %q is malformed: %w", field.Name, err)
			}
		}
	}
	return columns, nil
}

// eachValue calls visit with every row of every column of f.
func eachValue(f *frame.Frame, visit func(row, k int, c *colbuf.Column) error) error {
	columns, err := columnsOf(f)
	if err != nil {
		return err
	}
	for k, c := range columns {
		for row := range f.Len() {
			if err := visit(row, k, c); err != nil {
				return fmt.Errorf("row %d, column %q: %w", row+1, f.Schema().Field(k).Name, err)
			}
		}
	}
	return nil
}

func tableOf(f *frame.Frame) (table, error) {
	rows := make(table, f.Len())
	return rows, eachValue(f, func(row, _ int, c *colbuf.Column) error {
		rows[row] = append(rows[row], spell(c, row))
		return nil
	})
}

// spell returns the exact text of a value.
func spell(c *colbuf.Column, row int) string {
	text, err := jsoncol.Append(nil, c, row)
	if err != nil { // not UTF-8
		text = c.AppendFormat(nil, row, 1e6)
	}
	return string(text)
}

// keepsAttributes returns an error if a vector is not of the size that its column declares.
func keepsAttributes(f *frame.Frame) error {
	return eachValue(f, func(row, k int, c *colbuf.Column) error {
		field := f.Schema().Field(k)
		if field.Size > 0 && field.Type.Kind() == types.KindVector && !c.IsNull(row) && c.Vector(row).Size != field.Size {
			return fmt.Errorf("declared schema: the vector has size %d, not %d", c.Vector(row).Size, field.Size)
		}
		return nil
	})
}

func (t table) compare(want table, schema *types.Schema, tolerance float64) error {
	if len(t) != len(want) {
		return fmt.Errorf("got %d rows, want %d", len(t), len(want))
	}
	for row := range t {
		for k, got := range t[row] {
			if got != want[row][k] && (tolerance == 0 || !near(got, want[row][k], tolerance)) {
				return fmt.Errorf("row %d, column %q: got %.200s, want %.200s", row+1, schema.Field(k).Name, got, want[row][k])
			}
		}
	}
	return nil
}

var number = regexp.MustCompile(`-?\d+(\.\d+)?(e[-+]?\d+)?`)

// near reports whether two texts differ only in numbers, and in those by no more than tolerance.
func near(a, b string, tolerance float64) bool {
	return slices.Equal(number.Split(a, -1), number.Split(b, -1)) &&
		slices.EqualFunc(number.FindAllString(a, -1), number.FindAllString(b, -1), func(a, b string) bool {
			x, _ := strconv.ParseFloat(a, 64) // the pattern matches only numbers
			y, _ := strconv.ParseFloat(b, 64)
			return math.Abs(x-y) <= tolerance*max(1, math.Abs(y))
		})
}

// rebatch returns f's rows as slices of at most size rows, most of them at an offset.
func rebatch(f *frame.Frame, size int) (batches []frame.Batch) {
	for start := 0; start < f.Len(); start += size {
		batches = append(batches, f.Slice(start, start+size).Batches()...)
	}
	return batches
}

// repeated returns one batch with f's rows many times over.
func repeated(f *frame.Frame, copies int) (_ []frame.Batch, err error) {
	long := frame.Batch{Len: f.Len() * copies, Columns: make([]arrow.Array, f.Schema().Len())}
	for k := range long.Columns {
		var parts []arrow.Array
		for _, batch := range f.Batches() {
			parts = append(parts, batch.Columns[k])
		}
		long.Columns[k], err = array.Concatenate(slices.Repeat(parts, copies), memory.NewGoAllocator())
		if err != nil {
			return nil, err
		}
	}
	return []frame.Batch{long}, nil
}

func nullsLike(f *frame.Frame) (*frame.Frame, error) {
	nulls := frame.Batch{Len: 3}
	for _, field := range f.Schema().Fields() {
		nulls.Columns = append(nulls.Columns, array.MakeArrayOfNull(memory.NewGoAllocator(), field.Type.Arrow(), nulls.Len))
	}
	return frame.FromBatches(f.Schema(), nulls)
}
