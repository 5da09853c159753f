package trees

import (
	"maps"
	"math"
	"slices"
)

// newMaskedWalker returns the walker of a checked forest that has sets of categories.
func newMaskedWalker(forest [][]Node) *Walker {
	f := &Walker{masked: new(maskedTrees)}
	b := maskBuilder{Walker: f, numbers: map[wordSource]int{}}
	for _, nodes := range forest {
		for i := range nodes {
			if nodes[i].IsLeaf() {
				place := uint32(len(f.leafAt))
				f.masked.tests = append(f.masked.tests, maskTest{next: [2]uint32{place, place}})
				f.leafAt = append(f.leafAt, place)
			}
		}
	}
	f.masked.leaves = uint32(len(f.leafAt))

	entries := make([]entry, len(forest))
	depths := make([]int, len(forest))
	for tree, nodes := range forest {
		b.tree, b.nodes, b.firstLeaf = tree, nodes, len(f.leaves)
		entries[tree] = b.add(0)
		depths[tree] = entries[tree].depth
	}
	for _, tree := range f.takeTurns(depths) {
		f.trees = append(f.trees, entries[tree])
		f.masked.roots = append(f.masked.roots, entries[tree].root)
	}

	if len(f.masked.words) == 0 { // every set was empty, but a leaf's test too reads a word
		f.masked.words = []wordSource{{first: ranked}}
	}
	var slots []int
	for _, source := range f.masked.words {
		slots = append(slots, source.slot)
		f.masked.zeros = append(f.masked.zeros, source.word(0))
	}
	f.indexSources(slots)
	return f
}

// A maskBuilder adds one tree after another, each from left to right.
type maskBuilder struct {
	*Walker
	numbers         map[wordSource]int
	tree, firstLeaf int
	nodes           []Node
}

// add adds the tests from a node down.
func (b *maskBuilder) add(id int) entry {
	n := &b.nodes[id]
	if n.IsLeaf() {
		b.leaves = append(b.leaves, Leaf{Tree: b.tree, Node: id, FromLeft: len(b.leaves) - b.firstLeaf})
		return entry{root: uint32(len(b.leaves) - 1)}
	}
	left := b.add(n.Left)
	right := b.add(n.Right)
	if n.set == nil {
		bound := uint64(0) // a split at NaN has no cut, and sends everything right
		if len(n.Cuts) > 0 {
			bound = rank(n.Cuts[0])
		}
		return b.addTest(wordSource{n.Feature, ranked}, math.MaxUint64, bound, left, right)
	}

	// The set is tested 64 categories at a time, and what fails one test goes on to the next.
	members, others := right, left
	if n.set.goesLeft {
		members, others = left, right
	}
	masks := map[int]uint64{}
	for _, category := range n.set.categories {
		masks[category&^63] |= 1 << (category & 63)
	}
	for _, first := range slices.Sorted(maps.Keys(masks)) {
		others = b.addTest(wordSource{n.Feature, first}, masks[first], 0, others, members)
	}
	return others
}

func (b *maskBuilder) addTest(source wordSource, mask, bound uint64, fails, holds entry) entry {
	m := b.masked
	word, known := b.numbers[source]
	if !known {
		word = len(m.words)
		b.numbers[source] = word
		m.words = append(m.words, source)
	}
	m.tests = append(m.tests, maskTest{mask, bound, word, [2]uint32{fails.root, holds.root}})
	return entry{root: uint32(len(m.tests) - 1), depth: 1 + max(fails.depth, holds.depth)}
}
