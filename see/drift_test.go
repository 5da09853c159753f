package see_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/see"
)

func driftOf[T, U any](t *testing.T, now []T, then []U) see.ColumnDrift {
	t.Helper()
	return check.Must(see.Compare(describe(t, frame.Col("c", now)), describe(t, frame.Col("c", then)))).Columns[0]
}

func TestTheIndexIsTheUsualSum(t *testing.T) {
	c := driftOf(t, []string{"a", "a", "a", "b"}, []string{"a", "a", "b", "b"})
	within(t, "PSI", *c.PSI, 0.25*math.Log(0.75/0.5)-0.25*math.Log(0.25/0.5), 1e-15)
	check.Equal(t, c.Bins, []see.Bin{{Name: "a", Share: 0.75, TrainingShare: 0.5}, {Name: "b", Share: 0.25, TrainingShare: 0.5}})
}

func TestShiftsAreFoundAndSamplesAreStable(t *testing.T) {
	const n = 20_000
	random := rand.New(rand.NewPCG(3, 4))
	normal := func(mean float64) []float64 {
		return generate(n, func(int) float64 { return mean + random.NormFloat64() })
	}
	labels := func(prefix string, kinds int) []string {
		return generate(n/4, func(int) string { return fmt.Sprint(prefix, random.IntN(kinds)) })
	}
	zeros := func(every int) []int { return generate(n, func(i int) int { return min(i%every, 1) }) }
	for reason, c := range map[string]see.ColumnDrift{
		"a shift of one deviation": driftOf(t, normal(1), normal(0)),
		"another constant":         driftOf(t, []int{3, 3, 3}, []int{5, 5, 5}),
		"more zeros among ones":    driftOf(t, zeros(3), zeros(50)),
		"respelled rare labels":    driftOf(t, labels("B", 500), labels("b", 500)),
		"too many new labels":      driftOf(t, generate(5*n, strconv.Itoa), labels("b", 500)),
		"only nulls":               driftOf(t, make([]*string, 50), normal(0)),
		"NaN":                      driftOf(t, slices.Repeat([]float64{math.NaN(), 0}, 50), slices.Repeat([]float64{0}, 50)),
	} {
		if *c.PSI < 0.25 {
			t.Errorf("%s: PSI %v", reason, *c.PSI)
		}
	}
	for reason, c := range map[string]see.ColumnDrift{
		"numbers":       driftOf(t, normal(0), normal(0)),
		"labels":        driftOf(t, labels("", 30), labels("", 30)),
		"sparse labels": driftOf(t, labels("", 5000), labels("", 5000)),
		"a few labels too many": driftOf(t, generate(10*n, func(i int) string { return fmt.Sprint(min(i, i%16_000+16_000*(i/199_000))) }),
			generate(10*n, func(i int) string { return fmt.Sprint(i % 16_000) })),
		"ids":            driftOf(t, labels("", 1<<30), labels("", 1<<30)),
		"whole numbers":  driftOf(t, []int{1, 2, 3}, []float64{1, 2, 3}),
		"a smaller copy": driftOf(t, zeros(50)[:100], zeros(50)),
	} {
		if *c.PSI > 0.05 {
			t.Errorf("%s: PSI %v", reason, *c.PSI)
		}
	}
}

func TestChangedColumnsComeFirst(t *testing.T) {
	same := []string{"a", "a"}
	then := describe(t, frame.Col("same", same), frame.Col("town", same), frame.Col("gone", same), frame.Col("zip", same))
	now := describe(t, frame.Col("extra", same), frame.Col("SAME", same), frame.Col("town", []*string{new("b"), nil}), frame.Col("zip", []int{1, 2}))
	drift := check.Must(see.Compare(now, then))
	var order []string
	for _, c := range drift.Columns {
		order = append(order, c.Name+" "+string(c.Change))
	}
	check.Equal(t, order, []string{"gone missing", "zip retyped", "town ", "same ", "extra added"})
	check.Equal(t, drift.Columns[2].NewLabels, []see.Label{{Value: "b", Count: 1}})
	check.Equal(t, drift.Columns[2].NullShare, 0.5)
	check.Equal(t, drift.Over(0.25), []string{"gone", "zip", "town"})
	check.Error(t, check.Err(see.Compare(describe(t, frame.Col("same", same[:0])), then)), "no rows")
}
