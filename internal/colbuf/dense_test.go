package colbuf_test

import (
	"testing"

	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

func TestDenseNeedsOneSizeAndEveryValue(t *testing.T) {
	for reason, c := range map[string]struct {
		rows []types.Vector
		want []float64
	}{
		"dense rows":                  {[]types.Vector{types.Dense(1, 2), types.Dense(3, 4)}, []float64{1, 2, 3, 4}},
		"no rows":                     {},
		"empty vectors":               {rows: []types.Vector{types.Dense()}},
		"a sparse row":                {rows: []types.Vector{types.Dense(1, 2), types.Sparse(2, nil, nil)}},
		"sizes that only average out": {rows: []types.Vector{types.Dense(1, 2), types.Dense(3), types.Dense(4, 5, 6)}},
	} {
		t.Run(reason, func(t *testing.T) {
			vectors := colbuf.New(types.VectorType)
			for _, v := range c.rows {
				vectors.AppendVector(v)
			}
			values, _, ok := vectors.Dense()
			check.Equal(t, values, c.want)
			check.Equal(t, ok, c.want != nil)
		})
	}
}
