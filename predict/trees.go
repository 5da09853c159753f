package predict

import (
	"fmt"
	"slices"

	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

var (
	// DecisionTreeClassifier scores each class with its count in the leaf that a vector reaches.
	DecisionTreeClassifier = stock.Register("DecisionTreeClassifier",
		stock.ScoreOnly(treeClassifier, slices.Concat(probabilisticParams, treeParams)...))
	// DecisionTreeRegressor predicts the value of the leaf that a vector reaches.
	DecisionTreeRegressor = stock.Register("DecisionTreeRegressor",
		stock.ScoreOnly(treeRegressor, slices.Concat(supervisedParams, []params.Decl{VarianceCol}, treeParams)...))
	// RandomForestClassifier scores each class with the sum of its shares of the leaves' counts.
	RandomForestClassifier = stock.Register("RandomForestClassifier",
		stock.ScoreOnly(forestClassifier, slices.Concat(probabilisticParams, forestParams)...))
	// RandomForestRegressor predicts the mean of its trees' values.
	RandomForestRegressor = stock.Register("RandomForestRegressor",
		stock.ScoreOnly(forestRegressor, slices.Concat(supervisedParams, forestParams)...))
	// GBTClassifier has the scores -m and m, for the weighted sum m of its trees' values.
	// The probability of class 1 is the logistic of 2m.
	GBTClassifier = stock.Register("GBTClassifier",
		stock.ScoreOnly(boostedClassifier, slices.Concat(probabilisticParams, boostedParams)...))
	// GBTRegressor predicts the weighted sum of its trees' values.
	GBTRegressor = stock.Register("GBTRegressor",
		stock.ScoreOnly(boostedRegressor, slices.Concat(supervisedParams, boostedParams)...))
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

// A treeModel says how the leaves that a vector reaches add up to its scores.
type treeModel struct {
	isSingle bool
	byClass  bool
	// leaf sets what a leaf adds to the scores.
	leaf func(dst []float64, tree *Tree, leaf *Node)
}

func leafValue(dst []float64, _ *Tree, leaf *Node)        { dst[0] = leaf.Value }
func weightedValue(dst []float64, tree *Tree, leaf *Node) { dst[0] = tree.Weight * leaf.Value }

func treeClassifier(p params.Set, state Forest) (pipeline.BindFunc, error) {
	counts := func(dst []float64, _ *Tree, leaf *Node) { copy(dst, leaf.Counts) }
	return treeModel{isSingle: true, byClass: true, leaf: counts}.bind(p, state, nil)
}

func treeRegressor(p params.Set, state Forest) (pipeline.BindFunc, error) {
	return treeModel{isSingle: true, leaf: leafValue}.bind(p, state, nil)
}

func forestClassifier(p params.Set, state Forest) (pipeline.BindFunc, error) {
	shares := func(dst []float64, _ *Tree, leaf *Node) { normalise(dst, leaf.Counts) }
	return treeModel{byClass: true, leaf: shares}.bind(p, state, nil)
}

func forestRegressor(p params.Set, state Forest) (pipeline.BindFunc, error) {
	return treeModel{leaf: leafValue}.bind(p, state, func(s *scorer, total scoreFunc) {
		s.score = func(dst []float64, x *batch, w *workspace) error {
			err := total(dst, x, w)
			for row := range dst {
				dst[row] /= float64(len(state.Trees))
			}
			return err
		}
	})
}

func boostedRegressor(p params.Set, state Forest) (pipeline.BindFunc, error) {
	return treeModel{leaf: weightedValue}.bind(p, state, nil)
}

func boostedClassifier(p params.Set, state Forest) (pipeline.BindFunc, error) {
	return treeModel{leaf: weightedValue}.bind(p, state, func(s *scorer, total scoreFunc) {
		s.classes, s.probability = 2, logistic(2)
		s.score = func(dst []float64, x *batch, w *workspace) error {
			err := total(dst[x.rows:], x, w)
			oppose(dst)
			return err
		}
	})
}

// bind builds the scorer whose scores are the total of the leaves, which adjust may then change.
func (m treeModel) bind(p params.Set, state Forest, adjust func(s *scorer, total scoreFunc)) (pipeline.BindFunc, error) {
	switch {
	case m.isSingle && len(state.Trees) > 1:
		return nil, fmt.Errorf("there are %d trees, want 1", len(state.Trees))
	case m.byClass && state.Classes < 1 || !m.byClass && state.Classes != 0:
		return nil, fmt.Errorf("there are %d classes, which does not suit this model", state.Classes)
	}
	f, err := newWalker(state)
	if err != nil {
		return nil, err
	}
	width := max(1, state.Classes)
	values := make([]float64, len(f.leaves)*width)
	for i, leaf := range f.leaves {
		m.leaf(values[i*width:][:width], leaf.tree, leaf.node)
	}
	s := scorer{features: state.Features, classes: state.Classes, details: m.details(p, f)}
	s.score = func(dst []float64, x *batch, w *workspace) error {
		f.walk(x, w)
		for class := range width {
			addLeaves(dst[class:], values[class:], width, w.nodes, x.rows)
		}
		return nil
	}
	if m.byClass {
		s.probability = proportions
	}
	if adjust != nil {
		adjust(&s, s.score)
	}
	return s.bind(p)
}

// addLeaves sets a total for each row from the leaves that walk found. Both dst and values are
// used at steps of width.
func addLeaves(dst, values []float64, width int, leaves []uint32, rows int) {
	for row := range rows {
		total := 0.0
		for at := row; at < len(leaves); at += rows {
			total += values[int(leaves[at])*width]
		}
		dst[row*width] = total
	}
}

func (m treeModel) details(p params.Set, f *walker) []detail {
	leafCount := func(tree int) types.Attribute {
		return types.Attribute{Level: types.Nominal, Count: f.firstLeaf[tree+1] - f.firstLeaf[tree]}
	}
	leaves := types.Field{Name: LeafCol.Get(p), Type: types.VectorType, Size: len(f.roots), Slots: leafCount}
	if m.isSingle {
		leaves = types.Field{Name: leaves.Name, Type: types.Double, Attribute: leafCount(0)}
	}
	return []detail{
		{types.Field{Name: VarianceCol.Get(p), Type: types.Double}, func(dst []float64, w *workspace) {
			for row := range dst {
				dst[row] = f.leaves[w.nodes[row]].node.Variance
			}
		}},
		{leaves, func(dst []float64, w *workspace) {
			trees, rows := len(f.roots), w.batch.rows
			for tree := range trees {
				for row, leaf := range w.nodes[tree*rows:][:rows] {
					dst[row*trees+tree] = float64(int(leaf) - f.firstLeaf[tree])
				}
			}
		}},
	}
}
