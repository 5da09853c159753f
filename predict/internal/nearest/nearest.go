// Package nearest finds the centre that is nearest to a vector, by distance or by angle.
package nearest

import (
	"math"
	"slices"

	"github.com/stagecraft/stagecraft/internal/vecmath"
	"github.com/stagecraft/stagecraft/predict/internal/scoring"
)

// A finder finds the nearest centre. It scores a centre c with x·c - |c|²/2, which falls as the
// distance grows and needs only a matrix product.
type finder struct {
	scores  *vecmath.Affine
	centres []Point
	longest float64 // the greatest |c|²/2

	// The rest serves screen, which pairs centre i of the first half with centre i of the second.
	// A lead is the weights and bias of one centre's score less a rival's. In the first half the
	// rival is centre 0, and in the second it is the centre's partner.
	leads [][]float64 // from centre 1 on; a centre without a partner has an empty lead over itself
	codes []float64   // for centre i of k, (k + i) / mark
}

const (
	// doubt is the share of a score within which another may be ahead through rounding alone.
	// It is far above the rounding of any real vector's sums.
	doubt = 1e-9
	// mark is what screen turns each score into that is near the best.
	mark = 0x1p-900
	// Between tiny and 1/tiny, nothing in screen vanishes or overflows.
	tiny = 0x1p-400
)

// ByDistance returns the function that predicts the centre at the least Euclidean distance.
func ByDistance(centres [][]float64) (scoring.Func, error) {
	k := len(centres)
	ones := slices.Repeat([]float64{1}, len(centres[0]))
	biases := make([]float64, k)
	n := new(finder)
	for i, centre := range centres {
		biases[i] = -squaredLength(centre) / 2
		n.centres = append(n.centres, NewPoint(centre, ones))
		n.codes = append(n.codes, float64(k+i)/mark)
	}
	for i := 1; i < k; i++ {
		rival := max(0, i-(k+1)/2)
		lead := slices.Concat(centres[i], []float64{biases[i] - biases[rival]})
		vecmath.Sub(lead, lead, centres[rival])
		n.leads = append(n.leads, lead)
	}
	if k%2 == 1 {
		n.leads = append(n.leads, nil)
	}
	n.longest = -slices.Min(biases)
	var err error
	n.scores, err = vecmath.NewAffine(centres, biases)
	return n.score, err
}

func squaredLength(values []float64) (total float64) {
	for _, x := range values {
		total += float64(x * x)
	}
	return total
}

func (n *finder) score(dst []float64, x *scoring.Batch, w *scoring.Workspace) error {
	k := len(n.centres)
	screened := false
	if x.Rows > 1 && n.scores.Transposes() {
		screened = n.screen(dst, x, w)
	}
	if !screened {
		scores := w.Through(0, n.scores, x)
		for row := range dst {
			dst[row] = float64(n.settle(scores[row*k:][:k], x, row))
		}
		return nil
	}
	if vecmath.Max(dst) < float64(k) {
		return nil
	}
	w.Layers[0] = scoring.Resize(w.Layers[0], k)
	for row, found := range dst {
		if found >= float64(k) {
			n.scores.Apply(w.Layers[0], new(x.Vector(row)))
			dst[row] = float64(n.settle(w.Layers[0], x, row))
		}
	}
	return nil
}

// screen finds the centres of a batch with SIMD operations across its rows. It sets a row of dst to
// the centre that settle would give if only one score is near the best, and otherwise to k or more.
// It reports false, and gives nothing, if the values are too large or too small for that.
func (n *finder) screen(dst []float64, x *scoring.Batch, w *scoring.Workspace) bool {
	rows := len(dst)
	pairs := (len(n.leads) + 1) / 2
	w.Layers[0] = scoring.Resize(w.Layers[0], 2*pairs*rows)
	w.Layers[1] = scoring.Resize(w.Layers[1], 2*pairs*rows)
	slots := w.Affine.Transpose(x.Values, x.First.Size)
	scores := w.Layers[0]
	clear(scores[:rows])
	for i, lead := range n.leads {
		vecmath.VecMat(scores[(i+1)*rows:][:rows], lead, slots, rows)
	}
	// The margin is at least twice the one that settle allows any row of this batch.
	margin := 2 * doubt * (2*n.longest + math.Sqrt(2*n.longest)*math.Sqrt(vecmath.SumOfSquares(x.Values)))
	if !(margin < 1/tiny) || n.longest < tiny {
		return false
	}

	// Find each row's best score: first within each pair, and then by folding the list in half.
	firsts, seconds := scores[:pairs*rows], scores[pairs*rows:]
	best, spare := w.Layers[1][:pairs*rows], w.Layers[1][pairs*rows:]
	raise(best, firsts, seconds, spare)
	for left := pairs; left > 1; {
		left = (left + 1) / 2
		vecmath.Sub(spare, best[len(best)-left*rows:], best)
		best = best[:left*rows]
		raise(best, best, spare, spare)
	}

	// Turn each score into a mark if it is within the margin of the best, and otherwise into 0.
	vecmath.AddScalar(best, best, -margin)
	for first := range slices.Chunk(firsts, rows) {
		vecmath.Sub(first, first, best)
	}
	vecmath.Add(seconds, seconds, firsts)
	vecmath.Clamp(scores, scores, 0, mark)

	// Weighted by the codes, one mark sums to k+i, and two or more to at least 2k.
	vecmath.VecMat(dst, n.codes, scores, rows)
	vecmath.AddScalar(dst, dst, -float64(len(n.codes)))
	return true
}

// raise sets dst to scores plus those of leads that are positive: to the greater score of each pair.
func raise(dst, scores, leads, spare []float64) {
	vecmath.Clamp(spare[:len(dst)], leads, 0, math.MaxFloat64)
	vecmath.Add(dst, scores, spare)
}

// settle returns the centre of one row, given its scores. If several scores are so near the best
// that rounding could have changed their order, it measures the distances to those centres.
func (n *finder) settle(scores []float64, x *scoring.Batch, row int) int {
	best := scoring.Argmax(scores)
	floor := scores[best] - float64(doubt*(n.longest+math.Abs(scores[best])))
	near := 0
	for _, score := range scores {
		if score >= floor {
			near++
		}
	}
	if near < 2 || math.IsInf(floor, 0) {
		return best
	}
	v := x.Vector(row)
	least := math.Inf(1)
	for i, score := range scores {
		if score >= floor {
			if distance := n.centres[i].Distance(&v); distance < least {
				best, least = i, distance
			}
		}
	}
	return best
}
