package text

import (
	"math/bits"
	"slices"

	"github.com/stagecraft/stagecraft/feature/internal/kernel"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/index"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// CountOrFraction returns value as a count. A value below 1 is a fraction of whole.
func CountOrFraction(value float64, whole int64) float64 {
	if value < 1 {
		return value * float64(whole)
	}
	return value
}

// CountTerms returns the kernel that counts the tokens of a document that are in vocabulary.
// It leaves out the counts below minTF. With binary, the others become 1.
//
// Unless nullSlot is -1, null tokens are counted there, and the terms make way for it.
//
//go:noinline
func CountTerms(vocabulary *index.Texts, nullSlot int, minTF float64, binary bool) pipeline.Kernel {
	size := vocabulary.Len() + kernel.OneIf(nullSlot >= 0)
	return kernel.EachNonNullRow(func(counter *termCounter, out, in *colbuf.Column, row int) {
		start, end := in.Span(row)
		counter.slots = knownTerms(counter.slots, vocabulary, in.Child(0), start, end)
		if nullSlot >= 0 {
			counter.slots = withNulls(counter.slots, int32(nullSlot), in.Child(0), start, end)
		}
		counter.appendVector(out, size, CountOrFraction(minTF, int64(end-start)), binary)
	})
}

// withNulls moves slots up to make way for nullSlot, and appends that for each null token from start
// to below end.
func withNulls(slots []int32, nullSlot int32, tokens *colbuf.Column, start, end int) []int32 {
	for i, slot := range slots {
		if slot >= nullSlot {
			slots[i]++
		}
	}
	for i := start; i < end; i++ {
		if tokens.IsNull(i) {
			slots = append(slots, nullSlot)
		}
	}
	return slots
}

// knownTerms returns, in the memory of buffer, the numbers of the tokens from start to below end
// that are in vocabulary.
func knownTerms(buffer []int32, vocabulary *index.Texts, tokens *colbuf.Column, start, end int) []int32 {
	numbers := slices.Grow(buffer[:0], end-start)[:end-start]
	known := 0
	text, bounds := tokens.Texts()
	vocabulary.FindAll(numbers, text, bounds[start:])
	for i, number := range numbers {
		numbers[known] = number
		known += kernel.OneIf(number >= 0) & kernel.OneIf(!tokens.IsNull(start+i))
	}
	return numbers[:known]
}

// A termCounter turns the slots of one document's terms into a sparse vector of counts.
type termCounter struct {
	slots, sorted, buckets []int32
	counts                 []float64
}

// appendVector appends the counts of t.slots that reach least, or 1 for each if binary.
func (t *termCounter) appendVector(out *colbuf.Column, size int, least float64, binary bool) {
	slots := t.sort(size)
	distinct := min(len(slots), size) // there can be no more
	t.counts = slices.Grow(t.counts[:0], distinct)
	counts := t.counts[:distinct]
	last := -1
	previous := int32(-1)
	first := 0
	// Equal slots are neighbours now. Each pass overwrites the count of the current run, so that the
	// loop compiles without a branch.
	for i, slot := range slots {
		if slot != previous {
			last, first = last+1, i
		}
		slots[last] = slot
		counts[last] = float64(i + 1 - first)
		previous = slot
	}
	v := types.Sparse(size, slots[:last+1], counts[:last+1])
	if least > 1 || binary {
		v.Indices, v.Values = slots[:0], counts[:0]
		for k, count := range counts[:last+1] {
			if count < least {
				continue
			}
			if binary {
				count = 1
			}
			v.Indices = append(v.Indices, slots[k])
			v.Values = append(v.Values, count)
		}
	}
	out.AppendVector(v)
}

// sort returns the slots in ascending order. It deals them into buckets by their leading bits, which
// leaves an insertion sort little to do if they are spread out. If they are not, it falls back to a
// general sort.
func (t *termCounter) sort(size int) []int32 {
	const mostBuckets = 1 << 22
	slots := t.slots
	shift := max(bits.Len(uint(size-1))-bits.Len(uint(min(len(slots), mostBuckets/4)))-1, 0) & 31
	t.buckets = append(t.buckets[:0], make([]int32, size>>shift+1)...)
	t.sorted = slices.Grow(t.sorted[:0], len(slots))
	buckets, sorted := t.buckets, t.sorted[:len(slots)]
	for _, slot := range slots {
		buckets[slot>>shift]++
	}
	var start int32
	for i, count := range buckets {
		buckets[i] = start
		start += count
	}
	for _, slot := range slots {
		next := &buckets[slot>>shift]
		sorted[*next] = slot
		*next++
	}
	movesLeft := 16 * len(sorted)
	for i := 1; i < len(sorted); i++ {
		slot, j := sorted[i], i
		for ; j > 0 && sorted[j-1] > slot; j-- {
			sorted[j] = sorted[j-1]
		}
		sorted[j] = slot
		movesLeft -= i - j
		if movesLeft < 0 {
			slices.Sort(sorted)
			break
		}
	}
	return sorted
}
