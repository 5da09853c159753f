package stats

import (
	"github.com/stagecraft/stagecraft/internal/wire"
)

// Ranks is the distribution of one slot, without NaN.
type Ranks struct {
	Sketch
	stored int64 // NaN included
}

// NewRanks returns an empty summary whose sketches have the given error.
func NewRanks(relativeError float64) *Summary[Ranks] {
	return &Summary[Ranks]{statistic: statistic[Ranks]{
		empty:  Ranks{Sketch: NewSketch(relativeError)},
		stored: func(s *Ranks) int64 { return s.stored },
		add: func(s *Ranks, value float64) {
			s.Add(value)
			s.stored++
		},
		addDense: func(slots []Ranks, rows []float64) {
			for i := range slots {
				slots[i].AddEvery(rows[i:], len(slots))
				slots[i].stored += int64(len(rows) / len(slots))
			}
		},
		addZeros: (*Ranks).AddZeros,
		merge: func(into, from *Ranks) {
			into.Merge(&from.Sketch)
			into.stored += from.stored
		},
		encode: func(s *Ranks, dst []byte) []byte { return wire.AppendCount(s.Encode(dst), s.stored) },
		decode: func(s *Ranks, r *wire.Reader) {
			s.Decode(r)
			s.stored = r.Count(wire.MaxCount)
			r.Require(s.Count() <= s.stored)
		},
	}}
}
