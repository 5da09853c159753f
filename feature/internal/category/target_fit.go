package category

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/stagecraft/stagecraft/feature/internal/kernel"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/index"
	"github.com/stagecraft/stagecraft/internal/wire"
	"github.com/stagecraft/stagecraft/pipeline"
)

// TargetTotals sums a label by the categories of each column. The label is the last input.
type TargetTotals struct {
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
		i = t.index.Add(category)
		t.counts = append(t.counts, 0)
		t.sums = append(t.sums, 0)
	}
	t.counts[i] += count
	t.sums[i] += sum
}

// Add takes in the rows of a chunk.
func (a *TargetTotals) Add(c *pipeline.Chunk) error {
	return a.addTo(c, []*TargetTotals{a}, nil)
}

// addTo checks each row as a does, and adds it to the totals of its fold, which is 0 without folds.
func (a *TargetTotals) addTo(c *pipeline.Chunk, byFold []*TargetTotals, folds []int32) error {
	target := colbuf.Of(c.In[len(a.columns)])
	labels := colbuf.Values[float64](target)
	for k := range a.columns {
		in, totals := colbuf.Of(c.In[k]), &byFold[0].columns[k]
		for row, value := range colbuf.Values[float64](in) {
			if folds != nil {
				totals = &byFold[folds[row]].columns[k]
			}
			switch label := labels[row]; {
			case math.IsNaN(label) || target.IsNull(row):
			case math.IsInf(label, 0):
				return c.Blame(len(a.columns), kernel.ErrInfinite)
			case a.binary && label*(1-label) != 0:
				return c.Blame(len(a.columns), errors.New(`want a label of 0 or 1; for other numbers, set targetType to "continuous"`))
			case in.IsNull(row):
				totals.add(nullCategory, 1, label)
			case kernel.IsCategory(value, MaxCount):
				totals.add(int(value), 1, label)
			default:
				return c.Blame(k, errNotCategory)
			}
		}
	}
	return nil
}

// Merge takes in what other has gathered from later rows.
func (a *TargetTotals) Merge(other *TargetTotals) error {
	for k := range a.columns {
		from := &other.columns[k]
		for i, category := range from.index.Keys() {
			a.columns[k].add(category, from.counts[i], from.sums[i])
		}
	}
	return nil
}

// NewTargetTotals returns empty totals. With binary, a label must be 0 or 1.
func NewTargetTotals(columns int, binary bool) *TargetTotals {
	return &TargetTotals{binary, make([]categoryTotals, columns)}
}

// Columns returns the number of columns.
func (a *TargetTotals) Columns() int { return len(a.columns) }

// Summary returns the summary of column k, by ascending category.
func (a *TargetTotals) Summary(k int) (summary TargetSummary, _ error) {
	totals := &a.columns[k]
	if len(totals.counts) == 0 {
		return summary, fmt.Errorf("%w: none has a label", kernel.ErrNoRows)
	}
	record := func(category int, count, stat float64) {
		if !a.binary {
			stat /= count
		}
		summary.Categories = append(summary.Categories, category)
		summary.Counts = append(summary.Counts, count)
		summary.Stats = append(summary.Stats, stat)
	}
	var count, sum float64
	for _, category := range slices.Sorted(slices.Values(totals.index.Keys())) {
		i := totals.index.Find(category)
		record(category, float64(totals.counts[i]), totals.sums[i])
		count += float64(totals.counts[i])
		sum += totals.sums[i]
	}
	record(everyCategory, count, sum)
	return summary, nil
}

// MarshalBinary returns what was gathered, for another machine to merge.
func (a *TargetTotals) MarshalBinary() (data []byte, _ error) {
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

// UnmarshalBinary reads what MarshalBinary wrote, and refuses what no rows could have made.
func (a *TargetTotals) UnmarshalBinary(data []byte) error {
	return wire.Decode(data, func(r *wire.Reader) {
		for k := range a.columns {
			for range r.Len(10) {
				category := int(r.Count(MaxCount)) + nullCategory
				count := r.Count(wire.MaxCount)
				sum := r.Float()
				r.Require(count > 0 && (!a.binary || sum >= 0 && sum <= float64(count)))
				a.columns[k].add(category, count, sum)
			}
		}
	})
}
