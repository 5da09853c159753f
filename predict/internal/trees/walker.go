package trees

import (
	"slices"

	"github.com/stagecraft/stagecraft/internal/index"
	"github.com/stagecraft/stagecraft/predict/internal/scoring"
	"github.com/stagecraft/stagecraft/types"
)

// A Walker finds the leaf that a vector reaches in each tree of a forest.
//
// It first turns each feature into a small integer key, once for all trees. A split is then a [step]
// of eight bytes with no branch to mispredict. Eight paths descend together, so that their loads
// overlap: eight trees for one vector, or eight vectors of a batch in one tree.
type Walker struct {
	steps   []step
	leafAt  []uint32 // by place in steps: the number of the leaf that is there
	leaves  []Leaf
	trees   []entry
	groups  []group
	keyBits uint

	sources   []source
	zeroKeys  []uint32    // the keys of the zero vector
	slots     *index.Ints // numbers the slots that have sources
	sourcesOf [][]int     // by the number of a slot
}

// A Leaf is a place where a path ends.
type Leaf struct {
	Tree, Node int
	FromLeft   int // how many of its tree's leaves lie to its left
}

// A step holds, from its high bits to its low: the place of a pair of steps (32 bits), a bound, and
// the number of a key (keyBits). The bound is stored as its distance from overflowing, and a key is
// a bin shifted to line up with it. So adding the key to the step carries into the place exactly if
// the bin is above the bound, which selects the second of the pair. A leaf leads to itself.
type step uint64

// lanes is how many paths descend together. With more, they no longer fit in registers.
const lanes = 8

// An entry is where a tree starts, and the most steps that it takes.
type entry struct {
	root  uint32
	depth int
}

// A group is the trees that one vector descends together.
type group struct {
	trees, roots [lanes]uint32
	depth        int
}

// A scratch is the memory of one worker.
type scratch struct {
	places []uint32 // where each path of the last batch ended: tree after tree, stride apart
	stride int

	dense, sparse []uint32 // the keys of one vector
	changed       []int    // the sources whose sparse keys are not those of zero
	blocks        [][lanes]uint32
}

// walk finds where the paths of a batch end.
func (f *Walker) walk(x *scoring.Batch, w *scoring.Workspace) *scratch {
	s, ok := w.Trees.(*scratch)
	if !ok {
		s = &scratch{dense: slices.Clone(f.zeroKeys), sparse: slices.Clone(f.zeroKeys)}
		w.Trees = s
	}
	switch {
	case x.Rows > 1:
		f.walkRows(x, s)
	case x.First.IsDense():
		f.walkOne(f.denseKeys(x.Values, s), s)
	default:
		f.walkOne(f.sparseKeys(&x.First, s), s)
	}
	return s
}

// Paths take firstRound steps, and then laterRounds at a time until all have ended. Looking more
// often costs more in mispredicted branches than it saves.
const (
	firstRound  = 12
	laterRounds = 4
)

func (f *Walker) walkOne(keys []uint32, s *scratch) {
	s.stride = 1
	s.places = scoring.Resize(s.places, len(f.trees))
	places := s.places
	mask := step(1)<<f.keyBits - 1
	for i := range f.groups {
		g := &f.groups[i]
		var at [lanes]uint32
		descendTrees(&at, &g.roots, f.steps, keys, mask, min(g.depth, firstRound))
		for left := g.depth - firstRound; left > 0 && !f.haveEnded(&at); left -= laterRounds {
			descendTrees(&at, &at, f.steps, keys, mask, min(left, laterRounds))
		}
		for lane := range lanes {
			places[g.trees[lane]] = at[lane]
		}
	}
}

