package index

import (
	"encoding/binary"
	"hash/maphash"
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/stagecraft/stagecraft/internal/colbuf"
)

// A Texts gives each distinct key the next number from 0, and keeps a copy of it. The zero value
// is empty. Its methods, but for Add and AddAll, are safe for concurrent use.
type Texts struct {
	slots  []slot // open addressing; at most half are used
	text   []byte
	bounds []int // of the keys in text
}

// A slot identifies a short key by its bytes, and a long one by its hash.
type slot struct {
	low, high uint64
	size      uint32
	number    uint32 // plus one; 0 marks a free slot
}

const shortKey = 16

// The seeds differ in each process, so that no input can be made to collide.
var (
	seedLow, seedHigh = rand.Uint64(), rand.Uint64()
	seedLong          = maphash.MakeSeed()
)

// masks keeps the first n bytes of two words.
var masks = func() (m [shortKey + 1][2]uint64) {
	for n := range m {
		m[n] = [2]uint64{1<<(8*n) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return m
}()

// Len returns the number of keys.
func (x *Texts) Len() int { return max(len(x.bounds)-1, 0) }

// Key returns the key with the given number.
func (x *Texts) Key(number int) string {
	key := x.text[x.bounds[number]:x.bounds[number+1]]
	return colbuf.AsString(key)
}

// Find returns key's number, or -1. It is fastest if key has a capacity of 16 bytes, which it reads.
func (x *Texts) Find(key []byte) int {
	if len(x.slots) == 0 {
		return -1
	}
	var low, high uint64
	if len(key) <= shortKey && cap(key) >= shortKey {
		low, high = masked((*[shortKey]byte)(key[:shortKey]), uint(len(key)))
	} else {
		low, high = identify(key)
	}
	for i := hash(low, high); ; i++ {
		s := &x.slots[i&uint64(len(x.slots)-1)]
		if s.number == 0 || s.low == low && s.high == high && s.size == uint32(len(key)) &&
			(len(key) <= shortKey || x.Key(int(s.number)-1) == string(key)) {
			return int(s.number) - 1
		}
	}
}

// FindString is [Texts.Find] for a key with no room after it.
func (x *Texts) FindString(key string) int {
	text := colbuf.AsBytes(key)
	last := len(text) - 4
	if uint(last) > shortKey-4 || len(x.slots) == 0 {
		return x.Find(text)
	}
	// Four loads that may overlap cover any such key, with no branch on its length. A shift by a
	// negative count becomes a huge one, and gives zero.
	word := func(at int) uint64 { return uint64(binary.LittleEndian.Uint32(text[at:])) }
	second, third := min(4, last), min(8, last)
	low := word(0) | word(second)<<(8*second&63)
	high := word(third)>>uint(64-8*third) | word(last)<<uint(8*last-64) | word(last)>>uint(64-8*last)
	s := &x.slots[hash(low, high)&uint64(len(x.slots)-1)]
	if s.low == low && s.high == high && s.size == uint32(len(text)) {
		return int(s.number) - 1
	}
	return x.Find(text)
}

// Add returns key's number, which is the former Len if it is new.
func (x *Texts) Add(key []byte) int {
	if number := x.Find(key); number >= 0 {
		return number
	}
	if x.bounds == nil {
		x.bounds = []int{0}
	}
	number := x.Len()
	x.reserve(number + 1)
	x.text = append(x.text, key...)
	x.bounds = append(x.bounds, len(x.text))
	low, high := identify(key)
	x.place(slot{low, high, uint32(len(key)), uint32(number + 1)})
	return number
}

// reserve makes room for so many keys in all.
func (x *Texts) reserve(keys int) {
	// A small index is kept sparse, as a collision costs more than its memory.
	const sparseSlots = 8192
	needed := max(2*keys, min(8*keys, sparseSlots), 128)
	if needed <= len(x.slots) {
		return
	}
	needed = max(needed, min(8*len(x.slots), sparseSlots)) // a small index also grows eightfold at a time
	old, size := x.slots, 1<<bits.Len(uint(needed-1))
	x.slots = make([]slot, size)
	used := 0
	// This moves the used slots to the front without a branch, which would be mispredicted.
	for _, s := range old {
		old[used] = s
		used += int((uint64(s.number) + math.MaxUint32) >> 32)
	}
	for _, s := range old[:used] {
		x.place(s)
	}
}

func (x *Texts) place(s slot) {
	for i := hash(s.low, s.high); ; i++ {
		if free := &x.slots[i&uint64(len(x.slots)-1)]; free.number == 0 {
			*free = s
			return
		}
	}
}

// masked returns the first size bytes of key as two words.
func masked(key *[shortKey]byte, size uint) (low, high uint64) {
	return binary.LittleEndian.Uint64(key[:]) & masks[size][0], binary.LittleEndian.Uint64(key[8:]) & masks[size][1]
}

// identify returns the two words that stand for a key: its bytes if it is short, or else its hash.
func identify(key []byte) (low, high uint64) {
	if len(key) > shortKey {
		return maphash.Bytes(seedLong, key), 0
	}
	if cap(key) >= shortKey {
		return masked((*[shortKey]byte)(key[:shortKey]), uint(len(key)))
	}
	var words [shortKey]byte
	copy(words[:], key)
	return binary.LittleEndian.Uint64(words[:]), binary.LittleEndian.Uint64(words[8:])
}

func hash(low, high uint64) uint64 {
	upper, lower := bits.Mul64(low^seedLow, high^seedHigh)
	upper, lower = bits.Mul64(upper^lower, 0x9e3779b97f4a7c15)
	return upper ^ lower
}
