package pipeline_test

import (
	"slices"
	"testing"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/pipeline"
)

func TestDroppedRowsAreCountedByStage(t *testing.T) {
	x := dropMultiples.WithInputCol("x")
	p := pipeline.New(x, centre.WithInputCol("x").WithOutputCol("a"), x.With(divisor.To(3)),
		centre.WithInputCol("x").WithOutputCol("b"))
	var reports []pipeline.Drops
	count := pipeline.OnDrops(func(d pipeline.Drops) { reports = append(reports, d) })
	by := func(position int, rows int64) pipeline.StageDrop {
		return pipeline.StageDrop{Position: position, Stage: "dropMultiples", Rows: rows}
	}
	for _, n := range []int64{30, 60_000} {
		all := []pipeline.StageDrop{by(1, n/2), by(3, n/6), by(5, n/15)}
		df := counting(int(n))
		reports = nil
		model := check.Must(p.Fit(t.Context(), df, count))
		model = pipeline.NewModel(model, x.With(divisor.To(5)))
		check.Equal(t, reports, []pipeline.Drops{{Read: n, Stages: all[:2]}})

		reports = nil
		result := check.Must(model.Transform(t.Context(), df, count))
		stream := check.Must(model.Stream(&spy{Frame: df, size: 1 + int(n/100)}, count))
		check.Must(frame.Collect(t.Context(), stream))
		check.Must(frame.Collect(t.Context(), stream))
		check.Equal(t, reports, slices.Repeat([]pipeline.Drops{{Read: n, Stages: all}}, 3))
		check.Equal(t, int64(result.Len()), n-reports[0].Total())
	}
}

func TestAFitOfSeveralPassesCountsARowOnce(t *testing.T) {
	p := pipeline.New(dropMultiples.WithInputCol("x"), double.WithInputCol("x").WithOutputCol("y"),
		centre.WithInputCol("x").WithOutputCol("a"), dropMultiples.WithInputCol("a").With(divisor.To(1000)), centre.WithInputCol("y"))
	var reports []string
	check.Must(p.Fit(t.Context(), counting(10), pipeline.OnDrops(func(d pipeline.Drops) { reports = append(reports, d.String()) })))
	check.Equal(t, reports, []string{"dropped 6 of 10 rows: 5 by stage 1 (dropMultiples), 1 by stage 4 (dropMultiples)"})
}
