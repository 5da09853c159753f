package category

import (
	"math"
	"slices"
)

// A valueSet numbers distinct doubles in the order of their coming. Both zeros are one value, and
// so are all NaNs.
type valueSet struct {
	keys  []uint64 // the bits of each value
	table []int32  // open addressing, at most a quarter used: a number plus one; nil for one key
}

func valueKey(value float64) uint64 {
	if math.IsNaN(value) {
		value = math.NaN()
	}
	return math.Float64bits(value + 0) // -0 + 0 is 0
}

// probe returns the place in the table that has key's number, or that is free for it.
func (s *valueSet) probe(key uint64) *int32 {
	const spread = 0x9e3779b97f4a7c15
	hash := (key ^ key>>32) * spread
	for i := (hash ^ hash>>32) * spread >> 32; ; i++ {
		if place := &s.table[i&uint64(len(s.table)-1)]; *place == 0 || s.keys[*place-1] == key {
			return place
		}
	}
}

// find returns value's number, or -1.
func (s *valueSet) find(value float64) int {
	if s.table == nil {
		return slices.Index(s.keys, valueKey(value))
	}
	return int(*s.probe(valueKey(value))) - 1
}

func (s *valueSet) add(value float64) {
	if s.find(value) >= 0 {
		return
	}
	s.keys = append(s.keys, valueKey(value))
	first := len(s.keys) - 1
	if first == 0 {
		return
	}
	if 4*len(s.keys) > len(s.table) {
		s.table = make([]int32, max(16, 2*len(s.table)))
		first = 0
	}
	for number := first; number < len(s.keys); number++ {
		*s.probe(s.keys[number]) = int32(number + 1)
	}
}

func (s *valueSet) values() []float64 {
	values := make([]float64, len(s.keys))
	for i, key := range s.keys {
		values[i] = math.Float64frombits(key)
	}
	return values
}
