package scoring

import (
	"math"

	"github.com/stagecraft/stagecraft/internal/vecmath"
)

const expSteps = 64

// expTable holds 2^(j/expSteps), made with square roots because every CPU rounds those alike.
var expTable = func() (table [expSteps]float64) {
	table[0] = 1
	root := math.Sqrt2
	for step := expSteps / 2; step > 0; step /= 2 {
		for j := step; j < expSteps; j += 2 * step {
			table[j] = table[j-step] * root
		}
		root = math.Sqrt(root)
	}
	return table
}()

// Exponentiate replaces each x by e^x, to within 2e-15 of its size. It is several times faster than
// [math.Exp], which it needs only near the ends of the range of a double.
//
// With x = k·ln2/expSteps + r, e^x is a power of 2, times an entry of the table, times a short series in r.
func Exponentiate(values []float64) {
	const (
		rounder  = 3 << 51 // adding it leaves the nearest integer in the low bits
		stepHigh = 0x1.62e42feep-1 / expSteps
		stepLow  = math.Ln2/expSteps - stepHigh
	)
	for i, x := range values {
		if !(x*x < 700*700) {
			values[i] = math.Exp(x)
			continue
		}
		rounded := float64(x*(expSteps/math.Ln2)) + rounder
		k := rounded - rounder
		bits := math.Float64bits(rounded)
		r := x - float64(k*stepHigh) - float64(k*stepLow)
		square := r * r
		tail := 0.5 + float64(r*(1.0/6)) + float64(square*(1.0/24+float64(r*(1.0/120))))
		scale := math.Float64frombits(math.Float64bits(expTable[bits%expSteps]) + bits/expSteps<<52)
		values[i] = scale + float64(scale*(r+float64(square*tail)))
	}
}

// Sigmoids replaces each x by its logistic, 1/(1 + e^-x).
func Sigmoids(values []float64) {
	vecmath.Neg(values, values)
	Exponentiate(values)
	vecmath.AddScalar(values, values, 1)
	vecmath.Reciprocal(values, values)
}
