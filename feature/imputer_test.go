package feature_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/stagecraft/stagecraft/feature"
	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/types"
)

var imputer = feature.Imputer.WithInputCol("v").WithOutputCol("out")

func TestImputer(t *testing.T) {
	in := check.Must(frame.New(frame.Col("v", []*float64{nil, new(numNaN), new(-1.0), new(9.0), new(9.0), new(2.0), new(2.0), new(3.0)})))
	for _, c := range []struct {
		reason, strategy string
		missing          float64
		want             []float64 // for null, NaN and -1
	}{
		{"null and NaN are missing", "mean", numNaN, []float64{4, 4, -1}},
		{"the median of an even count is the lower one", "median", numNaN, []float64{2, 2, -1}},
		{"a tied mode is the least", "mode", numNaN, []float64{2, 2, -1}},
		{"another missing value leaves NaN", "mean", -1, []float64{5, numNaN, 5}},
		{"and does not count", "median", -1, []float64{3, numNaN, 3}},
	} {
		t.Run(c.reason, func(t *testing.T) {
			stage := imputer.With(feature.Strategy.To(c.strategy), feature.MissingValue.To(c.missing))
			check.Equal(t, check.Must(frame.Values[float64](numRun(t, stage, in, in), "out")), append(c.want, 9, 9, 2, 2, 3))
		})
	}
}

func TestImputerModeJoinsTheZeros(t *testing.T) {
	in := numDoubles(0, math.Copysign(0, -1), 0, -1, -1)
	state := check.Must(imputer.With(feature.Strategy.To("mode")).Fit(t.Context(), in)).State()
	check.Equal(t, state.Surrogates, map[string]float64{"v": 0})
}

func TestImputerKeepsTypesAndOverwrites(t *testing.T) {
	in := check.Must(frame.New(
		frame.Col("small", []*int8{new(int8(-1)), nil, new(int8(-4))}),
		frame.Col("exact", []*int64{new(int64(1<<53 + 1)), nil, new(int64(-1 << 53))}),
		frame.Col("top", []*uint64{new(uint64(math.MaxUint64)), nil, nil}),
		frame.Col("single", []float32{1, float32(numNaN), 2})))
	names := in.Schema().Names()
	// A state without IntegersAsDoubles is one that Spark or model format 1 saved.
	stage := feature.Imputer.WithInputCols(names...).WithOutputCols(names...)
	truncating := feature.ImputerState{Surrogates: check.Must(stage.Fit(t.Context(), in)).State().Surrogates}
	out := numRun(t, check.Must(stage.FromState(truncating)), in, in)
	check.Equal(t, out.Schema().String(), in.Schema().String())
	check.Equal(t, check.Must(frame.Values[int8](out, "small")), []int8{-1, -2, -4})
	check.Equal(t, check.Must(frame.Values[int64](out, "exact")), []int64{1<<53 + 1, 0, -1 << 53})
	check.Equal(t, check.Must(frame.Values[uint64](out, "top"))[1], math.MaxUint64)
	check.Equal(t, check.Must(frame.Values[float32](out, "single")), []float32{1, 1.5, 2})
}

func TestTheMeanOfWholeNumbersKeepsItsFraction(t *testing.T) {
	in := columnV(new(int32(2)), new(int32(3)), nil)
	check.Equal(t, outValues[float64](numRun(t, imputer, in, in)), []float64{2, 3, 2.5})
	median := numRun(t, imputer.With(feature.Strategy.To("median")), in, in)
	check.Equal(t, numField(median, "out").Type.String(), "int32")
	check.Equal(t, outValues[int32](median), []int32{2, 3, 2})
}

func TestImputerRoundsToADecimalsScale(t *testing.T) {
	storage := &arrow.Decimal128Type{Precision: 6, Scale: 2}
	prices := array.NewBuilder(memory.NewGoAllocator(), storage)
	check.OK(t, prices.UnmarshalJSON([]byte(`["1.00", null, "1.25"]`)))
	schema := check.Must(types.NewSchema(types.Field{Name: "v", Type: types.FromArrow(storage)}))
	in := check.Must(frame.FromBatches(schema, frame.Batch{Len: 3, Columns: []arrow.Array{prices.NewArray()}}))
	check.Equal(t, check.Must(frame.Values[float64](numRun(t, imputer, in, in), "out")), []float64{1, 1.13, 1.25})
}

func TestImputerRefusals(t *testing.T) {
	one := numDoubles(300)
	numFails(t, imputer, numDoubles(numNaN), one, feature.ErrNoRows.Error(), `"v"`)
	numFails(t, imputer, numDoubles(1e308, 1e308), one, `the mean of column "v" is infinite or too large`)
	numFails(t, imputer.With(feature.Strategy.To("mode")), numDoubles(numInf, numInf, 1), one, `the mode of column "v" is infinite`)
	narrow := check.Must(frame.New(frame.Col("v", []int8{1})))
	numFails(t, check.Must(imputer.With(feature.Strategy.To("median")).Fit(t.Context(), one)), narrow, narrow, "cannot hold the learned value 300")
	numFails(t, imputer, check.Must(frame.New(frame.Col("v", []string{"a"}))), one, "is string, want double")

	other := check.Must(frame.New(frame.Col("v", []float64{1}), frame.Col("out", []float64{2})))
	numFails(t, imputer, other, other, `"out"`)
	check.Error(t, check.Err(imputer.FromState(feature.ImputerState{Surrogates: map[string]float64{"w": 1}})), `no surrogate for column "v"`)
}

func TestImputerFillsAWideTableOfMixedTypes(t *testing.T) {
	const doubles, repeats = 20, 10
	columns := []frame.Series{frame.Col("whole", slices.Repeat([]*int32{new(int32(1)), nil, new(int32(3))}, repeats))}
	for k := range doubles {
		columns = append(columns, frame.Col(fmt.Sprint("n", k), slices.Repeat([]*float64{new(0.0), nil, new(2 * float64(k))}, repeats)))
	}
	in := check.Must(frame.New(columns...))
	names := in.Schema().Names()
	out := numRun(t, feature.Imputer.WithInputCols(names...).WithOutputCols(names...), in, in)
	check.Equal(t, check.Must(frame.Values[float64](out, "whole")), slices.Repeat([]float64{1, 2, 3}, repeats))
	for k, name := range names[1:] {
		check.Equal(t, check.Must(frame.Values[float64](out, name)), slices.Repeat([]float64{0, float64(k), 2 * float64(k)}, repeats))
	}
}
