package trees

import (
	"github.com/stagecraft/stagecraft/internal/index"
	"github.com/stagecraft/stagecraft/predict/internal/scoring"
	"github.com/stagecraft/stagecraft/types"
)

// A Walker finds the leaf that a vector reaches in each tree of a forest.
//
// It first turns each feature into a small integer key, once for all trees. A split is then a [step]
// of eight bytes with no branch to mispredict. Eight paths descend together, so that their loads
// overlap: eight trees for one vector, or eight vectors of a batch in one tree. A small forest skips
// the keys for dense vectors; see [test]. A forest with sets of categories has [maskedTrees] in place of steps.
type Walker struct {
	steps  []step
	tests  []test       // by place, for a small forest; otherwise nil
	masked *maskedTrees // in place of both, or nil
	leafAt []uint32     // by place: the number of the leaf that is there
	leaves []Leaf
	trees  []entry // in the order of walking
	turns  []int   // by tree: its position in that order
	groups []group

	unit step // the lowest bit of a bound, and so the number of keys that a step can name

	sources   []source
	zeroKeys  []step      // the keys of the zero vector
	slots     *index.Ints // numbers the slots that have sources
	sourcesOf [][]int     // by the number of a slot
}

// A Leaf is a place where a path ends.
type Leaf struct {
	Tree, Node int
	FromLeft   int // how many of its tree's leaves lie to its left
}

// A step holds, from its high bits to its low: the place of a pair of steps (32 bits), a bound, and
// the number of a key. The bound is stored as its distance from overflowing, and a key is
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
	roots [lanes]uint32
	depth int
}

// A scratch is the memory of one worker.
type scratch struct {
	places []uint32 // where each path of the last batch ended: by the turn of its tree, stride apart
	stride int

	dense, sparse []step // the keys of one vector
	changed       []int  // the sources whose sparse keys are not those of zero
	blocks        [][lanes]uint32

	words, sparseWords []uint64 // of masked trees
}

// makeRoom sizes the places. Several rows are rounded up to whole blocks.
func (s *scratch) makeRoom(trees, rows int) {
	s.stride = 1
	if rows > 1 {
		s.stride = (rows + lanes - 1) / lanes * lanes
	}
	s.places = scoring.Resize(s.places, trees*s.stride)
}

