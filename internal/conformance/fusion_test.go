package conformance

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stagecraft/stagecraft/feature"
	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
	"github.com/stagecraft/stagecraft/unary"
)

type fusedRow struct {
	A, B  *float64
	Count int32
	City  *string
	Kind  string
}

// fusedRows returns rows of which about the share odd have each sort of value that is not ordinary.
func fusedRows(random *rand.Rand, n int, odd float64) []fusedRow {
	number := func() *float64 {
		if random.Float64() < odd {
			return []*float64{nil, new(math.NaN()), new(0.0), new(math.Copysign(0, -1)), new(math.Inf(1)), new(13.0)}[random.IntN(6)]
		}
		return new(random.NormFloat64())
	}
	rows := make([]fusedRow, n)
	for i := range rows {
		rows[i] = fusedRow{number(), number(), random.Int32N(3), new(fmt.Sprint("a city ", random.IntN(12))), "xy"[random.IntN(2):]}
		if random.Float64() < odd {
			rows[i].City = []*string{nil, new("unseen")}[random.IntN(2)]
		}
	}
	return rows
}

// fusiblePipeline returns a random choice of the stages that have rules, which ends in "features".
func fusiblePipeline(random *rand.Rand) *pipeline.Pipeline {
	flip := func() bool { return random.IntN(2) == 0 }
	invalid := func(choices ...string) params.Setting {
		return feature.HandleInvalid.To(choices[random.IntN(len(choices))])
	}
	var stages []pipeline.Stage
	maybe := func(stage pipeline.Stage) {
		if flip() {
			stages = append(stages, stage)
		}
	}
	maybe(unary.New(types.Double, func(x float64) float64 { return x + float64(1/(int(x)-13)) }).WithInputCol("A").WithOutputCol("A"))
	maybe(feature.Imputer.WithInputCols("A", "B").WithOutputCols("A", "B"))
	maybe(feature.Bucketizer.WithInputCol("B").WithOutputCol("B").With(feature.Splits.To([]float64{-9, 0, 1, 9}), invalid("error", "skip", "keep")))
	maybe(unary.New(types.Double, math.Abs).WithInputCol("B").WithOutputCol("B"))
	stages = append(stages, feature.VectorAssembler.WithInputCols("A", "B", "Count").WithOutputCol("v").With(invalid("error", "skip", "keep")))
	maybe(feature.StandardScaler.WithInputCol("v").WithOutputCol("v").With(feature.WithMean.To(flip())))
	maybe(feature.MaxAbsScaler.WithInputCol("v").WithOutputCol("v"))
	stages = append(stages, feature.StringIndexer.WithInputCols("City", "Kind").WithOutputCols("city_i", "kind_i").With(invalid("error", "skip", "keep")))
	maybe(feature.OneHotEncoder.WithInputCols("city_i", "kind_i").WithOutputCols("city_i", "kind_i").With(feature.DropLast.To(flip())))
	maybe(feature.OneHotEncoder.WithInputCol("Count").WithOutputCol("Count").With(invalid("error", "keep")))
	return pipeline.New(append(stages,
		feature.VectorAssembler.WithInputCols("city_i", "v", "kind_i", "Count").WithOutputCol("features").With(invalid("error", "skip", "keep")))...)
}

// unfused is a stage whose kernel is wrapped, and so is not described by any rule.
type unfused struct{ pipeline.Transformer }

func (u unfused) Bind(b *pipeline.Binder) (pipeline.Kernel, error) {
	kernel, err := u.Transformer.Bind(b)
	return func(c *pipeline.Chunk) error { return kernel(c) }, err
}

func TestFusedAndUnfusedRunsAgree(t *testing.T) {
	type result struct{ Features types.Vector }
	outcomes := map[string]int{}
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 3))
		fused := check.Must(fusiblePipeline(random).Fit(t.Context(), check.Must(frame.FromStructs(fusedRows(random, 200, 0)))))
		stages := fused.Stages()
		for i, stage := range stages {
			stages[i] = unfused{stage.(pipeline.Transformer)}
		}
		plain := pipeline.NewModel(stages...).WithInputs(fused.Inputs())

		rows := fusedRows(random, 600, []float64{0, 0.001, 0.05}[seed%3])
		df := check.Must(frame.FromStructs(rows))
		outcome := func(model *pipeline.Model) string {
			out, err := model.Transform(t.Context(), df, pipeline.Select("features"))
			if err != nil {
				return err.Error()
			}
			return asJSON(t, out)
		}
		if outcome(fused) != outcome(plain) {
			t.Fatalf("seed %d: a frame gives\n%.500s\nwant\n%.500s", seed, outcome(fused), outcome(plain))
		}

		fusedRow, plainRow := check.Must(pipeline.NewRowFunc[fusedRow, result](fused)), check.Must(pipeline.NewRowFunc[fusedRow, result](plain))
		var got, want result
		for i := range rows[:100] {
			gotErr, wantErr := fusedRow.Apply(&rows[i], &got), plainRow.Apply(&rows[i], &want)
			if fmt.Sprint(gotErr) != fmt.Sprint(wantErr) || wantErr == nil && fmt.Sprint(got) != fmt.Sprint(want) {
				t.Fatalf("seed %d, row %d: got %v, %v; want %v, %v", seed, i, got, gotErr, want, wantErr)
			}
			outcomes[fmt.Sprint(wantErr == nil && want.Features.IsDense(), wantErr == nil, errors.Is(wantErr, pipeline.ErrSkipped))]++
		}
	}
	check.Equal(t, len(outcomes), 4) // dense, sparse, dropped and failed rows were all compared
}
