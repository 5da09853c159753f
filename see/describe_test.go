package see_test

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/internal/display"
	"github.com/stagecraft/stagecraft/see"
	"github.com/stagecraft/stagecraft/types"
)

func describe(t *testing.T, columns ...frame.Series) *see.Description {
	t.Helper()
	return check.Must(see.Describe(t.Context(), check.Must(frame.New(columns...))))
}

func generate[T any](n int, value func(i int) T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = value(i)
	}
	return values
}

func within(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v to within %v", what, got, want, tolerance)
	}
}

func TestEachTypeIsDescribed(t *testing.T) {
	day := func(d int) time.Time { return time.Date(2024, 2, d, 0, 0, 0, 0, time.UTC) }
	type point struct{ X int }
	for want, column := range map[string]frame.Series{
		`"type":"int8","count":3,"nulls":1,"distinct":2,"approximate":false,"distribution":{"min":1,"q1":1,"median":1,"q3":4,"max":4,"mean":2,` +
			`"stdDev":1.7320508075688772,"histogram":[2,0,0,1]}}`: frame.Col("c", []*int8{new(int8(1)), nil, new(int8(4)), new(int8(1))}),
		`"count":5,"nulls":0,"notFinite":3,"distinct":3,"approximate":false,"distribution":{"min":0,`: frame.Col("c",
			[]float64{0, math.Copysign(0, -1), math.NaN(), math.NaN(), math.Inf(1)}),
		`"distinct":2,"approximate":false,"distribution":{"min":9007199254740992,"q1":9007199254740992,"median":9007199254740992,"q3":9007199254740993`: frame.Col("c",
			[]int64{1 << 53, 1<<53 + 1}),
		`"max":18446744073709551615,`:                     frame.Col("c", []uint64{0, math.MaxUint64}),
		`"max":1.7976931348623157e+308,"histogram":[1,0,`: frame.Col("c", []float64{-math.MaxFloat64, math.MaxFloat64}),
		`"min":0.1,`: frame.Col("c", []float32{0.1}),
		`"median":"2024-02-03","q3":"2024-02-29"`:                    frame.ColOf("c", types.Date, []time.Time{day(29), day(1), day(3)}),
		`"max":"2024-02-02T00:00:00Z","histogram":[1]`:               frame.Col("c", []time.Time{day(2)}),
		`"type":"duration","count":1,"nulls":0,"distinct":1`:         frame.Col("c", []time.Duration{time.Second}),
		`[{"value":"true","count":2},{"value":"false","count":1}]`:   frame.Col("c", []*bool{new(true), nil, new(false), new(true)}),
		`[{"value":"b","count":2},{"value":"","count":1}]`:           frame.Col("c", []*string{new("b"), nil, new(""), new("b")}),
		`"lengths":{"min":0,"q1":0,"median":0,"q3":2,`:               frame.Col("c", [][]string{{}, {"a", "b"}}),
		`"lengths":{"min":3,`:                                        frame.Col("c", []types.Vector{types.Dense(1, 2, 3)}),
		`"count":1,"nulls":1,"approximate":false}`:                   frame.Col("c", []*point{{1}, nil}),
		`"type":"double","count":0,"nulls":1,"approximate":false}]}`: frame.Col("c", []*float64{nil}),
	} {
		d := describe(t, column)
		if got := string(check.Must(json.Marshal(d))); !strings.Contains(got, want) {
			t.Errorf("got %s, want it to have %s", got, want)
		}
		check.Equal(t, check.Must(see.Compare(d, d)).Over(0), nil)
	}
}

func TestEstimatesStayWithinTheirBounds(t *testing.T) {
	const n = 200_000
	random := rand.New(rand.NewPCG(1, 2))
	numbers := generate(n, func(int) float64 { return random.ExpFloat64() })
	labels := generate(n, func(i int) string {
		if i > n/2 && i%4 == 0 { // common, but only once the rare ones have filled the table
			return "late"
		}
		return fmt.Sprint("id", i)
	})
	d := describe(t, frame.Col("x", numbers), frame.Col("label", labels))
	x, label := d.Columns[0], d.Columns[1]
	check.Equal(t, x.Approximate && label.Approximate, true)
	within(t, "distinct numbers", float64(x.Distinct), n, 0.03*n)
	within(t, "distinct labels", float64(label.Distinct), n-n/8, 0.03*n)
	check.Equal(t, label.Commonest[0].Value, "late")
	within(t, "its count", float64(label.Commonest[0].Count), n/8, n/3000.0)

	sorted := slices.Sorted(slices.Values(numbers))
	check.Equal(t, []any{x.Distribution.Min, x.Distribution.Max}, []any{sorted[0], sorted[n-1]})
	for p, value := range map[float64]any{0.25: x.Distribution.Q1, 0.5: x.Distribution.Median, 0.75: x.Distribution.Q3} {
		rank, _ := slices.BinarySearch(sorted, value.(float64))
		within(t, "a quartile's rank", float64(rank), p*n, 0.001*n)
	}
	inFirstBin, _ := slices.BinarySearch(sorted, sorted[0]+(sorted[n-1]-sorted[0])/16)
	within(t, "the first bin", float64(x.Distribution.Histogram[0]), float64(inFirstBin), 0.001*n)

	df := check.Must(frame.New(frame.Col("x", numbers), frame.Col("label", labels)))
	pieces := frame.NewSource(df.Schema(), func(context.Context) iter.Seq2[*frame.Frame, error] {
		return func(yield func(*frame.Frame, error) bool) {
			for start := 0; start < n && yield(df.Slice(start, start+777), nil); {
				start += 777
			}
		}
	})
	check.Equal(t, check.Must(see.Describe(t.Context(), pieces)).Columns, d.Columns)
}

func TestTextFitsAndIsSafe(t *testing.T) {
	hostile := "\x1b[2J\u202e名前\n" + strings.Repeat("長い ", 40)
	now := describe(t, frame.Col(hostile, []string{hostile, "b"}), frame.Col("x", []float64{-1.234567e-300, 1e300}))
	then := describe(t, frame.Col(hostile, []string{"a", "a"}), frame.Col("x", []float64{1, 2}))
	for _, width := range []int{24, 40, 80} {
		for line := range strings.Lines(now.Text(width) + check.Must(see.Compare(now, then)).Text(width)) {
			line = strings.TrimSuffix(line, "\n")
			if display.Width(line) > width || display.Escape(line) != line {
				t.Errorf("for a width of %d: %q", width, line)
			}
		}
	}
}
