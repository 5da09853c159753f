package stats

import (
	"math"

	"github.com/stagecraft/stagecraft/internal/wire"
)

// Moments is the mean and the spread of one slot. It passes over NaN.
type Moments struct {
	nans    int64 // which count leaves out
	count   int64
	mean    float64
	squares float64 // the sum of squared distances from the mean
}

// NewMoments returns an empty summary.
func NewMoments() *Summary[Moments] {
	return &Summary[Moments]{statistic: statistic[Moments]{
		stored:   func(m *Moments) int64 { return m.count + m.nans },
		add:      (*Moments).add,
		addDense: addDenseMoments,
		addZeros: func(m *Moments, n int64) { m.merge(Moments{count: n}) },
		merge:    func(into, from *Moments) { into.merge(*from) },
		encode: func(m *Moments, dst []byte) []byte {
			return wire.AppendFloats(wire.AppendCount(wire.AppendCount(dst, m.nans), m.count), m.mean, m.squares)
		},
		decode: func(m *Moments, r *wire.Reader) {
			*m = Moments{r.Count(wire.MaxCount), r.Count(wire.MaxCount), r.Float(), r.Float()}
			r.Require(!(m.squares < 0))
		},
	}}
}

// AddAll takes in values.
func (m *Moments) AddAll(values []float64) {
	one := [1]Moments{*m}
	addDenseMoments(one[:], values)
	*m = one[0]
}

// Mean returns the mean.
func (m *Moments) Mean() float64 { return m.mean }

// Variance returns the sample variance. It is exactly 0 for fewer than two values, and for values that
// are equal up to rounding.
func (m *Moments) Variance() float64 {
	if m.count < 2 {
		return 0
	}
	variance := m.squares / float64(m.count-1)
	if WithinRounding(math.Sqrt(variance), m.mean, m.count) {
		return 0
	}
	return variance
}

// WithinRounding reports whether a spread among n values of some magnitude is so small that rounding
// alone could have made it, as when a constant's gaps are filled with its computed mean. Like
// scikit-learn it allows a last bit for each value, but no more than 1,024 of them, so that a real
// spread among many rows is never taken for none.
func WithinRounding(spread, magnitude float64, n int64) bool {
	const lastBit = 0x1p-52
	return spread <= float64(min(n, 1024))*lastBit*math.Abs(magnitude)
}

func (m *Moments) add(value float64) {
	if math.IsNaN(value) {
		m.nans++
		return
	}
	m.merge(Moments{count: 1, mean: value})
}

// merge is the pairwise update of Chan, Golub and LeVeque.
func (m *Moments) merge(other Moments) {
	m.nans += other.nans
	if other.count == 0 {
		return
	}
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
			if math.IsNaN(sum) {
				for at := i; at < len(part); at += size {
					slots[i].add(part[at])
				}
				continue
			}
			offset := sum / float64(n)
			slots[i].merge(Moments{count: int64(n), mean: part[i] + offset, squares: max(0, squares-float64(sum*offset))})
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
