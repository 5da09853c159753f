package stats

import (
	"math/bits"
	"slices"
	"sort"
)

// An entry is a value that was seen, with bounds on where it stands among those of its run.
type entry struct {
	key     uint64
	below   int64 // at most this many are less
	through int64 // at least this many are less or equal
}

// A run summarises values by distinct entries in order, which include the least and the greatest.
// The gap before an entry is its below less the previous one's through. If no gap is over 2e, every
// rank has an entry that is within e of it.
type run []entry

func (r run) count() int64 { return r[len(r)-1].through }

// sample returns a run of the sorted keys with no gap over the given one.
func sample(keys []uint64, gap int64) run {
	step := int(min(gap, int64(len(keys))))
	r := make(run, 0, len(keys)/(step+1)+2)
	for end := 0; end < len(keys); {
		start := end
		if end > 0 {
			start = min(end+step, len(keys)-1)
		}
		key := keys[start]
		end = start + 1
		for end < len(keys) && keys[end] == key {
			end++
		}
		for start > 0 && keys[start-1] == key {
			start--
		}
		r = append(r, entry{key, int64(start), int64(end)})
	}
	return r.trimmed()
}

// merge returns the run of the values of a and b. Its widest gap is at most the sum of theirs.
func merge(a, b run) run {
	merged := make(run, len(a)+len(b))
	var i, j, n int
	var throughA, throughB int64
	for ; i < len(a) && j < len(b); n++ {
		// This takes the entry with the lower key, or both if they are equal. It selects by masks,
		// because a branch would be mispredicted half of the time.
		x, y := &a[i], &b[j]
		_, skipA := bits.Sub64(y.key, x.key, 0)
		_, skipB := bits.Sub64(x.key, y.key, 0)
		takeA, takeB := int64(skipA)-1, int64(skipB)-1
		throughA, throughB = throughA+(x.through-throughA)&takeA, throughB+(y.through-throughB)&takeB
		merged[n] = entry{min(x.key, y.key), x.below + y.below, throughA + throughB}
		i, j = i-int(takeA), j-int(takeB)
	}
	merged = merged[:n]
	a = a[i:]
	b = b[j:]
	if len(a) == 0 {
		a, throughB = b, throughA
	}
	for _, e := range a {
		merged = append(merged, entry{e.key, e.below + throughB, e.through + throughB})
	}
	return merged
}

// thin drops each entry whose loss leaves no gap over the given one. It reuses r.
func (r run) thin(gap int64) run {
	if gap == 0 {
		return r.trimmed()
	}
	kept := r[:1]
	for i := 1; i < len(r); i++ {
		if i == len(r)-1 || r[i+1].below-kept[len(kept)-1].through > gap {
			kept = append(kept, r[i])
		}
	}
	return kept.trimmed()
}

// trimmed lets go of spare memory, if there is much.
func (r run) trimmed() run {
	if cap(r) > 2*len(r) {
		return slices.Clone(r)
	}
	return r
}

// nearest returns the entry whose distance from rank, counted from 1, has the lowest bound.
func (r run) nearest(rank int64) entry {
	// The first of these bounds rises along the run, and the second falls.
	over := func(i int) int64 { return r[i].below + 1 - rank }
	under := func(i int) int64 { return rank - r[i].through }
	i := sort.Search(len(r)-1, func(i int) bool { return over(i) >= under(i) })
	if i > 0 && under(i-1) < over(i) {
		i--
	}
	return r[i]
}
