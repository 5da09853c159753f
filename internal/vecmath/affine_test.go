package vecmath_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/internal/vecmath"
	"github.com/stagecraft/stagecraft/types"
)

// Small whole numbers make every order of summing exact.
func TestEveryShapeGivesThePlainSums(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for outputs := 1; outputs <= 37; outputs++ {
		for inputs := 1; inputs <= 9; inputs++ {
			sparse := types.Vector{Size: inputs}
			for slot := range inputs {
				if random.IntN(2) == 0 {
					sparse.Indices, sparse.Values = append(sparse.Indices, int32(slot)), append(sparse.Values, float64(random.IntN(9)-4))
				}
			}
			weights, bias, want := make([][]float64, outputs), make([]float64, outputs), make([]float64, outputs)
			for i := range weights {
				bias[i] = float64(random.IntN(9))
				want[i] = bias[i]
				for slot := range inputs {
					weights[i] = append(weights[i], float64(random.IntN(99)-49))
					want[i] += weights[i][slot] * sparse.At(slot)
				}
			}
			m := check.Must(vecmath.NewAffine(weights, bias))
			for _, v := range []types.Vector{sparse, types.Dense(sparse.AppendDense(nil)...)} {
				got := make([]float64, m.Outputs())
				m.Apply(got, &v)
				check.Equal(t, got, want)
			}
		}
	}
}

func TestManyVectorsGiveTheBitsOfOne(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(n int) (values []float64) {
		for range n {
			values = append(values, random.NormFloat64())
		}
		return values
	}
	var scratch vecmath.Scratch
	for range 200 {
		inputs, outputs, rows := 1+random.IntN(60), 1+random.IntN(19), 1+random.IntN(300)
		m := check.Must(vecmath.NewAffine(slices.Collect(slices.Chunk(draw(outputs*inputs), inputs)), draw(outputs)))
		values, got, want := draw(rows*inputs), make([]float64, rows*outputs), make([]float64, rows*outputs)
		for row := range rows {
			m.Apply(want[row*outputs:][:outputs], new(types.Dense(values[row*inputs:][:inputs]...)))
		}
		m.ApplyDense(got, values, &scratch)
		check.Equal(t, got, want)
	}
}
