package predict_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/predict"
	"github.com/stagecraft/stagecraft/types"
)

// plainWalk follows the rule in Node's doc.
func plainWalk(nodes []predict.Node, v types.Vector) float64 {
	n := nodes[0]
	for n.Left != 0 {
		x := v.At(n.Feature)
		left := x <= n.Threshold
		if n.Categories > 0 {
			left = len(n.LeftCategories) > n.Categories/2
			if x >= 0 && x < float64(n.Categories) && x == math.Floor(x) {
				left = slices.Contains(n.LeftCategories, int(x))
			}
		}
		if left {
			n = nodes[n.Left]
		} else {
			n = nodes[n.Right]
		}
	}
	return n.Value
}

// Sets of categories take masks. Without them, a few trees take dense vectors as they are, and many take their bins.
func TestTreesAgreeWithAPlainWalk(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, count := range []int{1, 1, 1, 2, 3, 40} {
		compareWithAPlainWalk(t, random, count, false)
		compareWithAPlainWalk(t, random, count, true)
	}
}

func compareWithAPlainWalk(t *testing.T, random *rand.Rand, count int, hasSets bool) {
	const size = 6
	values := []float64{nan, -nan, inf, -inf, 0, math.Copysign(0, -1), 5e-324, -1, -64, 0.5, 1, 2, 3, 63, 64, 65, 128, 149, 150, 1e30}
	pick := func() float64 { return values[random.IntN(len(values))] }
	forest := predict.Forest{Features: size}
	for range count {
		forest.Trees = append(forest.Trees, growTree(random.IntN(10), func(n *predict.Node, isLeaf bool) {
			n.Value, n.Feature, n.Threshold = float64(random.IntN(1000)), random.IntN(size), pick()
			if hasSets && !isLeaf && random.IntN(2) == 0 {
				n.Categories = []int{2, 3, 4, 64, 65, 150}[random.IntN(6)]
				n.LeftCategories = random.Perm(n.Categories)[:random.IntN(n.Categories+1)]
			}
		}))
	}
	vectors, want := make([]types.Vector, 2000), make([]float64, 2000)
	for i := range vectors {
		v := types.Vector{Size: size}
		for slot := range size {
			if i%2 == 0 || random.IntN(2) == 0 {
				v.Indices, v.Values = append(v.Indices, int32(slot)), append(v.Values, pick())
			}
		}
		vectors[i] = v
		for _, tree := range forest.Trees {
			want[i] += plainWalk(tree.Nodes, v)
		}
	}
	model := check.Must(predict.GBTRegressor.FromState(forest))
	check.Equal(t, predictions(t, model, vectors...), want)
	for i, v := range vectors { // only dense rows walk together
		vectors[i] = types.Dense(v.AppendDense(nil)...)
	}
	check.Equal(t, predictions(t, model, vectors...), want)
}

func TestASplitWithNoCategoriesOnOneSideMakesNoTest(t *testing.T) {
	tree := predict.Tree{Nodes: []predict.Node{{Categories: 3, Left: 1, Right: 2}, {Value: 1}, {Value: 2}}}
	model := check.Must(predict.DecisionTreeRegressor.FromState(predict.Forest{Features: 1, Trees: []predict.Tree{tree}}))
	check.Equal(t, predictions(t, model, types.Dense(0), types.Dense(nan)), []float64{2, 2})
	check.Equal(t, predictions(t, model, types.Sparse(1, nil, nil)), []float64{2})
}

func TestLeavesCountFromTheLeft(t *testing.T) {
	tree := predict.Tree{Nodes: []predict.Node{{Left: 2, Right: 1}, {}, {Threshold: -1, Left: 4, Right: 3}, {}, {}}}
	model := check.Must(predict.RandomForestRegressor.With(predict.LeafCol.To("leaves")).FromState(
		predict.Forest{Features: 1, Trees: []predict.Tree{tree, tree}}))
	out := score(t, model, types.Dense(-1), types.Dense(0), types.Dense(1))
	check.Equal(t, check.Must(frame.Values[types.Vector](out, "leaves")), []types.Vector{types.Dense(0, 0), types.Dense(1, 1), types.Dense(2, 2)})
}

func TestTreeOverTheLargestVectorCostsItsEntries(t *testing.T) {
	const last = types.MaxVectorSize - 1
	model := check.Must(predict.DecisionTreeRegressor.FromState(predict.Forest{Features: last + 1, Trees: []predict.Tree{
		{Nodes: []predict.Node{{Feature: last, Left: 1, Right: 2}, {Value: 1}, {Value: 2}}}}}))
	check.Equal(t, predictions(t, model, types.Sparse(last+1, []int32{last}, []float64{1}), types.Sparse(last+1, nil, nil)), []float64{2, 1})
}

func TestDepthIsLimited(t *testing.T) {
	var nodes []predict.Node
	for i := range 101 {
		nodes = append(nodes, predict.Node{Left: 2*i + 1, Right: 2*i + 2}, predict.Node{})
	}
	_, err := predict.DecisionTreeRegressor.FromState(predict.Forest{Features: 1, Trees: []predict.Tree{{Nodes: append(nodes, predict.Node{})}}})
	check.Error(t, err, "more than 100 splits deep")
}

func TestALeafWithoutCountsAddsNothing(t *testing.T) {
	leaf := func(counts ...float64) predict.Tree { return predict.Tree{Nodes: []predict.Node{{Counts: counts}}} }
	model := check.Must(predict.RandomForestClassifier.FromState(
		predict.Forest{Features: 1, Classes: 2, Trees: []predict.Tree{leaf(0, 0), leaf(1, 3)}}))
	near(t, score(t, model, types.Dense(0)), "probability", 0.25, 0.75)
}

// So many features leave a step too few bits to count the thresholds of feature 0 in one go.
func TestManyFeaturesBesideOneWithManyThresholds(t *testing.T) {
	const size = 40_000
	forest := predict.Forest{Features: size}
	stump := func(feature int, threshold float64) predict.Tree {
		return predict.Tree{Weight: 1, Nodes: []predict.Node{{Feature: feature, Threshold: threshold, Left: 1, Right: 2}, {}, {Value: 1}}}
	}
	for i := range size {
		forest.Trees = append(forest.Trees, stump(0, float64(i)), stump(i, inf))
	}
	want := []float64{0, 1, 32_766, 32_767, 32_768, 39_999, size}
	var vectors []types.Vector
	for _, x := range want { // a whole number is above as many thresholds
		vectors = append(vectors, types.Sparse(size, []int32{0}, []float64{x}))
	}
	check.Equal(t, predictions(t, check.Must(predict.GBTRegressor.FromState(forest)), vectors...), want)
}
