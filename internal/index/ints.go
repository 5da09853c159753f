package index

// An Ints gives each distinct key the next number from 0. The zero value is empty. All its methods
// except Add are safe for concurrent use.
type Ints struct {
	near  []int32 // by key: its number plus one
	far   map[int]int32
	keys  []int
	reach int // how far near may grow beyond minReach
}

const minReach = 1 << 12

// OfInts returns the index of keys, and whether they were all distinct.
func OfInts(keys []int) (x *Ints, distinct bool) {
	const reachPerKey = 256
	x = &Ints{reach: reachPerKey * len(keys)}
	for _, key := range keys {
		x.Add(key)
	}
	return x, len(x.keys) == len(keys)
}

// Keys returns the keys by number. The caller must not change them.
func (x *Ints) Keys() []int { return x.keys }

// Find returns key's number, or -1.
func (x *Ints) Find(key int) int {
	if uint(key) < uint(len(x.near)) {
		return int(x.near[key]) - 1
	}
	return int(x.far[key]) - 1
}

// Add returns key's number, which is the former count of keys if it is new.
func (x *Ints) Add(key int) int {
	if number := x.Find(key); number >= 0 {
		return number
	}
	x.keys = append(x.keys, key)
	if uint(key) < uint(minReach+x.reach) {
		x.near = append(x.near, make([]int32, max(0, key+1-len(x.near)))...)
		x.near[key] = int32(len(x.keys))
	} else {
		if x.far == nil {
			x.far = map[int]int32{}
		}
		x.far[key] = int32(len(x.keys))
	}
	return len(x.keys) - 1
}
