package feature

import (
	"fmt"

	"github.com/stagecraft/stagecraft/feature/internal/category"
	"github.com/stagecraft/stagecraft/feature/internal/kernel"
	"github.com/stagecraft/stagecraft/internal/cell"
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
	oneColumn(MaxCategories, handleInvalid("an unseen value in a slot of categories", kernel.Fail, kernel.Skip, kernel.Keep))...))

// MaxCategories is the most distinct values that a [VectorIndexer] takes for categories.
var MaxCategories = params.New("maxCategories", "the most distinct values in a slot of categories", 20, params.AtLeast(2))

// VectorIndexerState is what a [VectorIndexer] learns.
type VectorIndexerState struct {
	NumFeatures int               `json:"numFeatures"` // the size of the vectors
	Categories  map[int][]float64 `json:"categories"`  // for each slot of categories, its values by index
}

func learnVectorIndexer(b *pipeline.Binder) (func() *accumulator[*category.SlotValues, VectorIndexerState], error) {
	p := b.Params()
	from := b.Input(params.InputCol.Get(p), types.VectorType)
	b.Output(types.Field{Name: params.OutputCol.Get(p), Type: types.VectorType, Size: from.Size})
	if HandleInvalid.Get(p) == kernel.Skip {
		b.MayDrop()
	}
	limit := MaxCategories.Get(p)
	empty := func() *category.SlotValues { return category.NewSlotValues(limit) }
	return accumulate(empty, func(seen *category.SlotValues) (VectorIndexerState, error) {
		size, categories, err := seen.Categories()
		return VectorIndexerState{size, categories}, err
	}), nil
}

func vectorIndexerModel(p params.Set, state VectorIndexerState) (pipeline.BindFunc, error) {
	if state.NumFeatures < 0 || state.NumFeatures > types.MaxVectorSize {
		return nil, fmt.Errorf("numFeatures is %d, want from 0 to %d", state.NumFeatures, types.MaxVectorSize)
	}
	invalid := HandleInvalid.Get(p)
	indexSlots, err := category.IndexSlots(state.NumFeatures, state.Categories, invalid)
	if err != nil {
		return nil, err
	}
	return func(b *pipeline.Binder) (pipeline.Kernel, error) {
		from := b.Input(params.InputCol.Get(p), types.VectorType)
		b.Output(types.Field{Name: params.OutputCol.Get(p), Type: types.VectorType, Size: state.NumFeatures, Slots: func(i int) types.Attribute {
			return indexedSlot(from.Slot(i), state.Categories[i])
		}})
		if invalid == kernel.Skip {
			b.MayDrop()
		}
		return indexSlots, checkDeclaredSize(from, state.NumFeatures)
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
