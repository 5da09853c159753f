package feature_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/stagecraft/stagecraft/feature"
	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

var labelIndexer = feature.StringIndexer.WithInputCol("v").WithOutputCol("out")

func TestStringIndexerOrders(t *testing.T) {
	// U+FF21 precedes U+1F600 by code point, but follows it in UTF-16. The long labels differ late.
	df := columnV("b", "😀", "Ａ", "b", "long label 2", "long label 1", "")
	for order, want := range map[string][]string{
		"frequencyDesc": {"b", "", "long label 1", "long label 2", "Ａ", "😀"},
		"frequencyAsc":  {"", "long label 1", "long label 2", "Ａ", "😀", "b"},
		"alphabetAsc":   {"", "b", "long label 1", "long label 2", "Ａ", "😀"},
		"alphabetDesc":  {"😀", "Ａ", "long label 2", "long label 1", "b", ""},
	} {
		out := numRun(t, labelIndexer.With(feature.StringOrderType.To(order)), df, columnV(want...))
		check.Equal(t, numField(out, "out").Attribute, types.Attribute{Name: "out", Level: types.Nominal, Labels: want})
		check.Equal(t, outValues[float64](out), []float64{0, 1, 2, 3, 4, 5})
	}
}

func TestStringIndexerOrdersPastASharedPrefix(t *testing.T) {
	df := columnV("user 2", "user", "user 10")
	check.Equal(t, outValues[float64](numRun(t, labelIndexer, df, df)), []float64{2, 0, 1})
}

func TestStringIndexerInvalid(t *testing.T) {
	fit, in := columnV(new(""), nil, nil, new("a")), columnV(new("a"), nil, new("z"))
	kept := numRun(t, labelIndexer.With(keepInvalid), fit, in)
	check.Equal(t, outValues[float64](kept), []float64{1, 2, 2}) // null is not the empty label
	check.Equal(t, numField(kept, "out").Attribute.Labels, []string{"", "a", "__unknown"})
	check.Equal(t, outValues[float64](numRun(t, labelIndexer.With(skipInvalid), fit, in)), []float64{1})
	numFails(t, labelIndexer, fit, in, "row 2", "null", "handleInvalid")
	numFails(t, labelIndexer, fit, columnV("z"), `"z"`, "did not see")
	numFails(t, labelIndexer, columnV([]string{"a"}), in, "want strings, numbers")

	nulls := columnV[*string](nil, nil)
	numFails(t, labelIndexer, nulls, in, "no usable rows")
	check.Equal(t, outValues[float64](numRun(t, labelIndexer.With(keepInvalid), nulls, in)), []float64{0, 0, 0})
}

func decimalColumn(t *testing.T, values ...string) *frame.Frame {
	decimal := &arrow.Decimal128Type{Precision: 38, Scale: 2}
	b := array.NewDecimal128Builder(memory.NewGoAllocator(), decimal)
	for _, value := range values {
		check.OK(t, b.AppendValueFromString(value))
	}
	schema := check.Must(types.NewSchema(types.Field{Name: "v", Type: types.FromArrow(decimal)}))
	return check.Must(frame.FromBatches(schema, frame.Batch{Len: len(values), Columns: []arrow.Array{b.NewArray()}}))
}

func TestStringIndexerSpellsOtherTypes(t *testing.T) {
	stage := labelIndexer.With(feature.StringOrderType.To("alphabetAsc"), skipInvalid)
	for _, c := range []struct {
		df   *frame.Frame
		want []string
	}{
		{columnV(2, 10, math.Copysign(0, -1), 0, 1e7, math.NaN()), []string{"-0.0", "0.0", "1.0E7", "10.0", "2.0"}},
		{columnV[float32](0.1, 3), []string{"0.1", "3.0"}},
		{columnV[int8](-1, 7), []string{"-1", "7"}},
		{columnV[int64](1<<53, 1<<53+1), []string{"9007199254740992", "9007199254740993"}},
		{columnV[uint64](math.MaxUint64, 1), []string{"1", "18446744073709551615"}},
		{columnV(true, false), []string{"false", "true"}},
		{decimalColumn(t, "1.5", "2"), []string{"1.50", "2.00"}},
	} {
		out := numRun(t, stage, c.df, c.df)
		check.Equal(t, numField(out, "out").Attribute.Labels, c.want)
		check.Equal(t, len(slices.Compact(slices.Sorted(slices.Values(outValues[float64](out))))), len(c.want))
	}
}

