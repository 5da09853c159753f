package modelio_test

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stagecraft/stagecraft/column"
	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/io/modelio"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/registry"
	"github.com/stagecraft/stagecraft/types"
	"github.com/stagecraft/stagecraft/unary"
)

// fn returns the stage of a function from the column x.
func fn[I, O any](f func(I) O) pipeline.Stage {
	return unary.New(types.Of[O](), f).WithInputCol("x").WithOutputCol("y")
}

// ofFields returns the stage of a function of several columns.
func ofFields[I, O any](f func(I) O) pipeline.Stage {
	return unary.New(types.Of[O](), f).WithOutputCol("y")
}

// write saves a stage under the key "app.f", fitted on df unless that is nil.
func write(stage pipeline.Stage, df *frame.Frame) (string, error) {
	stage = registry.RegisterIn(new(registry.Registry), "app.f", stage)
	if df != nil {
		var err error
		stage, err = pipeline.New(stage).Fit(context.Background(), df)
		if err != nil {
			return "", err
		}
	}
	var file strings.Builder
	err := modelio.Write(&file, stage)
	return file.String(), err
}

// reread loads a file in a program that has stage under the key "app.f".
func reread(file string, stage pipeline.Stage) (*pipeline.Model, error) {
	isolated := new(registry.Registry)
	registry.RegisterIn(isolated, "app.f", stage)
	return modelio.Read(strings.NewReader(file), modelio.WithRegistry(isolated))
}

type trip struct {
	Fare, Km float64
	Riders   *int
	From, To string
}

func above(limit float64) pipeline.Stage { return fn(func(x float64) bool { return x > limit }) }

func TestOrdinaryEditsAreRefused(t *testing.T) {
	splitAt := func(separator string) pipeline.Stage {
		return fn(func(s string) []string { return strings.Split(s, separator) })
	}
	for edit, stages := range map[string][2]pipeline.Stage{
		"a constant":         {fn(func(x float64) float64 { return x + 5 }), fn(func(x float64) float64 { return x + 6 })},
		"a constant's digit": {fn(func(x float64) float64 { return x * 0.453592 }), fn(func(x float64) float64 { return x * 0.45359237 })},
		"a tiny constant":    {fn(func(x float64) float64 { return x * 1e-20 }), fn(func(x float64) float64 { return x * 2e-20 })},
		"a threshold":        {above(170), above(171)},
		"a high threshold":   {above(4000), above(4200)},
		"a small threshold":  {above(0.3), above(0.35)},
		"a fine threshold":   {above(37.5), above(37.8)},
		"a code":             {fn(func(n int) bool { return n == 404 }), fn(func(n int) bool { return n == 403 })},
		"> for >=":           {above(4500), fn(func(x float64) bool { return x >= 4500 })},
		"> for >= at zero":   {above(0), fn(func(x float64) bool { return x >= 0 })},
		"> for >= in an int": {fn(func(n int) bool { return n > 65 }), fn(func(n int) bool { return n >= 65 })},
		"a rounding rule":    {fn(math.Round), fn(math.RoundToEven)},
		"floor for trunc":    {fn(math.Floor), fn(math.Trunc)},
		"a float's constant": {fn(func(x float32) float32 { return x * 2.54 }), fn(func(x float32) float32 { return x * 2.5 })},
		"a separator":        {splitAt(";"), splitAt(",")},
		"fields for split":   {splitAt(" "), fn(strings.Fields)},
		"a trim":             {fn(strings.TrimSpace), fn(func(s string) string { return strings.Trim(s, " ") })},
		"a case":             {fn(strings.ToLower), fn(strings.ToUpper)},
		"bytes for letters":  {fn(func(s string) int { return len(s) }), fn(func(s string) int { return len([]rune(s)) })},
		"first for last":     {fn(func(s string) int { return strings.Index(s, "@") }), fn(func(s string) int { return strings.LastIndex(s, "@") })},
		"a length":           {fn(func(s string) string { return s[:min(len(s), 20)] }), fn(func(s string) string { return s[:min(len(s), 21)] })},
		"a weekday":          {fn(func(t time.Time) bool { return t.Weekday() >= 5 }), fn(func(t time.Time) bool { return t.Weekday() >= 6 })},
		"an hour":            {fn(func(t time.Time) bool { return t.Hour() < 6 }), fn(func(t time.Time) bool { return t.Hour() <= 6 })},
		"a unit of time":     {fn(time.Duration.Minutes), fn(time.Duration.Hours)},
		"a null's value": {
			fn(func(x *float64) float64 { return *cmp.Or(x, new(0.0)) }), fn(func(x *float64) float64 { return *cmp.Or(x, new(-1.0)) }),
		},
		"a count of elements": {
			fn(func(x []float64) []float64 { return x[:min(len(x), 10)] }), fn(func(x []float64) []float64 { return x[:min(len(x), 12)] }),
		},
		"duplicates": {
			fn(func(x []string) []string { return slices.Sorted(slices.Values(x)) }),
			fn(func(x []string) []string { return slices.Compact(slices.Sorted(slices.Values(x))) }),
		},
		"a vector's order": {
			fn(func(x float64) types.Vector { return types.Dense(x, x*x) }), fn(func(x float64) types.Vector { return types.Dense(x*x, x) }),
		},
		"a slot":              {fn(func(v types.Vector) float64 { return v.At(3) }), fn(func(v types.Vector) float64 { return v.At(4) })},
		"a map's key":         {fn(func(m map[string]int) int { return m["apple"] }), fn(func(m map[string]int) int { return m["Apple"] })},
		"swapped numbers":     {ofFields(func(t trip) float64 { return t.Fare / t.Km }), ofFields(func(t trip) float64 { return t.Km / t.Fare })},
		"swapped texts":       {ofFields(func(t trip) string { return t.From + t.To }), ofFields(func(t trip) string { return t.To + t.From })},
		"equal fields":        {ofFields(func(t trip) bool { return t.Fare > t.Km }), ofFields(func(t trip) bool { return t.Fare >= t.Km })},
		"a field's limit":     {ofFields(func(t trip) bool { return t.Km > 30 }), ofFields(func(t trip) bool { return t.Km >= 30 })},
		"a field's null":      {ofFields(func(t trip) int { return *cmp.Or(t.Riders, new(1)) }), ofFields(func(t trip) int { return *cmp.Or(t.Riders, new(0)) })},
		"a kernel's constant": {kernelOf(5), kernelOf(6)},
	} {
		file := check.Must(write(stages[0], nil))
		if len(file) >= 4000 {
			t.Errorf("%s: the file has %d bytes", edit, len(file))
		}
		check.OK(t, check.Err(reread(file, stages[0])))
		if err := check.Err(reread(file, stages[1])); !errors.Is(err, modelio.ErrChanged) {
			t.Errorf("%s: got %v, want ErrChanged", edit, err)
		}
	}
}

