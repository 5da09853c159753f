package scoring

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func TestExponentiateAgreesWithMath(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	inputs := []float64{0, 5e-324, 699.999, -699.999, 709.7, 710, -745, -746, math.Inf(1), math.Inf(-1), math.NaN()}
	for range 10_000 {
		inputs = append(inputs, random.NormFloat64(), 1400*random.Float64()-700)
	}
	got := slices.Clone(inputs)
	Exponentiate(got)
	for i, x := range inputs {
		if !cmp.Equal(got[i], math.Exp(x), cmpopts.EquateApprox(2e-15, 0), cmpopts.EquateNaNs()) {
			t.Fatalf("e^%v = %v, want %v", x, got[i], math.Exp(x))
		}
	}
}
