package trees

import (
	"cmp"
	"errors"
	"math"
	"math/bits"
	"slices"

	"github.com/stagecraft/stagecraft/internal/index"
)

// NewWalker returns the walker of a forest, or an error unless its trees are trees within the limits.
// It may change the nodes.
func NewWalker(forest [][]Node, limits Limits) (*Walker, error) {
	if err := limits.check(forest); err != nil {
		return nil, err
	}
	hasSets := func(nodes []Node) bool { return slices.ContainsFunc(nodes, func(n Node) bool { return n.set != nil }) }
	if slices.ContainsFunc(forest, hasSets) {
		return newMaskedWalker(forest), nil
	}
	b := builder{Walker: new(Walker), features: map[featureID]*feature{}}
	depths := make([]int, len(forest))
	leafNumbers := make([][]uint32, len(forest))
	for tree, nodes := range forest {
		leafNumbers[tree] = make([]uint32, len(nodes))
		s := survey{builder: &b, tree: tree, nodes: nodes, leafNumbers: leafNumbers[tree], firstLeaf: len(b.leaves)}
		depths[tree] = s.visit(0)
	}
	if err := b.makeSources(); err != nil {
		return nil, err
	}

	for _, tree := range b.takeTurns(depths) {
		b.trees = append(b.trees, entry{root: b.layOut(forest[tree], leafNumbers[tree]), depth: depths[tree]})
	}
	for members := range slices.Chunk(b.trees, lanes) {
		last := len(members) - 1
		g := group{depth: members[last].depth}
		for lane := range lanes {
			g.roots[lane] = members[min(lane, last)].root // a short group repeats its last tree
		}
		b.groups = append(b.groups, g)
	}
	b.tests = b.makeTests()
	return b.Walker, nil
}

// takeTurns sets the turns of trees with these depths, and returns the trees in that order. Trees of
// like depth walk together, so that few steps are spent waiting for the deepest.
func (f *Walker) takeTurns(depths []int) (order []int) {
	order = make([]int, len(depths))
	for tree := range order {
		order[tree] = tree
	}
	slices.SortStableFunc(order, func(x, y int) int { return cmp.Compare(depths[x], depths[y]) })
	f.turns = make([]int, len(depths))
	for turn, tree := range order {
		f.turns[tree] = turn
	}
	return order
}

// indexSources lets a sparse vector find the sources of its slots, given the slot of each source.
func (f *Walker) indexSources(slots []int) {
	f.slots, _ = index.OfInts(slots) // a slot may be read in several ways
	f.sourcesOf = make([][]int, len(f.slots.Keys()))
	for source, slot := range slots {
		number := f.slots.Find(slot)
		f.sourcesOf[number] = append(f.sourcesOf[number], source)
	}
}

type builder struct {
	*Walker
	features map[featureID]*feature
	ordered  []*feature // in the order of their first use
	window   int        // the most cuts that a source may have
}

// A featureID tells apart the ways in which splits read the slots of a vector.
type featureID struct {
	slot    int
	missing *Range
}

// A feature gathers what all splits ask of one slot.
type feature struct {
	featureID
	cuts        []float64
	firstSource int
}

// A survey goes through one tree from left to right. It gathers the cuts and numbers the leaves.
type survey struct {
	*builder
	tree, firstLeaf int
	nodes           []Node
	leafNumbers     []uint32 // by node
}

// visit surveys the nodes from id down, and returns the most steps that a vector can take there.
func (s *survey) visit(id int) (depth int) {
	n := &s.nodes[id]
	if n.IsLeaf() {
		s.leafNumbers[id] = uint32(len(s.leaves))
		s.leaves = append(s.leaves, Leaf{Tree: s.tree, Node: id, FromLeft: len(s.leaves) - s.firstLeaf})
		return 0
	}
	// A missing value is taken as the lowest or the highest of all. If neither end goes its way, it gets
	// an interval of its own above +Inf. So does a split without cuts, to have a test to make.
	if len(n.Cuts) == 0 {
		n.Cuts = []float64{math.Inf(1), math.Inf(1)}
	}
	if n.child(0) != n.missingChild() && n.child(len(n.Cuts)) != n.missingChild() {
		n.Cuts = append(slices.Clip(n.Cuts), math.Inf(1))
	}
	key := featureID{n.Feature, n.Missing}
	f := s.features[key]
	if f == nil {
		f = &feature{featureID: key}
		s.features[key] = f
		s.ordered = append(s.ordered, f)
	}
	f.cuts = append(f.cuts, n.Cuts...)
	left := s.visit(n.Left)
	right := s.visit(n.Right)
	return bits.Len(uint(len(n.Cuts))) + max(left, right)
}

