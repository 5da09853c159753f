package stats

import (
	"math"

	"github.com/stagecraft/stagecraft/internal/wire"
)

// Extremes is the range of one slot, without NaN. As in Spark, Min starts at the greatest finite
// double and Max at the least, so Min is above Max for a slot of nothing but NaN.
type Extremes struct {
	Min, Max float64
	count    int64
}

// NewExtremes returns an empty summary.
func NewExtremes() *Summary[Extremes] {
	return &Summary[Extremes]{statistic: statistic[Extremes]{
		empty:  Extremes{Min: math.MaxFloat64, Max: -math.MaxFloat64},
		stored: func(e *Extremes) int64 { return e.count },
		add:    func(e *Extremes, value float64) { e.merge(Extremes{value, value, 1}) },
		addDense: func(slots []Extremes, rows []float64) {
			for ; len(rows) > 0; rows = rows[len(slots):] {
				for i, value := range rows[:len(slots)] {
					slots[i].merge(Extremes{value, value, 1})
				}
			}
		},
		addZeros: func(e *Extremes, n int64) { e.merge(Extremes{count: n}) },
		merge:    func(into, from *Extremes) { into.merge(*from) },
		encode: func(e *Extremes, dst []byte) []byte {
			return wire.AppendCount(wire.AppendFloats(dst, e.Min, e.Max), e.count)
		},
		decode: func(e *Extremes, r *wire.Reader) {
			*e = Extremes{r.Float(), r.Float(), r.Count(wire.MaxCount)}
			r.Require(e.Sound())
		},
	}}
}

// Sound reports whether the extremes are in order, or are those of a slot without values.
func (e *Extremes) Sound() bool {
	return e.Min <= e.Max || e.Min == math.MaxFloat64 && e.Max == -math.MaxFloat64
}

func (e *Extremes) merge(other Extremes) {
	if other.Min < e.Min {
		e.Min = other.Min
	}
	if other.Max > e.Max {
		e.Max = other.Max
	}
	e.count += other.count
}
