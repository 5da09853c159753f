package stats

import (
	"math"
	"slices"
	"sort"

	"github.com/stagecraft/stagecraft/internal/wire"
)

// ExactBelow is the number of values below which a sketch forgets nothing.
const ExactBelow = 15000

// A Sketch summarises doubles. The rank of a quantile that it gives is off by at most its relative
// error times the number of values. NaN is ignored, and -0 is below 0. The zero value is an empty
// sketch with no error, which keeps each distinct value.
type Sketch struct {
	relativeError float64
	pending       []uint64 // keys that are not in a run yet
	runs          []run    // each is under half as long as the one before it
}

// NewSketch returns an empty sketch.
func NewSketch(relativeError float64) Sketch { return Sketch{relativeError: relativeError} }

// Add takes in a value.
func (s *Sketch) Add(value float64) { s.AddEvery([]float64{value}, 1) }

// AddEvery takes in the first of values and every step-th after it.
func (s *Sketch) AddEvery(values []float64, step int) {
	if n := (len(values) + step - 1) / step; n >= ExactBelow/16 && len(s.pending)+n > cap(s.pending) {
		s.pending = slices.Grow(s.pending, ExactBelow+n-len(s.pending)) // so many values at once will soon fill the buffer
	}
	pending := s.pending
	for i := 0; i < len(values); i += step {
		if value := values[i]; !math.IsNaN(value) {
			pending = append(pending, SortKey(value))
		}
	}
	s.pending = pending
	if len(pending) >= ExactBelow {
		s.flush()
	}
}

// AddZeros takes in n zeros.
func (s *Sketch) AddZeros(n int64) {
	if n > 0 {
		s.push(run{{key: SortKey(0), through: n}})
	}
}

// AddCounted takes in each of values, which ascend and are not NaN, as often as counts says.
func (s *Sketch) AddCounted(values []float64, counts []int64) {
	var r run
	var n int64
	for i, value := range values {
		if key := SortKey(value); len(r) == 0 || r[len(r)-1].key != key {
			r = append(r, entry{key: key, below: n})
		}
		n += counts[i]
		r[len(r)-1].through = n
	}
	if n > 0 {
		s.push(r)
	}
}

// Merge takes in the values of other, which has the same relative error. It reuses other's memory,
// so other must not be used again.
func (s *Sketch) Merge(other *Sketch) {
	for _, r := range other.runs {
		s.push(r)
	}
	s.pending = append(s.pending, other.pending...)
	if len(s.pending) >= ExactBelow {
		s.flush()
	}
}

// Count returns the number of values.
func (s *Sketch) Count() int64 {
	n := int64(len(s.pending))
	for _, r := range s.runs {
		n += r.count()
	}
	return n
}

// gap returns how many values a run of n may leave unaccounted for between two of its entries.
// Twice the error would do, but merging adds gaps up, so a run that spent it all could never be
// thinned again. The share that is spent grows with each doubling of n, and never reaches 1.
func (s *Sketch) gap(n int64) int64 {
	if n < ExactBelow {
		return 0
	}
	doublings := 0.0
	for size := n / ExactBelow; size > 1; size /= 2 {
		doublings++
	}
	return 2 * int64(s.relativeError*float64(n)*(doublings+3)/(doublings+10))
}

func (s *Sketch) flush() {
	if len(s.pending) > 0 {
		sortKeys(s.pending)
		s.push(sample(s.pending, s.gap(int64(len(s.pending)))))
		s.pending = s.pending[:0]
	}
}

// push adds a run. It merges only runs of similar lengths, so that an exact sketch takes n log n steps.
func (s *Sketch) push(r run) {
	s.runs = append(s.runs, r)
	for n := len(s.runs); n > 1 && 2*len(s.runs[n-1]) >= len(s.runs[n-2]); n-- {
		s.mergeLastRuns()
	}
}