// walk finds where the paths of a batch end.
func (f *Walker) walk(x *scoring.Batch, w *scoring.Workspace) *scratch {
	s, ok := w.Trees.(*scratch)
	if !ok {
		s = new(scratch)
		w.Trees = s
	}
	switch {
	case f.masked != nil:
		f.walkMasked(x, s)
	case f.tests != nil && x.First.IsDense():
		f.walkDirectly(x, s)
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

// walkOne walks one vector, given its keys.
func (f *Walker) walkOne(keys []step, s *scratch) {
	s.makeRoom(len(f.groups)*lanes, 1)
	if len(f.trees) == 1 {
		s.places[0] = descendOne(f.trees[0], f.steps, keys)
		return
	}
	for i := range f.groups {
		g := &f.groups[i]
		at := (*[lanes]uint32)(s.places[i*lanes:])
		descendTrees(at, &g.roots, f.steps, keys, min(g.depth, firstRound))
		for left := g.depth - firstRound; left > 0 && !f.haveEnded(at[:]); left -= laterRounds {
			descendTrees(at, at, f.steps, keys, min(left, laterRounds))
		}
	}
}

// walkRows walks dense vectors in blocks. The spare lanes of the last block follow stale keys, harmlessly.
func (f *Walker) walkRows(x *scoring.Batch, s *scratch) {
	blocks := (x.Rows + lanes - 1) / lanes
	count := 2 * len(f.sources)
	s.blocks = scoring.Resize(s.blocks, blocks*count+int(f.unit)) // each block's keys are padded with what follows
	for block := range blocks {
		f.blockKeys(s.blocks[block*count:], x.Values[block*lanes*x.First.Size:], x.First.Size)
	}
	s.makeRoom(len(f.trees), x.Rows)
	for turn, e := range f.trees {
		roots := [lanes]uint32{e.root, e.root, e.root, e.root, e.root, e.root, e.root, e.root}
		for block := range blocks {
			keys := s.blocks[block*count:][:f.unit]
			at := (*[lanes]uint32)(s.places[turn*s.stride+block*lanes:])
			descendRows(at, &roots, f.steps, keys, min(e.depth, firstRound))
			for left := e.depth - firstRound; left > 0 && !f.haveEnded(at[:]); left -= laterRounds {
				descendRows(at, at, f.steps, keys, min(left, laterRounds))
			}
		}
	}
}

// haveEnded reports whether every path is at a leaf, which alone has no bound.
func (f *Walker) haveEnded(at []uint32) bool {
	var all step
	for _, place := range at {
		all |= f.steps[place]
	}
	return uint32(all) == 0
}

// descendOne returns where the path through a lone tree ends.
func descendOne(tree entry, steps, keys []step) uint32 {
	at := step(tree.root)
	for level := 0; level < tree.depth && uint32(steps[at]) != 0; level++ {
		at = (steps[at] + keys[int(steps[at])&(len(keys)-1)]) >> 32
	}
	return uint32(at)
}

// descendTrees takes paths that share their keys some levels down. The lanes are written out, so that
// they stay in registers. The number of keys is a power of two, so the mask that finds a step's key
// also proves it in bounds.
func descendTrees(to, from *[lanes]uint32, steps, keys []step, levels int) {
	_ = keys[0]
	next := func(s step) step { return s + keys[int(s)&(len(keys)-1)] }
	a, b, c, d := step(from[0]), step(from[1]), step(from[2]), step(from[3])
	e, f, g, h := step(from[4]), step(from[5]), step(from[6]), step(from[7])
	for ; levels > 0; levels-- {
		a = next(steps[a]) >> 32
		b = next(steps[b]) >> 32
		c = next(steps[c]) >> 32
		d = next(steps[d]) >> 32
		e = next(steps[e]) >> 32
		f = next(steps[f]) >> 32
		g = next(steps[g]) >> 32
		h = next(steps[h]) >> 32
	}
	to[0], to[1], to[2], to[3] = uint32(a), uint32(b), uint32(c), uint32(d)
	to[4], to[5], to[6], to[7] = uint32(e), uint32(f), uint32(g), uint32(h)
}

// descendRows is descendTrees for paths that each have their own lane of the keys.
func descendRows(to, from *[lanes]uint32, steps []step, keys [][lanes]uint32, levels int) {
	_ = keys[0]
	next := func(s step, lane int) step { return s + step(keys[int(s)&(len(keys)-1)][lane]) }
	a, b, c, d := step(from[0]), step(from[1]), step(from[2]), step(from[3])
	e, f, g, h := step(from[4]), step(from[5]), step(from[6]), step(from[7])
	for ; levels > 0; levels-- {
		a = next(steps[a], 0) >> 32
		b = next(steps[b], 1) >> 32
		c = next(steps[c], 2) >> 32
		d = next(steps[d], 3) >> 32
		e = next(steps[e], 4) >> 32
		f = next(steps[f], 5) >> 32
		g = next(steps[g], 6) >> 32
		h = next(steps[h], 7) >> 32
	}
	to[0], to[1], to[2], to[3] = uint32(a), uint32(b), uint32(c), uint32(d)
	to[4], to[5], to[6], to[7] = uint32(e), uint32(f), uint32(g), uint32(h)
}

// Detail returns the output that has, for each row and tree, the value of the leaf that the row reaches.
func (f *Walker) Detail(field types.Field, value func(Leaf) float64) scoring.Detail {
	if field.Name == "" {
		return scoring.Detail{}
	}
	values := make([]float64, len(f.leafAt))
	for place, leaf := range f.leafAt {
		values[place] = value(f.leaves[leaf])
	}
	return scoring.Detail{Field: field, Fill: func(dst []float64, w *scoring.Workspace) {
		s := w.Trees.(*scratch)
		trees := len(f.trees)
		rows := len(dst) / trees
		for tree, turn := range f.turns {
			for row, place := range s.places[turn*s.stride:][:rows] {
				dst[row*trees+tree] = values[place]
			}
		}
	}}
}
