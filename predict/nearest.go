package predict

import (
	"math"
	"slices"

	"github.com/stagecraft/stagecraft/internal/vecmath"
)

// A nearest finds the nearest centre. It scores a centre c with x·c - |c|²/2, which falls as the
// distance grows. Where rounding could then have hidden the nearest, it measures the distances.
type nearest struct {
	scores  *vecmath.Affine
	centres []point
	longest float64 // the greatest |c|²/2

	// For screen, the first half of the centres pairs up with the second. A lead is the weights and
	// bias of a score less its rival's: centre 0 in the first half, and its partner in the second.
	leads [][]float64 // from centre 1 on; a centre that is left over pairs up with itself
	codes []float64   // for centre i of k, (k + i) / mark
}

const (
	doubt = 1e-9     // of |c|² and the best score; far above the rounding of any real vector's sums
	mark  = 0x1p-900 // what screen gives each score that is near the best
	tiny  = 0x1p-400 // with 1/tiny, the bounds within which nothing in screen vanishes or overflows
)

func byDistance(centres [][]float64) (_ scoreFunc, err error) {
	k, size := len(centres), len(centres[0])
	ones, halves, n := slices.Repeat([]float64{1}, size), make([]float64, k), new(nearest)
	for i, centre := range centres {
		halves[i] = -squaredLength(centre) / 2
		n.centres, n.codes = append(n.centres, newPoint(centre, ones)), append(n.codes, float64(k+i)/mark)
	}
	for i := 1; i < k; i++ {
		rival := max(0, i-(k+1)/2)
		lead := slices.Concat(centres[i], []float64{halves[i] - halves[rival]})
		vecmath.Sub(lead, lead, centres[rival])
		n.leads = append(n.leads, lead)
	}
	if k%2 == 1 {
		n.leads = append(n.leads, nil)
	}
	n.longest = -slices.Min(halves)
	n.scores, err = vecmath.NewAffine(centres, halves)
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
	if x.rows == 1 || !n.scores.Transposes() || !n.screen(dst, x, w) {
		scores := w.through(0, n.scores, x)
		for row := range dst {
			dst[row] = float64(n.settle(scores[row*k:][:k], x, row))
		}
		return nil
	}
	if vecmath.Max(dst) < float64(k) {
		return nil
	}
	w.layers[0] = resize(w.layers[0], k)
	for row, found := range dst {
		if found >= float64(k) {
			n.scores.Apply(w.layers[0], new(x.vector(row)))
			dst[row] = float64(n.settle(w.layers[0], x, row))
		}
	}
	return nil
}

// screen sets each row of dst to the centre that settle would give, if only one has a score beyond
// doubt, and else to k or more. It gives up on values that are too large or too small.
func (n *nearest) screen(dst []float64, x *batch, w *workspace) bool {
	rows, pairs := len(dst), (len(n.leads)+1)/2
	w.layers[0], w.layers[1] = resize(w.layers[0], 2*pairs*rows), resize(w.layers[1], 2*pairs*rows)
	slots, scores := w.affine.Transpose(x.values, x.first.Size), w.layers[0]
	clear(scores[:rows])
	for i, lead := range n.leads {
		vecmath.VecMat(scores[(i+1)*rows:][:rows], lead, slots, rows)
	}
	margin := 2 * doubt * (2*n.longest + math.Sqrt(2*n.longest)*math.Sqrt(vecmath.SumOfSquares(x.values))) // twice any row's in settle
	if !(margin < 1/tiny) || n.longest < tiny {
		return false
	}

	firsts, seconds := scores[:pairs*rows], scores[pairs*rows:]
	best, spare := w.layers[1][:pairs*rows], w.layers[1][pairs*rows:]
	raise(best, firsts, seconds, spare)
	for left := pairs; left > 1; { // halves meet
		left = (left + 1) / 2
		vecmath.Sub(spare, best[len(best)-left*rows:], best)
		best = best[:left*rows]
		raise(best, best, spare, spare)
	}
	vecmath.AddScalar(best, best, -margin)
	for first := range slices.Chunk(firsts, rows) {
		vecmath.Sub(first, first, best)
	}
	vecmath.Add(seconds, seconds, firsts)
	vecmath.Clamp(scores, scores, 0, mark)
	vecmath.VecMat(dst, n.codes, scores, rows) // one mark sums to k+i, and two to at least 2k
	vecmath.AddScalar(dst, dst, -float64(len(n.codes)))
	return true
}

// raise sets dst to the greater of each score and of the one that leads it by so much.
func raise(dst, scores, leads, spare []float64) {
	vecmath.Clamp(spare[:len(dst)], leads, 0, math.MaxFloat64)
	vecmath.Add(dst, scores, spare)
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