func (s *Sketch) mergeLastRuns() {
	last := len(s.runs) - 1
	merged := merge(s.runs[last-1], s.runs[last])
	s.runs[last-1], s.runs[last] = merged.thin(s.gap(merged.count())), nil
	s.runs = s.runs[:last]
}

// settle puts everything in one run, and returns it.
func (s *Sketch) settle() run {
	if s.pending != nil {
		s.flush()
		s.pending = nil
	}
	for len(s.runs) > 1 {
		s.mergeLastRuns()
	}
	if len(s.runs) == 0 {
		return nil
	}
	return s.runs[0]
}

// A Query asks for quantiles. Reusing one for sketches of the same error and count saves work.
type Query struct {
	probabilities []float64
	count         int64 // the number of values that ranks were computed for
	ranks         []int64
}

// QuantilesAt returns the query for the given probabilities.
func QuantilesAt(probabilities ...float64) *Query { return &Query{probabilities: probabilities} }

// Quantiles returns, for each probability p, the value at rank ceil(p*n) of the n values, to within
// the error. Below [ExactBelow] values it is the one that Spark gives for a single partition.
// The sketch must not be empty.
func (s *Sketch) Quantiles(q *Query) []float64 {
	all := s.settle()
	if n := all.count(); n != q.count {
		rank := func(p float64) int64 { return exactRank(p, n) }
		if n < ExactBelow {
			rank = sparkRanks(n, s.relativeError)
		}
		q.count, q.ranks = n, q.ranks[:0]
		for _, p := range q.probabilities {
			q.ranks = append(q.ranks, rank(p))
		}
	}
	values := make([]float64, len(q.ranks))
	for i, rank := range q.ranks {
		values[i] = valueOf(all.nearest(rank).key)
	}
	return values
}

func exactRank(p float64, n int64) int64 { return max(1, int64(math.Ceil(p*float64(n)))) }

// Settle does the work that the next query would. Until more is added, queries then only read.
func (s *Sketch) Settle() { s.settle() }

// CountUntil returns how many values come before the first for which isPast is true, to within the
// error. It is exact if that is none or all of them.
func (s *Sketch) CountUntil(isPast func(float64) bool) int64 {
	all := s.settle()
	above := sort.Search(len(all), func(i int) bool { return isPast(valueOf(all[i].key)) })
	switch above {
	case 0:
		return 0
	case len(all):
		return all.count()
	}
	return (all[above-1].through + all[above].below) / 2
}

// Mode returns the least of the most frequent values. The sketch must have no error and not be empty.
func (s *Sketch) Mode() float64 {
	var best entry
	for _, e := range s.settle() {
		if e.through-e.below > best.through-best.below {
			best = e
		}
	}
	return valueOf(best.key)
}

// Encode appends the sketch's state, about ten bytes for each value that it keeps.
func (s *Sketch) Encode(dst []byte) []byte {
	all := s.settle()
	dst = wire.AppendCount(dst, len(all))
	var through int64
	for _, e := range all {
		dst = wire.AppendFloats(dst, valueOf(e.key))
		dst = wire.AppendCount(wire.AppendCount(dst, e.below-through), e.through-through)
		through = e.through
	}
	return dst
}

// Decode reads what Encode wrote into an empty sketch with the same relative error.
func (s *Sketch) Decode(r *wire.Reader) {
	all := make(run, r.Len(10))
	var previous entry
	var widest int64
	for i := range all {
		value := r.Float()
		gap := r.Count(wire.MaxCount)
		step := r.Count(wire.MaxCount - previous.through)
		all[i] = entry{SortKey(value), previous.through + gap, previous.through + step}
		r.Require(!math.IsNaN(value) && all[i].key > previous.key && all[i].below >= previous.below && step > 0)
		previous, widest = all[i], max(widest, gap)
	}
	r.Require(float64(widest) <= 2*s.relativeError*float64(previous.through))
	if len(all) == 0 {
		return
	}
	if r.Require(all[0].below == 0 && previous.below < previous.through) {
		s.runs = []run{all}
	}
}
