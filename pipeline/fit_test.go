package pipeline_test

import (
	"context"
	"errors"
	"iter"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/pipeline/pipelinetest"
	"github.com/stagecraft/stagecraft/types"
	"github.com/stagecraft/stagecraft/unary"
)

func means(model *pipeline.Model) (learned []float64) {
	for _, stage := range model.Stages() {
		if fitted, ok := stage.(*pipeline.Fitted[float64]); ok {
			learned = append(learned, fitted.State())
		}
	}
	return learned
}

func TestIndependentEstimatorsShareAPass(t *testing.T) {
	df := check.Must(frame.New(frame.Col("a", []int{1, 2, 3, 4}), frame.Col("b", []int{5, 5, 5, 5}), frame.Col("unused", []int{0, 0, 0, 0})))
	source := &spy{Frame: df, size: 3}
	p := pipeline.New(
		centre.WithInputCol("a"),
		pipeline.New(dropMultiples.WithInputCol("a"), centre.WithInputCol("a").WithOutputCol("odd")),
		centre.WithInputCol("b").WithOutputCol("zero"),
		centre.WithInputCol("zero"))
	check.Equal(t, means(check.Must(p.Fit(t.Context(), source))), []float64{2.5, 2, 5, 0})
	check.Equal(t, source.scans, [][]string{{"a", "b"}, {"a", "b"}})
	check.OK(t, pipelinetest.Check(p, df))
}

func TestAnEstimatorWaitsForTheRowsThatEarlierOnesDrop(t *testing.T) {
	p := pipeline.New(centre.WithInputCol("x").WithOutputCol("c"), dropMultiples.WithInputCol("c").With(divisor.To(9)), centre.WithInputCol("x"))
	df := check.Must(frame.New(frame.Col("x", []int{0, 1, 3, 8})))
	check.Equal(t, means(check.Must(p.Fit(t.Context(), df))), []float64{3, 3})
	df = check.Must(frame.New(frame.Col("x", []int{1, 2, 3, 14})))
	check.Equal(t, means(check.Must(p.Fit(t.Context(), df))), []float64{5, 2})
}

func TestAFitHasTheSameBitsForAnyBatchesAndWorkers(t *testing.T) {
	random, values := rand.New(rand.NewPCG(5, 6)), make([]float64, 100_000)
	for i := range values {
		values[i] = random.ExpFloat64()
	}
	df := check.Must(frame.New(frame.Col("x", values)))
	stage := centre.WithInputCol("x")
	want := check.Must(stage.Fit(t.Context(), df, pipeline.Workers(1)))
	for _, size := range []int{37, 1025, 50_001} {
		check.Equal(t, check.Must(stage.Fit(t.Context(), &spy{Frame: df, size: size}, pipeline.Workers(5))).State(), want.State())
	}
	check.Equal(t, []string{want.Params().Kind(), want.Params().UID()}, []string{"centre", stage.Params().UID()})
}

func TestAnAccumulatorsErrorNamesTheRow(t *testing.T) {
	values := make([]float64, 50_000)
	values[40_000], values[49_000] = -1, -2
	err := check.Err(centre.WithInputCol("x").Fit(t.Context(), check.Must(frame.New(frame.Col("x", values)))))
	check.Error(t, err, `stage 1 (centre), row 40001, column "x", value -1.0`)
	check.Equal(t, errors.Is(err, errNegative), true)
}

func TestASourceThatCannotStartOverIsAnError(t *testing.T) {
	left := check.Must(frame.New(frame.Col("x", []int{1, 1})))
	once := frame.NewSource(left.Schema(), func(ctx context.Context) iter.Seq2[*frame.Frame, error] {
		defer func() { left = left.Head(0) }()
		return left.Scan(ctx)
	})
	p := pipeline.New(centre.WithInputCol("x").WithOutputCol("c"), centre.WithInputCol("c"))
	check.Error(t, check.Err(p.Fit(t.Context(), once)), "2 rows when first read and 0 when read again")
}

func TestASourceThatGrowsIsAnError(t *testing.T) {
	rows := 1
	growing := frame.NewSource(counting(0).Schema(), func(ctx context.Context) iter.Seq2[*frame.Frame, error] {
		rows++
		return counting(rows).Scan(ctx)
	})
	p := pipeline.New(centre.WithInputCol("x").WithOutputCol("c"), unary.New(types.Double, math.Abs).WithInputCol("c").WithOutputCol("f"), centre.WithInputCol("f"))
	check.Error(t, check.Err(p.Fit(t.Context(), growing)), "2 rows when first read and 3 when read again")
}

func TestADamagedStateIsRefused(t *testing.T) {
	pass, _, err := pipeline.New(centre.WithInputCol("x")).NextPass(counting(0).Schema())
	state := check.Must(check.Must(pass, err).MarshalState())
	for _, damaged := range [][]byte{nil, state[:len(state)-1], append(state, 0), {0xff, 0xff, 0xff, 0xff, 0x7f}} {
		check.Error(t, pass.MergeState(damaged), "damaged")
	}
}

type secret struct{ mean float64 }

type secretSum struct{ sum }

func (s *secretSum) Merge(*secretSum) error  { return nil }
func (s *secretSum) Finish() (secret, error) { return secret{s.Total}, nil }

func TestAStateThatWouldNotBeSavedIsRefused(t *testing.T) {
	stage := pipeline.NewEstimator(
		func(*pipeline.Binder) (func() *secretSum, error) {
			return func() *secretSum { return new(secretSum) }, nil
		},
		func(params.Set, secret) (pipeline.BindFunc, error) { return nil, nil })
	check.Error(t, check.Err(stage.Fit(t.Context(), counting(1))), "field mean", "export it")
}

func TestStagesSeeAnInputAsItWasFitted(t *testing.T) {
	var seen types.Field
	watch := pipeline.NewTransformer(func(b *pipeline.Binder) (pipeline.Kernel, error) {
		seen = b.Input("x", nil)
		return func(*pipeline.Chunk) error { return nil }, nil
	})
	fitted := types.Field{Name: "x", Type: types.Double, Attribute: types.Attribute{Level: types.Nominal, Count: 3}}
	model := check.Must(pipeline.New(watch).Fit(t.Context(), check.Must(frame.FromBatches(check.Must(types.NewSchema(fitted))))))
	out := check.Must(model.Transform(t.Context(), check.Must(frame.New(frame.Col("x", []int32{1})))))
	check.Equal(t, seen, fitted)
	check.Equal(t, out.Schema().String(), "x: int32\n")

	own := types.Field{Name: "x", Type: types.Double, Attribute: types.Attribute{Level: types.Nominal, Count: 5}}
	check.Must(model.Transform(t.Context(), check.Must(frame.FromBatches(check.Must(types.NewSchema(own))))))
	check.Equal(t, seen, own)
}
