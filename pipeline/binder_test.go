package pipeline_test

import (
	"testing"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// declaring returns a stage that only makes a declaration about a column.
func declaring(declare func(*pipeline.Binder, string), name string) pipeline.Stage {
	return pipeline.NewTransformer(func(b *pipeline.Binder) (pipeline.Kernel, error) {
		declare(b, name)
		return func(*pipeline.Chunk) error { return nil }, nil
	})
}

func TestHiddenColumnComesOutOnlyIfSelected(t *testing.T) {
	model := pipeline.NewModel(
		double.WithInputCol("x").WithOutputCol("between"), double.WithInputCol("between").WithOutputCol("y"),
		declaring((*pipeline.Binder).Hide, "between"), declaring((*pipeline.Binder).Hide, "absent"))
	check.Equal(t, check.Must(model.Transform(t.Context(), counting(2))).Schema().Names(), []string{"x", "y"})
	check.Equal(t, doubles(check.Must(model.Transform(t.Context(), counting(2), pipeline.Select("between"))), "between"), []float64{0, 2})
}

func TestTrainingOnlyColumnMayLackItsSource(t *testing.T) {
	// filtered copies a column and drops the first row, as an indexer that skips unseen labels might.
	filtered := pipeline.NewTransformer(func(b *pipeline.Binder) (pipeline.Kernel, error) {
		b.Input("between", types.Double)
		b.Output(types.Field{Name: "label", Type: types.Double})
		b.MayDrop()
		return func(c *pipeline.Chunk) error {
			c.Drop(0)
			return colbuf.Of(c.Out[0]).AppendRows(colbuf.Of(c.In[0]), 0, c.Len)
		}, nil
	})
	model := pipeline.NewModel(double.WithInputCol("truth").WithOutputCol("between"), filtered,
		double.WithInputCol("x").WithOutputCol("y"), declaring((*pipeline.Binder).TrainingOnly, "label"))

	out := check.Must(model.Transform(t.Context(), counting(2)))
	check.Equal(t, out.Schema().Names(), []string{"x", "y"})
	check.Equal(t, doubles(out, "y"), []float64{0, 2})

	labelled := check.Must(frame.New(frame.Col("x", []float64{0, 1}), frame.Col("truth", []float64{3, 4})))
	check.Equal(t, doubles(check.Must(model.Transform(t.Context(), labelled)), "label"), []float64{8})

	extended := check.Must(pipeline.New(model, centre.WithInputCol("y").WithOutputCol("z")).Fit(t.Context(), counting(2)))
	check.OK(t, check.Err(extended.Wiring(extended.Inputs())))

	for reason, err := range map[string]error{
		"the label is selected": check.Err(model.Transform(t.Context(), counting(2), pipeline.Select("label"))),
		"a feature needs it":    check.Err(pipeline.NewModel(model, double.WithInputCol("between")).Transform(t.Context(), counting(2))),
		"a fit needs it":        check.Err(pipeline.New(model, centre.WithInputCol("label")).Fit(t.Context(), counting(2))),
	} {
		t.Run(reason, func(t *testing.T) { check.Error(t, err, `no column "truth"`) })
	}
}
