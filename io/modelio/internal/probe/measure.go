package probe

import (
	"hash/fnv"
	"math"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

// A measure sums up one answer. A plain hash would tell x/10 from x*0.1, so it has two parts.
type measure struct {
	// exact is a hash of all but the fractions: structure, nulls, text and whole numbers.
	exact uint64
	// sum is a weighted sum of the fractions, each on a scale that is logarithmic above a floor.
	// A relative change of a fraction moves it by about that much.
	sum     float64
	largest float64 // the greatest size of a finite fraction
}

const (
	// tolerance is how far the sum may move without the answer counting as changed.
	tolerance = 1e-9
	// cellWidth is the step in which the sum is recorded. A move of more than this is noticed.
	cellWidth = 32 * tolerance
)

// digest returns the byte, never 0, for the measure with its sum moved by shift.
func (m measure) digest(shift float64) byte {
	cell := int64(math.Floor((m.sum+shift)/cellWidth + 0.5)) // a sum of 0 is in the middle of its cell
	return byte(mix(m.exact, uint64(cell))%255) + 1
}

// matches reports whether a measure within the tolerance of m has the digest.
func (m measure) matches(digest byte) bool {
	return m.digest(-tolerance) == digest || m.digest(tolerance) == digest
}

// mix hashes two words into one, with the finaliser of SplitMix64.
func mix(a, b uint64) uint64 {
	x := a*0x9e3779b97f4a7c15 + b + 0x632be59bd9b4e019
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

func hashText(text []byte) uint64 {
	h := fnv.New64a()
	h.Write(text)
	return h.Sum64()
}

// A measurer adds up the parts of an answer. Each is hashed with its place, and then merely added,
// so neither the order of a map's entries nor whether a vector is sparse has any effect.
type measurer struct {
	measure
	floor float64
}

func (m *measurer) add(c *colbuf.Column, row int, place uint64) {
	const null = 0x6e756c6c
	switch kind := c.Type().Kind(); {
	case c.IsNull(row):
		m.exact += mix(mix(place, null), null)
	case kind == types.KindDouble:
		m.addFraction(colbuf.At[float64](c, row), place, false)
	case kind == types.KindFloat:
		m.addFraction(colbuf.At[float64](c, row), place, true)
	case kind == types.KindVector:
		v := c.Vector(row)
		m.exact += mix(place, uint64(v.Size))
		for slot, value := range v.Stored() {
			m.addFraction(value, mix(place, uint64(slot)), false)
		}
	case kind == types.KindStruct:
		for k := range c.Type().Children() {
			m.add(c.Child(k), row, mix(place, uint64(k)))
		}
	case kind == types.KindArray || kind == types.KindMap:
		m.addList(c, row, place)
	default:
		m.exact += mix(place, hashScalar(c, row))
	}
}

func (m *measurer) addList(c *colbuf.Column, row int, place uint64) {
	start, end := c.Span(row)
	m.exact += mix(place, uint64(end-start))
	for i := start; i < end; i++ {
		if c.Type().Kind() == types.KindMap {
			key := c.Child(0).AppendFormat(nil, i, math.MaxInt32)
			m.add(c.Child(1), i, mix(place, hashText(key)))
			m.exact += mix(place, hashText(key))
		} else {
			m.add(c.Child(0), i, mix(place, uint64(i-start)))
		}
	}
}

func hashScalar(c *colbuf.Column, row int) uint64 {
	switch c.Type().Kind() {
	case types.KindString, types.KindBytes:
		return hashText(c.Bytes(row))
	case types.KindUint64:
		return colbuf.At[uint64](c, row)
	}
	return uint64(colbuf.At[int64](c, row))
}

func (m *measurer) addFraction(value float64, place uint64, isFloat32 bool) {
	if math.IsNaN(value) {
		m.exact += mix(place, 1)
		return
	}
	if math.IsInf(value, 0) {
		m.exact += mix(place, math.Float64bits(value))
		return
	}
	m.largest = max(m.largest, math.Abs(value))
	weight := 0.5 + float64(mix(place, 2)>>11)/(1<<54) // from 0.5 to 1
	floor := m.floor
	if isFloat32 { // its last bit is worth far more
		weight /= 1000
		floor *= 100
	}
	ratio := max(min(value/floor, math.MaxFloat64), -math.MaxFloat64)
	m.sum += float64(weight * math.Asinh(ratio))
}
