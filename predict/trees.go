package predict

import (
	"fmt"
	"slices"

	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/predict/internal/scoring"
	"github.com/stagecraft/stagecraft/predict/internal/trees"
	"github.com/stagecraft/stagecraft/types"
)

var (
	// DecisionTreeClassifier scores each class with its count in the leaf that a vector reaches.
	DecisionTreeClassifier = stock.Register("DecisionTreeClassifier",
		stock.ScoreOnly(treeClassifier.bind, slices.Concat(probabilisticParams, treeParams)...))
	// DecisionTreeRegressor predicts the value of the leaf that a vector reaches.
	DecisionTreeRegressor = stock.Register("DecisionTreeRegressor",
		stock.ScoreOnly(treeRegressor.bind, slices.Concat(supervisedParams, []params.Decl{VarianceCol}, treeParams)...))
	// RandomForestClassifier scores each class with the sum of its shares of the leaves' counts.
	RandomForestClassifier = stock.Register("RandomForestClassifier",
		stock.ScoreOnly(forestClassifier.bind, slices.Concat(probabilisticParams, forestParams)...))
	// RandomForestRegressor predicts the mean of its trees' values.
	RandomForestRegressor = stock.Register("RandomForestRegressor",
		stock.ScoreOnly(forestRegressor.bind, slices.Concat(supervisedParams, forestParams)...))
	// GBTClassifier has the scores -m and m, for the weighted sum m of its trees' values.
	// The probability of class 1 is the logistic of 2m.
	GBTClassifier = stock.Register("GBTClassifier",
		stock.ScoreOnly(boostedClassifier.bind, slices.Concat(probabilisticParams, boostedParams)...))
	// GBTRegressor predicts the weighted sum of its trees' values.
	GBTRegressor = stock.Register("GBTRegressor",
		stock.ScoreOnly(boostedRegressor.bind, slices.Concat(supervisedParams, boostedParams)...))
)

var (
	// LeafCol names the column for the leaf that a row reaches, counted from the left: a double for
	// a decision tree, and a vector with a slot for each tree of an ensemble.
	LeafCol = params.New("leafCol", `output column for the index of each tree's leaf, or ""`, "")
	// VarianceCol names the column for the [Node.Variance] of a [DecisionTreeRegressor]'s leaf.
	VarianceCol = params.New("varianceCol", `output column for the variance of the prediction, or ""`, "")
)

var (
	treeParams = slices.Concat([]params.Decl{LeafCol},
		stock.Training[int64]("maxDepth", "maxBins", "minInstancesPerNode", "maxMemoryInMB", "checkpointInterval", "seed"),
		stock.Training[float64]("minInfoGain", "minWeightFractionPerNode"),
		stock.Training[string]("impurity"), stock.Training[bool]("cacheNodeIds"))
	ensembleParams = slices.Concat(treeParams,
		stock.Training[float64]("subsamplingRate"), stock.Training[string]("featureSubsetStrategy"))
	forestParams  = slices.Concat(ensembleParams, stock.Training[int64]("numTrees"), stock.Training[bool]("bootstrap"))
	boostedParams = slices.Concat(ensembleParams, stock.Training[int64]("maxIter"),
		stock.Training[float64]("stepSize", "validationTol"), stock.Training[string]("lossType", "validationIndicatorCol"))
)

// The kinds of tree model.
var (
	treeClassifier    = treeModel{isSingle: true, byClass: true, leaf: leafCounts}
	treeRegressor     = treeModel{isSingle: true, leaf: leafValue}
	forestClassifier  = treeModel{byClass: true, leaf: leafShares}
	forestRegressor   = treeModel{leaf: leafValue, adjust: takeMean}
	boostedClassifier = treeModel{leaf: weightedValue, adjust: makeTwoClasses}
	boostedRegressor  = treeModel{leaf: weightedValue}
)

func takeMean(s *scoring.Scorer, trees int) {
	s.Score = scoring.Then(s.Score, func(totals []float64) { scoring.Divide(totals, float64(trees)) })
}

func makeTwoClasses(s *scoring.Scorer, _ int) {
	s.Classes = 2
	s.Score = scoring.Opposed(s.Score)
	s.Probability = scoring.Logistic(2)
}

func leafCounts(dst []float64, _ *Tree, leaf *Node)       { copy(dst, leaf.Counts) }
func leafShares(dst []float64, _ *Tree, leaf *Node)       { scoring.Normalise(dst, leaf.Counts) }
func leafValue(dst []float64, _ *Tree, leaf *Node)        { dst[0] = leaf.Value }
func weightedValue(dst []float64, tree *Tree, leaf *Node) { dst[0] = tree.Weight * leaf.Value }

// A treeModel says how the leaves that a vector reaches add up to its scores.
type treeModel struct {
	isSingle bool
	byClass  bool
	// leaf sets what a leaf adds to the scores.
	leaf func(dst []float64, tree *Tree, leaf *Node)
	// adjust, if set, changes the scorer, whose scores are at first the totals of the leaves.
	adjust func(s *scoring.Scorer, trees int)
}

func (m treeModel) bind(p params.Set, state Forest) (pipeline.BindFunc, error) {
	s, walker, err := m.scorer(state)
	if err != nil {
		return nil, err
	}
	s.Details = m.details(p, state, walker)
	return s.Bind(settings(p))
}

func (m treeModel) scorer(state Forest) (s scoring.Scorer, walker *trees.Walker, err error) {
	switch {
	case m.isSingle && len(state.Trees) > 1:
		return s, nil, fmt.Errorf("there are %d trees, want 1", len(state.Trees))
	case m.byClass && state.Classes < 1 || !m.byClass && state.Classes != 0:
		return s, nil, fmt.Errorf("there are %d classes, which does not suit this model", state.Classes)
	}
	walker, err = state.compile()
	if err != nil {
		return s, nil, err
	}
	width := max(1, state.Classes)
	sum := trees.Sum{Base: make([]float64, width), Width: width, Leaf: func(dst []float64, leaf trees.Leaf) {
		tree := &state.Trees[leaf.Tree]
		m.leaf(dst, tree, &tree.Nodes[leaf.Node])
	}}
	s = scoring.Scorer{Features: state.Features, Classes: state.Classes, Score: sum.Of(walker)}
	if m.byClass {
		s.Probability = scoring.Proportions
	}
	if m.adjust != nil {
		m.adjust(&s, len(state.Trees))
	}
	return s, walker, nil
}

// details returns the outputs that [VarianceCol] and [LeafCol] name.
func (m treeModel) details(p params.Set, state Forest, walker *trees.Walker) []scoring.Detail {
	variances := types.Field{Name: VarianceCol.Get(p), Type: types.Double}
	variance := func(leaf trees.Leaf) float64 { return state.Trees[leaf.Tree].Nodes[leaf.Node].Variance }

	leafCount := func(tree int) types.Attribute {
		return types.Attribute{Level: types.Nominal, Count: (len(state.Trees[tree].Nodes) + 1) / 2}
	}
	leaves := types.Field{Name: LeafCol.Get(p), Type: types.VectorType, Size: len(state.Trees), Slots: leafCount}
	if m.isSingle {
		leaves = types.Field{Name: leaves.Name, Type: types.Double, Attribute: leafCount(0)}
	}
	fromLeft := func(leaf trees.Leaf) float64 { return float64(leaf.FromLeft) }

	return []scoring.Detail{walker.Detail(variances, variance), walker.Detail(leaves, fromLeft)}
}
