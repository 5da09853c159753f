package feature

import (
	"fmt"
	"math"
	"slices"

	"github.com/stagecraft/stagecraft/feature/internal/scalar"
	"github.com/stagecraft/stagecraft/internal/stats"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
)

// The params of [QuantileDiscretizer], beside [RelativeError] and [HandleInvalid].
var (
	NumBuckets      = params.New("numBuckets", "the most buckets to make", 2, bucketCount)
	NumBucketsArray = params.Required("numBucketsArray", "numBuckets for each of inputCols", params.Each(bucketCount)).Optional()
)

var bucketCount = params.Between(2, 1_000_000)

// QuantileDiscretizer learns a [Bucketizer] whose buckets hold about as many rows each. Its splits are
// -Infinity, the quantiles i/numBuckets and Infinity. Equal splits become one, so there may be fewer
// buckets, but a constant column still gives two. The fit ignores null and NaN.
var QuantileDiscretizer = stock.Register("QuantileDiscretizer",
	pipeline.NewEstimator(learnQuantileDiscretizer, quantileDiscretizerModel,
		oneOrManyColumns(NumBuckets, NumBucketsArray, RelativeError, bucketInvalid)...))

// QuantileDiscretizerState is what a [QuantileDiscretizer] learns.
type QuantileDiscretizerState struct {
	// SplitsArray has the splits of each input column, in order.
	SplitsArray [][]float64 `json:"splitsArray"`
}

func learnQuantileDiscretizer(b *pipeline.Binder) (func() *accumulator[*scalar.Totals, QuantileDiscretizerState], error) {
	inputs, _, err := columnPairs(b.Params())
	if err != nil {
		return nil, err
	}
	counts, err := settingPerColumn(b.Params(), NumBuckets, NumBucketsArray, len(inputs))
	if err != nil {
		return nil, err
	}
	learn := func(seen *scalar.Totals) (state QuantileDiscretizerState, _ error) {
		for k, input := range inputs {
			if seen.Column(k).Count() == 0 {
				return state, fmt.Errorf("%w: column %q has only null or NaN", ErrNoRows, input)
			}
			splits := quantileSplits(seen.Column(k).Sketch(), counts[k])
			if len(splits) < 3 {
				return state, fmt.Errorf("every quantile of column %q is infinite, which leaves one bucket; clip it first", input)
			}
			state.SplitsArray = append(state.SplitsArray, splits)
		}
		return state, nil
	}
	relativeError := RelativeError.Get(b.Params())
	empty := func() *scalar.Totals { return scalar.NewSketches(len(inputs), math.NaN(), relativeError) }
	return accumulate(empty, learn), declareBuckets(b, func(int) []string { return nil })
}

func quantileSplits(sketch *stats.Sketch, buckets int) []float64 {
	probabilities := make([]float64, buckets+1)
	for i := range probabilities {
		probabilities[i] = float64(i) / float64(buckets)
	}
	splits := sketch.Quantiles(stats.QuantilesAt(probabilities...))
	splits[0], splits[buckets] = math.Inf(-1), math.Inf(1)
	return slices.Compact(splits)
}

func quantileDiscretizerModel(p params.Set, state QuantileDiscretizerState) (pipeline.BindFunc, error) {
	inputs, _, err := columnPairs(p)
	switch {
	case err != nil:
		return nil, err
	case len(state.SplitsArray) != len(inputs):
		return nil, fmt.Errorf("its state has splits for %d columns, want %d", len(state.SplitsArray), len(inputs))
	case !params.Each(bucketEdges).Allows(state.SplitsArray):
		return nil, fmt.Errorf("its state has invalid splits; want %s", bucketEdges.Text)
	}
	return newBucketizer(state.SplitsArray), nil
}
