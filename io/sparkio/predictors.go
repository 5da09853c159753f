package sparkio

import (
	"fmt"

	"github.com/stagecraft/stagecraft/internal/jsonx"
	"github.com/stagecraft/stagecraft/predict"
	"github.com/stagecraft/stagecraft/types"
)

func linear(t table) predict.Linear {
	if t.has("coefficientMatrix") { // logistic regression since Spark 2.1
		state := predict.Linear{Coefficients: t.matrix("coefficientMatrix"), Intercepts: t.vector("interceptVector")}
		state.Multinomial = len(state.Coefficients) == 1 && cell[bool](t, "isMultinomial")
		return state
	}
	return predict.Linear{Coefficients: [][]float64{t.vector("coefficients")}, Intercepts: []float64{cell[float64](t, "intercept")}}
}

func naiveBayes(t table) predict.Likelihoods {
	state := predict.Likelihoods{Pi: t.vector("pi"), Theta: t.matrix("theta")}
	if t.has("sigma") { // since Spark 3.0
		state.Sigma = t.matrix("sigma")
	}
	return state
}

func kMeans(t table) (state predict.Clusters) {
	type saved struct {
		ClusterIdx    int
		ClusterCenter types.Vector
	}
	for _, cluster := range inOrder(t.data, "cluster", rows[saved](t), func(s *saved) int { return s.ClusterIdx }) {
		state.Centres = append(state.Centres, t.dense(cluster.ClusterCenter))
	}
	return state
}

func factors(d *data) predict.Factors {
	return predict.Factors{
		Rank:  d.stage.Rank,
		Users: factorTable(d.tableIn(d.stage.dir, "userFactors")),
		Items: factorTable(d.tableIn(d.stage.dir, "itemFactors")),
	}
}

func factorTable(t table) (state predict.FactorTable) {
	type saved struct {
		ID       int
		Features []float32
	}
	for _, row := range rows[saved](t) {
		if len(row.Features) != t.stage.Rank {
			t.fail(fmt.Errorf("id %d has %d factors, but the rank is %d", row.ID, len(row.Features), t.stage.Rank))
		}
		state.IDs = append(state.IDs, row.ID)
		state.Values = append(state.Values, row.Features...)
	}
	return state
}

// network cuts up one vector that has, for each layer, its matrix column by column and its intercepts.
func network(t table) (state predict.Network) {
	var sizes []int32
	if t.has("layers") { // before Spark 3.0
		sizes = cell[[]int32](t, "layers")
	} else {
		t.require(jsonx.Unmarshal(t.stage.Params["layers"], &sizes) == nil, "%s gives no sizes as layers", t.stage.file)
	}
	weights := t.vector("weights")
	for i := 1; i < len(sizes); i++ {
		in, out := int(sizes[i-1]), int(sizes[i])
		if !t.require(in > 0 && out > 0 && in < len(weights)/out, "there are too few weights for layer %d, of %d by %d", i, in, out) {
			return state
		}
		matrix := savedMatrix{Type: 1, NumRows: sizes[i], NumCols: sizes[i-1], Values: weights[:in*out]}
		state.Layers = append(state.Layers, predict.Linear{Coefficients: t.rowsOf(matrix), Intercepts: weights[in*out:][:out]})
		weights = weights[(in+1)*out:]
	}
	t.require(len(weights) == 0, "%d weights belong to no layer", len(weights))
	return state
}

type savedNode struct {
	ID, LeftChild, RightChild int // a leaf's children are -1
	Prediction                float64
	ImpurityStats             []float64
	Split                     struct {
		FeatureIndex              int
		LeftCategoriesOrThreshold []float64
		NumCategories             int // -1 for a threshold
	}
}

func decisionTree(t table) predict.Forest {
	forest := predict.Forest{Features: t.stage.NumFeatures, Classes: t.stage.NumClasses}
	forest.Trees = []predict.Tree{{Nodes: t.nodes(rows[savedNode](t))}}
	return forest
}

func ensemble(t table) predict.Forest {
	type saved struct {
		TreeID   int
		NodeData savedNode
	}
	byTree := map[int][]savedNode{}
	for _, row := range rows[saved](t) {
		byTree[row.TreeID] = append(byTree[row.TreeID], row.NodeData)
	}
	forest := predict.Forest{Features: t.stage.NumFeatures, Classes: t.stage.NumClasses, Trees: make([]predict.Tree, len(byTree))}
	for id := range forest.Trees {
		t.require(byTree[id] != nil, "it lacks tree %d; is a part file missing?", id)
		forest.Trees[id].Nodes = t.nodes(byTree[id])
	}
	t.require(len(byTree) == t.stage.NumTrees, "it has %d trees of %d; is a part file missing?", len(byTree), t.stage.NumTrees)
	for id, weight := range treeWeights(t.tableIn(t.stage.dir, "treesMetadata")) {
		forest.Trees[id].Weight = weight
	}
	return forest
}

// treeWeights returns as many weights as the stage has trees, or none after an error.
func treeWeights(t table) (weights []float64) {
	type saved struct {
		TreeID  int
		Weights float64
	}
	type tuple struct {
		TreeID  int     `col:"_1"`
		Weights float64 `col:"_3"`
	}
	var all []saved
	if t.has("_1") { // since Spark 4.1
		for _, row := range rows[tuple](t) {
			all = append(all, saved(row))
		}
	} else {
		all = rows[saved](t)
	}
	if t.require(len(all) == t.stage.NumTrees, "it has %d trees of %d; is a part file missing?", len(all), t.stage.NumTrees) {
		for _, row := range inOrder(t.data, "tree", all, func(s *saved) int { return s.TreeID }) {
			weights = append(weights, row.Weights)
		}
	}
	return weights
}

func (d *data) nodes(saved []savedNode) []predict.Node {
	nodes := make([]predict.Node, len(saved))
	for id, n := range inOrder(d, "node", saved, func(n *savedNode) int { return n.ID }) {
		node, split := &nodes[id], n.Split.LeftCategoriesOrThreshold
		switch isLeaf := n.LeftChild == -1 && n.RightChild == -1; {
		case isLeaf && d.stage.NumClasses > 0:
			node.Counts = n.ImpurityStats
		case isLeaf:
			node.Value = n.Prediction
			if d.stage.NumTrees == 0 {
				node.Variance = d.variance(n.ImpurityStats)
			}
		case n.LeftChild < 1 || n.RightChild < 1 || n.Split.NumCategories < 1 && len(split) != 1:
			d.fail(fmt.Errorf("node %d lacks a child or a threshold", id))
		case n.Split.NumCategories < 1:
			*node = predict.Node{Feature: n.Split.FeatureIndex, Threshold: split[0], Left: n.LeftChild, Right: n.RightChild}
		default:
			*node = predict.Node{Feature: n.Split.FeatureIndex, Categories: n.Split.NumCategories,
				LeftCategories: d.whole(split), Left: n.LeftChild, Right: n.RightChild}
		}
	}
	return nodes
}

// variance returns the variance of the labels in a regression tree's leaf. It is computed from the
// leaf's sums, because the saved impurity is not always the variance.
func (d *data) variance(stats []float64) float64 {
	if !d.require(len(stats) == 3, "a leaf has %d impurityStats, want a count, a sum and a sum of squares", len(stats)) {
		return 0
	}
	if stats[0] == 0 {
		return 0
	}
	count, sum, squares := stats[0], stats[1], stats[2]
	return (squares - sum*sum/count) / count
}
