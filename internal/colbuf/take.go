package colbuf

import (
	"iter"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/stagecraft/stagecraft/types"
)

// Take copies the given rows of an array of type t, counted from base, and keeps its storage.
func Take(values arrow.Array, t types.DataType, base int, rows []int) (arrow.Array, error) {
	if encoded, ok := values.(*array.Dictionary); ok {
		indices, err := Take(encoded.Indices(), types.FromArrow(encoded.Indices().DataType()), base, rows)
		if err != nil {
			return nil, err
		}
		return array.NewDictionaryArray(values.DataType(), indices, array.MakeFromData(values.Data().Dictionary())), nil
	}
	if plain := types.Plain(t); plain.Err() == nil && arrow.TypeEqual(plain.Arrow(), t.Arrow()) {
		taken := New(plain)
		for start, end := range Runs(rows) {
			if err := taken.AppendArrow(values, base+start, base+end); err != nil {
				return nil, err
			}
		}
		return taken.Arrow(0, len(rows)), nil
	}
	var parts []arrow.Array
	for start, end := range Runs(rows) {
		parts = append(parts, array.NewSlice(values, int64(base+start), int64(base+end)))
	}
	return array.Concatenate(parts, memory.NewGoAllocator())
}

// Runs yields the bounds of each run of consecutive numbers in rows.
func Runs(rows []int) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for i := 0; i < len(rows); {
			start, n := rows[i], 1
			for i+n < len(rows) && rows[i+n] == start+n {
				n++
			}
			i += n
			if !yield(start, start+n) {
				return
			}
		}
	}
}
