package profile

import "math/rand/v2"

// seed differs in each process, so that no input can be made to collide.
var seed = rand.Uint64()

// A counter counts keys of 64 bits. It is an open hash table, as a map takes four times as long.
type counter struct {
	slots []slot // a power of two of them, at most half in use
	used  int
}

type slot struct {
	key   uint64
	count int64 // 0 if the slot is free
}

func (c *counter) addAll(keys []uint64) {
	for _, key := range keys {
		if 2*c.used >= len(c.slots) {
			c.grow()
		}
		s := c.find(key)
		if s.count == 0 {
			s.key = key
			c.used++
		}
		s.count++
	}
}

// find returns the slot that has key, or the free one that is to have it.
func (c *counter) find(key uint64) *slot {
	mask := uint64(len(c.slots) - 1)
	for at := mix(key ^ seed); ; at++ {
		if s := &c.slots[at&mask]; s.key == key || s.count == 0 {
			return s
		}
	}
}

func (c *counter) grow() {
	old := c.slots
	c.slots = make([]slot, max(64, 2*len(old)))
	for _, s := range old {
		if s.count > 0 {
			*c.find(s.key) = s
		}
	}
}
