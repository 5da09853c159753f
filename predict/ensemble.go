package predict

import (
	"errors"
	"fmt"
	"slices"

	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/predict/internal/scoring"
	"github.com/stagecraft/stagecraft/predict/internal/trees"
)

// TreeEnsemble scores trees that were trained elsewhere, as by XGBoost, LightGBM or scikit-learn, from
// an [Ensemble]. A vector gets the same answer whether it is stored dense or sparse.
var TreeEnsemble = stock.Register("TreeEnsemble", stock.TrainedElsewhere(trainElsewhere, treeEnsemble, headParams...))

// An Ensemble is what a [TreeEnsemble] has learned. Each score is its Base plus the leaves that a vector
// reaches, added in the order of the trees. NaN is always a missing value.
type Ensemble struct {
	Head
	Features int            `json:"features"` // the size of the vectors
	Base     []float64      `json:"base"`     // one for each score
	Trees    []EnsembleTree `json:"trees"`

	// VectorLeaves gives each leaf a value for every score, and not just for its tree's Output.
	VectorLeaves bool `json:"vectorLeaves,omitzero"`
	// Float32Inputs rounds each feature to float32 before a split tests it.
	Float32Inputs bool `json:"float32Inputs,omitzero"`
	// Float32Sums rounds the leaves, each sum and the link to float32.
	Float32Sums bool `json:"float32Sums,omitzero"`

	// ZeroIsMissing makes exactly 0 missing, as it is to XGBoost in a sparse matrix.
	ZeroIsMissing bool `json:"zeroIsMissing,omitzero"`
	// MissingValue, in place of that, makes missing whatever equals it once both are rounded to float32.
	MissingValue *float64 `json:"missingValue,omitzero"`

	// TruncateCategories finds a value's category by rounding toward zero, and not down.
	TruncateCategories bool `json:"truncateCategories,omitzero"`
	// Codings are for the features whose categories were renumbered in training, in ascending order.
	Codings []Coding `json:"codings,omitempty"`
}

// An EnsembleTree has, in each list of numbers or booleans, an entry for each node. Node 0 is the root.
// A split sends a value left if it is at most the threshold. No path may pass more than 10,000 splits.
type EnsembleTree struct {
	Output    int       `json:"output,omitzero"` // the score that the tree adds to
	Left      []int     `json:"left"`            // a node, or -1 for a leaf
	Right     []int     `json:"right"`
	Feature   []int     `json:"feature"`
	Threshold []float64 `json:"threshold"`
	// Value counts only for leaves. With VectorLeaves it has one entry for each score, node after node.
	Value []float64 `json:"value"`

	// MissingLeft says where a missing value goes. If it is empty, all go right.
	MissingLeft []bool `json:"missingLeft,omitempty"`
	// NearZeroIsMissing, which may be empty, marks splits that take a value within float32(1e-35) of 0 as missing.
	NearZeroIsMissing []bool `json:"nearZeroIsMissing,omitempty"`
	// Categories has, by node, the categories that a split sends left in place of testing its threshold.
	// Every other value that is not missing goes right.
	Categories map[int][]int `json:"categories,omitempty"`
	// Lines has, by node, the linear function that a leaf has in place of its value.
	Lines map[int]Line `json:"lines,omitempty"`
}

// A Line is a linear function of some features. If one of them is NaN, its leaf's value is used instead.
type Line struct {
	Intercept    float64   `json:"intercept"`
	Features     []int     `json:"features"`
	Coefficients []float64 `json:"coefficients"`
}

// maxEnsembleDepth is the limit on the depth of an ensemble's trees.
const maxEnsembleDepth = 10_000

var (
	exactZero = trees.Range{0, 0}
	nearZero  = trees.Range{-float64(float32(1e-35)), float64(float32(1e-35))}
)

func treeEnsemble(p params.Set, state Ensemble) (pipeline.BindFunc, error) {
	score, err := state.compile()
	if err != nil {
		return nil, err
	}
	s, err := state.scorer(p, score, state.Features, len(state.Base), state.Float32Sums)
	if err != nil {
		return nil, err
	}
	return state.bind(p, s, state.Codings), nil
}

