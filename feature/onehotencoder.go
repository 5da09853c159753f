package feature

import (
	"fmt"
	"slices"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/internal/wire"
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
	oneOrManyColumns(handleInvalid("an index outside the categories", invalidError, invalidKeep), DropLast)...))

// DropLast makes a [OneHotEncoder] leave out the last slot, which the others imply.
var DropLast = params.New("dropLast", "whether the last category is all zeros instead of having a slot", true)

// OneHotEncoderState is what a [OneHotEncoder] learns.
type OneHotEncoderState struct {
	CategorySizes []int `json:"categorySizes"` // the number of categories in each input column
}

// maxCategoryCount leaves room in a vector for the category of invalid values.
const maxCategoryCount = types.MaxVectorSize - 1

var errNotCategory = fmt.Errorf("want the index of a category, a whole number from 0 to %d; a StringIndexer makes those", maxCategoryCount-1)

func learnOneHotEncoder(b *pipeline.Binder) (func() *categoryCounter, error) {
	inputs, outputs, err := columnPairs(b.Params())
	if err != nil {
		return nil, err
	}
	stated := make([]int, len(inputs))
	var scanned []int
	for k, input := range inputs {
		field := b.Field(input)
		if stated[k] = field.Attribute.Categories(); stated[k] == 0 || !field.Type.Kind().IsNumeric() {
			b.Input(input, types.Double)
			scanned = append(scanned, k)
		}
		b.Output(types.Field{Name: outputs[k], Type: types.VectorType})
	}
	return func() *categoryCounter { return &categoryCounter{inputs, scanned, slices.Clone(stated)} }, nil
}

// A categoryCounter is the accumulator of a OneHotEncoder.
type categoryCounter struct {
	inputs  []string
	scanned []int // the inputs that are read
	sizes   []int
}

func (a *categoryCounter) Add(c *pipeline.Chunk) error {
	for i, k := range a.scanned {
		in, size := colbuf.Of(c.In[i]), a.sizes[k]
		for row, value := range colbuf.Values[float64](in) {
			if in.IsNull(row) {
				continue
			}
			if !isCategory(value, maxCategoryCount) {
				return c.Blame(i, errNotCategory)
			}
			size = max(size, int(value)+1)
		}
		a.sizes[k] = size
	}
	return nil
}

func (a *categoryCounter) Merge(other *categoryCounter) error {
	for _, k := range a.scanned {
		a.sizes[k] = max(a.sizes[k], other.sizes[k])
	}
	return nil
}

func (a *categoryCounter) Finish() (OneHotEncoderState, error) {
	if k := slices.Index(a.sizes, 0); k >= 0 {
		return OneHotEncoderState{}, fmt.Errorf("column %q: %w", a.inputs[k], ErrNoRows)
	}
	return OneHotEncoderState{a.sizes}, nil
}

func (a *categoryCounter) MarshalBinary() (data []byte, _ error) {
	for _, k := range a.scanned {
		data = wire.AppendCount(data, a.sizes[k])
	}
	return data, nil
}

func (a *categoryCounter) UnmarshalBinary(data []byte) error {
	return wire.Decode(data, func(r *wire.Reader) {
		for _, k := range a.scanned {
			a.sizes[k] = int(r.Count(maxCategoryCount))
		}
	})
}

func oneHotEncoderModel(p params.Set, state OneHotEncoderState) (pipeline.BindFunc, error) {
	inputs, outputs, err := fittedPairs(p, len(state.CategorySizes))
	if err != nil {
		return nil, err
	}
	encoder := &oneHot{categories: state.CategorySizes, keep: HandleInvalid.Get(p) == invalidKeep}
	if encoder.keep {
		encoder.extraSlots++
	}
	if DropLast.Get(p) {
		encoder.extraSlots--
	}
	for k, count := range state.CategorySizes {
		if count < 1 || count > maxCategoryCount {
			return nil, fmt.Errorf("column %q has %d categories, want from 1 to %d", inputs[k], count, maxCategoryCount)
		}
	}
	return func(b *pipeline.Binder) (pipeline.Kernel, error) {
		for k, count := range state.CategorySizes {
			known := b.Input(inputs[k], types.Double).Attribute
			if stated := known.Categories(); stated > 0 && stated != count {
				return nil, fmt.Errorf("column %q states %d categories, but had %d in the fit; index it as it was then", inputs[k], stated, count)
			}
			b.Output(types.Field{Name: outputs[k], Type: types.VectorType, Size: count + encoder.extraSlots, Slots: func(i int) types.Attribute {
				if i == count {
					return types.Attribute{Name: "invalidValues", Level: types.Binary}
				}
				return types.Attribute{Name: categoryName(known.Labels, i), Level: types.Binary}
			}})
		}
		return encoder.run, nil
	}, nil
}

type oneHot struct {
	categories []int // by column
	extraSlots int   // what a vector's size adds to those: -1, 0 or 1
	keep       bool
}

func (e *oneHot) run(c *pipeline.Chunk) error {
	for k, count := range e.categories {
		in, out, size := colbuf.Of(c.In[k]), colbuf.Of(c.Out[k]), count+e.extraSlots
		for row, value := range colbuf.Values[float64](in) {
			slot := count
			switch {
			case in.IsNull(row):
				out.AppendNull()
				continue
			case value >= 0 && value < float64(count):
				slot = int(value)
			case !e.keep:
				return c.Blame(k, fmt.Errorf(`want the index of a category, from 0 to %d; set handleInvalid to "keep" to allow others`, count-1))
			}
			if slot < size {
				out.AppendEntry(slot, 1)
			}
			out.EndVector(size)
		}
	}
	return nil
}
