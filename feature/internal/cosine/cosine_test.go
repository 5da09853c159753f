package cosine

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func TestTransformFollowsItsDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var plan Plan // reused, as for rows of different sizes
	for _, n := range []int{0, 1, 2, 3, 4, 5, 16, 17, 18, 30, 199, 211, 256, 2 * 257, 12} {
		x, want := make([]float64, n), make([]float64, n)
		for j := range x {
			x[j] = random.NormFloat64()
			want[0] += x[j] / math.Sqrt(float64(n))
			for k := 1; k < n; k++ {
				want[k] += math.Sqrt(2/float64(n)) * x[j] * math.Cos(math.Pi*float64(k)*(float64(j)+0.5)/float64(n))
			}
		}
		got := slices.Clone(x)
		for i, want := range [][]float64{want, x} {
			plan.Transform(got, i == 1)
			if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-11)); diff != "" {
				t.Errorf("length %d, inverse %v (-want +got):\n%s", n, i == 1, diff)
			}
		}
	}
}
