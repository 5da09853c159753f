// Package slots selects slots of a vector, for the stages that slice or choose features.
package slots

import (
	"fmt"
	"slices"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/index"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// Select returns the Bind function of a stage that copies the picked slots of the column input to
// the column output, in that order and with their attributes. It keeps picked, which may be empty,
// and refuses a slot that is repeated or that no vector can have.
//
// Input vectors must have the given size or, if that is 0, any that holds the picked slots.
// A sparse one stays sparse and, as in Spark, loses its stored zeros. Its cost follows its stored
// entries. Null gives null.
func Select(input, output string, picked []int, size int) (pipeline.BindFunc, error) {
	s := &selection{picked: picked, size: size, ascends: slices.IsSorted(picked)}
	if size < 0 || size > types.MaxVectorSize {
		return nil, fmt.Errorf("a vector's size must be between 0 and %d, not %d", types.MaxVectorSize, size)
	}
	for _, slot := range picked {
		if slot < 0 || slot >= types.MaxVectorSize || size > 0 && slot >= size {
			return nil, fmt.Errorf("slot %d is selected, but the vectors have no such slot", slot)
		}
		s.reach = max(s.reach, slot+1)
	}
	var distinct bool
	s.positions, distinct = index.OfInts(picked)
	if !distinct {
		first := 0
		for s.positions.Find(picked[first]) == first {
			first++
		}
		return nil, fmt.Errorf("slot %d is selected twice; select each slot once", picked[first])
	}
	return func(b *pipeline.Binder) (pipeline.Kernel, error) {
		from := b.Input(input, types.VectorType)
		if from.Size > 0 {
			if err := s.check(from.Size); err != nil {
				return nil, fmt.Errorf("column %q: %w", from.Name, err)
			}
		}
		to := types.Field{Name: output, Type: types.VectorType, Size: len(picked)}
		if from.Slots != nil || len(picked) == 0 {
			to.Slots = func(i int) types.Attribute { return from.Slot(picked[i]) }
		}
		b.Output(to)
		return s.run, nil
	}, nil
}

type selection struct {
	picked    []int
	positions *index.Ints // of each picked slot in the output
	size      int         // of the input; 0 if any of at least reach will do
	reach     int
	ascends   bool
}

func (s *selection) check(size int) error {
	switch {
	case s.size > 0 && size != s.size:
		return fmt.Errorf("a vector has size %d, want %d as in the fit", size, s.size)
	case size < s.reach:
		return fmt.Errorf("a vector has size %d, but slot %d is selected; slots count from 0", size, s.reach-1)
	}
	return nil
}

func (s *selection) run(c *pipeline.Chunk) error {
	in := colbuf.Of(c.In[0])
	out := colbuf.Of(c.Out[0])
	found := pipeline.Scratch[[]uint64](c)
	if values, size, ok := in.Dense(); ok {
		if err := s.check(size); err != nil {
			return err
		}
		s.appendDense(out, values, c.Len, size)
		return nil
	}
	for row := range c.Len {
		if in.IsNull(row) {
			out.AppendNull()
			continue
		}
		v := in.Vector(row)
		if v.Size != s.size {
			if err := s.check(v.Size); err != nil {
				return err
			}
		}
		if !v.IsDense() {
			*found = s.appendSparse(out, v, (*found)[:0])
			continue
		}
		s.appendDense(out, v.Values, 1, v.Size)
	}
	return nil
}

func (s *selection) appendDense(out *colbuf.Column, values []float64, rows, size int) {
	picked := s.picked
	results := out.GrowDense(rows, len(picked))
	for row := range rows {
		to := results[row*len(picked):][:len(picked)]
		from := values[row*size:][:size]
		for i, slot := range picked {
			to[i] = from[slot]
		}
	}
}

// appendSparse appends the picked entries of v. Found is memory for sorting them, and is returned for
// reuse: each has its output slot in the high half, and its place in v in the low.
func (s *selection) appendSparse(out *colbuf.Column, v types.Vector, found []uint64) []uint64 {
	for k, slot := range v.Indices {
		if int(slot) >= s.reach {
			break
		}
		if position := s.positions.Find(int(slot)); position >= 0 && v.Values[k] != 0 {
			found = append(found, uint64(position)<<32|uint64(k))
		}
	}
	if !s.ascends {
		slices.Sort(found)
	}
	for _, entry := range found {
		out.AppendEntry(int(entry>>32), v.Values[uint32(entry)])
	}
	out.EndVector(len(s.picked))
	return found
}
