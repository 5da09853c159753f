package trees

import (
	"slices"

	"github.com/stagecraft/stagecraft/types"
)

// Source i gives keys 2i and 2i+1. They differ only for a missing value, which is above every cut in
// the first and below every cut in the second.

// setKeys sets the keys of source i for the value x.
func (f *Walker) setKeys(keys []step, i int, x float64) {
	first, second := f.sources[i].bins(x)
	pair := keys[2*i:][:2]
	pair[0] = step(first) * f.unit
	pair[1] = step(second) * f.unit
}

// denseKeys returns the keys of a dense vector.
func (f *Walker) denseKeys(values []float64, s *scratch) []step {
	if s.dense == nil {
		s.dense = make([]step, f.unit)
	}
	keys, unit := s.dense, f.unit
	for i := range f.sources {
		source := &f.sources[i]
		x := values[source.slot]
		position := source.position(x)
		if !source.isUsual(position) {
			f.setKeys(keys, i, x)
			continue
		}
		key := step(source.usualBin(int(source.firsts[source.cell(position)]), x)) * unit
		keys[2*i+1] = key
		keys[2*i] = key
	}
	return keys
}

// sparseKeys returns the keys of a sparse vector. It keeps the keys of the zero vector, undoes what the
// last vector changed and changes what this one stores, so its cost follows the stored entries.
func (f *Walker) sparseKeys(v *types.Vector, s *scratch) []step {
	if s.sparse == nil {
		s.sparse = slices.Clone(f.zeroKeys)
	}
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

// blockKeys sets the keys of up to a block of dense vectors, one in each lane.
func (f *Walker) blockKeys(keys [][lanes]uint32, values []float64, size int) {
	rows := min(lanes, len(values)/size)
	unit := uint32(f.unit)
	for i := range f.sources {
		s := &f.sources[i]
		pair := (*[2][lanes]uint32)(keys[2*i:])
		for lane := range rows {
			x := values[lane*size+s.slot]
			if position := s.position(x); s.isUsual(position) {
				key := uint32(s.usualBin(int(s.firsts[s.cell(position)]), x)) * unit
				pair[0][lane] = key
				pair[1][lane] = key
				continue
			}
			first, second := s.bins(x)
			pair[0][lane] = uint32(first) * unit
			pair[1][lane] = uint32(second) * unit
		}
	}
}
