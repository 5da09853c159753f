package feature

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/stagecraft/stagecraft/internal/cell"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/stats"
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

var bucketInvalid = handleInvalid("NaN", invalidError, invalidSkip, invalidKeep)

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
	columns := make([]bucketColumn, len(splits))
	for k := range columns {
		columns[k] = newBucketColumn(splits[k])
	}
	return func(b *pipeline.Binder) (pipeline.Kernel, error) {
		invalid := HandleInvalid.Get(b.Params())
		return func(c *pipeline.Chunk) error {
			for k := range columns {
				if err := columns[k].run(c, k, invalid); err != nil {
					return c.Blame(k, err)
				}
			}
			return nil
		}, declareBuckets(b, func(k int) []string { return columns[k].labels })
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
	if HandleInvalid.Get(b.Params()) == invalidSkip {
		b.MayDrop()
	}
	return err
}

// A bucketColumn is the buckets of one column.
type bucketColumn struct {
	starts []uint64 // the key of each bucket's lower edge
	labels []string
	splits []float64
}

func newBucketColumn(splits []float64) bucketColumn {
	buckets := bucketColumn{splits: splits}
	for i, start := range splits[:len(splits)-1] {
		label := cell.AppendJavaFloat(append(cell.AppendJavaFloat(nil, start, 64), ", "...), splits[i+1], 64)
		buckets.starts, buckets.labels = append(buckets.starts, stats.SortKey(start)), append(buckets.labels, string(label))
	}
	return buckets
}

func (s *bucketColumn) run(c *pipeline.Chunk, k int, invalid string) error {
	in, out := colbuf.Of(c.In[k]), colbuf.Of(c.Out[k])
	low, high := s.splits[0], s.splits[len(s.splits)-1]
	to := colbuf.Grow[float64](out, c.Len)
	for row, value := range colbuf.Values[float64](in) {
		switch key := stats.SortKey(value); {
		case key >= s.starts[0] && value <= high:
			to[row] = float64(lastAtOrBelow(s.starts, key))
		case in.IsNull(row):
		case invalid == invalidSkip && (math.IsNaN(value) || hasMissingNumber(colbuf.All(c.In), row)):
			c.Drop(row)
		case !math.IsNaN(value):
			return fmt.Errorf("it is outside the splits, which run from %v to %v; "+
				"begin them with -Infinity and end them with Infinity to take any number", low, high)
		case invalid == invalidKeep:
			to[row] = float64(len(s.starts))
		default:
			return errors.New(`NaN is in no bucket; set handleInvalid to "skip" or "keep"`)
		}
	}
	out.CopyNulls(in)
	if invalid == invalidSkip {
		for row := range in.Nulls() {
			c.Drop(row)
		}
	}
	return nil
}

func hasMissingNumber(columns []*colbuf.Column, row int) bool {
	return slices.ContainsFunc(columns, func(c *colbuf.Column) bool {
		return c.IsNull(row) || math.IsNaN(colbuf.Values[float64](c)[row])
	})
}

// lastAtOrBelow is a binary search with no branch to mispredict. Key is at least sorted[0].
func lastAtOrBelow(sorted []uint64, key uint64) (at int) {
	for n := len(sorted); n > 1; n -= n >> 1 {
		_, below := bits.Sub64(key, sorted[at+n>>1], 0)
		at += n >> 1 & int(below-1)
	}
	return at
}
