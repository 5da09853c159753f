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

// A rangeIndex counts from Start to below Stop, as Python's range does.
type rangeIndex struct {
	Kind  string `json:"kind"`
	Name  any    `json:"name"`
	Start int64  `json:"start"`
	Stop  int64  `json:"stop"`
	Step  int64  `json:"step"`
}

func (r rangeIndex) len() int64 {
	if r.Step < 0 {
		return max((r.Start-r.Stop-r.Step-1)/-r.Step, 0)
	}
	return max((r.Stop-r.Start+r.Step-1)/r.Step, 0)
}

// WithRangeIndex takes pandas' RangeIndex out of the metadata of source, where it would go stale as
// soon as a row is dropped. One that has a name, or does not count 0, 1, 2, becomes the last column,
// as any other index is stored. One whose length is not that of the table is stale already, and is
// ignored as pandas ignores it. Rows is called only if that length is needed.
func WithRangeIndex(source frame.Source, rows func() (int64, error)) (frame.Source, error) {
	schema := source.Schema()
	var pandas rangeMetadata
	var index rangeIndex
	if json.Unmarshal([]byte(schema.Metadata()["pandas"]), &pandas) != nil || len(pandas.Index) != 1 {
		return source, nil
	}
	if json.Unmarshal(pandas.Index[0], &index) != nil || index.Kind != "range" || index.Step == 0 {
		return source, nil
	}
	pandas.Index = nil
	fields := schema.Fields()
	if index.Name != nil || index.Start != 0 || index.Step != 1 {
		n, err := rows()
		if err != nil {
			return nil, err
		}
		if n == index.len() {
			name := index.columnName(schema)
			quoted, _ := jsontext.AppendQuote(nil, name) // it came from JSON, so it is valid
			fields = append(fields, types.Field{Name: name, Type: types.Int64})
			pandas.Index = []jsontext.Value{quoted}
			pandas.Columns = append(pandas.Columns, map[string]any{
				"name": index.Name, "field_name": name, "pandas_type": "int64", "numpy_type": "int64", "metadata": nil,
			})
		}
	}
	text, err := json.Marshal(pandas, json.Deterministic(true))
	if err != nil {
		return nil, err
	}
	metadata := maps.Clone(schema.Metadata())
	metadata["pandas"] = string(text)
	extended, err := types.NewSchema(fields...)
	if err != nil {
		return nil, err
	}
	return &indexed{source, extended.WithMetadata(metadata), index}, nil
}

// columnName returns the index's own name if no column has it, and otherwise the one that pandas would use.
func (r rangeIndex) columnName(schema *types.Schema) string {
	name, isText := r.Name.(string)
	for level := 0; !isText || slices.Contains(schema.Names(), name); level++ {
		name = fmt.Sprintf("__index_level_%d__", level)
		isText = true
	}
	return name
}

func (r rangeIndex) values(first int64, n int) arrow.Array {
	b := array.NewInt64Builder(memory.NewGoAllocator())
	b.Reserve(n)
	for i := range int64(n) {
		b.UnsafeAppend(r.Start + (first+i)*r.Step)
	}
	return b.NewArray()
}

// An indexed source is a stored one under another schema, which may end with a column for the index.
type indexed struct {
	stored frame.Source
	schema *types.Schema
	index  rangeIndex
}

func (s *indexed) Schema() *types.Schema { return s.schema }

func (s *indexed) Scan(ctx context.Context, columns ...string) iter.Seq2[*frame.Frame, error] {
	return func(yield func(*frame.Frame, error) bool) {
		if err := s.scan(ctx, columns, yield); err != nil {
			yield(nil, err)
		}
	}
}

func (s *indexed) scan(ctx context.Context, columns []string, yield func(*frame.Frame, error) bool) error {
	schema, positions, err := choose(s.schema, columns)
	if err != nil {
		return err
	}
	stored := s.stored.Schema().Names()
	names := schema.Names()
	wantsIndex := slices.Contains(positions, len(stored))
	if wantsIndex {
		names = names[:len(names)-1]
	}
	wanted := len(names)
	if wanted == 0 { // any one column tells how many rows there are
		names = stored[:min(1, len(stored))]
	}
	var done int64
	for f, err := range s.stored.Scan(ctx, names...) {
		if err != nil {
			return err
		}
		batches := slices.Clone(f.Batches())
		for i := range batches {
			batch := &batches[i]
			if wantsIndex {
				batch.Columns = append(batch.Columns[:wanted:wanted], s.index.values(done, batch.Len))
			}
			done += int64(batch.Len)
		}
		f, err = frame.FromBatches(schema, batches...)
		if err != nil {
			return err
		}
		if !yield(f, nil) {
			break
		}
	}
	return nil
}
