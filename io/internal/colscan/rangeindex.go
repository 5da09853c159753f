package colscan

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/types"
)

// rangeMetadata is pandas' metadata of a table whose index is a range. Pandas stores no column for that.
type rangeMetadata struct {
	Index   []jsontext.Value `json:"index_columns"`
	Columns []any            `json:"columns"`
	Rest    jsontext.Value   `json:",embed"`
}

// A RangeIndex is a column that counts from Start to below Stop, as Python's range does.
type RangeIndex struct {
	Kind  string `json:"kind"`
	Name  any    `json:"name"`
	Start int64  `json:"start"`
	Stop  int64  `json:"stop"`
	Step  int64  `json:"step"`

	Column   string `json:"-"` // its name in the schema
	Position int    `json:"-"` // its place there, which is the last
}

// Len returns the number of rows that r is for.
func (r *RangeIndex) Len() int64 {
	if r.Step < 0 {
		return max((r.Start-r.Stop-r.Step-1)/-r.Step, 0)
	}
	return max((r.Stop-r.Start+r.Step-1)/r.Step, 0)
}

// TakeRangeIndex takes pandas' RangeIndex out of a file's metadata, where it would go stale as soon as
// a row is dropped. One that has a name, or does not count 0, 1, 2, becomes the last column, as any
// other index is stored, if accept agrees. Pandas ignores one whose length is not that of the table.
// The index is nil if there is no new column.
func TakeRangeIndex(schema *types.Schema, accept func(*RangeIndex) bool) (*types.Schema, *RangeIndex, error) {
	pandas, index := parseRange(schema.Metadata()["pandas"])
	if index == nil {
		return schema, nil, nil
	}
	index.Position = schema.Len()
	pandas.Index = nil
	fields := schema.Fields()
	isDefault := index.Name == nil && index.Start == 0 && index.Step == 1
	if isDefault || !accept(index) {
		index = nil
	} else {
		index.Column = index.columnName(schema)
		quoted, _ := jsontext.AppendQuote(nil, index.Column) // it came from JSON, so it is valid
		fields = append(fields, types.Field{Name: index.Column, Type: types.Int64})
		pandas.Index = []jsontext.Value{quoted}
		pandas.Columns = append(pandas.Columns, map[string]any{
			"name": index.Name, "field_name": index.Column, "pandas_type": "int64", "numpy_type": "int64", "metadata": nil,
		})
	}
	text, err := json.Marshal(pandas, json.Deterministic(true))
	if err != nil {
		return nil, nil, err
	}
	metadata := maps.Clone(schema.Metadata())
	metadata["pandas"] = string(text)
	extended, err := types.NewSchema(fields...)
	if err != nil {
		return nil, nil, err
	}
	return extended.WithMetadata(metadata), index, nil
}

// parseRange returns pandas' metadata, and its index if that is a range.
func parseRange(text string) (pandas rangeMetadata, index *RangeIndex) {
	if json.Unmarshal([]byte(text), &pandas) != nil || len(pandas.Index) != 1 {
		return pandas, nil
	}
	index = new(RangeIndex)
	if json.Unmarshal(pandas.Index[0], index) != nil || index.Kind != "range" || index.Step == 0 {
		return pandas, nil
	}
	return pandas, index
}

// columnName returns the index's own name if no column has it, and otherwise the one that pandas would use.
func (r *RangeIndex) columnName(schema *types.Schema) string {
	name, isText := r.Name.(string)
	for level := 0; !isText || slices.Contains(schema.Names(), name); level++ {
		name = fmt.Sprintf("__index_level_%d__", level)
		isText = true
	}
	return name
}

func (r *RangeIndex) values(first int64, n int) arrow.Array {
	b := array.NewInt64Builder(memory.NewGoAllocator())
	b.Reserve(n)
	for i := range int64(n) {
		b.UnsafeAppend(r.Start + (first+i)*r.Step)
	}
	return b.NewArray()
}

// Extend returns the pieces of a file with r as one more column. A nil r adds nothing.
func (r *RangeIndex) Extend(stored Pieces) Pieces {
	if r == nil {
		return stored
	}
	return func(ctx context.Context, positions []int) iter.Seq2[Piece, error] {
		at := slices.Index(positions, r.Position)
		if at < 0 {
			return stored(ctx, positions)
		}
		return func(yield func(Piece, error) bool) {
			for piece, err := range stored(ctx, slices.Delete(slices.Clone(positions), at, at+1)) {
				load, first := piece.Load, piece.First
				piece.Load = func() (frame.Batch, error) {
					batch, err := load()
					if err == nil {
						batch.Columns = slices.Insert(batch.Columns, at, r.values(first, batch.Len))
					}
					return batch, err
				}
				if !yield(piece, err) {
					return
				}
			}
		}
	}
}
