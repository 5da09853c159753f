package feature

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/stagecraft/stagecraft/internal/cell"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/index"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// VectorIndexer finds the slots of a vector that have at most [MaxCategories] distinct values, marks
// them as categories, and replaces each value with its index. Zero comes first and the rest ascend,
// so a sparse vector stays sparse. Other slots pass through, and null gives null.
//
// In those slots a value that the fit did not see is invalid, and so is NaN, although it takes the
// last index. "keep" gives them the slot's number of categories. As in Spark, the zeros that a
// sparse vector does not store are never invalid. Vectors may have up to 16,777,216 slots.
var VectorIndexer = stock.Register("VectorIndexer", pipeline.NewEstimator(learnVectorIndexer, vectorIndexerModel,
	oneColumn(MaxCategories, handleInvalid("an unseen value in a slot of categories", invalidError, invalidSkip, invalidKeep))...))

// MaxCategories is the most distinct values that a [VectorIndexer] takes for categories.
var MaxCategories = params.New("maxCategories", "the most distinct values in a slot of categories", 20, params.AtLeast(2))

// VectorIndexerState is what a [VectorIndexer] learns.
type VectorIndexerState struct {
	NumFeatures int               `json:"numFeatures"` // the size of the vectors
	Categories  map[int][]float64 `json:"categories"`  // for each slot of categories, its values by index
}

func vectorIndexerModel(p params.Set, state VectorIndexerState) (pipeline.BindFunc, error) {
	if state.NumFeatures < 0 || state.NumFeatures > types.MaxVectorSize {
		return nil, fmt.Errorf("numFeatures is %d, want from 0 to %d", state.NumFeatures, types.MaxVectorSize)
	}
	invalid := HandleInvalid.Get(p)
	x := &slotIndexer{size: state.NumFeatures, keep: invalid == invalidKeep, skip: invalid == invalidSkip}
	x.slots, _ = index.OfInts(slices.Sorted(maps.Keys(state.Categories))) // a map's keys are distinct
	x.categories = make([]valueSet, len(state.Categories))
	for i, slot := range x.slots.Keys() {
		values := state.Categories[slot]
		for _, value := range values {
			x.categories[i].add(value)
		}
		if slot < 0 || slot >= x.size || len(values) == 0 || len(x.categories[i].keys) != len(values) {
			return nil, fmt.Errorf("slot %d of %d is out of range, or its categories are missing or repeated", slot, x.size)
		}
	}
	return func(b *pipeline.Binder) (pipeline.Kernel, error) {
		from := b.Input(params.InputCol.Get(p), types.VectorType)
		b.Output(types.Field{Name: params.OutputCol.Get(p), Type: types.VectorType, Size: x.size, Slots: func(i int) types.Attribute {
			return indexedSlot(from.Slot(i), state.Categories[i])
		}})
		if x.skip {
			b.MayDrop()
		}
		return x.run, checkDeclaredSize(from, x.size)
	}, nil
}

// indexedSlot returns what is known of a slot once it has these categories, if any.
func indexedSlot(before types.Attribute, categories []float64) types.Attribute {
	if len(categories) == 0 {
		return before
	}
	slot := types.Attribute{Name: before.Name, Level: types.Nominal, Labels: make([]string, len(categories))}
	if len(categories) == 2 {
		slot.Level = types.Binary
	}
	for i, value := range categories {
		slot.Labels[i] = string(cell.AppendJavaFloat(nil, value, 64))
	}
	return slot
}

type slotIndexer struct {
	size       int
	slots      *index.Ints // those that hold categories
	categories []valueSet  // of each of those
	keep, skip bool
}

func (x *slotIndexer) run(c *pipeline.Chunk) error {
	in, out := colbuf.Of(c.In[0]), colbuf.Of(c.Out[0])
	for row := range c.Len {
		if in.IsNull(row) {
			out.AppendNull()
			continue
		}
		v := in.Vector(row)
		if v.Size != x.size {
			return errSlotCount(v.Size, x.size)
		}
		indices, values := out.EntryRoom(len(v.Values))
		copy(indices, v.Indices)
		k := 0
		for slot, value := range v.Stored() {
			if i := x.slots.Find(slot); i >= 0 {
				index := x.categories[i].find(value)
				if index < 0 || math.IsNaN(value) {
					if index = len(x.categories[i].keys); x.skip {
						c.Drop(row)
					} else if !x.keep {
						return fmt.Errorf(`%v is not a category of slot %d; set handleInvalid to "skip" or "keep" to allow that`, value, slot)
					}
				}
				value = float64(index)
			}
			values[k] = value
			k++
		}
		out.AppendRoom(len(values), x.size)
	}
	return nil
}
