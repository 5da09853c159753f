package feature_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/stagecraft/stagecraft/feature"
	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
	"github.com/stagecraft/stagecraft/unary"
)

func encodedOutOfFold(t *testing.T, folds feature.Folds, p *pipeline.Pipeline, df *frame.Frame) (*pipeline.Model, *frame.Frame) {
	t.Helper()
	model, training, err := folds.Fit(t.Context(), p, df)
	check.OK(t, err)
	return model, check.Must(frame.Collect(t.Context(), training))
}

func TestFoldsEncodeEachRowByTheOthers(t *testing.T) {
	// With as many folds as rows, each row is left out alone, whatever the seed.
	df := tableOf(frame.Col("v", []float64{0, 0, 0, 1}), frame.Col("label", []float64{1, 2, 6, 11}))
	encoder := targetEncoder.With(feature.TargetType.To("continuous"))
	p := pipeline.New(encoder,
		feature.VectorAssembler.WithInputCols("out").WithOutputCol("vector"),
		feature.MaxAbsScaler.WithInputCol("vector").WithOutputCol("scaled"))
	model, training := encodedOutOfFold(t, feature.Folds{Count: 4}, p, df)
	check.Equal(t, training.Schema().Names(), []string{"v", "label", "out", "vector", "scaled"})
	check.Equal(t, outValues[float64](training), []float64{4, 3.5, 1.5, 3}) // the last is the others' prior
	check.Equal(t, model.Inputs().Names(), []string{"v"})

	served := check.Must(model.Transform(t.Context(), columnV(0.0, 1.0)))
	check.Equal(t, outValues[float64](served), []float64{3, 11})
	check.Equal(t, check.Must(frame.Values[types.Vector](served, "scaled"))[1].At(0), 11.0/4) // fitted on the largest above

	again := check.Must(frame.Collect(t.Context(), check.Must(feature.Folds{Count: 4}.Stream(t.Context(), model, df))))
	check.Equal(t, again.String(), training.String())
	if _, err := (feature.Folds{Count: 4}).Stream(t.Context(), model, df.Head(3)); !errors.Is(err, feature.ErrNotTrainingRows) {
		t.Errorf("other rows gave %v", err)
	}
	_, _, err := feature.Folds{Count: 4}.Fit(t.Context(), p, df.Head(1))
	check.Error(t, err, "stage 1", "two folds")
	_, _, err = feature.Folds{Count: 1}.Fit(t.Context(), p, df)
	check.Error(t, err, "from 2 to 100")
}

func TestFoldsDependOnTheSeedAndNotOnBatches(t *testing.T) {
	categories, labels := make([]float64, 5000), make([]float64, 5000)
	for i := range labels {
		categories[i], labels[i] = float64(i%37), float64(i*i%11%2)
	}
	df := tableOf(frame.Col("v", categories), frame.Col("label", labels))
	var pieces []frame.Batch
	for start := 0; start < df.Len(); start += 333 {
		pieces = append(pieces, df.Slice(start, min(start+333, df.Len())).Batches()...)
	}
	encode := func(seed uint64, df *frame.Frame) []float64 {
		_, training := encodedOutOfFold(t, feature.Folds{Count: 5, Seed: seed}, pipeline.New(targetEncoder), df)
		return outValues[float64](training)
	}
	check.Equal(t, encode(1, check.Must(frame.FromBatches(df.Schema(), pieces...))), encode(1, df))
	if slices.Equal(encode(1, df), encode(2, df)) {
		t.Error("two seeds gave the same folds")
	}
	before := encode(1, df)[7]
	labels[7] = 1 - labels[7]
	check.Equal(t, encode(1, tableOf(frame.Col("v", categories), frame.Col("label", labels)))[7], before)
}

func TestPatternsDoNotSeeTheFolds(t *testing.T) {
	same := unary.New(types.Double, func(x float64) float64 { return x }).WithInputCols("*").WithOutputCols("{}")
	df := tableOf(frame.Col("v", []float64{0, 0}), frame.Col("label", []float64{0, 1}))
	_, training := encodedOutOfFold(t, feature.Folds{Count: 2}, pipeline.New(same, targetEncoder, same), df)
	check.Equal(t, training.Schema().Names(), []string{"v", "label", "out"})
	check.Equal(t, outValues[float64](training), []float64{1, 0})
}
