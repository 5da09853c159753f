package trees

import (
	"math"
	"slices"
)

// A source turns one slot of a vector into its bin: the number of the forest's cuts that lie below it.
//
// It divides the range of the cuts into equal cells, and a value's cell leaves only a few cuts to
// compare with. The cell never falls as the value grows, so rounding cannot put a value on the
// wrong side of another cell's cut. No step has a branch that ordinary values would mispredict.
type source struct {
	featureID
	low, scale float64   // a value x is in cell (x - low) * scale, or the nearest that there is
	firsts     []uint32  // by cell: the first cut to compare with
	span       int       // how many cuts to compare with: the most that a cell has, but at least 2
	usualLimit float64   // see isUsual
	cuts       []float64 // a lone cut is followed by +Inf
	count      int       // of the cuts
}

func newSource(id featureID, cuts []float64) source {
	s := source{featureID: id, cuts: cuts, count: len(cuts), firsts: []uint32{0}, span: max(2, len(cuts))}
	if len(cuts) == 1 {
		s.cuts = []float64{cuts[0], math.Inf(1)}
	}
	// Finer cells leave fewer cuts to compare with, but take more of the cache.
	for cells := len(cuts); s.span > 2 && cells <= max(256, 2*len(cuts)); cells *= 2 {
		s.divide(cells)
	}
	if s.span == 2 && s.missing == nil {
		s.usualLimit = farthest
	}
	return s
}

// divide gives s so many cells, unless the range of its cuts is too wide or too narrow for that.
func (s *source) divide(cells int) {
	scale := float64(cells) / (s.cuts[s.count-1] - s.cuts[0])
	if scale == 0 || math.IsInf(scale, 0) {
		return
	}
	s.low = s.cuts[0]
	s.scale = scale
	s.firsts = make([]uint32, cells)
	counts := make([]int, cells)
	for _, cut := range s.cuts {
		counts[s.cell(s.position(cut))]++
	}
	s.span = max(2, slices.Max(counts))
	below := 0
	for cell, count := range counts {
		s.firsts[cell] = uint32(min(below, s.count-s.span))
		below += count
	}
}

func (s *source) position(x float64) float64 { return (x - s.low) * s.scale }

// cell returns the cell that is nearest to a position, which must fit an int.
func (s *source) cell(position float64) int {
	beyond := int(position) - (len(s.firsts) - 1)
	cell := len(s.firsts) - 1 + beyond&(beyond>>63)
	return cell &^ (cell >> 63)
}

// isUsual reports whether a value at this position cannot be missing, and has a cell with two cuts at
// most. The loops over many values give such a value to usualBin, which they inline, and any other to bins.
func (s *source) isUsual(position float64) bool { return position*position < s.usualLimit }

// usualBin returns the bin of x, whose cell starts at the cut first.
func (s *source) usualBin(first int, x float64) int {
	return first + oneIf(s.cuts[first+1] < x) + oneIf(s.cuts[first] < x)
}

// bins returns the bin of any x twice, or for a missing value the highest bin and the lowest.
func (s *source) bins(x float64) (high, low int) {
	if math.IsNaN(x) || s.missing != nil && x >= s.missing[0] && x <= s.missing[1] {
		return s.count, 0
	}
	first, span := 0, len(s.cuts)
	if position := s.position(x); position*position < farthest {
		first, span = int(s.firsts[s.cell(position)]), s.span
	}
	for ; span > 2; span -= span >> 1 { // a binary search
		first += span >> 1 & -oneIf(s.cuts[first+span>>1-1] < x)
	}
	bin := s.usualBin(first, x)
	return bin, bin
}

// farthest limits the square of a position, so that the position fits an int of 32 bits.
const farthest = 1 << 60

// oneIf compiles to no branch.
func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
