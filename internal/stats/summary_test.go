package stats

import (
	"encoding"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

// table returns rows in which a share of the values are not zero, around centre.
func table(rows, size int, share, centre float64) (vectors []types.Vector, slots [][]float64) {
	random := rand.New(rand.NewPCG(3, 4))
	slots = make([][]float64, size)
	for range rows {
		v := types.Vector{Size: size}
		for i := range slots {
			x := 0.0
			if random.Float64() < share {
				x = centre + random.NormFloat64()
				v.Indices, v.Values = append(v.Indices, int32(i)), append(v.Values, x)
			}
			slots[i] = append(slots[i], x)
		}
		vectors = append(vectors, v)
	}
	return vectors, slots
}

// eachTable visits data that is dense and far from zero, mixed, sparse, and too sparse to leave a map.
func eachTable(visit func(vectors []types.Vector, slots [][]float64)) {
	visit(table(900, 5, 1, 1e6))
	visit(table(900, 5, 0.8, -3))
	visit(table(900, 40, 0.05, 2))
	visit(table(20, 200, 0.005, 2))
}

// gather summarises parts of the vectors in two chunks each, and merges their serialised states.
func gather[S interface {
	Add(*colbuf.Column) error
	Merge(S) error
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}](t *testing.T, empty func() S, vectors []types.Vector) S {
	total := empty()
	for part := range slices.Chunk(vectors, len(vectors)/3+1) {
		local, sent := empty(), empty()
		for rows := range slices.Chunk(part, len(part)/2+1) {
			c := colbuf.New(types.VectorType)
			for _, v := range rows {
				c.AppendVector(v)
			}
			check.OK(t, local.Add(c))
		}
		check.OK(t, sent.UnmarshalBinary(check.Must(local.MarshalBinary())))
		check.OK(t, total.Merge(sent))
		check.OK(t, total.Merge(empty()))
	}
	return total
}

func mean(x []float64) (sum float64) {
	for _, value := range x {
		sum += value
	}
	return sum / float64(len(x))
}

func covariance(x, y []float64) (sum float64) {
	meanX, meanY := mean(x), mean(y)
	for i := range x {
		sum += (x[i] - meanX) * (y[i] - meanY)
	}
	return sum / float64(len(x)-1)
}

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 1e-9*max(1, math.Abs(want))) {
		t.Fatalf("%s is %v, want %v", what, got, want)
	}
}

func TestSummariesFollowTheirDefinitions(t *testing.T) {
	eachTable(func(vectors []types.Vector, slots [][]float64) {
		for i, got := range gather(t, NewMoments, vectors).Slots() {
			near(t, "the mean", got.Mean(), mean(slots[i]))
			near(t, "the variance", got.Variance(), covariance(slots[i], slots[i]))
		}
		for i, got := range gather(t, NewExtremes, vectors).Slots() {
			check.Equal(t, []float64{got.Min, got.Max}, []float64{slices.Min(slots[i]), slices.Max(slots[i])})
		}
		for i, got := range gather(t, func() *Summary[Ranks] { return NewRanks(0) }, vectors).Slots() {
			sorted := slices.Sorted(slices.Values(slots[i]))
			check.Equal(t, got.Quantiles(QuantilesAt(0.5, 1)), []float64{sorted[len(sorted)/2-1], sorted[len(sorted)-1]})
		}
	})
}

func TestAConstantHasNoVarianceAtAll(t *testing.T) {
	for _, got := range gather(t, NewMoments, slices.Repeat([]types.Vector{types.Dense(0.1)}, 9999)).Slots() {
		check.Equal(t, []float64{got.Mean(), got.Variance()}, []float64{0.1, 0})
	}
}

func TestAWideSummaryHoldsOnlyWhatItSaw(t *testing.T) {
	total := gather(t, NewMoments, slices.Repeat([]types.Vector{types.Sparse(MaxSize, []int32{9}, []float64{1})}, 50))
	check.Equal(t, []int{len(total.all), len(total.touched)}, []int{0, 1})
}

func TestPrincipalComponentsAreOrthonormalEigenvectors(t *testing.T) {
	eachTable(func(vectors []types.Vector, slots [][]float64) {
		matrix, total := make([][]float64, len(slots)), 0.0
		for i := range slots {
			for j := range slots {
				matrix[i] = append(matrix[i], covariance(slots[i], slots[j]))
			}
			total += matrix[i][i]
		}
		components, shares, err := gather(t, func() *Covariance { return new(Covariance) }, vectors).Principal(len(slots))
		check.OK(t, err)
		for k, component := range components {
			for i := range matrix {
				near(t, "the matrix times a component", dot(matrix[i], component), shares[k]*total*component[i])
			}
			near(t, "a component's length", dot(component, component), 1)
			for earlier := range k {
				near(t, "the product of two components", dot(components[earlier], component), 0)
			}
		}
		slices.Reverse(shares)
		check.Equal(t, slices.IsSorted(shares), true)
	})
}
