package vector

import (
	"slices"

	"github.com/stagecraft/stagecraft/feature/internal/kernel"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/fuse"
	"github.com/stagecraft/stagecraft/internal/vecmath"
	"github.com/stagecraft/stagecraft/types"
)

type assemblyScratch struct {
	starts, cursors []int // by row, among the entries
	indices         []int32
	values          []float64
}

var fourDoubles = slices.Repeat([]Input{{types.KindDouble, 1}}, 4)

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
		to[0] = p[row]
		to[1] = q[row]
		to[2] = r[row]
		to[3] = s[row]
	}
}

// unsignZeros turns -0 into 0. It counts the zeros, but may stop at enough, and reports what
// MayHoldNaN would.
func unsignZeros(values []float64, enough int) (zeros int, maybeNaN bool) {
	var sizes [256]float64
	for some := range slices.Chunk(values, len(sizes)) {
		vecmath.Abs(sizes[:], some)
		maybeNaN = maybeNaN || kernel.MayHoldNaN(some)
		if !maybeNaN && vecmath.Min(sizes[:len(some)]) > 0 {
			continue
		}
		vecmath.AddScalar(some, some, 0)
		if zeros < enough {
			zeros += len(some) - countNonZeros(some)
		}
	}
	return zeros, maybeNaN
}

func countNonZeros(values []float64) (count int) {
	for _, value := range values {
		count += fuse.OneIfNonZero(value)
	}
	return count
}

func anySmallerSparse(rows []float64, size int) bool {
	for row := range slices.Chunk(rows, size) {
		if fuse.SmallerSparse(countNonZeros(row), size) {
			return true
		}
	}
	return false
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
	values = values[:len(indices)]
	ends = ends[:len(cursors)]
	slots = slots[:len(entries)]
	i := 0
	for row, at := range cursors {
		for end := ends[row].Values; i < end; i++ {
			value := entries[i]
			indices[at], values[at] = first+slots[i], value
			at += fuse.OneIfNonZero(value)
		}
		cursors[row] = at
	}
}
