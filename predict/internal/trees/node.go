// Package trees finds the leaves that vectors reach in decision trees, and adds up their values.
// It serves every tree model, whichever library trained it.
package trees

import (
	"fmt"
	"math"
	"slices"

	"github.com/stagecraft/stagecraft/types"
)

// A Node is a split, or else a leaf, whose Left and Right are 0. A tree is a list of nodes, of which
// the first is the root.
//
// A split, on a threshold or on categories, cuts the number line into intervals that go to
// the two sides in turn. A value that equals a cut belongs to the interval below it.
type Node struct {
	Left, Right int // positions in the tree's list
	Feature     int
	Cuts        []float64 // ascending
	StartsRight bool      // whether the lowest interval goes right
	MissingLeft bool      // whether a missing value goes left
	Missing     *Range    // what counts as missing, beside NaN; may be nil

	set *set // in place of the cuts; see [Node.SplitOff]
}

// A set is the categories that go to one side.
type set struct {
	categories []int
	goesLeft   bool
}

// A Range is the values from its first to its second, both included.
type Range [2]float64

// IsLeaf reports whether n has no children.
func (n *Node) IsLeaf() bool { return n.Left == 0 && n.Right == 0 }

// SplitAt makes n send left the values that are at most threshold. None is at most NaN.
func (n *Node) SplitAt(threshold float64) {
	if math.IsNaN(threshold) {
		n.StartsRight = true
		return
	}
	n.Cuts = []float64{threshold}
}

// A Reading says which values stand for a category.
type Reading int

// The readings.
const (
	Floor     Reading = iota // the values that round down to it
	Truncated                // the values that round toward zero to it
)

// SplitOn makes n send left the values that stand for one of categories, which are not negative.
func (n *Node) SplitOn(categories []int, reading Reading) {
	n.StartsRight = true
	for _, category := range slices.Compact(slices.Sorted(slices.Values(categories))) {
		low, high := Below(float64(category)), Below(float64(category)+1)
		if reading == Truncated && category == 0 {
			low = -1
		}
		if last := len(n.Cuts) - 1; last > 0 && n.Cuts[last] == low {
			n.Cuts[last] = high // neighbours share one interval
		} else {
			n.Cuts = append(n.Cuts, low, high)
		}
	}
}

// SplitOff makes n send to one side the values that equal one of categories, and all others to the
// other. The rest of the forest's splits must come from SplitOff or [Node.SplitAt] alone, and no tree may be pruned.
func (n *Node) SplitOff(categories []int, toLeft bool) { n.set = &set{categories, toLeft} }

// Complement returns the categories below count that are not listed.
func Complement(listed []int, count int) (others []int) {
	isListed := make([]bool, count)
	for _, category := range listed {
		isListed[category] = true
	}
	for category := range count {
		if !isListed[category] {
			others = append(others, category)
		}
	}
	return others
}

// Below returns the greatest double that is less than x.
func Below(x float64) float64 { return math.Nextafter(x, math.Inf(-1)) }

// child returns the node that the values of an interval go to.
func (n *Node) child(interval int) int {
	if (interval%2 == 1) == n.StartsRight {
		return n.Left
	}
	return n.Right
}

// missingChild returns the node that a missing value goes to.
func (n *Node) missingChild() int {
	if n.MissingLeft {
		return n.Left
	}
	return n.Right
}

// Limits are what the trees of a forest must keep to.
type Limits struct {
	Features int  // the size of the vectors
	Depth    int  // the most splits on a path
	Pruned   bool // whether a tree may have nodes that no path leads to
}

// check returns an error unless each list of nodes is a tree within the limits.
func (l Limits) check(forest [][]Node) error {
	if l.Features < 1 || l.Features > types.MaxVectorSize {
		return fmt.Errorf("there are %d features, want from 1 to %d", l.Features, types.MaxVectorSize)
	}
	for i, nodes := range forest {
		seen := make([]bool, len(nodes))
		if err := l.checkBelow(nodes, 0, 0, seen); err != nil {
			return fmt.Errorf("tree %d: %w", i, err)
		}
		if stray := slices.Index(seen, false); stray >= 0 && !l.Pruned {
			return fmt.Errorf("tree %d: no path leads to node %d", i, stray)
		}
	}
	return nil
}

func (l Limits) checkBelow(nodes []Node, id, depth int, seen []bool) error {
	switch {
	case id < 0 || id >= len(nodes):
		return fmt.Errorf("it lacks node %d", id)
	case seen[id]:
		return fmt.Errorf("node %d is reached twice, so this is not a tree", id)
	case depth > l.Depth:
		return fmt.Errorf("it is more than %d splits deep", l.Depth)
	}
	seen[id] = true
	n := &nodes[id]
	if n.IsLeaf() {
		return nil
	}
	if n.Feature < 0 || n.Feature >= l.Features {
		return fmt.Errorf("node %d splits on feature %d, but there are %d, counted from 0", id, n.Feature, l.Features)
	}
	if err := l.checkBelow(nodes, n.Left, depth+1, seen); err != nil {
		return err
	}
	return l.checkBelow(nodes, n.Right, depth+1, seen)
}
