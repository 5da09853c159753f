package stats

import (
	"slices"
	"sort"
)

// sparkRanks returns the rank that Spark's approxQuantile picks for a probability, among n values
// that it has sorted in one batch. Which ranks it keeps then depends only on n and the error.
func sparkRanks(n int64, relativeError float64) func(p float64) int64 {
	doubt := func(rank int64) int64 {
		if rank == 1 || rank == n {
			return 0
		}
		return int64(2 * relativeError * float64(rank))
	}
	// From the top down, a rank absorbs those below it for as long as the error allows.
	var kept []int64
	var widest int64
	for rank := n; rank > 0; {
		span := int64(1)
		for rank-span > 1 && float64(span+1+doubt(rank)) < 2*relativeError*float64(n) {
			span++
		}
		kept = append(kept, rank)
		widest = max(widest, span+doubt(rank))
		rank -= span
	}
	slices.Reverse(kept)

	slack := widest / 2
	return func(p float64) int64 {
		switch {
		case p <= relativeError:
			return 1
		case p >= 1-relativeError:
			return n
		}
		wanted := exactRank(p, n)
		first := sort.Search(len(kept), func(i int) bool { return kept[i]+slack >= wanted })
		for _, rank := range kept[first:] {
			if rank+doubt(rank)-slack <= wanted {
				return rank
			}
		}
		return n
	}
}
