package unary_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/io/modelio"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/pipeline/pipelinetest"
	"github.com/stagecraft/stagecraft/registry"
	"github.com/stagecraft/stagecraft/types"
	"github.com/stagecraft/stagecraft/unary"
)

var frequency = registry.Register("acme.frequency", unary.NewFit(types.Double,
	func(values []string) (map[string]float64, error) {
		share := map[string]float64{}
		for _, v := range values {
			share[v] += 1 / float64(len(values))
		}
		return share, nil
	},
	func(share map[string]float64, v string) float64 { return share[v] }))

type mean struct{ Sum, Count float64 }

func (m *mean) Add(x float64)            { m.Merge(&mean{x, 1}) }
func (m *mean) Merge(other *mean)        { *m = mean{m.Sum + other.Sum, m.Count + other.Count} }
func (m *mean) centre(x float64) float64 { return x - m.Sum/m.Count }

var centre = registry.Register("acme.centre",
	unary.NewStreamFit(types.Double, func() *mean { return new(mean) }, (*mean).centre))

type labelled struct {
	Category string  `col:"{}"`
	Label    float64 `col:"y"`
}

type totals map[string]float64

func (t totals) Add(row labelled) { t[row.Category] += row.Label }

func (t totals) Merge(other totals) {
	for category, total := range other {
		t[category] += total
	}
}

var total = registry.Register("acme.total",
	unary.NewStreamFit(types.Double, func() totals { return totals{} }, func(t totals, category string) float64 { return t[category] }))

var pattern = params.Required[string]("pattern", "what to find")

var find = registry.Register("acme.find", unary.Configure(func(p params.Set) (*unary.UnaryTransformer[string, int], error) {
	digits, err := regexp.Compile(pattern.Get(p))
	return unary.NewErr(types.Int, func(s string) (int, error) { return strconv.Atoi(digits.FindString(s)) }), err
}, pattern))

type berths struct {
	Deck  string
	Count int
}

var (
	logFare = registry.Register("acme.logFare", unary.New(types.Double, math.Log2))
	trim    = registry.Register("acme.trim", unary.New(types.String, strings.TrimSpace))
	parse   = registry.Register("acme.parse", unary.NewErr(types.Int, strconv.Atoi))
	cabin   = registry.Register("acme.cabin", unary.New(types.Of[berths](), func(s string) berths { return berths{s[:1], len(strings.Fields(s))} }))
)

var trips = check.Must(frame.New(
	frame.Col("city", []*string{new("Oslo"), new("Lima"), nil, new("Oslo"), new("Oslo")}),
	frame.Col("cabin", []string{"C1 C2", "B7", "B7", "A3", "A3"}),
	frame.Col("town", []string{" 1", "2 ", "x", "4", "5"}),
	frame.Col("fare", []float64{1, 2, 4, 8, 16}),
	frame.Col("tip", []int{2, 2, 4, 4, 8}),
	frame.Col("y", []*float64{new(1.0), new(2.0), new(3.0), nil, new(5.0)})))

// rowsOf passes stages through the conformance kit, and returns the named columns of their result.
func rowsOf(t *testing.T, df *frame.Frame, columns string, stages ...pipeline.Stage) string {
	t.Helper()
	check.OK(t, pipelinetest.Check(pipeline.New(stages...), df))
	model := check.Must(pipeline.New(stages...).Fit(t.Context(), df))
	lines := strings.Split(check.Must(model.Transform(t.Context(), df, pipeline.Select(strings.Fields(columns)...))).String(), "\n")
	return strings.ReplaceAll(strings.Join(lines[3:len(lines)-2], ""), " ", "")
}

func fitError(t *testing.T, stage pipeline.Stage) error {
	return check.Err(pipeline.New(stage).Fit(t.Context(), trips))
}

func ExampleNewFit() {
	model, _ := pipeline.New(frequency.WithInputCol("city").WithOutputCol("city_share")).Fit(context.Background(), trips)
	share, err := model.State[map[string]float64]("city_share") // what the stage that writes this column learned
	fmt.Println(share, err)
	// Output: map[Lima:0.25 Oslo:0.75] <nil>
}

func ExampleLearner_FromState() {
	known, err := frequency.WithInputCol("city").WithOutputCol("share").FromState(map[string]float64{"Oslo": 0.9, "Lima": 0.1})
	if err != nil {
		panic(err)
	}
	out, _ := known.Transform(context.Background(), trips.Head(2))
	fmt.Println(frame.Values[float64](out, "share"))
	// Output: [0.9 0.1] <nil>
}