// kernelOf returns a transformer of one's own that adds a constant.
func kernelOf(constant float64) pipeline.Stage {
	return pipeline.NewTransformer(func(b *pipeline.Binder) (pipeline.Kernel, error) {
		b.Input("x", types.Double)
		b.Output(types.Field{Name: "y", Type: types.Double})
		return func(c *pipeline.Chunk) error {
			sums := column.Grow[float64](c.Out[0], c.Len)
			for i, x := range column.Values[float64](c.In[0]) {
				sums[i] = x + constant
			}
			c.Out[0].CopyNulls(c.In[0])
			return nil
		}, nil
	})
}

func TestTheRefusalNamesTheKeyAnInputAndTheFix(t *testing.T) {
	err := check.Err(reread(check.Must(write(above(170), numbers)), above(171)))
	check.Error(t, err, "app.f", "for 170.5 it now gives false", "register the old function under this key")
}

func sumInMapOrder(values []float64) (sum float64) {
	byPosition := map[int]float64{}
	maps.Insert(byPosition, slices.All(values))
	for _, value := range byPosition {
		sum += value / 7
	}
	return sum
}

func TestFaithfulRewritesLoad(t *testing.T) {
	parser := func(message string) pipeline.Stage {
		return unary.NewErr(types.Int, func(s string) (int, error) {
			n, err := strconv.Atoi(s)
			if err != nil {
				return 0, errors.New(message)
			}
			return n, nil
		}).WithInputCol("x")
	}
	for rewrite, stages := range map[string][2]pipeline.Stage{
		"a product":       {fn(func(x float64) float64 { return x / 10 }), fn(func(x float64) float64 { return x * 0.1 })},
		"a float's":       {fn(func(x float32) float32 { return (x - 17) / 10 }), fn(func(x float32) float32 { return x*0.1 - 1.7 })},
		"a sum near zero": {fn(func(x float64) float64 { return (x - 70) / 10 }), fn(func(x float64) float64 { return x*0.1 - 7 })},
		"a bucket":        {fn(func(x float64) float64 { return math.Floor(x / 10) }), fn(func(x float64) float64 { return math.Floor(x * 0.1) })},
		"last bits":       {fn(math.Log), fn(func(x float64) float64 { return math.Log(x) * (1 + 4e-16) })},
		"log1p":           {fn(math.Log1p), fn(func(x float64) float64 { return math.Log(1 + x) })},
		"a phase":         {fn(func(x float64) float64 { return math.Sin(2 * math.Pi * x / 24) }), fn(func(x float64) float64 { return math.Sin(x / 12 * math.Pi) })},
		"map order":       {fn(sumInMapOrder), fn(sumInMapOrder)},
		"another error":   {parser("not a number"), parser("want digits")},
		"a sparse vector": {fn(func(x float64) types.Vector { return types.Dense(0, x) }), fn(func(x float64) types.Vector { return types.Sparse(2, []int32{1}, []float64{x}) })},
		"a kernel":        {fn(func(x float64) float64 { return x + 5 }), withColumnParams(kernelOf(5))},
	} {
		if _, err := reread(check.Must(write(stages[0], nil)), stages[1]); err != nil {
			t.Errorf("%s: %v", rewrite, err)
		}
	}
}

