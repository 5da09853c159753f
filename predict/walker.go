package predict

import (
	"maps"
	"math"
	"math/bits"
	"slices"

	"github.com/stagecraft/stagecraft/internal/index"
)

// A walker finds the leaf that a vector reaches in each tree of a forest.
//
// The features that the forest uses are first turned into integer keys, so that every split is one
// test, key&mask > bound, with no branch to mispredict. Several rows then descend a tree together,
// or one row descends all the trees, a level at a time, which lets their loads overlap.
type walker struct {
	tests     []test // the leaves come first, and lead to themselves
	roots     []uint32
	depths    []int // by tree
	depth     int
	leaves    []leaf
	firstLeaf []int // by tree, and then the number of leaves

	sources []source    // by key
	zeros   []uint64    // the keys of the zero vector
	slots   *index.Ints // of the features that have keys
	keysOf  [][]int     // by the number of a slot
}

type test struct {
	mask, bound uint64
	key         uint32
	next        [2]uint32 // if the test fails, and if it holds
}

func (t *test) follow(key uint64) uint32 {
	_, holds := bits.Sub64(t.bound, key&t.mask, 0)
	return t.next[holds&1]
}

type leaf struct {
	tree *Tree
	node *Node
}

// A source says how a key is made from a feature: as its rank among the floats, or as a bit for its
// category, if that is among the 64 from first.
type source struct{ slot, first int }

const ranked = -1 // as a source's first

func (s source) key(x float64) uint64 {
	if s.first == ranked {
		return rank(x)
	}
	if category := int(x); float64(category) == x {
		return 1 << uint(category-s.first)
	}
	return 0
}

// rank returns an integer above 0 that is ordered as x is, with -0 equal to 0 and NaN above all.
func rank(x float64) uint64 {
	if math.IsNaN(x) {
		return math.MaxUint64
	}
	word := math.Float64bits(x + 0)
	return word ^ (uint64(int64(word)>>63) | 1<<63)
}

func newWalker(forest Forest) (*walker, error) {
	if err := forest.check(); err != nil {
		return nil, err
	}
	b := walkerBuilder{walker: new(walker), keys: map[source]int{}}
	for _, tree := range forest.Trees {
		for range (len(tree.Nodes) + 1) / 2 {
			self := uint32(len(b.tests))
			b.tests = append(b.tests, test{next: [2]uint32{self, self}})
		}
	}
	for i := range forest.Trees {
		b.firstLeaf = append(b.firstLeaf, len(b.leaves))
		root, depth := b.add(&forest.Trees[i], 0)
		b.roots, b.depths, b.depth = append(b.roots, root), append(b.depths, depth), max(b.depth, depth)
	}
	b.firstLeaf = append(b.firstLeaf, len(b.leaves))

	var slots []int
	for _, s := range b.sources {
		slots, b.zeros = append(slots, s.slot), append(b.zeros, s.key(0))
	}
	b.slots, _ = index.OfInts(slots) // a slot may have several keys
	b.keysOf = make([][]int, len(b.slots.Keys()))
	for key, slot := range slots {
		number := b.slots.Find(slot)
		b.keysOf[number] = append(b.keysOf[number], key)
	}
	return b.walker, nil
}

type walkerBuilder struct {
	*walker
	keys map[source]int
}

// add adds the tests from a node down. It returns the first, and the most that a vector can meet.
func (b *walkerBuilder) add(tree *Tree, id int) (first uint32, depth int) {
	n := &tree.Nodes[id]
	if n.isLeaf() {
		b.leaves = append(b.leaves, leaf{tree, n})
		return uint32(len(b.leaves) - 1), 0
	}
	left, leftDepth := b.add(tree, n.Left)
	right, rightDepth := b.add(tree, n.Right)
	depth = max(leftDepth, rightDepth)
	if n.Categories == 0 {
		bound := rank(n.Threshold)
		if math.IsNaN(n.Threshold) {
			bound = 0 // nothing is at most NaN
		}
		return b.addTest(source{n.Feature, ranked}, test{mask: math.MaxUint64, bound: bound, next: [2]uint32{left, right}}), depth + 1
	}

	// Only the side with fewer categories is tested for, 64 categories at a time.
	masks, member, other := map[int]uint64{}, left, right
	for _, category := range n.LeftCategories {
		masks[category&^63] |= 1 << (category & 63)
	}
	if len(n.LeftCategories) > n.Categories/2 {
		member, other = right, left
		for category := range n.Categories {
			masks[category&^63] ^= 1 << (category & 63)
		}
	}
	for _, start := range slices.Sorted(maps.Keys(masks)) {
		other = b.addTest(source{n.Feature, start}, test{mask: masks[start], next: [2]uint32{other, member}})
	}
	return other, depth + len(masks)
}

