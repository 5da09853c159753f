package pipeline_test

import (
	"errors"
	"testing"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
	"github.com/stagecraft/stagecraft/unary"
)

type boxOf[T any] struct{ B T }

func readerOf(name string) *pipeline.Pipeline {
	return pipeline.New(unary.New(types.Double, func(x float64) float64 { return x }).WithInputCol(name).WithOutputCol("y"))
}

func TestNamesInBackticksAndFields(t *testing.T) {
	boxes := frame.Col("a", []boxOf[float64]{{1}})
	for _, c := range []struct {
		name, input string
		other       frame.Series
		want        float64
	}{
		{"a.b", "a", frame.Col("z", []float64{2}), 1},
		{"`A`.`b`", "a", frame.Col("a.b", []float64{2}), 1},
		{"a.b", "a.b", frame.Col("a.b", []float64{2}), 2},
		{"`a.b`", "a.b", frame.Col("a.b", []float64{2}), 2},
		{"`a`.b", "`a`.b", frame.Col("`a`.b", []float64{2}), 2},
		{"`x``y`", "x`y", frame.Col("x`y", []float64{2}), 2},
	} {
		df := check.Must(frame.New(boxes, c.other))
		model := check.Must(readerOf(c.name).Fit(t.Context(), df))
		check.Equal(t, model.Inputs().Names(), []string{c.input})
		check.Equal(t, check.Must(frame.Values[float64](check.Must(model.Transform(t.Context(), df)), "y")), []float64{c.want})
	}
	for _, name := range []string{"a.c", "a.b.c", "a.", "`a", "`a`b", "q.b"} {
		_, err := readerOf(name).Fit(t.Context(), check.Must(frame.New(boxes)))
		if !errors.Is(err, types.ErrNoColumn) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAFieldIsServedAsItWasFitted(t *testing.T) {
	model := check.Must(readerOf("a.b").Fit(t.Context(), check.Must(frame.New(frame.Col("a", []boxOf[float32]{{1}})))))
	served := check.Must(frame.New(frame.Col("a", []*boxOf[float64]{nil, {0.1}, nil}), frame.Col("a.b", []float64{7, 7, 7})))
	rounded := float64(float32(0.1))
	check.Equal(t, check.Must(frame.Values[*float64](check.Must(model.Transform(t.Context(), served)), "y")), []*float64{nil, &rounded, nil})

	type request struct{ A boxOf[float64] }
	type answer struct{ Y float64 }
	var got answer
	check.OK(t, check.Must(pipeline.NewRowFunc[request, answer](model)).Apply(&request{boxOf[float64]{0.1}}, &got))
	check.Equal(t, got.Y, rounded)
}
