package feature

import (
	"fmt"

	"github.com/stagecraft/stagecraft/feature/internal/category"
	"github.com/stagecraft/stagecraft/feature/internal/kernel"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// TargetEncoder replaces the index of a category with the mean of [LabelCol] over its n rows, drawn
// towards the prior, which is the mean over all rows:
//
//	(n*mean + smoothing*prior) / (n + smoothing)
//
// Null is a category. The fit ignores rows whose label is null or NaN, and refuses an infinite one.
// A category that it did not see is invalid, and "keep" gives it the prior.
var TargetEncoder = stock.Register("TargetEncoder", pipeline.NewEstimator(learnTargetEncoder, targetEncoderModel,
	oneOrManyColumns(LabelCol, TargetType, Smoothing, handleInvalid("an unseen category", kernel.Fail, kernel.Keep))...))

// The params of [TargetEncoder].
var (
	LabelCol   = params.New("labelCol", "label column name", "label")
	TargetType = params.New("targetType", "whether the label is 0 or 1, or any number", binaryTarget, params.OneOf(binaryTarget, "continuous"))
	Smoothing  = params.New("smoothing", "how many rows the prior counts for", 0.0, params.AtLeast(0.0))
)

const binaryTarget = "binary"

// TargetEncoderState is what a [TargetEncoder] learns.
type TargetEncoderState struct {
	Columns []TargetStats `json:"columns"` // for each input column
}

// TargetStats summarises the label by the categories of one column, in lists of equal length.
// As in Spark, category -1 stands for null, and 2147483647, which must be there, for all rows.
type TargetStats struct {
	Categories []int     `json:"categories"`
	Counts     []float64 `json:"counts"` // of rows
	Stats      []float64 `json:"stats"`  // the sum of a binary label, or the mean of a continuous one
}

func learnTargetEncoder(b *pipeline.Binder) (func() *accumulator[*category.TargetTotals, TargetEncoderState], error) {
	inputs, outputs, err := columnPairs(b.Params())
	if err != nil {
		return nil, err
	}
	for k, input := range inputs {
		b.Input(input, types.Double)
		b.Output(types.Field{Name: outputs[k], Type: types.Double})
	}
	b.Input(LabelCol.Get(b.Params()), types.Double)
	binary := TargetType.Get(b.Params()) == binaryTarget
	empty := func() *category.TargetTotals { return category.NewTargetTotals(len(inputs), binary) }
	return accumulate(empty, func(seen *category.TargetTotals) (state TargetEncoderState, _ error) {
		for k := range inputs {
			summary, err := seen.Summary(k)
			if err != nil {
				return state, err
			}
			state.Columns = append(state.Columns, TargetStats(summary))
		}
		return state, nil
	}), nil
}

func targetEncoderModel(p params.Set, state TargetEncoderState) (pipeline.BindFunc, error) {
	inputs, outputs, err := fittedPairs(p, len(state.Columns))
	if err != nil {
		return nil, err
	}
	binary := TargetType.Get(p) == binaryTarget
	smoothing := Smoothing.Get(p)
	keep := HandleInvalid.Get(p) == kernel.Keep
	encodings := make([]category.TargetEncoding, len(inputs))
	for k, stats := range state.Columns {
		encodings[k], err = category.NewTargetEncoding(category.TargetSummary(stats), binary, smoothing)
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", inputs[k], err)
		}
	}
	return func(b *pipeline.Binder) (pipeline.Kernel, error) {
		for k, input := range inputs {
			b.Input(input, types.Double)
			b.Output(types.Field{Name: outputs[k], Type: types.Double})
		}
		return category.EncodeTargets(encodings, keep), nil
	}, nil
}