// compile returns the function that gives the scores, or an error if the ensemble is inconsistent.
func (e *Ensemble) compile() (scoring.Func, error) {
	var missing *trees.Range
	switch {
	case len(e.Base) == 0:
		return nil, errors.New("base is empty; want a number for each score")
	case e.ZeroIsMissing && e.MissingValue != nil:
		return nil, errors.New("both zeroIsMissing and missingValue are set")
	case e.ZeroIsMissing:
		missing = &exactZero
	case e.MissingValue != nil:
		missing = trees.RoundingTo(*e.MissingValue)
	}
	if err := checkCodings(e.Codings, e.Features); err != nil {
		return nil, err
	}

	sum := trees.Sum{Base: e.Base, Width: e.leafWidth(), Float32: e.Float32Sums, Leaf: e.leafValues}
	forest := make([][]trees.Node, len(e.Trees))
	for i := range e.Trees {
		tree := &e.Trees[i]
		if err := e.check(tree); err != nil {
			return nil, fmt.Errorf("tree %d: %w", i, err)
		}
		forest[i] = e.nodes(tree, missing)
		sum.Outputs = append(sum.Outputs, tree.Output)
		if len(tree.Lines) > 0 {
			sum.Line = e.leafLine
		}
	}
	walker, err := trees.NewWalker(forest, trees.Limits{Features: e.Features, Depth: maxEnsembleDepth, Pruned: true})
	if err != nil {
		return nil, err
	}
	return sum.Of(walker), nil
}

func (e *Ensemble) leafWidth() int {
	if e.VectorLeaves {
		return len(e.Base)
	}
	return 1
}

func (e *Ensemble) leafValues(dst []float64, leaf trees.Leaf) {
	copy(dst, e.Trees[leaf.Tree].Value[leaf.Node*len(dst):])
}

func (e *Ensemble) leafLine(leaf trees.Leaf) *trees.Line {
	line, ok := e.Trees[leaf.Tree].Lines[leaf.Node]
	if !ok {
		return nil
	}
	return new(trees.Line(line))
}

// check returns an error unless the lists of t agree. The walker checks that they form a tree.
func (e *Ensemble) check(t *EnsembleTree) error {
	count := len(t.Left)
	fits := func(optional []bool) bool { return len(optional) == 0 || len(optional) == count }
	switch {
	case len(t.Right) != count || len(t.Feature) != count || len(t.Threshold) != count ||
		len(t.Value) != count*e.leafWidth() || !fits(t.MissingLeft) || !fits(t.NearZeroIsMissing):
		return fmt.Errorf("its lists do not all have an entry for each of its %d nodes", count)
	case t.Output < 0 || t.Output >= len(e.Base):
		return fmt.Errorf("it adds to score %d, but there are %d, counted from 0", t.Output, len(e.Base))
	case slices.Contains(t.Left, 0):
		return errors.New("a node leads back to the root, so this is not a tree")
	}
	isBadCategory := func(category int) bool { return category < 0 || category > 1<<31-1 }
	for id, categories := range t.Categories {
		if id < 0 || id >= count || slices.ContainsFunc(categories, isBadCategory) {
			return errors.New("a split on categories has a node or a category that is out of range")
		}
	}
	isBadFeature := func(feature int) bool { return feature < 0 || feature >= e.Features }
	for id, line := range t.Lines {
		if id < 0 || id >= count || e.VectorLeaves ||
			len(line.Features) != len(line.Coefficients) || slices.ContainsFunc(line.Features, isBadFeature) {
			return errors.New("a linear leaf does not fit the tree or the features")
		}
	}
	return nil
}

// nodes returns a checked tree in the walker's form.
func (e *Ensemble) nodes(t *EnsembleTree, missing *trees.Range) []trees.Node {
	reading := trees.Floor
	if e.TruncateCategories {
		reading = trees.Truncated
	}
	nodes := make([]trees.Node, len(t.Left))
	for id, left := range t.Left {
		if left == -1 {
			continue
		}
		n := &nodes[id]
		*n = trees.Node{Left: left, Right: t.Right[id], Feature: t.Feature[id], Missing: missing}
		n.MissingLeft = len(t.MissingLeft) > 0 && t.MissingLeft[id]
		if len(t.NearZeroIsMissing) > 0 && t.NearZeroIsMissing[id] {
			n.Missing = &nearZero
		}
		if categories, ok := t.Categories[id]; ok {
			n.SplitOn(categories, reading)
		} else {
			n.SplitAt(t.Threshold[id])
		}
		if e.Float32Inputs {
			n.RoundInputs()
		}
	}
	return nodes
}
