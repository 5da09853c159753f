package scoring

import "math"

// Argmax returns the position of the first of the largest values. It keeps the largest as an
// integer, because the compiler can choose between integers without a branch to mispredict.
func Argmax(values []float64) int {
	best, highest := 0, math.Float64bits(values[0])
	for i, value := range values {
		if bits := math.Float64bits(value); value > math.Float64frombits(highest) {
			best, highest = i, bits
		}
	}
	return best
}

// A ProbabilityFunc turns the scores of many rows, each with a value for every class, into probabilities.
type ProbabilityFunc func(dst, scores []float64, classes int)

// Logistic returns the probabilities of two classes whose scores are -m and m. The odds of the
// second are e^(scale·m).
func Logistic(scale float64) ProbabilityFunc {
	return func(dst, scores []float64, _ int) {
		firsts := dst[len(dst)/2:]
		for row := range firsts {
			firsts[row] = scale * scores[2*row]
		}
		Sigmoids(firsts)
		for row, p := range firsts {
			dst[2*row], dst[2*row+1] = p, 1-p
		}
	}
}

// Softmax gives probabilities in proportion to e^score. A score of +Inf gets probability 1.
func Softmax(dst, scores []float64, classes int) {
	for at := 0; at < len(dst); at += classes {
		row := scores[at:][:classes]
		best := Argmax(row)
		for class, score := range row {
			dst[at+class] = score - row[best]
		}
		if math.IsInf(row[best], 1) {
			for class := range row {
				dst[at+class] = math.Inf(-1)
			}
			dst[at+best] = 0
		}
	}
	Exponentiate(dst)
	Proportions(dst, dst, classes)
}

// Proportions gives probabilities in proportion to the scores.
func Proportions(dst, scores []float64, classes int) {
	for at := 0; at < len(dst); at += classes {
		Normalise(dst[at:][:classes], scores[at:][:classes])
	}
}

// Normalise sets dst in proportion to weights, to sum to 1. If all weights are zero, so is dst.
func Normalise(dst, weights []float64) {
	total := Sum(weights)
	if total == 0 {
		total = 1
	}
	for i, weight := range weights {
		dst[i] = weight / total
	}
}

// Sum adds values in order, so that every CPU gives the same bits.
func Sum(values []float64) (total float64) {
	for _, value := range values {
		total += value
	}
	return total
}

// Oppose turns the margins m in the second half of scores into the pairs -m, m.
func Oppose(scores []float64) {
	for row, margin := range scores[len(scores)/2:] {
		scores[2*row], scores[2*row+1] = -margin, margin
	}
}
