package predict_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// cells returns the rows of a column of doubles, integers or vectors.
func cells(df *frame.Frame, field types.Field) (rows [][]float64) {
	if field.Type.Equal(types.VectorType) {
		for _, v := range check.Must(frame.Values[types.Vector](df, field.Name)) {
			rows = append(rows, v.Values)
		}
		return rows
	}
	for _, x := range check.Must(frame.Values[float64](df, field.Name)) {
		rows = append(rows, []float64{x})
	}
	return rows
}

func TestEachOutputOfABatchIsThatOfItsRowsAlone(t *testing.T) {
	const size = 5
	random := rand.New(rand.NewPCG(5, 6))
	vectors := make([]types.Vector, 71) // a whole batch, and part of one
	for i := range vectors {
		vectors[i] = types.Dense(make([]float64, size)...)
		for range size { // zeros and ones suit every model
			vectors[i].Values[random.IntN(size)] = 1
		}
	}
	for name, model := range randomModels(size) {
		t.Run(name, func(t *testing.T) {
			var alone []*frame.Frame
			for _, v := range vectors {
				alone = append(alone, score(t, model, v))
			}
			for _, field := range alone[0].Schema().Fields() {
				var want [][]float64
				for _, row := range alone {
					want = append(want, cells(row, field)...)
				}
				got := check.Must(pipeline.NewModel(model).Transform(t.Context(), features(vectors...), pipeline.Select(field.Name)))
				check.Equal(t, cells(got, field), want)
			}
		})
	}
}
