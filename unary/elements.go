package unary

import (
	"fmt"
	"slices"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// liftToElements returns the loop for the column that input names. If that has arrays or vectors of
// what the function takes, the loop maps their elements, and input and result are changed to suit.
func liftToElements[I, O any](b *pipeline.Binder, inner loop[I, O], input, result *types.Field) loop[I, O] {
	actual := b.TypeOf(input.Name)
	if actual == nil || colbuf.Widens(actual, input.Type) {
		return inner
	}
	if actual.Kind() == types.KindVector && input.Type.Equal(types.Double) && result.Type.Equal(types.Double) {
		from := b.Field(input.Name)
		input.Type = types.VectorType
		*result = types.Field{Type: types.VectorType, Size: from.Size}
		if from.Slots != nil {
			result.Slots = func(i int) types.Attribute { return types.Attribute{Name: from.Slots(i).Name} }
		}
		return eachSlot(inner)
	}
	depth := 0
	for ; actual.Kind() == types.KindArray && !colbuf.Widens(actual, input.Type); depth++ {
		actual = actual.Children()[0].Type
	}
	if !colbuf.Widens(actual, input.Type) {
		return inner
	}
	for range depth {
		input.Type = types.ArrayOf(input.Type)
		*result = types.Field{Type: types.ArrayOf(result.Type)}
		inner = eachElement(inner)
	}
	return inner
}

// eachElement returns the loop over arrays. A row has failed if one of its elements has.
func eachElement[I, O any](inner loop[I, O]) loop[I, O] {
	return func(s *scratch[I, O], out, in *colbuf.Column) error {
		if err := inner(s, out.Child(0), in.Child(0)); err != nil {
			return err
		}
		out.EndRowsLike(in)
		row := 0
		for i, element := range s.failed {
			for _, end := in.Span(row); end <= element; _, end = in.Span(row) {
				row++
			}
			s.failed[i] = row
		}
		s.failed = slices.DeleteFunc(s.failed, in.IsNull)
		return nil
	}
}

// maxFilledSlots bounds the size of a sparse vector that a function may make dense.
const maxFilledSlots = 1 << 24

// eachSlot returns the loop over vectors. The function sees the stored values and, if a vector has
// slots without one, a zero. A vector is null if the function gives null for any of its slots.
func eachSlot[I, O any](inner loop[I, O]) loop[I, O] {
	return func(s *scratch[I, O], out, in *colbuf.Column) error {
		if s.inputs == nil {
			s.inputs, s.outputs = colbuf.New(types.Double), colbuf.New(types.Double)
		}
		s.inputs.Reset()
		s.outputs.Reset()
		ends, _, stored := in.Vectors()
		copy(colbuf.Grow[float64](s.inputs, len(stored)), stored)
		for row := range in.Len() {
			if !in.Vector(row).IsDense() {
				colbuf.Grow[float64](s.inputs, 1)[0] = 0
				break
			}
		}
		if err := inner(s, s.outputs, s.inputs); err != nil {
			return err
		}
		results, failedSlots := colbuf.Values[float64](s.outputs), len(s.failed)
		for row := range in.Len() {
			v := in.Vector(row)
			start, end, zeroAt := ends[row].Values, ends[row+1].Values, len(stored)
			isSparse := !v.IsDense()
			v.Values = results[start:end]
			switch {
			case in.IsNull(row):
				out.AppendNull()
			case s.outputs.HasNullsIn(start, end) || isSparse && s.outputs.IsNull(zeroAt):
				out.AppendNull()
				failed := s.failed[:failedSlots]
				if holdsAny(failed, start, end) || isSparse && holdsAny(failed, zeroAt, zeroAt+1) {
					s.failed = append(s.failed, row)
				}
			case !isSparse || results[zeroAt] == 0:
				out.AppendVector(v)
			case v.Size > maxFilledSlots:
				return fmt.Errorf("it turns 0 into %v, which would fill %d slots; the limit is %d", results[zeroAt], v.Size, maxFilledSlots)
			default:
				fill(out.GrowDense(1, v.Size), v, results[zeroAt])
			}
		}
		s.failed = slices.Delete(s.failed, 0, failedSlots)
		return nil
	}
}

// holdsAny reports whether a sorted list has a number from start to below end.
func holdsAny(sorted []int, start, end int) bool {
	at, _ := slices.BinarySearch(sorted, start)
	return at < len(sorted) && sorted[at] < end
}

// fill sets dense to the sparse vector v, with absent in the slots that v does not store.
func fill(dense []float64, v types.Vector, absent float64) {
	for slot := range dense {
		dense[slot] = absent
	}
	for slot, value := range v.Stored() {
		dense[slot] = value
	}
}
