//go:build !race

package feature_test

import (
	"testing"

	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/pipeline"
)

func TestOneRowOfANumericExpressionAllocatesNothing(t *testing.T) {
	for _, text := range []string{
		"fare / (km + 0.1)", "km * 0.5", "km / 7.0", "round(sqrt(abs(fare)), 2) + ln(km + 1)", "km % 2 + floor(fare)",
		"CASE WHEN km IN (1, 3) AND fare BETWEEN 1 AND 99 THEN exprtest.share(km) ELSE coalesce(try_divide(fare, km), 0) END",
	} {
		f := check.Must(pipeline.NewRowFunc[ride, struct{ Y float64 }](pipeline.NewModel(exprOf(text))))
		var result struct{ Y float64 }
		allocations := testing.AllocsPerRun(20, func() {
			for i := range rides {
				check.OK(t, f.Apply(&rides[i], &result))
			}
		})
		if allocations > 0 {
			t.Errorf("%s allocates %v times", text, allocations)
		}
	}
}
