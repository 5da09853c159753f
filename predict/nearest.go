package predict

import (
	"math"
	"slices"

	"github.com/tphakala/simd/f64"

	"github.com/stagecraft/stagecraft/internal/affine"
)

// A nearest finds the nearest centre. It scores a centre c with x·c - |c|²/2, which falls as the
// distance grows. Where rounding could then have hidden the nearest, it measures the distances.
type nearest struct {
	scores  *affine.Map
	centres []point
	longest float64   // the greatest |c|²/2
	codes   []float64 // for centre i of k, (k + i) / mark
}

const (
	doubt = 1e-9     // of |c|² and the best score; far above the rounding of any real vector's sums
	slack = 1e-13    // of the largest score; above the rounding of screen's maximum
	mark  = 0x1p-900 // what screen gives each score that is near the best
	tiny  = 0x1p-400 // the least |c|² for screen, so that its marks and squares do not vanish
)

func byDistance(centres [][]float64) (_ scoreFunc, err error) {
	ones, halves, n := slices.Repeat([]float64{1}, len(centres[0])), make([]float64, len(centres)), new(nearest)
	for i, centre := range centres {
		halves[i] = -squaredLength(centre) / 2
		n.centres, n.codes = append(n.centres, newPoint(centre, ones)), append(n.codes, float64(len(centres)+i)/mark)
	}
	n.longest = -slices.Min(halves)
	n.scores, err = affine.New(centres, halves)
	return n.score, err
}

func squaredLength(values []float64) (total float64) {
	for _, x := range values {
		total += float64(x * x)
	}
	return total
}

func (n *nearest) score(dst []float64, x *batch, w *workspace) error {
	k := len(n.centres)
	if x.rows == 1 || !n.scores.Transposes() || !n.screen(dst, n.scores.ApplyByOutput(x.values, &w.affine), w) {
		scores := w.through(0, n.scores, x)
		for row := range dst {
			dst[row] = float64(n.settle(scores[row*k:][:k], x, row))
		}
		return nil
	}
	w.layers[0] = resize(w.layers[0], k)
	for row, found := range dst {
		if !(found >= 0 && found < float64(k)) {
			n.scores.Apply(w.layers[0], new(x.vector(row)))
			dst[row] = float64(n.settle(w.layers[0], x, row))
		}
	}
	return nil
}

// screen sets each row of dst to the centre that settle would give, if only one has a score beyond
// doubt, and else to a number that is no centre's. It overwrites scores, which are listed centre by
// centre, and gives up if they are too large or too small.
func (n *nearest) screen(dst, scores []float64, w *workspace) bool {
	rows, k := len(dst), len(n.centres)
	largest := math.Sqrt(f64.SumOfSquares(scores)) // at most
	if !(largest < math.MaxFloat64) || n.longest < tiny {
		return false
	}
	w.layers[1] = resize(w.layers[1], (k+1)*rows)
	best, gaps := scores, w.layers[1][(k+1)/2*rows:]
	for left := k; left > 1; { // halves meet, as max(a, b) = a + max(b-a, 0)
		left = (left + 1) / 2
		lower, upper := best[:left*rows], best[len(best)-left*rows:]
		f64.Sub(gaps, upper, lower)
		f64.ReLUInPlace(gaps[:len(lower)])
		best = w.layers[1][:len(lower)]
		f64.Add(best, lower, gaps)
	}
	floors := dst
	f64.Abs(floors, best)
	f64.Affine(floors, floors, doubt, doubt*n.longest+slack*largest)
	f64.Sub(floors, best, floors)
	for one := range slices.Chunk(scores, rows) {
		f64.Sub(one, one, floors)
	}
	f64.Clamp(scores, scores, 0, mark)
	f64.VecMat(dst, n.codes, scores, rows) // one mark sums to k+i, and two to at least 2k
	f64.AddScalar(dst, dst, -float64(k))
	return true
}

// settle returns the centre of one row, given its scores.
func (n *nearest) settle(scores []float64, x *batch, row int) int {
	best := argmax(scores)
	floor, near := scores[best]-float64(doubt*(n.longest+math.Abs(scores[best]))), 0
	for _, score := range scores {
		if score >= floor {
			near++
		}
	}
	if near < 2 || math.IsInf(floor, 0) {
		return best
	}
	v, least := x.vector(row), math.Inf(1)
	for i, score := range scores {
		if score >= floor {
			if distance := n.centres[i].distance(&v); distance < least {
				best, least = i, distance
			}
		}
	}
	return best
}
