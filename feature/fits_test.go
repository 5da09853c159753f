package feature_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stagecraft/stagecraft/feature"
	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// What holds for every fit of numbers: NaN, infinities and rounding teach it no nonsense.

func TestMomentsPassOverNaN(t *testing.T) {
	dense := []types.Vector{types.Dense(0, 1, numNaN), types.Dense(numNaN, 2, numNaN), types.Dense(2, 3, numNaN), types.Dense(4, numNaN, numNaN)}
	mixed := slices.Clone(dense)
	mixed[0] = types.Sparse(3, []int32{1, 2}, []float64{1, numNaN})
	for _, in := range []*frame.Frame{numVectors(dense...), numVectors(mixed...)} {
		out := numRun(t, standardScaler.With(feature.WithMean.To(true)), in, in)
		numNear(t, numRows(out), [][]float64{{-1, -1, numNaN}, {numNaN, 0, numNaN}, {0, 1, numNaN}, {1, numNaN, numNaN}})
		check.Equal(t, check.Must(varianceSelector.Fit(t.Context(), in)).State().SelectedFeatures, []int{0, 1})
	}
}

func TestAConstantUpToRoundingIsConstant(t *testing.T) {
	for _, repeats := range []int{1, 50_000} {
		in := tableOf(frame.Col("x", slices.Repeat([]*float64{new(0.7), new(0.7), new(0.7), nil}, repeats)))
		in = check.Must(numTry(t, pipeline.New(
			feature.Imputer.WithInputCol("x").WithOutputCol("filled"),
			feature.VectorAssembler.WithInputCols("filled").WithOutputCol("v")), in, in))
		if filled := check.Must(frame.Values[float64](in, "filled")); filled[3] == filled[0] {
			t.Fatal("the mean is exact, so this tests nothing")
		}
		gives := func(stage pipeline.Stage, want ...float64) {
			t.Helper()
			check.Equal(t, numRows(check.Must(numTry(t, stage, in, in.Head(4)))), slices.Repeat([][]float64{want}, 4))
		}
		gives(standardScaler.With(feature.WithMean.To(true)), 0)
		gives(feature.RobustScaler.WithInputCol("v").WithOutputCol("out").With(feature.Lower.To(0.1), feature.Upper.To(0.9)), 0)
		gives(feature.MinMaxScaler.WithInputCol("v").WithOutputCol("out"), 0.5)
		gives(varianceSelector)
	}
}

func TestASmallSpreadOfLargeValuesIsNotRounding(t *testing.T) {
	in := numVectors(slices.Repeat([]types.Vector{types.Dense(1.7e12, 1e-30), types.Dense(1.7e12+2, 3e-30)}, 50_000)...)
	std := check.Must(standardScaler.Fit(t.Context(), in)).State().Std
	numNear(t, []float64{math.Round(std[0] * 100), math.Round(std[1] * 1e32)}, []float64{100, 100})
}

func TestAnInfinityInAFitIsRefused(t *testing.T) {
	for _, infinity := range []float64{numInf, -numInf} {
		for _, bad := range []types.Vector{types.Dense(1, infinity), types.Sparse(2, []int32{1}, []float64{infinity})} {
			in := numVectors(types.Dense(numNaN, 2), types.Dense(2, 1), bad, types.Dense(3, 3))
			for _, stage := range []pipeline.Stage{
				standardScaler, varianceSelector, feature.MinMaxScaler.WithInputCol("v"), feature.MaxAbsScaler.WithInputCol("v"),
				feature.RobustScaler.WithInputCol("v"), feature.PCA.WithInputCol("v").With(feature.K.To(1)),
			} {
				numFails(t, stage, in, in, "row 3", `"v"`, "slot 1: an infinity")
			}
		}
		in := tableOf(frame.Col("k", []float64{0, 1, 0}), frame.Col("label", []float64{1, infinity, 2}))
		numFails(t, feature.Imputer.WithInputCols("k", "label").WithOutputCols("a", "b"), in, in, "row 2", `"label"`, "an infinity")
		numFails(t, feature.TargetEncoder.WithInputCol("k").With(feature.TargetType.To("continuous")), in, in, "row 2", `"label"`, "an infinity")

		// It does no harm where it is the missing value, nor to a median.
		filled := imputer.WithInputCol("label")
		check.Equal(t, outValues[float64](numRun(t, filled.With(feature.MissingValue.To(infinity)), in, in)), []float64{1, 1.5, 2})
		numRun(t, filled.With(feature.Strategy.To("median")), in, in)
	}
	huge := numVectors(types.Dense(1e200), types.Dense(-1e200))
	numFails(t, standardScaler, huge, huge, "slot 0 are too large")
}
