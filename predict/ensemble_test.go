package predict_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/predict"
	"github.com/stagecraft/stagecraft/types"
)

// plainLeaf follows the rules in the docs of Ensemble and EnsembleTree.
func plainLeaf(e predict.Ensemble, tree predict.EnsembleTree, v types.Vector) float64 {
	id := 0
	for tree.Left[id] != -1 {
		x := v.At(tree.Feature[id])
		isMissing := math.IsNaN(x) || e.ZeroIsMissing && x == 0 || e.MissingValue != nil && float32(x) == float32(*e.MissingValue)
		if e.Float32Inputs {
			x = float64(float32(x))
		}
		left := x <= tree.Threshold[id]
		if categories, ok := tree.Categories[id]; ok {
			whole := math.Floor(x)
			if e.TruncateCategories {
				whole = math.Trunc(x)
			}
			left = slices.ContainsFunc(categories, func(category int) bool { return float64(category) == whole })
		}
		if isMissing {
			left = tree.MissingLeft[id]
		}
		if left {
			id = tree.Left[id]
		} else {
			id = tree.Right[id]
		}
	}
	return tree.Value[id]
}

// lopsidedTree returns a random tree that mostly grows at its newest leaves, and so is deep.
func lopsidedTree(random *rand.Rand, size int, pick func() float64) predict.EnsembleTree {
	count := 1 + 2*random.IntN(40)
	tree := predict.EnsembleTree{Left: slices.Repeat([]int{-1}, count), Right: make([]int, count), Categories: map[int][]int{}}
	for range count {
		tree.Feature = append(tree.Feature, random.IntN(size))
		tree.Threshold = append(tree.Threshold, pick())
		tree.Value = append(tree.Value, float64(random.IntN(1000)))
		tree.MissingLeft = append(tree.MissingLeft, random.IntN(2) == 0)
	}
	for next := 1; next < count; {
		id := max(0, next-1-random.IntN(3))
		if tree.Left[id] != -1 {
			continue
		}
		tree.Left[id], tree.Right[id] = next, next+1
		next += 2
		if random.IntN(4) == 0 {
			tree.Categories[id] = random.Perm(6)[:random.IntN(6)]
		}
	}
	return tree
}

func TestEnsemblesAgreeWithAPlainWalk(t *testing.T) {
	const size = 3
	random := rand.New(rand.NewPCG(1, 2))
	finite := []float64{0, math.Copysign(0, -1), 1e-50, -1e-50, -0.5, -1, 0.1, float64(float32(0.1)), 1, 1 + 0x1p-24, 1 + 0x3p-24, 3 - 1e-12, 5}
	extreme := append([]float64{nan, inf, -inf, math.MaxFloat32, 0x1p128 - 0x1p103, -1e300}, finite...)
	for round := range 120 {
		pick := func(values []float64) float64 {
			if random.IntN(2) == 0 {
				return float64(random.IntN(100)-30) / 10
			}
			return values[random.IntN(len(values))]
		}
		thresholds := [][]float64{finite, extreme}[round%2] // only finite ones are divided into cells
		e := predict.Ensemble{Features: size, Base: []float64{0}, Float32Inputs: random.IntN(2) == 0, TruncateCategories: random.IntN(2) == 0}
		switch random.IntN(3) {
		case 0:
			e.ZeroIsMissing = true
		case 1:
			e.MissingValue = new(pick(extreme))
		}
		for range 1 + random.IntN(12) {
			e.Trees = append(e.Trees, lopsidedTree(random, size, func() float64 { return pick(thresholds) }))
		}
		var dense, sparse []types.Vector
		want := make([]float64, 75)
		for row := range want {
			v := types.Dense(pick(extreme), pick(extreme), 0)
			dense = append(dense, v)
			sparse = append(sparse, types.Sparse(size, []int32{0, 1}, v.Values[:2]))
			for _, tree := range e.Trees {
				want[row] += plainLeaf(e, tree, v)
			}
		}
		model := check.Must(predict.TreeEnsemble.FromState(e))
		check.Equal(t, predictions(t, model, dense...), want)
		check.Equal(t, predictions(t, model, sparse...), want)
	}
}

func TestAForestOfSharesIsAveraged(t *testing.T) {
	model := check.Must(predict.TreeEnsemble.Restore([]byte(`{
		"features": 1, "classes": 2, "link": "identity", "divisor": 2, "decision": "probability", "base": [0, 0], "vectorLeaves": true,
		"trees": [
			{"left": [-1], "right": [-1], "feature": [0], "threshold": [0], "value": [0.5, 0.5]},
			{"left": [1, -1, -1], "right": [2, -1, -1], "feature": [0, 0, 0], "threshold": [3, 0, 0], "value": [0, 0, 1, 0, 0, 1]}]}`)))
	out := score(t, model, types.Dense(4))
	near(t, out, "rawPrediction", 0.5, 1.5)
	near(t, out, "probability", 0.25, 0.75)
}

