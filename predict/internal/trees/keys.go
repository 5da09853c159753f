package trees

import (
	"math"

	"github.com/stagecraft/stagecraft/types"
)

// A source turns one slot of a vector into its bin: the number of the forest's cuts that lie below it.
// Source i gives keys 2i and 2i+1. They differ only for a missing value, which is above every cut in
// the first and below every cut in the second.
type source struct {
	slot     int
	cuts     []float64
	missing  *Range
	needsLow bool // whether any step reads the second key
}

func newSource(f *feature, cuts []float64) source {
	return source{slot: f.slot, cuts: cuts, missing: f.missing, needsLow: f.needsLow}
}

// read returns x, or NaN if x counts as missing.
func (s *source) read(x float64) float64 {
	if s.missing != nil && x >= s.missing[0] && x <= s.missing[1] {
		return math.NaN()
	}
	return x
}

// above returns 1 if x is above cut or is NaN, and otherwise 0. It compiles to no branch.
func above(x, cut float64) int {
	if x <= cut {
		return 0
	}
	return 1
}

// bin returns how many of cuts, of which there is at least one, lie below x. All lie below NaN.
// It is a binary search with no branch to mispredict.
func bin(cuts []float64, x float64) int {
	at := 0
	for n := len(cuts); n > 1; n -= n >> 1 {
		at += n >> 1 & -above(x, cuts[at+n>>1-1])
	}
	return at + above(x, cuts[at])
}

// unlessNaN returns key, or 0 if x is NaN.
func unlessNaN(key uint32, x float64) uint32 {
	return key & uint32(above(x, x)-1)
}

// setKeys sets the keys of source i for the value x.
func (f *Walker) setKeys(keys []uint32, i int, x float64) {
	s := &f.sources[i]
	x = s.read(x)
	key := uint32(bin(s.cuts, x)) << (f.keyBits & 31)
	keys[2*i] = key
	keys[2*i+1] = unlessNaN(key, x)
}

// denseKeys returns the keys of a dense vector.
func (f *Walker) denseKeys(values []float64, s *scratch) []uint32 {
	for i := range f.sources {
		f.setKeys(s.dense, i, values[f.sources[i].slot])
	}
	return s.dense
}

// sparseKeys returns the keys of a sparse vector. It keeps the keys of the zero vector, undoes what the
// last vector changed and changes what this one stores, so its cost follows the stored entries.
func (f *Walker) sparseKeys(v *types.Vector, s *scratch) []uint32 {
	keys := s.sparse
	for _, i := range s.changed {
		keys[2*i] = f.zeroKeys[2*i]
		keys[2*i+1] = f.zeroKeys[2*i+1]
	}
	changed := s.changed[:0]
	for k, slot := range v.Indices {
		number := f.slots.Find(int(slot))
		if number < 0 {
			continue
		}
		for _, i := range f.sourcesOf[number] {
			f.setKeys(keys, i, v.Values[k])
			changed = append(changed, i)
		}
	}
	s.changed = changed
	return keys
}

// blockKeys sets the keys of a block of dense vectors, one in each lane.
func (f *Walker) blockKeys(keys [][lanes]uint32, values []float64, size int) {
	rows := min(lanes, len(values)/size)
	for i := range f.sources {
		s := &f.sources[i]
		for lane := range rows {
			x := s.read(values[lane*size+s.slot])
			key := uint32(bin(s.cuts, x)) << (f.keyBits & 31)
			keys[2*i][lane] = key
			keys[2*i+1][lane] = unlessNaN(key, x)
		}
	}
}