// walkRows walks dense vectors in blocks. The spare lanes of the last block follow stale keys, harmlessly.
func (f *Walker) walkRows(x *scoring.Batch, s *scratch) {
	blocks := (x.Rows + lanes - 1) / lanes
	count := len(f.zeroKeys)
	s.blocks = scoring.Resize(s.blocks, blocks*count)
	for block := range blocks {
		f.blockKeys(s.blocks[block*count:][:count], x.Values[block*lanes*x.First.Size:], x.First.Size)
	}
	s.stride = blocks * lanes
	s.places = scoring.Resize(s.places, len(f.trees)*s.stride)
	mask := step(1)<<f.keyBits - 1
	for tree, e := range f.trees {
		roots := [lanes]uint32{e.root, e.root, e.root, e.root, e.root, e.root, e.root, e.root}
		for block := range blocks {
			keys := s.blocks[block*count:][:count]
			at := (*[lanes]uint32)(s.places[tree*s.stride+block*lanes:])
			descendRows(at, &roots, f.steps, keys, mask, min(e.depth, firstRound))
			for left := e.depth - firstRound; left > 0 && !f.haveEnded(at); left -= laterRounds {
				descendRows(at, at, f.steps, keys, mask, min(left, laterRounds))
			}
		}
	}
}

// haveEnded reports whether every path is at a leaf, which alone has no bound.
func (f *Walker) haveEnded(at *[lanes]uint32) bool {
	var all step
	for _, place := range at {
		all |= f.steps[place]
	}
	return uint32(all) == 0
}

// descendTrees takes paths that share their keys some levels down. The lanes are written out, so
// that they stay in registers.
func descendTrees(to, from *[lanes]uint32, steps []step, keys []uint32, mask step, levels int) {
	next := func(at step) step { return (steps[at] + step(keys[steps[at]&mask])) >> 32 }
	a, b, c, d := step(from[0]), step(from[1]), step(from[2]), step(from[3])
	e, f, g, h := step(from[4]), step(from[5]), step(from[6]), step(from[7])
	for ; levels > 0; levels-- {
		a, b, c, d = next(a), next(b), next(c), next(d)
		e, f, g, h = next(e), next(f), next(g), next(h)
	}
	to[0], to[1], to[2], to[3] = uint32(a), uint32(b), uint32(c), uint32(d)
	to[4], to[5], to[6], to[7] = uint32(e), uint32(f), uint32(g), uint32(h)
}

// descendRows is descendTrees for paths that each have their own lane of the keys.
func descendRows(to, from *[lanes]uint32, steps []step, keys [][lanes]uint32, mask step, levels int) {
	next := func(at step, lane int) step { return (steps[at] + step(keys[steps[at]&mask][lane])) >> 32 }
	a, b, c, d := step(from[0]), step(from[1]), step(from[2]), step(from[3])
	e, f, g, h := step(from[4]), step(from[5]), step(from[6]), step(from[7])
	for ; levels > 0; levels-- {
		a, b, c, d = next(a, 0), next(b, 1), next(c, 2), next(d, 3)
		e, f, g, h = next(e, 4), next(f, 5), next(g, 6), next(h, 7)
	}
	to[0], to[1], to[2], to[3] = uint32(a), uint32(b), uint32(c), uint32(d)
	to[4], to[5], to[6], to[7] = uint32(e), uint32(f), uint32(g), uint32(h)
}

// Detail returns the output that has, for each row and tree, the value of the leaf that the row reaches.
func (f *Walker) Detail(field types.Field, value func(Leaf) float64) scoring.Detail {
	if field.Name == "" {
		return scoring.Detail{}
	}
	values := make([]float64, len(f.steps))
	for place, leaf := range f.leafAt {
		values[place] = value(f.leaves[leaf])
	}
	return scoring.Detail{Field: field, Fill: func(dst []float64, w *scoring.Workspace) {
		s := w.Trees.(*scratch)
		trees := len(f.trees)
		rows := len(dst) / trees
		for tree := range trees {
			for row, place := range s.places[tree*s.stride:][:rows] {
				dst[row*trees+tree] = values[place]
			}
		}
	}}
}
