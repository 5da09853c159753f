package feature

import (
	"github.com/stagecraft/stagecraft/feature/internal/kernel"
	"github.com/stagecraft/stagecraft/feature/internal/vector"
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
	binarize := make([]kernel.ColumnFunc, len(inputs))
	for k, input := range inputs {
		if b.Field(input).Type.Kind() == types.KindVector {
			b.Output(slotwiseField(b.Input(input, types.VectorType), outputs[k], 0))
			binarize[k] = vector.BinarizeVectors(thresholds[k])
			continue
		}
		b.Input(input, types.Double)
		b.Output(types.Field{Name: outputs[k], Type: types.Double, Attribute: types.Attribute{Level: types.Binary}})
		binarize[k] = vector.BinarizeNumbers(thresholds[k])
	}
	return kernel.EachColumn(binarize), nil
}
