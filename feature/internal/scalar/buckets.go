package scalar

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/stagecraft/stagecraft/feature/internal/kernel"
	"github.com/stagecraft/stagecraft/internal/cell"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/fuse"
	"github.com/stagecraft/stagecraft/internal/stats"
	"github.com/stagecraft/stagecraft/pipeline"
)

// Bucketize returns the kernel that finds the bucket of each number, with buckets for each column.
// Invalid says what it does with NaN.
func Bucketize(columns []Buckets, invalid string) pipeline.Kernel {
	return func(c *pipeline.Chunk) error {
		for k := range columns {
			if err := columns[k].run(c, k, invalid); err != nil {
				return c.Blame(k, err)
			}
		}
		return nil
	}
}

// A Buckets is the buckets of one column.
type Buckets struct {
	starts []uint64 // the key of each bucket's lower edge
	Labels []string // each bucket's edges, as Spark spells them
	splits []float64
}

// NewBuckets returns the buckets between splits, which are three or more that strictly increase.
func NewBuckets(splits []float64) Buckets {
	buckets := Buckets{splits: splits}
	for i, start := range splits[:len(splits)-1] {
		label := cell.AppendJavaFloat(append(cell.AppendJavaFloat(nil, start, 64), ", "...), splits[i+1], 64)
		buckets.starts = append(buckets.starts, stats.SortKey(start))
		buckets.Labels = append(buckets.Labels, string(label))
	}
	return buckets
}

// BucketRule returns the rule of [Bucketize].
func BucketRule(columns []Buckets) fuse.Rule {
	rules := make([]fuse.Rule, len(columns))
	for k := range columns {
		buckets := &columns[k]
		rules[k] = fuse.Call(func(value float64) float64 {
			if key := stats.SortKey(value); buckets.holds(key, value) {
				return float64(lastAtOrBelow(buckets.starts, key))
			}
			return math.NaN()
		})
	}
	return fuse.Each(rules...)
}

// holds reports whether a value, which has the given sort key, is in some bucket.
func (s *Buckets) holds(key uint64, value float64) bool {
	return key >= s.starts[0] && value <= s.splits[len(s.splits)-1]
}

func (s *Buckets) run(c *pipeline.Chunk, k int, invalid string) error {
	in, out := colbuf.Of(c.In[k]), colbuf.Of(c.Out[k])
	low, high := s.splits[0], s.splits[len(s.splits)-1]
	to := colbuf.Grow[float64](out, c.Len)
	for row, value := range colbuf.Values[float64](in) {
		switch key := stats.SortKey(value); {
		case s.holds(key, value):
			to[row] = float64(lastAtOrBelow(s.starts, key))
		case in.IsNull(row):
		case invalid == kernel.Skip && (math.IsNaN(value) || hasMissingNumber(colbuf.All(c.In), row)):
			c.Drop(row)
		case !math.IsNaN(value):
			return fmt.Errorf("it is outside the splits, which run from %v to %v; "+
				"begin them with -Infinity and end them with Infinity to take any number", low, high)
		case invalid == kernel.Keep:
			to[row] = float64(len(s.starts))
		default:
			return errors.New(`NaN is in no bucket; set handleInvalid to "skip" or "keep"`)
		}
	}
	out.CopyNulls(in)
	if invalid == kernel.Skip {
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

// lastAtOrBelow returns the position of the last of sorted that is not above key, which is at least
// sorted[0]. It is a binary search that moves by masks, because branches would be mispredicted.
func lastAtOrBelow(sorted []uint64, key uint64) (at int) {
	for n := len(sorted); n > 1; n -= n >> 1 {
		_, below := bits.Sub64(key, sorted[at+n>>1], 0)
		at += n >> 1 & int(below-1)
	}
	return at
}
