package trees

import (
	"math"
	"math/bits"
	"slices"

	"github.com/stagecraft/stagecraft/predict/internal/scoring"
)

// maskedTrees is the layout of a forest that has sets of categories, which bins would have to search.
// Each feature becomes a word of 64 bits, so that a threshold and a set are the same one test, with
// no branch to mispredict. All paths descend together, a level at a time.
type maskedTrees struct {
	tests  []maskTest // by place; the leaves come first, by number, and lead to themselves
	leaves uint32
	roots  []uint32 // by turn
	words  []wordSource
	zeros  []uint64 // the words of the zero vector
}

// A maskTest holds if word & mask > bound.
type maskTest struct {
	mask, bound uint64
	word        int
	next        [2]uint32 // if it fails, and if it holds
}

func (t *maskTest) follow(word uint64) uint32 {
	_, holds := bits.Sub64(t.bound, word&t.mask, 0)
	return t.next[holds&1]
}

// A wordSource turns a slot into its rank among the doubles, or into a bit for its category if that
// is among the 64 from first.
type wordSource struct{ slot, first int }

// ranked is the first category of a source that gives ranks.
const ranked = -1

func (s wordSource) word(x float64) uint64 {
	if s.first == ranked {
		return rank(x)
	}
	return categoryBit(x, s.first)
}

// rank returns an integer above 0 that is ordered as x is, with -0 equal to 0 and NaN above all.
func rank(x float64) uint64 {
	if math.IsNaN(x) {
		return math.MaxUint64
	}
	word := math.Float64bits(x + 0)
	return word ^ (uint64(int64(word)>>63) | 1<<63)
}

func categoryBit(x float64, first int) uint64 {
	if category := int(x); float64(category) == x {
		return 1 << uint(category-first)
	}
	return 0
}

// fill sets words from values that lie apart.
func (s wordSource) fill(words []uint64, values []float64, apart int) {
	if s.first == ranked {
		for row := range words {
			words[row] = rank(values[row*apart])
		}
		return
	}
	for row := range words {
		words[row] = categoryBit(values[row*apart], s.first)
	}
}

// walkMasked finds where the paths of a batch end.
func (f *Walker) walkMasked(x *scoring.Batch, s *scratch) {
	m := f.masked
	s.makeRoom(len(f.trees), x.Rows)
	if x.Rows > 1 {
		s.words = scoring.Resize(s.words, len(m.words)*x.Rows)
		for i, source := range m.words {
			source.fill(s.words[i*x.Rows:][:x.Rows], x.Values[source.slot:], x.First.Size)
		}
		for turn, tree := range f.trees {
			m.descendRows(s.places[turn*s.stride:][:x.Rows], tree, s.words)
		}
		return
	}
	depth := f.trees[len(f.trees)-1].depth
	if x.First.IsDense() {
		words := scoring.Resize(s.words, len(m.words))
		for i, source := range m.words {
			words[i] = source.word(x.Values[source.slot])
		}
		s.words = words
		m.descendTrees(s.places, depth, words)
		return
	}

	// A sparse vector changes only the words of its stored entries, and then puts them back.
	if s.sparseWords == nil {
		s.sparseWords = slices.Clone(m.zeros)
	}
	words, changed := s.sparseWords, s.changed[:0]
	for k, slot := range x.First.Indices {
		number := f.slots.Find(int(slot))
		if number < 0 {
			continue
		}
		for _, i := range f.sourcesOf[number] {
			words[i] = m.words[i].word(x.Values[k])
			changed = append(changed, i)
		}
	}
	m.descendTrees(s.places, depth, words)
	for _, i := range changed {
		words[i] = m.zeros[i]
	}
	s.changed = changed
}

// descendTrees takes one vector down all trees.
func (m *maskedTrees) descendTrees(places []uint32, depth int, words []uint64) {
	testTrees(places, m.roots, m.tests, words)
	for level := 1; level < depth; level++ {
		if level > shallow && slices.Max(places) < m.leaves {
			return
		}
		testTrees(places, places, m.tests, words)
	}
}

// descendRows takes several vectors down one tree. Their words lie source after source.
func (m *maskedTrees) descendRows(places []uint32, tree entry, words []uint64) {
	root := &m.tests[tree.root]
	for row, word := range words[root.word*len(places):][:len(places)] {
		places[row] = root.follow(word)
	}
	for level := 1; level < tree.depth; level++ {
		if level > shallow && slices.Max(places) < m.leaves {
			return
		}
		testRows(places, m.tests, words)
	}
}

// testTrees takes each path one level down. Outside its caller, it has registers for all that it needs.
//
//go:noinline
func testTrees(to, from []uint32, tests []maskTest, words []uint64) {
	to = to[:len(from)]
	for turn, at := range from {
		t := &tests[at]
		to[turn] = t.follow(words[t.word])
	}
}

// testRows is testTrees for paths that each have their own words.
//
//go:noinline
func testRows(places []uint32, tests []maskTest, words []uint64) {
	for row, at := range places {
		t := &tests[at]
		places[row] = t.follow(words[t.word*len(places)+row])
	}
}