func (b *walkerBuilder) addTest(s source, t test) uint32 {
	key, known := b.keys[s]
	if !known {
		key = len(b.sources)
		b.keys[s], b.sources = key, append(b.sources, s)
	}
	t.key = uint32(key)
	b.tests = append(b.tests, t)
	return uint32(len(b.tests) - 1)
}

// walk sets w.nodes to the position in f.leaves of each row's leaf, tree after tree. It keeps sets of
// keys in w: one that is the zero vector's between calls, and then one for each dense row.
func (f *walker) walk(x *batch, w *workspace) {
	v, count := &x.first, len(f.sources)
	if len(w.keys) < (1+x.rows)*count {
		w.keys = slices.Repeat(f.zeros, 1+x.rows)
	}
	w.nodes = resize(w.nodes, x.rows*len(f.roots))
	if x.rows > 1 {
		f.walkRows(w.nodes, w.keys[count:], x)
		return
	}
	if v.IsDense() {
		keys := w.keys[count:]
		for key, s := range f.sources {
			keys[key] = s.key(v.Values[s.slot])
		}
		f.descend(w.nodes, keys)
		return
	}
	keys, changed := w.keys, w.changed[:0]
	for k, slot := range v.Indices {
		if number := f.slots.Find(int(slot)); number >= 0 {
			for _, key := range f.keysOf[number] {
				keys[key], changed = f.sources[key].key(v.Values[k]), append(changed, key)
			}
		}
	}
	f.descend(w.nodes, keys)
	for _, key := range changed {
		keys[key] = f.zeros[key]
	}
	w.changed = changed
}

// shallow is too few levels for all of several paths to be likely to have ended.
const shallow = 6

// walkRows is walk for several rows. It lays their keys out key after key.
func (f *walker) walkRows(nodes []uint32, keys []uint64, x *batch) {
	rows, size, values := x.rows, x.first.Size, x.values
	for key, s := range f.sources {
		s.fill(keys[key*rows:][:rows], values[s.slot:], size)
	}
	for tree, root := range f.roots {
		at, depth := nodes[tree*rows:][:rows], f.depths[tree]
		stepRoot(at, &f.tests[root], keys, depth == 0)
		for level := 2; level <= depth; level++ {
			stepRows(at, f.tests, keys)
			if level > shallow && level < depth && int(slices.Max(at)) < len(f.leaves) {
				break
			}
		}
	}
}

// fill sets keys from values at steps of size.
func (s source) fill(keys []uint64, values []float64, size int) {
	for row := range keys {
		keys[row] = s.key(values[row*size])
	}
}

// stepRoot sets each row's node to the one that follows root.
func stepRoot(nodes []uint32, root *test, keys []uint64, isLeaf bool) {
	if isLeaf { // there may be no keys
		for row := range nodes {
			nodes[row] = root.next[0]
		}
		return
	}
	for row, key := range keys[int(root.key)*len(nodes):][:len(nodes)] {
		nodes[row] = root.follow(key)
	}
}

// stepRows is stepAll for the rows of one tree.
//
//go:noinline
func stepRows(nodes []uint32, tests []test, keys []uint64) {
	for row, at := range nodes {
		t := &tests[at]
		nodes[row] = t.follow(keys[int(t.key)*len(nodes)+row])
	}
}

func (f *walker) descend(nodes []uint32, keys []uint64) {
	copy(nodes, f.roots)
	for level := 1; level <= f.depth; level++ {
		stepAll(nodes, f.tests, keys)
		if level > shallow && level < f.depth && int(slices.Max(nodes)) < len(f.leaves) {
			return
		}
	}
}

// stepAll takes each node one level down. Apart from its caller it has registers for all that it needs.
//
//go:noinline
func stepAll(nodes []uint32, tests []test, keys []uint64) {
	for tree, at := range nodes {
		t := &tests[at]
		nodes[tree] = t.follow(keys[t.key])
	}
}
