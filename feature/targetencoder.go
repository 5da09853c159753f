package feature

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/index"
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
// Null is a category. The fit ignores rows whose label is null or NaN. A category that it did not
// see is invalid, and "keep" gives it the prior.
var TargetEncoder = stock.Register("TargetEncoder", pipeline.NewEstimator(learnTargetEncoder, targetEncoderModel,
	oneOrManyColumns(LabelCol, TargetType, Smoothing, handleInvalid("an unseen category", invalidError, invalidKeep))...))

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

const (
	nullCategory  = -1
	everyCategory = math.MaxInt32
)

// index checks s and returns the position of each category.
func (s TargetStats) index() (*index.Ints, error) {
	index, distinct := index.OfInts(s.Categories)
	switch {
	case len(s.Counts) != len(s.Categories) || len(s.Stats) != len(s.Categories):
		return nil, errors.New("its categories, counts and stats differ in length")
	case !distinct || slices.ContainsFunc(s.Categories, func(c int) bool { return c < nullCategory || c > everyCategory }):
		return nil, errors.New("a category is repeated or out of range")
	case slices.ContainsFunc(s.Counts, func(n float64) bool { return !(n > 0 && n <= math.MaxInt64) }):
		return nil, errors.New("a count is not a positive number of rows")
	}
	return index, nil
}

func learnTargetEncoder(b *pipeline.Binder) (func() *targetTotals, error) {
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
	return func() *targetTotals { return &targetTotals{binary, make([]categoryTotals, len(inputs))} }, nil
}

func targetEncoderModel(p params.Set, state TargetEncoderState) (pipeline.BindFunc, error) {
	inputs, outputs, err := fittedPairs(p, len(state.Columns))
	if err != nil {
		return nil, err
	}
	binary, smoothing, keep := TargetType.Get(p) == binaryTarget, Smoothing.Get(p), HandleInvalid.Get(p) == invalidKeep
	encodings := make([]targetEncoding, len(inputs))
	for k, stats := range state.Columns {
		if encodings[k], err = newTargetEncoding(stats, binary, smoothing); err != nil {
			return nil, fmt.Errorf("column %q: %w", inputs[k], err)
		}
	}
	return func(b *pipeline.Binder) (pipeline.Kernel, error) {
		for k, input := range inputs {
			b.Input(input, types.Double)
			b.Output(types.Field{Name: outputs[k], Type: types.Double})
		}
		return func(c *pipeline.Chunk) error {
			for k := range encodings {
				if !encodings[k].encode(colbuf.Of(c.Out[k]), colbuf.Of(c.In[k]), keep) {
					return c.Blame(k, errors.New(`the fit did not see this category; set handleInvalid to "keep" to give it the prior`))
				}
			}
			return nil
		}, nil
	}, nil
}

type targetEncoding struct {
	index *index.Ints
	codes []float64
	prior float64
}

func newTargetEncoding(stats TargetStats, binary bool, smoothing float64) (targetEncoding, error) {
	index, err := stats.index()
	if err != nil {
		return targetEncoding{}, err
	}
	every := index.Find(everyCategory)
	if every < 0 {
		return targetEncoding{}, fmt.Errorf("it lacks category %d, which stands for all rows", everyCategory)
	}
	codes := slices.Clone(stats.Stats)
	for i := 0; binary && i < len(codes); i++ {
		codes[i] /= stats.Counts[i]
	}
	prior := codes[every]
	for i, count := range stats.Counts {
		weight := count / (count + smoothing)
		codes[i] = float64(weight*codes[i]) + float64((1-weight)*prior)
	}
	return targetEncoding{index, codes, prior}, nil
}

// encode reports false if it meets an unseen category that it may not keep.
func (e *targetEncoding) encode(out, in *colbuf.Column, keep bool) bool {
	codes := colbuf.Grow[float64](out, in.Len())
	for row, value := range colbuf.Values[float64](in) {
		i := -1
		if in.IsNull(row) {
			i = e.index.Find(nullCategory)
		} else if isCategory(value, everyCategory) {
			i = e.index.Find(int(value))
		}
		switch {
		case i >= 0:
			codes[row] = e.codes[i]
		case keep:
			codes[row] = e.prior
		default:
			return false
		}
	}
	return true
}
