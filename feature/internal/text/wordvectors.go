package text

import (
	"github.com/stagecraft/stagecraft/feature/internal/kernel"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/index"
	"github.com/stagecraft/stagecraft/pipeline"
)

// MeanWordVector returns the kernel that averages the vectors of a document's words. Vectors has one
// for each of words, and is not empty.
func MeanWordVector(words *index.Texts, vectors [][]float32) pipeline.Kernel {
	size := len(vectors[0])
	return kernel.EachNonNullRow(func(known *[]int32, out, in *colbuf.Column, row int) {
		start, end := in.Span(row)
		if start == end {
			out.EndVector(size)
			return
		}
		*known = knownTerms(*known, words, in.Child(0), start, end)
		scaleWordSum(out.GrowDense(1, size), vectors, *known, 1/float64(end-start))
	})
}

// scaleWordSum sets dst to the sum of the words' vectors times scale. It adds them in order, four to a pass.
func scaleWordSum(dst []float64, vectors [][]float32, words []int32, scale float64) {
	clear(dst)
	for ; len(words) >= 4; words = words[4:] {
		a := vectors[words[0]][:len(dst)]
		b := vectors[words[1]][:len(dst)]
		c := vectors[words[2]][:len(dst)]
		d := vectors[words[3]][:len(dst)]
		for i := range dst {
			dst[i] = dst[i] + float64(a[i]) + float64(b[i]) + float64(c[i]) + float64(d[i])
		}
	}
	for _, word := range words {
		for i, x := range vectors[word][:len(dst)] {
			dst[i] += float64(x)
		}
	}
	for i := range dst {
		dst[i] *= scale
	}
}
