package feature

import (
	"math/bits"
	"slices"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/index"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// Params of the stages that turn terms into vectors.
var (
	NumFeatures = params.New("numFeatures", "size of the vectors", 1<<18, params.Between(1, types.MaxVectorSize))
	Binary      = params.New("binary", "whether every count above zero becomes 1", false)
)

// tokensType is the type of a column of documents.
var tokensType = types.Array(types.String)

// eachNonNullRow returns the kernel that passes on the nulls of its one input, and has appendRow
// append every other row. It is for the stages that spend so little on a token that making a Go
// value of it, as package unary does, would be a large part of their time.
func eachNonNullRow[S any](appendRow func(scratch *S, out, in *colbuf.Column, row int)) pipeline.Kernel {
	return func(c *pipeline.Chunk) error {
		scratch, out, in := pipeline.Scratch[S](c), colbuf.Of(c.Out[0]), colbuf.Of(c.In[0])
		for row := range c.Len {
			if in.IsNull(row) {
				out.AppendNull()
			} else {
				appendRow(scratch, out, in, row)
			}
		}
		return nil
	}
}

// knownTerms returns, in the memory of buffer, the numbers of the tokens from start to below end
// that are in vocabulary.
func knownTerms(buffer []int32, vocabulary *index.Texts, tokens *colbuf.Column, start, end int) []int32 {
	numbers, known := slices.Grow(buffer[:0], end-start)[:end-start], 0
	text, bounds := tokens.Texts()
	vocabulary.FindAll(numbers, text, bounds[start:])
	for i, number := range numbers {
		numbers[known] = number
		known += oneIf(number >= 0) & oneIf(!tokens.IsNull(start+i))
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
	t.counts = slices.Grow(t.counts[:0], len(slots))
	counts, last, previous, first := t.counts[:len(slots)], -1, int32(-1), 0
	for i, slot := range slots { // written to compile without branches
		if slot != previous {
			last, first = last+1, i
		}
		slots[last], counts[last], previous = slot, float64(i+1-first), slot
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
			v.Indices, v.Values = append(v.Indices, slots[k]), append(v.Values, count)
		}
	}
	out.AppendVector(v)
}

// sort deals the slots into buckets by their leading bits, which leaves an insertion sort little
// to do if they are spread out. If they are not, it falls back to a general sort.
func (t *termCounter) sort(size int) []int32 {
	slots := t.slots
	shift := max(bits.Len(uint(size-1))-bits.Len(uint(len(slots)))-1, 0) & 31
	t.buckets = append(t.buckets[:0], make([]int32, size>>shift+1)...)
	t.sorted = slices.Grow(t.sorted[:0], len(slots))
	buckets, sorted := t.buckets, t.sorted[:len(slots)]
	for _, slot := range slots {
		buckets[slot>>shift]++
	}
	var start int32
	for i, count := range buckets {
		buckets[i], start = start, start+count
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
		if sorted[j], movesLeft = slot, movesLeft-(i-j); movesLeft < 0 {
			slices.Sort(sorted)
			break
		}
	}
	return sorted
}
