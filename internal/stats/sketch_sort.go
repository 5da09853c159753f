package stats

import (
	"math"
	"math/bits"
	"slices"
	"sync"
)

// SortKey returns a number that orders doubles as Java does, with -0 below 0.
func SortKey(value float64) uint64 {
	raw := math.Float64bits(value)
	return raw ^ (uint64(int64(raw)>>63) | 1<<63)
}

func valueOf(key uint64) float64 {
	return math.Float64frombits(key ^ (uint64(int64(^key)>>63) | 1<<63))
}

const (
	digitBits  = 11
	digitMask  = 1<<digitBits - 1
	radixAbove = 256 // keys; fewer are sorted faster by comparison
)

var spares = sync.Pool{New: func() any { return new([]uint64) }}

// sortKeys is slices.Sort, several times faster on thousands of keys. It orders them by the first
// three digits in which they differ, which leaves few ties to settle.
func sortKeys(keys []uint64) {
	if len(keys) <= radixAbove {
		slices.Sort(keys)
		return
	}
	var differing uint64
	for _, key := range keys {
		differing |= key ^ keys[0]
	}
	if differing == 0 {
		return
	}
	shift := uint(max(0, bits.Len64(differing)-3*digitBits)) & 63
	sortByDigits(keys, shift)
	for i := 1; i < len(keys); i++ {
		if keys[i] < keys[i-1] {
			start, prefix := i-1, keys[i]>>shift
			for start > 0 && keys[start-1]>>shift == prefix {
				start--
			}
			for i < len(keys) && keys[i]>>shift == prefix {
				i++
			}
			sortKeys(keys[start:i])
		}
	}
}

// sortByDigits orders keys by the three digits that begin at bit shift.
func sortByDigits(keys []uint64, shift uint) {
	var places [3][1 << digitBits]uint32
	for _, key := range keys {
		key >>= shift & 63
		places[0][key&digitMask]++
		places[1][key>>digitBits&digitMask]++
		places[2][key>>(2*digitBits)&digitMask]++
	}
	spare := spares.Get().(*[]uint64)
	*spare = slices.Grow((*spare)[:0], len(keys))
	from, to := keys, (*spare)[:len(keys)]
	for digit := range places {
		if at := shift + uint(digit)*digitBits; int(places[digit][keys[0]>>at&digitMask]) < len(keys) {
			scatter(to, from, &places[digit], at)
			from, to = to, from
		}
	}
	copy(keys, from)
	spares.Put(spare)
}

// scatter is one stable pass, given the number of keys that have each digit.
func scatter(to, from []uint64, places *[1 << digitBits]uint32, shift uint) {
	var place uint32
	for digit, count := range places {
		places[digit] = place
		place += count
	}
	for _, key := range from {
		next := &places[key>>(shift&63)&digitMask]
		to[*next] = key
		*next++
	}
}
