package feature

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/index"
	"github.com/stagecraft/stagecraft/internal/wire"
	"github.com/stagecraft/stagecraft/pipeline"
)

// targetTotals is the accumulator of a TargetEncoder.
type targetTotals struct {
	binary  bool
	columns []categoryTotals
}

type categoryTotals struct {
	index  index.Ints
	counts []int64
	sums   []float64
}

func (t *categoryTotals) add(category int, count int64, sum float64) {
	i := t.index.Find(category)
	if i < 0 {
		i, t.counts, t.sums = t.index.Add(category), append(t.counts, 0), append(t.sums, 0)
	}
	t.counts[i] += count
	t.sums[i] += sum
}

func (a *targetTotals) Add(c *pipeline.Chunk) error {
	target := colbuf.Of(c.In[len(a.columns)])
	labels := colbuf.Values[float64](target)
	for k := range a.columns {
		in, totals := colbuf.Of(c.In[k]), &a.columns[k]
		for row, value := range colbuf.Values[float64](in) {
			switch label := labels[row]; {
			case math.IsNaN(label) || target.IsNull(row):
			case a.binary && label*(1-label) != 0:
				return c.Blame(len(a.columns), errors.New(`want a label of 0 or 1; for other numbers, set targetType to "continuous"`))
			case in.IsNull(row):
				totals.add(nullCategory, 1, label)
			case isCategory(value, maxCategoryCount):
				totals.add(int(value), 1, label)
			default:
				return c.Blame(k, errNotCategory)
			}
		}
	}
	return nil
}

func (a *targetTotals) Merge(other *targetTotals) error {
	for k := range a.columns {
		from := &other.columns[k]
		for i, category := range from.index.Keys() {
			a.columns[k].add(category, from.counts[i], from.sums[i])
		}
	}
	return nil
}

func (a *targetTotals) Finish() (state TargetEncoderState, _ error) {
	for k := range a.columns {
		totals := &a.columns[k]
		if len(totals.counts) == 0 {
			return state, fmt.Errorf("%w: none has a label", ErrNoRows)
		}
		var stats TargetStats
		record := func(category int, count, stat float64) {
			if !a.binary {
				stat /= count
			}
			stats = TargetStats{append(stats.Categories, category), append(stats.Counts, count), append(stats.Stats, stat)}
		}
		var count, sum float64
		for _, category := range slices.Sorted(slices.Values(totals.index.Keys())) {
			i := totals.index.Find(category)
			record(category, float64(totals.counts[i]), totals.sums[i])
			count, sum = count+float64(totals.counts[i]), sum+totals.sums[i]
		}
		record(everyCategory, count, sum)
		state.Columns = append(state.Columns, stats)
	}
	return state, nil
}

func (a *targetTotals) MarshalBinary() (data []byte, _ error) {
	for k := range a.columns {
		totals := &a.columns[k]
		data = wire.AppendCount(data, len(totals.counts))
		for i, category := range totals.index.Keys() {
			data = wire.AppendCount(wire.AppendCount(data, category-nullCategory), totals.counts[i])
			data = wire.AppendFloats(data, totals.sums[i])
		}
	}
	return data, nil
}

func (a *targetTotals) UnmarshalBinary(data []byte) error {
	return wire.Decode(data, func(r *wire.Reader) {
		for k := range a.columns {
			for range r.Len(10) {
				category, count, sum := int(r.Count(maxCategoryCount))+nullCategory, r.Count(wire.MaxCount), r.Float()
				r.Require(count > 0 && (!a.binary || sum >= 0 && sum <= float64(count)))
				a.columns[k].add(category, count, sum)
			}
		}
	})
}
