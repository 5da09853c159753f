package predict_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/predict"
	"github.com/stagecraft/stagecraft/types"
)

// A layout is how many of a vector's slots are numbers, and how many more have so many categories each.
type layout struct {
	name                       string
	numbers, slots, categories int
	isSparse                   bool
}

func (l layout) forest(random *rand.Rand, trees, depth int) predict.Forest {
	forest := predict.Forest{Features: l.numbers + l.slots, Classes: 2}
	for range trees {
		forest.Trees = append(forest.Trees, growTree(depth, func(n *predict.Node, _ bool) {
			*n = predict.Node{Feature: random.IntN(l.numbers), Threshold: random.Float64(), Counts: []float64{1, random.Float64()}}
			if random.IntN(2) == 0 {
				n.Feature, n.Categories = l.numbers+random.IntN(l.slots), l.categories
				n.LeftCategories = random.Perm(l.categories)[:1+random.IntN(l.categories-1)]
			}
		}))
	}
	return forest
}

func (l layout) vector(random *rand.Rand) types.Vector {
	v := types.Vector{Size: l.numbers + l.slots}
	for slot := range v.Size {
		value := random.Float64()
		if slot >= l.numbers {
			value = float64(random.IntN(l.categories))
		}
		if !l.isSparse || slot < l.numbers || random.IntN(20) == 0 {
			v.Indices = append(v.Indices, int32(slot))
			v.Values = append(v.Values, value)
		}
	}
	return v
}

func BenchmarkCategoricalForests(b *testing.B) {
	for _, l := range []layout{{"oneHotDense", 6, 30, 2, false}, {"oneHotSparse", 6, 160, 2, true}, {"categories32", 6, 6, 32, false}} {
		for _, size := range []struct{ trees, depth int }{{1, 5}, {20, 5}, {100, 8}} {
			random := rand.New(rand.NewPCG(1, 2))
			model := pipeline.NewModel(check.Must(predict.RandomForestClassifier.FromState(l.forest(random, size.trees, size.depth))))
			rows := make([]types.Vector, 2048)
			for i := range rows {
				rows[i] = l.vector(random)
			}
			name := fmt.Sprintf("%s-%d", l.name, size.trees)
			b.Run(name+"/frame", func(b *testing.B) {
				df := features(rows...)
				for b.Loop() {
					check.Must(model.Transform(b.Context(), df, pipeline.Workers(1)))
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*df.Len()), "ns/row")
			})
			b.Run(name+"/row", func(b *testing.B) {
				f := check.Must(pipeline.NewRowFunc[featureRow, predictionRow](model))
				for i := 0; b.Loop(); i++ {
					check.Must(0, f.Apply(&featureRow{rows[i%len(rows)]}, new(predictionRow)))
				}
			})
		}
	}
}
