package frame

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/names"
	"github.com/stagecraft/stagecraft/types"
)

const (
	maxExpandedSlots = 10_000
	// expandedBatchCells bounds a batch of the result, which a sparse vector makes far larger than its own.
	expandedBatchCells = 1 << 20
)

// Expand returns source with a column of vectors replaced by a column of doubles for each slot, under
// names that XGBoost and LightGBM accept. A null vector gives nulls. The vectors' size must be known,
// and at most 10,000.
func Expand(source Source, column string) (Source, error) {
	input := source.Schema()
	position, err := input.Index(column)
	if err != nil {
		return nil, err
	}
	vectors := input.Field(position)
	switch {
	case vectors.Type.Kind() != types.KindVector:
		return nil, fmt.Errorf("column %q is %s; only vectors can be expanded", vectors.Name, vectors.Type)
	case vectors.Size == 0:
		return nil, fmt.Errorf("the size of the vectors in column %q is not known; state it with a VectorSizeHint", vectors.Name)
	case vectors.Size > maxExpandedSlots:
		return nil, fmt.Errorf("column %q has %d slots, and at most %d can be expanded; make it narrower, "+
			"or train on the sparse matrix that Python's stagecraft.Features gives", vectors.Name, vectors.Size, maxExpandedSlots)
	}
	var slots []types.Field
	for _, name := range names.ForTraining(vectors.SlotNames()) {
		if other, ok := input.Lookup(name); ok && other.Name != vectors.Name {
			return nil, fmt.Errorf("a slot of column %q would have the name of column %q; select only the columns that training needs",
				vectors.Name, other.Name)
		}
		slots = append(slots, types.Field{Name: name, Type: types.Double})
	}
	output, err := input.Derive(slices.Replace(input.Fields(), position, position+1, slots...)...)
	if err != nil {
		return nil, err
	}
	e := expansion{source, vectors, position, output}
	return NewSource(output, e.scan), nil
}

type expansion struct {
	source   Source
	vectors  types.Field
	position int
	output   *types.Schema
}

func (e expansion) scan(ctx context.Context) iter.Seq2[*Frame, error] {
	return func(yield func(*Frame, error) bool) {
		step := expandedBatchCells / e.vectors.Size
		for f, err := range e.source.Scan(ctx) {
			if err != nil {
				yield(nil, err)
				return
			}
			for _, batch := range f.batches {
				for start := 0; start < batch.Len; start += step {
					expanded, err := e.expand(batch.Slice(start, min(start+step, batch.Len)))
					if !yield(expanded, err) || err != nil {
						return
					}
				}
			}
		}
	}
}

func (e expansion) expand(batch Batch) (*Frame, error) {
	in := colbuf.New(types.VectorType)
	if err := in.AppendArrow(batch.Columns[e.position], 0, batch.Len); err != nil {
		return nil, fmt.Errorf("column %q: %w", e.vectors.Name, err)
	}
	slots := make([]*colbuf.Column, e.vectors.Size)
	values := make([][]float64, len(slots))
	for slot := range slots {
		slots[slot] = colbuf.New(types.Double)
		values[slot] = colbuf.Grow[float64](slots[slot], batch.Len)
		clear(values[slot])
	}
	for row := range batch.Len {
		if in.IsNull(row) {
			continue
		}
		vector := in.Vector(row)
		if vector.Size != len(slots) {
			return nil, fmt.Errorf("column %q has a vector of size %d; want %d", e.vectors.Name, vector.Size, len(slots))
		}
		for slot, value := range vector.Stored() {
			values[slot][row] = value
		}
	}
	arrays := make([]arrow.Array, len(slots))
	for slot, out := range slots {
		out.CopyNulls(in)
		arrays[slot] = out.Arrow(0, batch.Len)
	}
	return FromBatches(e.output, Batch{batch.Len, slices.Concat(batch.Columns[:e.position], arrays, batch.Columns[e.position+1:])})
}
