package main

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// timedRows is how many different rows a one-row figure is taken over.
const timedRows = 1024

type tabularRow struct {
	N0, N1, N2, N3, N4, N5 *float64
	C0, C1, C2, C3         string
}

// rowTimers has, for each list of input columns and their types, a timer with a struct of them.
var rowTimers = map[string]func(*pipeline.Model, *frame.Frame) (nanos, allocations float64){
	"x":           timeFrom[struct{ X float64 }],
	"gaps":        timeFrom[struct{ Gaps *float64 }],
	"index":       timeFrom[struct{ Index float64 }],
	"c":           timeFrom[struct{ C string }],
	"day":         timeFrom[struct{ Day string }],
	"date":        timeFrom[struct{ Date time.Time }],
	"text":        timeFrom[struct{ Text string }],
	"words":       timeFrom[struct{ Words string }],
	"array words": timeFrom[struct{ Words []string }],
	"v":           timeFrom[struct{ V types.Vector }],
	"tf":          timeFrom[struct{ TF types.Vector }],
	"x c": timeFrom[struct {
		X float64
		C string
	}],
	"x v": timeFrom[struct {
		X float64
		V types.Vector
	}],
	"n0 n1 n2 n3 n4 n5 c0 c1 c2 c3": timeFrom[tabularRow],
}

// timeRow times a RowFunc on each row of df in turn, if there is a struct for the model's inputs.
func timeRow(model *pipeline.Model, df *frame.Frame) (nanos, allocations float64, ok bool) {
	inputs := strings.Join(slices.DeleteFunc(model.Inputs().Names(), func(name string) bool { return name == "label" }), " ")
	if model.Inputs().Field(0).Type.Kind() == types.KindArray {
		inputs = "array " + inputs
	}
	timer, ok := rowTimers[inputs]
	if ok {
		nanos, allocations = timer(model, df)
	}
	return nanos, allocations, ok
}

func timeFrom[In any](model *pipeline.Model, df *frame.Frame) (nanos, allocations float64) {
	switch out := must(model.Stream(df, selectOut)).Schema().Field(0).Type; {
	case out.Equal(types.VectorType):
		return timeTo[In, types.Vector](model, df)
	case out.Equal(types.Array(types.VectorType)):
		return timeTo[In, []types.Vector](model, df)
	case out.Equal(types.Array(types.String)):
		return timeTo[In, []string](model, df)
	case out.Equal(types.String):
		return timeTo[In, string](model, df)
	case out.Equal(types.Bool):
		return timeTo[In, bool](model, df)
	case out.Equal(types.Date):
		return timeTo[In, time.Time](model, df)
	}
	return timeTo[In, float64](model, df)
}

func timeTo[In, Out any](model *pipeline.Model, df *frame.Frame) (nanos, allocations float64) {
	f := must(pipeline.NewRowFunc[In, struct{ Out Out }](model))
	rows := must(frame.Structs[In](df))
	var result struct{ Out Out }
	all := func() {
		for i := range rows {
			check(f.Apply(&rows[i], &result))
		}
	}
	return median(all) / float64(len(rows)), testing.AllocsPerRun(3, all) / float64(len(rows))
}