func binary(decision string, settings ...params.Setting) (*pipeline.Fitted[predict.Equations], error) {
	head := predict.Head{Classes: 2, Link: "sigmoid", Decision: decision, RefuseNaN: true}
	return predict.LinearModel.With(settings...).FromState(predict.Equations{Head: head, Linear: line(0, 1)})
}

func TestDecisionsDifferNearZero(t *testing.T) {
	for decision, want := range map[string][]float64{"probability": {0, 0, 0, 1}, "score": {0, 0, 1, 1}, "nonNegative": {0, 1, 1, 1}} {
		got := predictions(t, check.Must(binary(decision)), types.Dense(-5e-324), types.Dense(0), types.Dense(1e-30), types.Dense(1))
		check.Equal(t, got, want)
	}
}

func TestSigmoidSharesSumToOne(t *testing.T) {
	model := check.Must(predict.LinearModel.FromState(predict.Equations{
		Classes: 2, Link: "sigmoidShares", Decision: "score",
		Coefficients: [][]float64{{0}, {1}}, Intercepts: []float64{0, 0},
	}))
	near(t, score(t, model, types.Dense(math.Log(3))), "probability", 0.4, 0.6)
}

func labelsOf[T any](t *testing.T, labelType string, labels ...string) []T {
	model := check.Must(binary("score", predict.ClassLabels.To(labels), predict.LabelType.To(labelType)))
	return check.Must(frame.Values[T](score(t, model, types.Dense(1), types.Dense(-1)), "prediction"))
}

func TestClassLabelsArePredicted(t *testing.T) {
	check.Equal(t, labelsOf[string](t, "string", "no", "yes"), []string{"yes", "no"})
	check.Equal(t, labelsOf[int64](t, "int64", "-1", "9007199254740993"), []int64{1<<53 + 1, -1})
	check.Equal(t, labelsOf[float64](t, "double", "2.0", "4.0"), []float64{4, 2})
	check.Equal(t, labelsOf[bool](t, "boolean", "false", "true"), []bool{true, false})
	check.Error(t, check.Err(binary("score", predict.ClassLabels.To([]string{"a"}))), "1 class labels and 2 classes")
	check.Error(t, check.Err(binary("score", predict.ClassLabels.To([]string{"a", "1"}), predict.LabelType.To("int64"))), `"a" is not of type int64`)
}

func TestNaNCanBeRefused(t *testing.T) {
	check.Error(t, check.Err(check.Must(binary("score")).Transform(t.Context(), features(types.Dense(1), types.Dense(nan)))), "row 2", "is NaN")
}

func TestAnEnsembleIsTrainedElsewhere(t *testing.T) {
	_, err := predict.TreeEnsemble.Fit(t.Context(), features(types.Dense(1)))
	check.Error(t, err, "train with XGBoost")
	check.Equal(t, errors.Is(err, errors.ErrUnsupported), true)
}

func TestInconsistentEnsemblesAreRefused(t *testing.T) {
	const leaf = `"left":[-1],"right":[-1],"feature":[0],"threshold":[0],"value":[0]`
	for fields, want := range map[string]string{
		`"link":"cube"`:                                    `link "cube" is not known`,
		`"classes":3`:                                      "1 scores for 3 classes",
		`"classes":2`:                                      `the decision is ""`,
		`"classes":2,"decision":"probability"`:             `the decision is "probability"`,
		`"featureNames":["a"]`:                             "1 names for 2 features",
		`"zeroIsMissing":true,"missingValue":1`:            "both zeroIsMissing and missingValue",
		`"codings":[{"feature":2}]`:                        "coding of feature 2",
		`"trees":[{"left":[-1]}]`:                          "an entry for each of its 1 nodes",
		`"trees":[{}]`:                                     "lacks node 0",
		`"trees":[{"categories":{"0":[-1]},` + leaf + `}]`: "category that is out of range",
		`"trees":[{"lines":{"0":{"features":[2],"coefficients":[1]}},` + leaf + `}]`: "linear leaf does not fit",
	} {
		check.Error(t, check.Err(predict.TreeEnsemble.Restore([]byte(`{"features":2,"base":[0],`+fields+`}`))), want)
	}
}
