package feature

import (
	"math"
	"slices"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/vecmath"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

type assemblyScratch struct {
	starts, cursors []int // by row, among the entries
	indices         []int32
	values          []float64
}

// byColumn assembles a chunk an input at a time, which is faster than a row at a time. It gives up,
// with nothing written, at what needs a decision for one row, such as an invalid value.
func (a *assembler) byColumn(c *pipeline.Chunk, room int) bool {
	size, allDense, anyNull := a.numbers, true, slices.ContainsFunc(colbuf.All(c.In), (*colbuf.Column).HasNulls)
	for _, k := range a.vectors {
		_, width, isDense := colbuf.Of(c.In[k]).Dense()
		size, allDense = size+width, allDense && isDense && a.inputs[k].fits(width)
	}
	if allDense && size <= types.MaxVectorSize && (a.keep || !anyNull) {
		return a.interleave(c, size)
	}
	return !anyNull && a.join(c, room)
}

// interleave assembles numbers and dense vectors.
func (a *assembler) interleave(c *pipeline.Chunk, size int) bool {
	s, out := pipeline.Scratch[assemblyScratch](c), colbuf.Of(c.Out[0])
	dense := out.GrowDense(c.Len, size)
	for k, slot := 0, 0; k < len(c.In); {
		if four := a.inputs[k:min(k+4, len(c.In))]; slices.Equal(four, fourDoubles) && !slices.ContainsFunc(colbuf.All(c.In)[k:k+4], (*colbuf.Column).HasNulls) {
			spreadFour(dense[slot:], size, colbuf.All(c.In)[k:])
			k, slot = k+4, slot+4
			continue
		}
		values, width, _ := colbuf.Of(c.In[k]).Dense()
		if a.inputs[k].kind != types.KindVector {
			values, width = a.inputs[k].numbers(colbuf.Of(c.In[k]), &s.values), 1
		}
		spread(dense[slot:], size, values, width)
		for row := range colbuf.Of(c.In[k]).Nulls() {
			dense[row*size+slot] = math.NaN()
		}
		k, slot = k+1, slot+width
	}
	zeros, maybeNaN := unsignZeros(dense, size)
	if maybeNaN && !a.keep {
		out.Reset()
		return false
	}
	if !smallerSparse(size-zeros, size) || !anySmallerSparse(dense, size) {
		return true
	}
	s.values = append(s.values[:0], dense...)
	out.Reset()
	for row := range slices.Chunk(s.values, size) {
		indices, values := out.EntryRoom(size)
		appendCompact(out, indices, values, putNonZeros(indices, values, 0, 0, row), size)
	}
	return true
}

var fourDoubles = slices.Repeat([]featureInput{{types.KindDouble, 1}}, 4)

// spread writes each width of values to the next step-th place of dst.
func spread(dst []float64, step int, values []float64, width int) {
	if width == 1 {
		for row, value := range values {
			dst[row*step] = value
		}
		return
	}
	for at := 0; len(values) > 0; at, values = at+step, values[width:] {
		copy(dst[at:], values[:width])
	}
}

// spreadFour is spread for four columns of doubles at once, which visits dst a quarter as often.
func spreadFour(dst []float64, step int, columns []*colbuf.Column) {
	p := colbuf.Values[float64](columns[0])
	q, r, s := colbuf.Values[float64](columns[1])[:len(p)], colbuf.Values[float64](columns[2])[:len(p)], colbuf.Values[float64](columns[3])[:len(p)]
	for row := range p {
		to := (*[4]float64)(dst[row*step : row*step+4])
		to[0], to[1], to[2], to[3] = p[row], q[row], r[row], s[row]
	}
}

// mayHoldNaN is true if a value is NaN, and else only if a sum of them reaches both infinities.
func mayHoldNaN(values []float64) bool { return math.IsNaN(vecmath.Sum(values)) }

// unsignZeros turns -0 into 0. It counts the zeros, but may stop at enough, and reports what
// mayHoldNaN would.
func unsignZeros(values []float64, enough int) (zeros int, maybeNaN bool) {
	var sizes [256]float64
	for some := range slices.Chunk(values, len(sizes)) {
		vecmath.Abs(sizes[:], some)
		if maybeNaN = maybeNaN || mayHoldNaN(some); !maybeNaN && vecmath.Min(sizes[:len(some)]) > 0 {
			continue
		}
		if vecmath.AddScalar(some, some, 0); zeros < enough {
			zeros += len(some) - countNonZeros(some)
		}
	}
	return zeros, maybeNaN
}

func countNonZeros(values []float64) (count int) {
	for _, value := range values {
		count += oneIfNonZero(value)
	}
	return count
}

func anySmallerSparse(rows []float64, size int) bool {
	for row := range slices.Chunk(rows, size) {
		if smallerSparse(countNonZeros(row), size) {
			return true
		}
	}
	return false
}

// join assembles columns without nulls, whose vectors have one size and form each. It gives each
// row a place for all its entries, and fills those places an input at a time.
func (a *assembler) join(c *pipeline.Chunk, room int) bool {
	s, out := pipeline.Scratch[assemblyScratch](c), colbuf.Of(c.Out[0])
	s.starts = slices.Grow(s.starts[:0], c.Len+1)[:c.Len+1]
	for row := range s.starts {
		s.starts[row] = row * a.numbers
	}
	for _, k := range a.vectors {
		_, size, ok := colbuf.Of(c.In[k]).Dense()
		if !ok {
			_, _, size, ok = colbuf.Of(c.In[k]).Sparse()
		}
		if !ok || !a.inputs[k].fits(size) {
			return false
		}
		addEnds(s.starts, colbuf.Of(c.In[k]))
	}
	s.cursors = append(s.cursors[:0], s.starts[:c.Len]...)
	indices, values := out.EntryRoom(room)
	size := 0
	for k, in := range colbuf.All(c.In) {
		if a.inputs[k].kind == types.KindVector {
			size += scatterVectors(indices, values, s.cursors, int32(size), in)
			continue
		}
		numbers := a.inputs[k].numbers(in, &s.values)
		if !a.keep && mayHoldNaN(numbers) {
			return false
		}
		scatterDense(indices, values, s.cursors, int32(size), numbers)
		size++
	}
	if size > types.MaxVectorSize {
		return false
	}

	row := 0
	for full := s.cursors[0] == size; row < c.Len; row++ { // rows stay in place up to the first gap or change of form
		stored := s.cursors[row] - s.starts[row]
		if s.cursors[row] != s.starts[row+1] || full && stored != size || !full && !smallerSparse(stored, size) {
			break
		}
		out.AppendRoom(stored, size)
	}
	first := s.starts[row]
	s.indices, s.values = append(s.indices[:0], indices[first:]...), append(s.values[:0], values[first:]...)
	for ; row < c.Len; row++ {
		start, end := s.starts[row]-first, s.cursors[row]-first
		indices, values := out.EntryRoom(end - start)
		copy(indices, s.indices[start:end])
		appendCompact(out, indices, values, copy(values, s.values[start:end]), size)
	}
	return true
}

// addEnds adds to sums where each vector of in starts, and where the last ends.
func addEnds(sums []int, in *colbuf.Column) {
	ends, _, _ := in.Vectors()
	for row := range sums[:len(ends)] {
		sums[row] += ends[row].Values
	}
}

// scatterVectors writes each row's non-zero entries at its cursor, with slots counted from first,
// and moves the cursor on. It returns the vectors' size.
func scatterVectors(indices []int32, values []float64, cursors []int, first int32, in *colbuf.Column) int {
	ends, slots, entries := in.Vectors()
	if len(slots) == len(entries) {
		scatterSparse(indices, values, cursors, first, ends[1:], slots, entries)
	} else {
		scatterDense(indices, values, cursors, first, entries)
	}
	return ends[1].Size
}

func scatterDense(indices []int32, values []float64, cursors []int, first int32, rows []float64) {
	size := len(rows) / len(cursors)
	values = values[:len(indices)]
	for row, at := range cursors {
		cursors[row] = putNonZeros(indices, values, at, int(first), rows[row*size:][:size])
	}
}

func scatterSparse(indices []int32, values []float64, cursors []int, first int32, ends []colbuf.VectorEnd, slots []int32, entries []float64) {
	values, ends, slots = values[:len(indices)], ends[:len(cursors)], slots[:len(entries)]
	i := 0
	for row, at := range cursors {
		for end := ends[row].Values; i < end; i++ {
			value := entries[i]
			indices[at], values[at] = first+slots[i], value
			at += oneIfNonZero(value)
		}
		cursors[row] = at
	}
}