// withColumnParams returns a stage that a function's file can name, with the kernel of another.
func withColumnParams(stage pipeline.Stage) pipeline.Stage {
	return signed{pipeline.NewTransformer(stage.(pipeline.Transformer).Bind, params.InputCol, params.OutputCol)}
}

type signed struct{ pipeline.Transformer }

func (signed) Signature() string { return "double -> double" }

func (s signed) WithParams(p params.Set) pipeline.Stage {
	return signed{s.Transformer.WithParams(p).(pipeline.Transformer)}
}

func factorial(n int) int {
	if n == 1 {
		return 1
	}
	return n * factorial(n-1)
}

func fibonacci(n int) int {
	if n < 2 {
		return n
	}
	return fibonacci(n-1) + fibonacci(n-2)
}

func collatz(n int) (steps int) {
	for ; n != 1; steps++ {
		if n%2 == 0 {
			n /= 2
		} else {
			n = 3*n + 1
		}
	}
	return steps
}

func TestTheProbesHarmNobody(t *testing.T) {
	for name, stage := range map[string]pipeline.Stage{
		"factorial": fn(factorial), "fibonacci": fn(fibonacci), "collatz": fn(collatz),
		"in a list":  fn(func(list []int) int { return fibonacci(slices.Max(list)) }),
		"allocation": fn(func(n int) []float64 { return make([]float64, n) }),
		"panic":      fn(func(s string) string { return strings.Split(s, "@")[1] }),
		"no answer":  fn(func(string) bool { panic("never") }),
	} {
		if _, err := reread(check.Must(write(stage, nil)), stage); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAStageCanOptOut(t *testing.T) {
	var calls atomic.Int64
	counted := unary.New(types.Double, func(x float64) float64 { return x + float64(calls.Add(1)) }).WithInputCol("x")
	check.OK(t, check.Err(reread(check.Must(write(counted.WithoutProbes(), numbers)), counted)))
	check.Equal(t, calls.Load(), 0)
}

func TestVaryingAnswersAreNotSaved(t *testing.T) {
	for _, stage := range []pipeline.Stage{
		fn(func(x float64) float64 { return x + rand.Float64() }),
		fn(func(x float64) float64 { return x + float64(time.Now().UnixNano()) }),
	} {
		check.Error(t, check.Err(write(stage, numbers)), "its answers vary", "WithoutProbes()")
	}
}

func shares(values []string) (map[string]float64, error) {
	share := map[string]float64{}
	for _, v := range values {
		share[v] += 1 / float64(len(values))
	}
	return share, nil
}

func TestALearnedStateIsProbedByItsKeys(t *testing.T) {
	lookup := func(power float64) pipeline.Stage {
		return unary.NewFit(types.Double, shares, func(share map[string]float64, v string) float64 {
			return math.Pow(share[v], power)
		}).WithInputCols("x*").WithOutputCols("{}_share")
	}
	df := check.Must(frame.New(frame.Col("x", []string{"Qaanaaq", "Ushuaia"}), frame.Col("x2", []string{"p", "q"})))
	file := check.Must(write(lookup(1), df))
	check.Equal(t, strings.Count(file, "Qaanaaq"), 1) // in the state alone
	check.OK(t, check.Err(reread(file, lookup(1))))
	check.Error(t, check.Err(reread(file, lookup(2))), "has changed", "it now gives 0.25")
}

func learns[S any](state S) pipeline.Stage {
	return unary.NewFit(types.String, func([]float64) (S, error) { return state, nil },
		func(s S, _ float64) string { return fmt.Sprint(reflect.TypeOf(s).Kind()) }).WithInputCol("x").WithOutputCol("y")
}

func takes[T any](value T) pipeline.Stage {
	return unary.NewParam(types.Double, func(params.Set) func(float64) float64 { return math.Abs }, params.New("bounds", "", value)).WithInputCol("x")
}

func TestAGainedOrLostFieldIsRefusedByName(t *testing.T) {
	type narrow struct{ Bins []struct{ Low float64 } }
	type wide struct{ Bins []struct{ Low, High float64 } }
	for _, c := range []struct {
		before, after pipeline.Stage
		want          string
	}{
		{learns(narrow{}), learns(wide{}), `its learned state has gained the field "Bins.High"`},
		{learns(wide{}), learns(narrow{}), `its learned state has lost the field "Bins.High"`},
		{takes(narrow{}), takes(wide{}), `its param "bounds" has gained the field "Bins.High"`},
		{takes(wide{}), takes(narrow{}), `its param "bounds" has lost the field "Bins.High"`},
	} {
		err := check.Err(reread(check.Must(write(c.before, numbers)), c.after))
		check.Error(t, err, c.want)
		check.Equal(t, errors.Is(err, modelio.ErrChanged), true)
	}
}

func TestWhatCannotBeSavedFailsAtTheFit(t *testing.T) {
	type state struct{ Cache map[string]any }
	_, err := pipeline.New(learns(state{map[string]any{"k": state{}}})).Fit(t.Context(), numbers)
	check.Error(t, err, "its learned state cannot be saved", "/Cache/k")
}

func TestARegisteredPipelineRefusesParams(t *testing.T) {
	_, err := reread(`{"format": 2, "stages": [{"kind": "app.f", "params": {"offset": 1}}]}`, pipeline.New(plus.WithInputCol("x")))
	check.Error(t, err, "a registered pipeline takes no params", `"offset"`)
}

func TestAModelOfModelsKeepsItsInputs(t *testing.T) {
	first := check.Must(pipeline.New(plus.WithInputCol("x").WithOutputCol("y")).Fit(t.Context(), numbers))
	later := check.Must(frame.New(frame.Col("y", []float64{1}), frame.Col("z", []int32{1})))
	second := check.Must(pipeline.New(plus.WithInputCols("y", "z").WithOutputCols("{}2")).Fit(t.Context(), later))
	var file bytes.Buffer
	check.OK(t, modelio.Write(&file, pipeline.NewModel(first, second, plus.WithInputCol("w"))))
	check.Equal(t, check.Must(modelio.Read(&file)).Inputs().String(), "x: double\nz: int32\nw: double\n")
}

func TestARefitIgnoresWhatWasLearned(t *testing.T) {
	isolated := new(registry.Registry)
	registry.RegisterIn(isolated, "app.f", learns("a"))
	file := check.Must(write(learns(1), numbers))
	check.Error(t, check.Err(modelio.ReadPipeline(strings.NewReader(file), modelio.WithRegistry(isolated))), "its learned state")
	p := check.Must(modelio.ReadPipeline(strings.NewReader(file), modelio.WithRegistry(isolated), modelio.WithoutState()))
	check.Equal(t, check.Must(check.Must(p.Fit(t.Context(), numbers)).State[string]("y")), "a")
}

func BenchmarkLoadingAFunction(b *testing.B) {
	for name, stage := range map[string]pipeline.Stage{
		"number": above(1), "text": fn(strings.Fields), "fields": ofFields(func(t trip) float64 { return t.Fare / t.Km }),
	} {
		file := check.Must(write(stage, nil))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				check.Must(reread(file, stage))
			}
			b.ReportMetric(float64(len(file)), "file-bytes")
		})
	}
}
