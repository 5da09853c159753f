package predict

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/stagecraft/stagecraft/predict/internal/trees"
)

// A Forest is what a tree model has learned. A decision tree's has one tree.
type Forest struct {
	Features int    `json:"features"`         // the size of the vectors
	Classes  int    `json:"classes,omitzero"` // of a classifier that is not boosted
	Trees    []Tree `json:"trees"`
}

// A Tree is a list of nodes, of which the first is the root. It may be 100 splits deep.
type Tree struct {
	Weight float64 `json:"weight,omitzero"` // in a boosted model
	Nodes  []Node  `json:"nodes"`
}

// maxDepth is the limit on a tree's depth. Spark's is 30.
const maxDepth = 100

// A Node is a split, or else a leaf, whose Left and Right are 0.
//
// A split with no Categories sends a vector left if its Feature is at most Threshold, so NaN goes
// right. One with Categories sends it left if its Feature is among LeftCategories. As in Spark, a
// value that is no category goes to the side that has more of them, and right if they have as many.
type Node struct {
	Feature        int     `json:"feature,omitzero"`
	Threshold      float64 `json:"threshold,omitzero"`
	Categories     int     `json:"categories,omitzero"` // how many the feature has
	LeftCategories []int   `json:"leftCategories,omitempty"`
	Left           int     `json:"left,omitzero"` // a position in the tree's nodes
	Right          int     `json:"right,omitzero"`

	Counts   []float64 `json:"counts,omitempty"` // of each of the forest's Classes
	Value    float64   `json:"value,omitzero"`   // in a forest without Classes
	Variance float64   `json:"variance,omitzero"`
}

// compile returns the forest's walker, or an error unless its trees are trees and fit its sizes.
func (f Forest) compile() (*trees.Walker, error) {
	if len(f.Trees) == 0 {
		return nil, errors.New("there are no trees")
	}
	forest := make([][]trees.Node, len(f.Trees))
	for i, tree := range f.Trees {
		for id := range tree.Nodes {
			n := &tree.Nodes[id]
			if err := n.check(f.Classes); err != nil {
				return nil, fmt.Errorf("tree %d: node %d %w", i, id, err)
			}
			forest[i] = append(forest[i], n.compile())
		}
	}
	return trees.NewWalker(forest, trees.Limits{Features: f.Features, Depth: maxDepth})
}

// check returns an error that completes a sentence about the node.
func (n *Node) check(classes int) error {
	isLeaf := n.Left == 0 && n.Right == 0
	isBadCount := func(count float64) bool { return !(count >= 0) || math.IsInf(count, 1) }
	isBadCategory := func(category int) bool { return category < 0 || category >= n.Categories }
	switch {
	case isLeaf && len(n.Counts) != classes:
		return fmt.Errorf("has %d counts for %d classes", len(n.Counts), classes)
	case slices.ContainsFunc(n.Counts, isBadCount):
		return errors.New("has a count that is negative or not finite")
	case !isLeaf && (n.Categories < 0 || n.Categories > math.MaxInt32 || slices.ContainsFunc(n.LeftCategories, isBadCategory)):
		return fmt.Errorf("has %d categories, which is out of range or too few for those that go left", n.Categories)
	}
	return nil
}

func (n *Node) compile() trees.Node {
	node := trees.Node{Left: n.Left, Right: n.Right, Feature: n.Feature}
	switch {
	case node.IsLeaf():
	case n.Categories == 0:
		node.SplitAt(n.Threshold)
	case len(n.LeftCategories) <= n.Categories/2:
		node.SplitOff(n.LeftCategories, true)
	default:
		// The categories that go right are the fewer, so every other value goes left.
		node.SplitOff(trees.Complement(n.LeftCategories, n.Categories), false)
	}
	return node
}
