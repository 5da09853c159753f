package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"testing"

	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/internal/wire"
)

// shapes gives value i of n.
var shapes = map[string]func(random *rand.Rand, i, n int) float64{
	"normal":     func(random *rand.Rand, _, _ int) float64 { return random.NormFloat64() },
	"ascending":  func(_ *rand.Rand, i, _ int) float64 { return float64(i) },
	"descending": func(_ *rand.Rand, i, _ int) float64 { return -float64(i) },
	"closing in": func(_ *rand.Rand, i, n int) float64 { return float64((n - i) * (i%2*2 - 1)) },
	"ties":       func(random *rand.Rand, _, _ int) float64 { return math.Floor(3 * random.ExpFloat64()) },
	"clusters": func(random *rand.Rand, i, _ int) float64 {
		return float64(i%3-1) * (1 + random.Float64()*1e-11)
	},
}

func draw(shape string, n int) []float64 {
	random, values := rand.New(rand.NewPCG(1, 2)), make([]float64, n)
	for i := range values {
		values[i] = shapes[shape](random, i, n) + 0
	}
	return values
}

func reread(t *testing.T, s *Sketch) *Sketch {
	read := NewSketch(s.relativeError)
	check.OK(t, wire.Decode(s.Encode(nil), read.Decode))
	return &read
}

func inSequence(values []float64, relativeError float64) *Sketch {
	total := NewSketch(relativeError)
	for block := range slices.Chunk(values, 16384) {
		part := NewSketch(relativeError)
		part.AddEvery(block, 1)
		total.Merge(&part)
	}
	return &total
}

func inTree(t *testing.T, values []float64, relativeError float64) *Sketch {
	if len(values) < 5000 {
		return reread(t, inSequence(values, relativeError))
	}
	total := inTree(t, values[:len(values)/2], relativeError)
	total.Merge(inTree(t, values[len(values)/2:], relativeError))
	return reread(t, total)
}

func TestRanksAreWithinTheError(t *testing.T) {
	const n = 100_000
	var probabilities []float64
	for i := range 1001 {
		probabilities = append(probabilities, float64(i)/1000)
	}
	for shape := range shapes {
		values := draw(shape, n)
		sorted := slices.Sorted(slices.Values(values))
		for _, relativeError := range []float64{0, 0.001, 0.1} {
			for _, s := range []*Sketch{inSequence(values, relativeError), inTree(t, values, relativeError)} {
				check.Equal(t, s.Count(), n)
				for i, got := range s.Quantiles(QuantilesAt(probabilities...)) {
					first := sort.SearchFloat64s(sorted, got) + 1
					last := sort.Search(n, func(k int) bool { return sorted[k] > got })
					want := int(exactRank(probabilities[i], n))
					if off := max(first-want, want-last); float64(off) > relativeError*n {
						t.Fatalf("%s, error %v: quantile %v is off by %d ranks", shape, relativeError, probabilities[i], off)
					}
				}
			}
		}
	}
}

func TestStateStaysSmall(t *testing.T) {
	const relativeError, most = 0.01, 12 * 1024
	for shape := range shapes {
		values := draw(shape, 500_000)
		for _, s := range []*Sketch{inSequence(values, relativeError), inTree(t, values, relativeError)} {
			if size := len(s.Encode(nil)); size > most {
				t.Errorf("%s: the state has %d bytes, want at most %d", shape, size, most)
			}
		}
	}
}

func TestZerosNaNAndMode(t *testing.T) {
	var s Sketch
	s.AddEvery([]float64{5, 9, math.NaN(), 9, 5, 9, math.Inf(-1), 9, 0}, 2)
	check.Equal(t, s.Mode(), 5)
	s.AddZeros(1)
	check.Equal(t, s.Mode(), 0)
	check.Equal(t, s.Quantiles(QuantilesAt(0, 0.2, 0.21, 0.6, 0.61, 1)), []float64{math.Inf(-1), math.Inf(-1), 0, 0, 5, 5})
}

func TestSortKeys(t *testing.T) {
	for shape := range shapes {
		var keys []uint64
		for _, value := range draw(shape, 5000) {
			keys = append(keys, SortKey(value))
		}
		want := slices.Sorted(slices.Values(keys))
		sortKeys(keys)
		if !slices.Equal(keys, want) {
			t.Errorf("%s: the keys are not sorted", shape)
		}
	}
}

func TestDecodeRefusesImpossibleRuns(t *testing.T) {
	for reason, damaged := range map[string]run{
		"values descend":            {{SortKey(2), 0, 1}, {SortKey(1), 1, 2}},
		"NaN":                       {{SortKey(math.NaN()), 0, 1}},
		"a value that was not seen": {{SortKey(1), 0, 1}, {SortKey(2), 1, 1}},
		"a gap beyond the error":    {{SortKey(1), 0, 1}, {SortKey(2), 50, 51}},
		"an absurd count":           {{SortKey(1), 0, 1 << 62}},
	} {
		read := NewSketch(0.1)
		if wire.Decode((&Sketch{runs: []run{damaged}}).Encode(nil), read.Decode) == nil {
			t.Errorf("%s: no error", reason)
		}
	}
	check.Error(t, wire.Decode(wire.AppendCount(nil, int64(1<<40)), new(Sketch).Decode), "damaged")
}
