package index

import (
	"runtime"
	"slices"

	"github.com/stagecraft/stagecraft/internal/colbuf"
)

// Many keys are given as a text and bounds, where key i is text[bounds[i]:bounds[i+1]].

// batch is the number of keys whose slots are fetched from memory together.
const batch = 128

// OfTexts returns the index of keys, and whether they were all distinct.
func OfTexts(keys []string) (x *Texts, distinct bool) {
	x = new(Texts)
	x.reserve(len(keys))
	size := 0
	for _, key := range keys {
		size += len(key)
	}
	x.text = make([]byte, 0, size)
	x.bounds = make([]int, 1, len(keys)+1)
	var numbers [batch]int32
	text, bounds := []byte{}, []int{0}
	for some := range slices.Chunk(keys, batch) {
		text, bounds = text[:0], bounds[:1]
		for _, key := range some {
			text = append(text, key...)
			bounds = append(bounds, len(text))
		}
		x.AddAll(numbers[:len(some)], text, bounds)
	}
	return x, x.Len() == len(keys)
}

// Keys returns every key, in the order of their numbers. The caller must not change them.
func (x *Texts) Keys() (text []byte, bounds []int) { return x.text, x.bounds }

// FindAll sets each of numbers as Find would.
func (x *Texts) FindAll(numbers []int32, text []byte, bounds []int) {
	x.settle(numbers, text, bounds, x.Find)
}

// AddAll sets each of numbers as Add would.
func (x *Texts) AddAll(numbers []int32, text []byte, bounds []int) {
	x.settle(numbers, text, bounds, x.Add)
}

// settle sets the number of each key. It finds most by guess, and calls ask for the rest.
func (x *Texts) settle(numbers []int32, text []byte, bounds []int, ask func(key []byte) int) {
	const cachedSlots = 1 << 17
	var missed [batch]uint8
	for len(numbers) > 0 {
		some := numbers[:min(batch, len(numbers))]
		if len(x.slots) > cachedSlots {
			x.prefetch(text, bounds[:len(some)+1])
		}
		for _, i := range missed[:guess(some, &missed, x.slots, text[:cap(text)], bounds)] {
			some[i] = int32(ask(text[bounds[i]:bounds[i+1]]))
		}
		numbers, bounds = numbers[len(some):], bounds[len(some):]
	}
}

// guess finds the short keys that lie in the first slot tried. It lists the others in missed, and
// returns how many they are. The loop calls no function, so its values stay in registers.
func guess(numbers []int32, missed *[batch]uint8, slots []slot, text []byte, bounds []int) (misses int) {
	if len(slots) == 0 {
		slots = noSlots
	}
	mask, start := uint64(len(slots)-1), bounds[0]
	for i, end := range bounds[1:][:len(numbers)] {
		size := uint(end - start)
		if size <= shortKey && start >= 0 && start < len(text)-shortKey {
			low, high := masked(colbuf.Window(text, start), size)
			if s := &slots[hash(low, high)&mask]; s.low == low && s.high == high && s.size == uint32(size) && s.number != 0 {
				numbers[i] = int32(s.number) - 1
				start = end
				continue
			}
		}
		missed[misses%batch] = uint8(i)
		misses++
		start = end
	}
	return misses
}

var noSlots = make([]slot, 1)

// prefetch brings the slots of a batch into cache. The processor overlaps these loads, whereas one
// Find after another would wait for each in turn.
func (x *Texts) prefetch(text []byte, bounds []int) {
	var places [batch]uint64
	some, sum := places[:len(bounds)-1], uint32(0)
	for i := range some {
		some[i] = hash(identify(text[bounds[i]:bounds[i+1]])) & uint64(len(x.slots)-1)
	}
	for _, place := range some {
		sum += uint32(x.slots[place].low) + x.slots[(place+1)&uint64(len(x.slots)-1)].number
	}
	runtime.KeepAlive(sum)
}
