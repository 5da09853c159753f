package parquet

import (
	"math/bits"
	"math/rand/v2"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/index"
)

const (
	dictionaryBytes = 1 << 20 // the most that a written dictionary holds
	probeStep       = 1024    // the values between two checks that it pays
)

// A prober gives indices to the values from start to below end, and returns the distinct values so far.
type prober func(start, end int) values

// findDictionary returns the distinct values, and each value's index among them. The indices are
// nil where a dictionary would not pay, which it notices early for values that seldom repeat.
func (e *encoder) findDictionary() (distinct values, indices []int32) {
	const sample, sampleBytes = 4096, 64 << 10
	if c := e.categories; c != nil {
		indices = borrow[int32](&e.scratch, e.len) // which is not nil, even if every row is null
		copy(indices, colbuf.Cast[int32](e.data))
		return values{c.Len, c.Data, c.Offsets}, indices
	}
	var probe prober
	indices = borrow[int32](&e.scratch, e.len)
	switch {
	case e.len == 0:
		return distinct, nil
	case e.leaf.width == 0:
		probe = textProber(e.values, indices)
	case e.leaf.width == 4:
		probe = numberProber(&e.scratch, colbuf.Cast[int32](e.data), indices, 4)
	case e.leaf.width == 8:
		probe = numberProber(&e.scratch, colbuf.Cast[int64](e.data), indices, 8)
	default:
		return distinct, nil
	}
	for start := 0; start < e.len; start += probeStep {
		end, before := min(start+probeStep, e.len), distinct.len
		distinct = probe(start, end)
		sampled := end >= sample || len(distinct.data) >= sampleBytes
		if distinct.len > e.len/2 || len(distinct.data) > dictionaryBytes || sampled && distinct.len-before > probeStep-probeStep/8 {
			return distinct, nil
		}
	}
	return distinct, indices
}

func textProber(texts values, indices []int32) prober {
	var index index.Texts
	distinct := values{offsets: []int32{0}}
	bounds := make([]int, 0, min(probeStep, texts.len)+1)
	return func(start, end int) values {
		bounds = bounds[:0]
		for _, offset := range texts.offsets[start : end+1] {
			bounds = append(bounds, int(offset))
		}
		index.AddAll(indices[start:end], texts.data, bounds)
		keys, ends := index.Keys()
		for _, end := range ends[distinct.len+1:] {
			distinct.offsets = append(distinct.offsets, int32(end))
		}
		distinct.len = index.Len()
		distinct.data = keys[:ends[distinct.len]]
		return distinct
	}
}

// hashSeed differs in each process, so that no input can be made to collide. It changes no output.
var hashSeed = rand.Uint64()

// numberProber compares numbers by their bits, so that NaNs and zeros keep theirs. Its table is
// borrowed at the largest size that findDictionary lets it reach, and so never grows.
func numberProber[T int32 | int64](s *scratch, numbers []T, indices []int32, width int) prober {
	most := min(len(numbers)/2, dictionaryBytes/width) + probeStep
	distinct := borrow[T](s, most)[:0]
	slots := borrow[int32](s, 1<<bits.Len(uint(most+most/2))) // an index plus one, or 0 if free
	clear(slots)
	return func(start, end int) values {
		seen, mask := distinct, uint64(len(slots)-1)
		for i, number := range numbers[start:end] {
			high, low := bits.Mul64(uint64(number)^hashSeed, 0x9e3779b97f4a7c15)
			at := (high ^ low) * 0x9e3779b97f4a7c15 >> 32 & mask
			for slots[at] != 0 && seen[slots[at]-1] != number {
				at = (at + 1) & mask
			}
			if slots[at] == 0 {
				seen = append(seen, number)
				slots[at] = int32(len(seen))
			}
			indices[start+i] = slots[at] - 1
		}
		distinct = seen
		return values{len: len(seen), data: colbuf.Cast[byte](seen)}
	}
}