func TestTheShortForms(t *testing.T) {
	stages := []pipeline.Stage{
		logFare.WithInputCols("fare", "tip").WithOutputCols("logFare", "logTip"), // each of several columns
		frequency.WithInputCols("c*").WithOutputCols("{}_share"),                 // a pattern, and a name for each match
		trim.WithInputCol("town").WithOutputCol("town"),                          // in place
		cabin.WithInputCol("cabin").WithOutputCols("deck", "berths"),             // a struct result, as columns
		parse.WithInputCol("town").WithOutputCol("n").WithHandleInvalid("skip"),  // or "keep" for a null
	}
	check.Equal(t, rowsOf(t, trips, "logFare logTip city_share cabin_share town deck berths n", stages...),
		"|0.0|1.0|0.75|0.2|1|C|2|1||1.0|1.0|0.25|0.4|2|B|1|2||3.0|2.0|0.75|0.4|4|A|1|4||4.0|3.0|0.75|0.4|5|A|1|5|")
}

func TestAFitSettlesPatternsInOnePass(t *testing.T) {
	scans := 0
	source := frame.NewSource(trips.Schema(), func(ctx context.Context) iter.Seq2[*frame.Frame, error] {
		scans++
		return trips.Scan(ctx)
	})
	var file bytes.Buffer
	check.OK(t, modelio.Write(&file, check.Must(pipeline.New(frequency.WithInputCols("c*").WithOutputCols("{}")).Fit(t.Context(), source))))
	model := check.Must(modelio.Read(&file))
	check.Equal(t, scans, 1)
	check.Equal(t, check.Must(model.State[map[string]float64]("cabin"))["C1 C2"], 0.2)

	served := check.Must(frame.New(frame.Col("city", []string{"Lima"}), frame.Col("colour", []string{"red"})))
	out := check.Must(model.Transform(t.Context(), served, pipeline.Select("city", "colour")))
	check.Equal(t, out.Schema().String(), "city: double\ncolour: string\n")
	check.Error(t, check.Err(model.Transform(t.Context(), served)), `no column "cabin"`)
	check.Error(t, check.Err(model.State[int]("city")), "it learned a map[string]float64, not a int")
	check.Error(t, check.Err(model.State[int]("citty")), `did you mean "city"`)
}

func TestMistakesInColumns(t *testing.T) {
	for want, stage := range map[string]pipeline.Stage{
		`matches the pattern "z*"`:      trim.WithInputCols("z*").WithOutputCols("{}2"),
		`the pattern "c*" needs {}`:     trim.WithInputCols("c*").WithOutputCols("one"),
		"inputCols has 2 names":         trim.WithInputCols("city", "town"),
		"would replace another":         trim.WithInputCols("city", "town").WithOutputCols("town", "city"),
		`output column "town" is taken`: trim.WithInputCol("city").WithOutputCol("town"),
		"outputCols names 3 columns":    cabin.WithInputCol("cabin").WithOutputCols("a", "b", "c"),
		`"inputCol": not set`:           trim,
		"missing closing )":             find.WithInputCol("cabin").With(pattern.To("(")),
		"give it a pointer receiver":    unary.NewStreamFit(types.Int, func() byValue { return byValue{} }, func(byValue, int) int { return 0 }).WithInputCol("tip"),
		"needs the tag `col:\"{}\"`":    unary.NewFit(types.Int, func([]berths) (int, error) { return 0, nil }, func(int, string) int { return 0 }).WithInputCols("c*").WithOutputCols("{}"),
	} {
		check.Error(t, fitError(t, stage), want)
	}
	starred := check.Must(frame.New(frame.Col("c*", []string{" a", "b"}), frame.Col("cd", []int{1, 2})))
	check.Equal(t, rowsOf(t, starred, "c*2", trim.WithInputCols("c*").WithOutputCols("{}2")), "|a||b|")
}

type byValue struct{}

func (byValue) Add(int)       {}
func (byValue) Merge(byValue) {}

func TestAFitReadsALabelThatServingLacks(t *testing.T) {
	stages := []pipeline.Stage{centre.WithInputCol("y").WithOutputCol("y"), total.WithInputCols("city", "cabin").WithOutputCols("{}_y")}
	check.Equal(t, rowsOf(t, trips, "city_y cabin_y", stages...), "|0.5|-1.75||-0.75|-0.5||NULL|-0.5||0.5|2.25||0.5|2.25|")
	model := check.Must(pipeline.New(stages[1]).Fit(t.Context(), trips))
	check.Equal(t, model.Inputs().Names(), []string{"city", "cabin"})
}

func TestALabelThatAStageMakesIsLeftOutOfServing(t *testing.T) {
	df := check.Must(trips.Drop("y"))
	model := check.Must(pipeline.New(logFare.WithInputCol("fare").WithOutputCol("y"), total.WithInputCol("city").WithOutputCol("t")).Fit(t.Context(), df))
	out := check.Must(model.Transform(t.Context(), check.Must(df.Select("city")).Head(2)))
	check.Equal(t, check.Must(frame.Values[float64](out, "t")), []float64{7, 1})
}