// takesMissingAsLow reports whether a surveyed split needs a missing value to be below all others.
func (n *Node) takesMissingAsLow() bool { return n.child(len(n.Cuts)) != n.missingChild() }

// makeSources shares the low half of a step between the key's number and the bound, and makes the sources.
// A feature has one source, unless it has more cuts than a bound can count.
func (b *builder) makeSources() error {
	for _, f := range b.ordered {
		slices.Sort(f.cuts)
		f.cuts = slices.Clone(slices.Compact(f.cuts))
	}
	for b.unit = 2; ; b.unit *= 2 {
		if b.unit == 1<<32 {
			return errors.New("the trees have too many different splits")
		}
		b.window = int(1<<32/b.unit - 1)
		sources := 0
		for _, f := range b.ordered {
			sources += 1 + (len(f.cuts)-1)/b.window
		}
		if sources <= int(b.unit/2) {
			break
		}
	}

	var slots []int
	for _, f := range b.ordered {
		f.firstSource = len(b.sources)
		for cuts := range slices.Chunk(f.cuts, b.window) {
			slots = append(slots, f.slot)
			b.sources = append(b.sources, newSource(f.featureID, cuts))
		}
	}
	b.indexSources(slots)
	b.zeroKeys = make([]step, b.unit)
	for i := range b.sources {
		b.setKeys(b.zeroKeys, i, 0)
	}
	return nil
}

// A layout writes the steps of one tree, a level at a time, so that the levels that every vector
// passes lie together in the cache.
type layout struct {
	*builder
	nodes       []Node
	leafNumbers []uint32
	firstSteps  []step // by node; 0 until it is made
	pending     []branch
}

// A branch is a place in the steps that must choose among some intervals of a split.
type branch struct{ at, node, first, last int }

// layOut appends the steps of a tree, and returns the place of its root.
func (b *builder) layOut(nodes []Node, leafNumbers []uint32) uint32 {
	l := layout{builder: b, nodes: nodes, leafNumbers: leafNumbers, firstSteps: make([]step, len(nodes))}
	root := l.reserve(1)
	l.place(root, 0)
	for i := 0; i < len(l.pending); i++ {
		next := l.pending[i]
		if next.first == next.last {
			l.place(next.at, nodes[next.node].child(next.first))
			continue
		}
		made := l.halve(next.node, next.first, next.last)
		l.steps[next.at] = made
	}
	return uint32(root)
}

// reserve appends room for n steps, and returns the place of the first.
func (l *layout) reserve(n int) int {
	l.steps = append(l.steps, make([]step, n)...)
	l.leafAt = append(l.leafAt, make([]uint32, n)...)
	return len(l.steps) - n
}

// place puts a node at a place. Several intervals may lead to one node, and then share the steps below it.
func (l *layout) place(at, id int) {
	n := &l.nodes[id]
	if n.IsLeaf() {
		l.steps[at] = step(at) << 32
		l.leafAt[at] = l.leafNumbers[id]
		return
	}
	if l.firstSteps[id] == 0 {
		l.firstSteps[id] = l.halve(id, 0, len(n.Cuts))
	}
	l.steps[at] = l.firstSteps[id]
}

// halve returns the step that chooses between the lower and the upper half of a split's intervals
// from first to last.
func (l *layout) halve(id, first, last int) step {
	middle := (first + last) / 2
	pair := l.reserve(2)
	l.pending = append(l.pending, branch{pair, id, first, middle}, branch{pair + 1, id, middle + 1, last})

	n := &l.nodes[id]
	f := l.features[featureID{n.Feature, n.Missing}]
	rank, _ := slices.BinarySearch(f.cuts, n.Cuts[middle])
	key := 2 * (f.firstSource + rank/l.window)
	if n.takesMissingAsLow() {
		key++
	}
	return step(pair)<<32 | step(l.window-rank%l.window)*l.unit | step(key)
}
