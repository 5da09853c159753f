package trees

import "math"

// RoundInputs moves n's cuts so that it treats a double as it did that double rounded to float32.
func (n *Node) RoundInputs() {
	for i, cut := range n.Cuts {
		n.Cuts[i] = lastRoundingTo(cut)
	}
}

// RoundingTo returns the doubles that round to the same float32 as x.
func RoundingTo(x float64) *Range {
	rounded := float64(float32(x))
	first := math.Inf(-1)
	if rounded > first {
		first = math.Nextafter(lastRoundingTo(Below(rounded)), math.Inf(1))
	}
	return &Range{first, lastRoundingTo(rounded)}
}

// lastRoundingTo returns the greatest double that is at most limit once it is rounded to float32.
func lastRoundingTo(limit float64) float64 {
	if math.IsInf(limit, 1) {
		return limit
	}
	infinity := float32(math.Inf(1))
	low := float32(limit)
	if float64(low) > limit {
		low = math.Nextafter32(low, -infinity)
	}
	high := math.Nextafter32(low, infinity)

	// Rounding treats an infinity as the next power of two after the largest float32.
	const beyond = 0x1p128
	middle := (max(float64(low), -beyond) + min(float64(high), beyond)) / 2
	if float32(middle) == low {
		return middle
	}
	return Below(middle)
}
