package feature

import (
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// The params of [Binarizer].
var (
	Threshold  = params.New("threshold", "the greatest value that gives 0", 0.0)
	Thresholds = params.Required[[]float64]("thresholds", "a threshold for each of inputCols").Optional()
)

// Binarizer gives 1 for each number, or slot of a vector, that is above the threshold, and 0 for the
// rest. A null number and NaN give 0. With a threshold below zero, a sparse vector becomes dense and,
// as in Spark, a NaN inside a vector gives 1.
var Binarizer = stock.Register("Binarizer",
	pipeline.NewTransformer(bindBinarizer, oneOrManyColumns(Threshold, Thresholds)...))

func bindBinarizer(b *pipeline.Binder) (pipeline.Kernel, error) {
	inputs, outputs, err := columnPairs(b.Params())
	if err != nil {
		return nil, err
	}
	thresholds, err := settingPerColumn(b.Params(), Threshold, Thresholds, len(inputs))
	if err != nil {
		return nil, err
	}
	binarize := make([]func(out, in *colbuf.Column) error, len(inputs))
	for k, input := range inputs {
		cut := &binaryCut{thresholds[k]}
		if b.Field(input).Type.Kind() == types.KindVector {
			b.Output(slotwiseField(b.Input(input, types.VectorType), outputs[k], 0))
			binarize[k] = func(out, in *colbuf.Column) error { return mapVectors(out, in, cut) }
			continue
		}
		b.Input(input, types.Double)
		b.Output(types.Field{Name: outputs[k], Type: types.Double, Attribute: types.Attribute{Level: types.Binary}})
		binarize[k] = cut.numbers
	}
	return func(c *pipeline.Chunk) error {
		for k := range binarize {
			if err := binarize[k](colbuf.Of(c.Out[k]), colbuf.Of(c.In[k])); err != nil {
				return c.Blame(k, err)
			}
		}
		return nil
	}, nil
}

// A binaryCut binarizes one column.
type binaryCut struct{ threshold float64 }

func (b *binaryCut) numbers(out, in *colbuf.Column) error {
	to, threshold := colbuf.Grow[float64](out, in.Len()), b.threshold
	for row, value := range colbuf.Values[float64](in) {
		to[row] = float64(oneIf(value > threshold))
	}
	for row := range in.Nulls() {
		to[row] = 0
	}
	return nil
}

func (b *binaryCut) dense(out *colbuf.Column, values []float64, size int) error {
	b.slots(out.GrowDense(len(values)/size, size), values)
	return nil
}

func (b *binaryCut) sparse(out *colbuf.Column, v types.Vector) error {
	if b.threshold < 0 {
		values, err := growDenseCopy(out, v)
		b.slots(values, values)
		return err
	}
	for k, slot := range v.Indices {
		if v.Values[k] > b.threshold {
			out.AppendEntry(int(slot), 1)
		}
	}
	out.EndVector(v.Size)
	return nil
}

func (b *binaryCut) slots(dst, src []float64) {
	threshold := b.threshold
	for i, value := range src {
		if threshold < 0 {
			dst[i] = float64(oneIf(!(value <= threshold)))
		} else {
			dst[i] = float64(oneIf(value > threshold))
		}
	}
}
