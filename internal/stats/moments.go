package stats

import (
	"github.com/stagecraft/stagecraft/internal/wire"
)

// Moments is the mean and the spread of one slot. One NaN spoils both.
type Moments struct {
	count   int64
	mean    float64
	squares float64 // the sum of squared distances from the mean
}

// NewMoments returns an empty summary.
func NewMoments() *Summary[Moments] {
	return &Summary[Moments]{statistic: statistic[Moments]{
		stored:   func(m *Moments) int64 { return m.count },
		add:      func(m *Moments, value float64) { m.merge(Moments{1, value, 0}) },
		addDense: addDenseMoments,
		addZeros: func(m *Moments, n int64) { m.merge(Moments{count: n}) },
		merge:    func(into, from *Moments) { into.merge(*from) },
		encode: func(m *Moments, dst []byte) []byte {
			return wire.AppendFloats(wire.AppendCount(dst, m.count), m.mean, m.squares)
		},
		decode: func(m *Moments, r *wire.Reader) {
			*m = Moments{r.Count(wire.MaxCount), r.Float(), r.Float()}
			r.Require(!(m.squares < 0))
		},
	}}
}

// Mean returns the mean.
func (m *Moments) Mean() float64 { return m.mean }

// Variance returns the sample variance. It is exactly 0 for equal values, and for only one.
func (m *Moments) Variance() float64 {
	if m.count < 2 {
		return 0
	}
	return m.squares / float64(m.count-1)
}

// merge is the pairwise update of Chan, Golub and LeVeque.
func (m *Moments) merge(other Moments) {
	count, distance := m.count+other.count, other.mean-m.mean
	step := float64(distance * (float64(other.count) / float64(count)))
	m.squares += other.squares + float64(float64(m.count)*step*distance)
	m.count, m.mean = count, m.mean+step
}

// addDenseMoments sums each slot's distances from its first value, so that little cancels. It takes
// a few rows at a time, which keeps them in cache and the sums in registers.
func addDenseMoments(slots []Moments, rows []float64) {
	size := len(slots)
	batch := size * max(32, 2048/size)
	for ; len(rows) > 0; rows = rows[min(batch, len(rows)):] {
		part := rows[:min(batch, len(rows))]
		n := len(part) / size
		for i := range slots {
			sum, squares := sumDistances(part[i:], size)
			offset := sum / float64(n)
			slots[i].merge(Moments{int64(n), part[i] + offset, max(0, squares-float64(sum*offset))})
		}
	}
}

// sumDistances sums the distances of every step-th value from the first, and their squares. It keeps
// two of each sum, so that an addition need not wait for the one before it.
func sumDistances(values []float64, step int) (sum, squares float64) {
	var oddSum, oddSquares float64
	origin, i := values[0], 0
	for ; i+step < len(values); i += 2 * step {
		even, odd := values[i]-origin, values[i+step]-origin
		sum, squares = sum+even, squares+float64(even*even)
		oddSum, oddSquares = oddSum+odd, oddSquares+float64(odd*odd)
	}
	if i < len(values) {
		last := values[i] - origin
		sum, squares = sum+last, squares+float64(last*last)
	}
	return sum + oddSum, squares + oddSquares
}
