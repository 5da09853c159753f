package feature_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/pipeline"
)

func BenchmarkExpr(b *testing.B) {
	type row struct {
		A, B, C float64
		Gaps    *float64
	}
	rows := make([]row, 1_000_000)
	for i := range rows {
		rows[i] = row{4 * rand.Float64(), 4 * rand.Float64(), 4 * rand.Float64(), nil}
		if rand.N(20) > 0 {
			rows[i].Gaps = &rows[i].A
		}
	}
	table := check.Must(frame.FromStructs(rows))
	for name, text := range map[string]string{
		"ratio":      "a / (b + 0.1)",
		"polynomial": "a * b + c * c * 0.5 - a / 3",
		"case":       "CASE WHEN a > 2 AND b < 3 THEN a * b WHEN c > 2.5 THEN c ELSE 0 END",
		"nulls":      "sqrt(abs(coalesce(gaps, 50) - c))",
	} {
		model := pipeline.NewModel(exprOf(text))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				check.Must(model.Transform(b.Context(), table, pipeline.Select("y"), pipeline.Workers(1)))
			}
		})
	}
}