func TestStringIndexerFindsNumbersOfAnotherType(t *testing.T) {
	serve := func(labels []string, df *frame.Frame) (*frame.Frame, error) {
		state := feature.StringIndexerState{Labels: [][]string{labels}}
		return check.Must(labelIndexer.With(keepInvalid).FromState(state)).Transform(t.Context(), df)
	}
	for _, c := range []struct {
		reason string
		labels []string
		df     *frame.Frame
		want   []float64
	}{
		{"integers as doubles", []string{"1", "20000000"}, columnV(2e7, 1, 1.5), []float64{1, 0, 2}},
		{"doubles as integers", []string{"1.0", "2.0E7", "0.5"}, columnV[int32](2e7, 1, 0), []float64{1, 0, 3}},
		{"doubles as floats", []string{"0.1", "2.0"}, columnV[float32](2, 0.1), []float64{1, 0}},
		{"floats as doubles", []string{"0.1", "2.0"}, columnV(0.1, float64(float32(0.1)), 0.1000001), []float64{0, 0, 2}},
		{"a float beside its widened value", []string{"0.1", "0.10000000149011612"}, columnV(float64(float32(0.1)), 0.1), []float64{1, 0}},
		{"decimals as doubles", []string{"1.50", "20.00"}, columnV(20, 1.5), []float64{1, 0}},
		{"doubles as decimals", []string{"1.5", "20.0"}, decimalColumn(t, "20", "1.5", "2"), []float64{1, 0, 2}},
		{"long decimals are not rounded", []string{"12345678901234567890"}, decimalColumn(t, "12345678901234567890", "12345678901234567891"), []float64{0, 1}},
		{"text settles a value with two labels", []string{"1", "1.0"}, columnV(1.0), []float64{1}},
		{"text settles it for integers too", []string{"1.0", "1"}, columnV(1), []float64{1}},
	} {
		t.Run(c.reason, func(t *testing.T) { check.Equal(t, outValues[float64](check.Must(serve(c.labels, c.df))), c.want) })
	}
	check.Error(t, check.Err(serve([]string{"9007199254740993"}, columnV(9007199254740993.0))), "cannot tell apart")
	check.Error(t, check.Err(serve([]string{"16777217"}, columnV[float32](16777216))), "cannot tell apart")

	// The engine widens a float to the double of the fit before the stage sees it.
	check.Equal(t, outValues[float64](numRun(t, labelIndexer, columnV(0.1, 0.2), columnV[float32](0.2))), []float64{1})
}

func TestStringIndexerWithoutTheLabelColumn(t *testing.T) {
	city, label := frame.Col("city", []string{"Oslo", "Rome"}), frame.Col("label", []string{"no", "yes"})
	for _, invalid := range []string{"error", "skip", "keep"} {
		stage := feature.StringIndexer.With(feature.HandleInvalid.To(invalid))
		for _, p := range []*pipeline.Pipeline{
			pipeline.New(stage.WithInputCol("label").WithOutputCol("y"), stage.WithInputCol("city").WithOutputCol("out")),
			pipeline.New(stage.WithInputCols("label", "city").WithOutputCols("y", "out")),
		} {
			model := check.Must(p.Fit(t.Context(), tableOf(city, label)))
			out := check.Must(model.Transform(t.Context(), tableOf(city), pipeline.Select("out")))
			check.Equal(t, outValues[float64](out), []float64{0, 1})

			_, err := model.Transform(t.Context(), tableOf(label), pipeline.Select("out"))
			check.Error(t, err, `no column "city"`)
			check.Equal(t, errors.Is(err, types.ErrNoColumn), true)
		}
	}
}

func TestStringIndexerOfALabelThatIsComputedFromAMissingColumn(t *testing.T) {
	trained := pipeline.NewTransformer(func(b *pipeline.Binder) (pipeline.Kernel, error) {
		b.TrainingOnly("y")
		return func(*pipeline.Chunk) error { return nil }, nil
	})
	model := check.Must(pipeline.New(
		feature.IndexToString.WithInputCol("v").WithOutputCol("label").With(feature.Labels.To([]string{"no", "yes"})),
		labelIndexer.WithInputCol("label").WithOutputCol("y").With(skipInvalid),
		trained).Fit(t.Context(), columnV(0, 1)))
	out := check.Must(model.Transform(t.Context(), tableOf(frame.Col("age", []int{30}))))
	check.Equal(t, out.Schema().Names(), []string{"age"})
}

func TestStringIndexerRefusesInconsistentState(t *testing.T) {
	check.Error(t, check.Err(labelIndexer.FromState(feature.StringIndexerState{Labels: [][]string{{"a", "a"}}})), "not distinct")
	check.Error(t, check.Err(labelIndexer.FromState(feature.StringIndexerState{})), "state is for 0")
}
