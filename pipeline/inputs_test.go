package pipeline_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// describe tells what its kernel sees of the column x.
var describe = pipeline.NewTransformer(func(b *pipeline.Binder) (pipeline.Kernel, error) {
	b.Input("x", nil)
	b.Output(types.Field{Name: "seen", Type: types.String})
	return func(c *pipeline.Chunk) error {
		for row := range c.Len {
			c.Out[0].AppendText(fmt.Sprintf("%s %s", c.In[0].Type(), colbuf.Of(c.In[0]).AppendFormat(nil, row, 100)))
		}
		return nil
	}, nil
})

func one[T any](value T) *frame.Frame { return check.Must(frame.New(frame.Col("x", []T{value}))) }

func fittedOn(t *testing.T, typeName string, stages ...pipeline.Stage) *pipeline.Model {
	schema := check.Must(types.NewSchema(types.Field{Name: "x", Type: check.Must(types.Parse(typeName))}))
	return check.Must(pipeline.New(stages...).Fit(t.Context(), check.Must(frame.FromBatches(schema))))
}

func TestAKernelSeesTheFittedTypeOrTheRowFails(t *testing.T) {
	noon := time.Date(2025, 4, 1, 12, 0, 0, 0, time.UTC)
	const misfit = "cannot hold this value"
	for _, c := range []struct {
		fitted      string
		served      *frame.Frame
		want, fault string
	}{
		{"int64", one(7.0), "int64 7", ""},
		{"int64", one(2.5), "", misfit},
		{"int64", one(math.NaN()), "", misfit},
		{"int64", one(uint64(1 << 63)), "", misfit},
		{"int64", one("-12"), "int64 -12", ""},
		{"int8", one(-128), "int8 -128", ""},
		{"int8", one(128), "", misfit},
		{"uint64", one(-1), "", misfit},
		{"int32", one[*int](nil), "int32 NULL", ""},
		{"float", one(0.3), "float 0.3", ""},
		{"float", one(1e300), "", misfit},
		{"float", one(1<<24 + 1), "", misfit},
		{"double", one(1 << 53), "double 9007199254740992.0", ""},
		{"double", one(1<<53 + 1), "", misfit},
		{"double", one("1,5"), "", misfit},
		{"decimal(5,2)", one(4.2), "decimal(5,2) 4.20", ""},
		{"decimal(5,2)", one(4.205), "", misfit},
		{"boolean", one(0), "boolean false", ""},
		{"boolean", one(2), "", misfit},
		{"string", one(75011), "string 75011", ""},
		{"string", one(7.0), "", `column "x" is double, but the model was fitted on string`},
		{"date", one(noon.Truncate(24 * time.Hour)), "date 2025-04-01", ""},
		{"date", one(noon), "", "it has a time of day"},
		{"date", one(noon.Truncate(24 * time.Hour).In(time.FixedZone("", -5*3600))), "", "times with a zone"},
		{"timestamp_ntz", one(noon), "timestamp 2025-04-01T12:00:00Z", ""},
		{"timestamp_ntz", one(noon.In(time.FixedZone("", 3600))), "", "times with a zone"},
		{"timestamp", check.Must(frame.New(frame.ColOf("x", types.ClockTime, []time.Time{noon}))), "", "times without a zone"},
		{"int64", one(time.Second), "", "is duration"},
		{"array<int32>", one([]*int64{new(int64(4)), nil}), "array<int32> [4, NULL]", ""},
		{"array<int32>", one([]int64{1 << 40}), "", misfit},
		{"map<string,float>", one(map[int]float64{1: 0.1}), "map<string,float> {1 -> 0.1}", ""},
		{"struct<a:int8>", one(struct{ B, A int }{1, 2}), "struct<a:int8> {2}", ""},
		{"vector", one([]int{1, 2}), "vector [1.0,2.0]", ""},
	} {
		t.Run(c.fitted, func(t *testing.T) {
			out, err := fittedOn(t, c.fitted, describe).Transform(t.Context(), c.served)
			if c.fault != "" {
				check.Error(t, err, c.fault, `"x"`)
				return
			}
			check.OK(t, err)
			check.Equal(t, check.Must(frame.Values[string](out, "seen")), []string{c.want})
			check.Equal(t, check.Must(out.Select("x")).String(), c.served.String())
		})
	}
}

func TestAFractionEntersWholeNumbersOnlyIfAllReadersTakeDoubles(t *testing.T) {
	twice := double.WithInputCol("x").WithOutputCol("y")
	check.Equal(t, doubles(check.Must(fittedOn(t, "int64", twice).Transform(t.Context(), one(2.5))), "y"), []float64{5})
	check.Error(t, check.Err(fittedOn(t, "int64", twice, describe).Transform(t.Context(), one(2.5), pipeline.Select("y"))), "cannot hold this value")
}

func TestARowTakesTheClockTimeOfItsOwnLocation(t *testing.T) {
	type in struct{ X time.Time }
	var result struct{ Seen string }
	f := check.Must(pipeline.NewRowFunc[in, struct{ Seen string }](fittedOn(t, "timestamp_ntz", describe)))
	check.OK(t, f.Apply(&in{time.Date(2025, 4, 1, 10, 0, 0, 0, time.FixedZone("", 9*3600))}, &result))
	check.Equal(t, result.Seen, "timestamp 2025-04-01T10:00:00Z")
}

func TestAColumnIsNeverFilledFromItsTwinInAnotherCase(t *testing.T) {
	twins := check.Must(frame.New(frame.Col("X", []float64{1}), frame.Col("x", []float64{2})))
	onUpper := double.WithInputCol("X")
	check.Error(t, check.Err(check.Must(pipeline.New(onUpper).Fit(t.Context(), twins)).Transform(t.Context(), one(2.0))), `"x" was another column at the fit`)
	check.OK(t, check.Err(check.Must(pipeline.New(onUpper).Fit(t.Context(), check.Must(twins.Select("X")))).Transform(t.Context(), one(2.0))))
}

func TestFramesWithEqualSchemasShareABinding(t *testing.T) {
	binds := 0
	model := pipeline.NewModel(pipeline.NewTransformer(func(b *pipeline.Binder) (pipeline.Kernel, error) {
		binds++
		return describe.Bind(b)
	}))
	for _, df := range []*frame.Frame{one(1), one(2), one(3), one("a")} {
		check.Must(model.Transform(t.Context(), df))
	}
	check.Equal(t, binds, 2)
}

func TestTheNotationOfAFitHoldsForTypedColumnsToo(t *testing.T) {
	notation := &types.Notation{Decimal: ",", Thousands: ".", Nulls: []string{"-0,5", "?"}}
	schema := check.Must(types.NewSchema(types.Field{Name: "x", Type: types.Double, Notation: notation}))
	model := check.Must(pipeline.New(describe).Fit(t.Context(), check.Must(frame.FromBatches(schema))))
	for df, want := range map[*frame.Frame]string{one(-0.5): "NULL", one(float32(-0.5)): "NULL", one(0.5): "0.5", one(" ?"): "NULL", one("4.750"): "4750.0"} {
		check.Equal(t, check.Must(frame.Values[string](check.Must(model.Transform(t.Context(), df)), "seen")), []string{"double " + want})
	}
}