func TestNewFitNamesItsSiblingAtTheLimit(t *testing.T) {
	defer func(limit int64) { *unary.MaxHeldBytes = limit }(*unary.MaxHeldBytes)
	*unary.MaxHeldBytes = 1 << 20
	many := check.Must(frame.New(frame.Col("city", make([]string, 100_000))))
	check.Error(t, check.Err(pipeline.New(frequency.WithInputCol("city")).Fit(t.Context(), many)), "limit of 1 MiB", "unary.NewStreamFit")
}

func TestParamsGoWithEveryForm(t *testing.T) {
	check.Equal(t, rowsOf(t, trips, "n", find.WithInputCol("cabin").WithOutputCol("n").With(pattern.To(`[1-3]$`)).WithHandleInvalid("keep")),
		"|2||NULL||NULL||3||3|")
	rank := params.New("rank", "which value to subtract", 0)
	less := registry.Register("acme.less", unary.Configure(func(p params.Set) (*unary.Learner[float64], error) {
		return unary.NewFit(types.Double,
			func(values []float64) (float64, error) {
				if rank.Get(p) >= len(values) {
					return 0, errors.New("too few values")
				}
				return values[rank.Get(p)], nil
			},
			func(chosen, x float64) float64 { return x - chosen }), nil
	}, rank))
	check.Equal(t, rowsOf(t, trips, "fare", less.WithInputCol("fare").WithOutputCol("fare").With(rank.To(1))), "|-1.0||0.0||2.0||6.0||14.0|")
	check.Error(t, fitError(t, less.WithInputCols("fare", "y").WithOutputCols("{}").With(rank.To(4))), `column "y": too few values`)
}

func TestEveryFailingFormHandlesInvalidRows(t *testing.T) {
	in, want := []string{"x", "1", "2", "y", "z", "3", "w"}, []*int{nil, new(1), new(2), nil, nil, new(3), nil}
	gives(t, unary.NewErr(types.Int, strconv.Atoi).WithHandleInvalid("keep"), in, want)
	gives(t, unary.NewScratch(types.Int, func(_ *int, s string) (int, error) { return strconv.Atoi(s) }).WithHandleInvalid("keep"), in, want)
	byChunk := unary.NewChunk(types.Int, func(dst []int, src []string) (err error) {
		for i := 0; i < len(src) && err == nil; i++ {
			dst[i], err = strconv.Atoi(src[i])
		}
		return err
	})
	gives(t, byChunk.WithHandleInvalid("keep"), in, want)
	gives(t, byChunk.WithHandleInvalid("skip"), in, []int{1, 2, 3})
	panics := unary.NewErr(types.Int, func(n int) (int, error) { return 1 / n, nil }).WithHandleInvalid("keep")
	check.Error(t, fails(t, panics, []int{0}), "panicked")
}

func TestAFunctionMapsElementsAndSlots(t *testing.T) {
	atoi := unary.NewErr(types.Int, strconv.Atoi)
	lists := []*[][]*string{{{new("1"), nil}, {}}, nil, {{new("x")}}, {{new("2")}}}
	gives(t, atoi.WithHandleInvalid("keep"), lists, []*[][]*int{{{new(1), nil}, {}}, nil, {{nil}}, {{new(2)}}})
	gives(t, atoi.WithHandleInvalid("skip"), lists, []*[][]*int{{{new(1), nil}, {}}, nil, {{new(2)}}})

	sparse := types.Sparse(3, []int32{1}, []float64{4})
	vectors := []*types.Vector{new(types.Dense(1, 9, 4)), nil, &sparse}
	gives(t, unary.New(types.Double, math.Sqrt), vectors, []*types.Vector{new(types.Dense(1, 3, 2)), nil, new(types.Sparse(3, []int32{1}, []float64{2}))})
	gives(t, unary.New(types.Double, math.Exp2), vectors, []*types.Vector{new(types.Dense(2, 512, 16)), nil, new(types.Dense(1, 16, 1))})
	invert := unary.NewErr(types.Double, func(x float64) (float64, error) {
		if x == 0 {
			return 0, errors.New("zero")
		}
		return 36 / x, nil
	})
	gives(t, invert.WithHandleInvalid("skip"), vectors, []*types.Vector{new(types.Dense(36, 4, 9)), nil})
	check.Error(t, fails(t, invert, vectors), "row 3", "zero")
}

func TestAVectorsSlotsHaveNames(t *testing.T) {
	cycle := unary.New(types.VectorType, func(x float64) types.Vector { return types.Dense(math.Sincos(x)) }).WithInputCol("fare").WithOutputCol("v")
	out := check.Must(cycle.WithSlotNames("sin", "cos").Transform(t.Context(), trips, pipeline.Select("v")))
	check.Equal(t, out.Schema().Field(0).SlotNames(), []string{"sin", "cos"})
	check.Error(t, check.Err(cycle.WithSlotNames("sin").Transform(t.Context(), trips)), "size 2, but names 1 slots")
}
