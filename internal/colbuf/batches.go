package colbuf

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/stagecraft/stagecraft/types"
)

// batch is the underlying type of frame.Batch, which this package cannot import.
type batch = struct {
	Len     int
	Columns []arrow.Array
}

// Batches returns columns, which have equal lengths and plain storage, as the batches of a frame:
// one, unless that would be too large for Arrow. It may take over their memory, so they must be
// reset before they are written again.
func Batches[B ~batch](schema *types.Schema, columns ...*Column) ([]B, error) {
	if len(columns) != schema.Len() {
		return nil, fmt.Errorf("there are %d columns, but their schema has %d", len(columns), schema.Len())
	}
	for i, c := range columns {
		if c.Len() != columns[0].Len() {
			return nil, fmt.Errorf("column %q has %d rows, but %q has %d",
				schema.Field(i).Name, c.Len(), schema.Field(0).Name, columns[0].Len())
		}
	}
	var batches []B
	for start := 0; len(columns) > 0 && start < columns[0].Len(); {
		end := columns[0].Len()
		for i, c := range columns {
			var err error
			end, err = c.Fit(start, end)
			if err != nil {
				return nil, fmt.Errorf("column %q: %w", schema.Field(i).Name, err)
			}
		}
		arrays := make([]arrow.Array, len(columns))
		for i, c := range columns {
			arrays[i] = c.Arrow(start, end)
		}
		batches = append(batches, B{end - start, arrays})
		start = end
	}
	return batches, nil
}
