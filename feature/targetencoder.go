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
// To train on the rows of the fit, give them out-of-fold values with [Folds].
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
	columns, err := bindTargetFit(b)
	binary := TargetType.Get(b.Params()) == binaryTarget
	empty := func() *category.TargetTotals { return category.NewTargetTotals(columns, binary) }
	return accumulate(empty, targetState), err
}

// bindTargetFit declares the columns to encode and then the label, and returns the number of the former.
func bindTargetFit(b *pipeline.Binder) (columns int, _ error) {
	inputs, outputs, err := columnPairs(b.Params())
	if err != nil {
		return 0, err
	}
	bindTargetColumns(b, inputs, outputs)
	b.Input(LabelCol.Get(b.Params()), types.Double)
	return len(inputs), nil
}

func bindTargetColumns(b *pipeline.Binder, inputs, outputs []string) {
	for k, input := range inputs {
		b.Input(input, types.Double)
		b.Output(types.Field{Name: outputs[k], Type: types.Double})
	}
}

func targetState(seen *category.TargetTotals) (state TargetEncoderState, _ error) {
	for k := range seen.Columns() {
		summary, err := seen.Summary(k)
		if err != nil {
			return state, err
		}
		state.Columns = append(state.Columns, TargetStats(summary))
	}
	return state, nil
}

func (s TargetEncoderState) encodings(p params.Set, inputs []string) (encodings []category.TargetEncoding, _ error) {
	for k, stats := range s.Columns {
		encoding, err := category.NewTargetEncoding(category.TargetSummary(stats), TargetType.Get(p) == binaryTarget, Smoothing.Get(p))
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", inputs[k], err)
		}
		encodings = append(encodings, encoding)
	}
	return encodings, nil
}

func targetEncoderModel(p params.Set, state TargetEncoderState) (pipeline.BindFunc, error) {
	inputs, outputs, err := fittedPairs(p, len(state.Columns))
	if err != nil {
		return nil, err
	}
	encodings, err := state.encodings(p, inputs)
	if err != nil {
		return nil, err
	}
	keep := HandleInvalid.Get(p) == kernel.Keep
	return func(b *pipeline.Binder) (pipeline.Kernel, error) {
		bindTargetColumns(b, inputs, outputs)
		return category.EncodeTargets(encodings, keep), nil
	}, nil
}
