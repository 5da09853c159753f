package feature

import (
	"github.com/stagecraft/stagecraft/feature/internal/kernel"
	"github.com/stagecraft/stagecraft/feature/internal/scalar"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// The params of [Bucketizer], beside [HandleInvalid].
var (
	Splits      = params.Required("splits", "the edges of the buckets, which may be infinite", bucketEdges).Optional()
	SplitsArray = params.Required("splitsArray", "the splits for each of inputCols", params.Each(bucketEdges)).Optional()
)

var bucketEdges = params.Rule[[]float64]{Text: "three or more that strictly increase", Allows: func(splits []float64) bool {
	for i := 1; i < len(splits); i++ {
		if !(splits[i-1] < splits[i]) {
			return false
		}
	}
	return len(splits) >= 3
}}

var bucketInvalid = handleInvalid("NaN", kernel.Fail, kernel.Skip, kernel.Keep)

// Bucketizer gives the index i of the bucket from splits[i] to below splits[i+1] that holds a number.
// The last bucket also holds its upper edge, and -0 is below 0. A number outside the splits is always
// an error. With handleInvalid "keep", NaN goes in one more bucket. Null gives null, but "skip" drops
// both.
var Bucketizer = stock.Register("Bucketizer", pipeline.NewTransformer(
	func(b *pipeline.Binder) (pipeline.Kernel, error) {
		inputs, _, err := columnPairs(b.Params())
		if err != nil {
			return nil, err
		}
		splits, err := settingPerColumn(b.Params(), Splits, SplitsArray, len(inputs))
		if err != nil {
			return nil, err
		}
		return newBucketizer(splits)(b)
	},
	oneOrManyColumns(Splits, SplitsArray, bucketInvalid)...))

// newBucketizer returns the Bind function of a stage that has valid splits for each of its columns.
func newBucketizer(splits [][]float64) pipeline.BindFunc {
	columns := make([]scalar.Buckets, len(splits))
	for k := range columns {
		columns[k] = scalar.NewBuckets(splits[k])
	}
	return func(b *pipeline.Binder) (pipeline.Kernel, error) {
		err := declareBuckets(b, func(k int) []string { return columns[k].Labels })
		return stock.Described(b, scalar.Bucketize(columns, HandleInvalid.Get(b.Params())), scalar.BucketRule(columns)), err
	}
}

func declareBuckets(b *pipeline.Binder, labels func(k int) []string) error {
	inputs, outputs, err := columnPairs(b.Params())
	for k, input := range inputs {
		b.Input(input, types.Double)
		b.Output(types.Field{
			Name: outputs[k], Type: types.Double,
			Attribute: types.Attribute{Level: types.Nominal, Ordinal: true, Labels: labels(k)},
		})
	}
	if HandleInvalid.Get(b.Params()) == kernel.Skip {
		b.MayDrop()
	}
	return err
}
