package feature

import (
	"fmt"
	"slices"

	"github.com/stagecraft/stagecraft/feature/internal/category"
	"github.com/stagecraft/stagecraft/feature/internal/kernel"
	"github.com/stagecraft/stagecraft/internal/fuse"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// OneHotEncoder turns the index of a category into a sparse vector with a 1 in that slot, which is
// named after the category. A column has the categories that its attributes state, as after a
// [StringIndexer], and then the fit reads no row. Otherwise it has its largest index plus one.
//
// An index outside them is invalid, and "keep" gives those one more category, "invalidValues".
// [DropLast] then removes the last category's slot. The fit refuses a fraction and ignores null;
// afterwards a fraction is cut off, and null gives null.
var OneHotEncoder = stock.Register("OneHotEncoder", pipeline.NewEstimator(learnOneHotEncoder, oneHotEncoderModel,
	oneOrManyColumns(handleInvalid("an index outside the categories", kernel.Fail, kernel.Keep), DropLast)...))

// DropLast makes a [OneHotEncoder] leave out the last slot, which the others imply.
var DropLast = params.New("dropLast", "whether the last category is all zeros instead of having a slot", true)

// OneHotEncoderState is what a [OneHotEncoder] learns.
type OneHotEncoderState struct {
	CategorySizes []int `json:"categorySizes"` // the number of categories in each input column
}

func learnOneHotEncoder(b *pipeline.Binder) (func() *accumulator[*category.Counter, OneHotEncoderState], error) {
	inputs, outputs, err := columnPairs(b.Params())
	if err != nil {
		return nil, err
	}
	stated := make([]int, len(inputs))
	var scanned []int
	for k, input := range inputs {
		field := b.Field(input)
		stated[k] = field.Attribute.Categories()
		if stated[k] == 0 || !field.Type.Kind().IsNumeric() {
			b.Input(input, types.Double)
			scanned = append(scanned, k)
		}
		b.Output(types.Field{Name: outputs[k], Type: types.VectorType})
	}
	empty := func() *category.Counter { return category.NewCounter(stated, scanned) }
	return accumulate(empty, func(seen *category.Counter) (OneHotEncoderState, error) {
		if k := slices.Index(seen.Sizes(), 0); k >= 0 {
			return OneHotEncoderState{}, fmt.Errorf("column %q: %w", inputs[k], ErrNoRows)
		}
		return OneHotEncoderState{seen.Sizes()}, nil
	}), nil
}

func oneHotEncoderModel(p params.Set, state OneHotEncoderState) (pipeline.BindFunc, error) {
	inputs, outputs, err := fittedPairs(p, len(state.CategorySizes))
	if err != nil {
		return nil, err
	}
	keep := HandleInvalid.Get(p) == kernel.Keep
	extraSlots := 0
	if keep {
		extraSlots++
	}
	if DropLast.Get(p) {
		extraSlots--
	}
	var encodings []fuse.OneHot
	var rules []fuse.Rule
	for k, count := range state.CategorySizes {
		encodings = append(encodings, fuse.OneHot{Categories: count, Size: count + extraSlots, Keep: keep})
		rules = append(rules, encodings[k].Rule())
		if count < 1 || count > category.MaxCount {
			return nil, fmt.Errorf("column %q has %d categories, want from 1 to %d", inputs[k], count, category.MaxCount)
		}
	}
	return func(b *pipeline.Binder) (pipeline.Kernel, error) {
		for k, count := range state.CategorySizes {
			known := b.Input(inputs[k], types.Double).Attribute
			if stated := known.Categories(); stated > 0 && stated != count {
				return nil, fmt.Errorf("column %q states %d categories, but had %d in the fit; index it as it was then", inputs[k], stated, count)
			}
			b.Output(types.Field{Name: outputs[k], Type: types.VectorType, Size: count + extraSlots, Slots: func(i int) types.Attribute {
				if i == count {
					return types.Attribute{Name: "invalidValues", Level: types.Binary}
				}
				return types.Attribute{Name: kernel.CategoryName(known.Labels, i), Level: types.Binary}
			}})
		}
		return stock.Described(b, category.OneHot(encodings), fuse.Each(rules...)), nil
	}, nil
}
