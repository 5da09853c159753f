package feature

import (
	"errors"
	"fmt"
	"slices"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/index"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/internal/vecmath"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// Word2Vec gives the mean of the vectors that Spark learned for a document's words. An unknown or
// null word counts as a zero vector, and so does an empty document. It cannot be fitted here.
var Word2Vec = stock.Register("Word2Vec", stock.ScoreOnly(word2VecModel, slices.Concat(
	oneColumn(), stock.Training[float64]("stepSize"),
	stock.Training[int64]("vectorSize", "windowSize", "minCount", "maxSentenceLength", "numPartitions", "maxIter", "seed"))...))

// Word2VecState is what a [Word2Vec] has learned.
type Word2VecState struct {
	Words   []string    `json:"words"`
	Vectors [][]float32 `json:"vectors"` // by word
}

func word2VecModel(p params.Set, state Word2VecState) (pipeline.BindFunc, error) {
	size, err := vecmath.Width(state.Vectors)
	if err != nil {
		return nil, fmt.Errorf("vectors: %w", err)
	}
	index, distinct := index.OfTexts(state.Words)
	if !distinct || len(state.Words) != len(state.Vectors) {
		return nil, errors.New("the words must be distinct, and have one vector each")
	}
	kernel := eachNonNullRow(func(known *[]int32, out, in *colbuf.Column, row int) {
		start, end := in.Span(row)
		if start == end {
			out.EndVector(size)
			return
		}
		*known = knownTerms(*known, index, in.Child(0), start, end)
		scaleWordSum(out.GrowDense(1, size), state.Vectors, *known, 1/float64(end-start))
	})
	return func(b *pipeline.Binder) (pipeline.Kernel, error) {
		b.Input(params.InputCol.Get(p), tokensType)
		b.Output(types.Field{Name: params.OutputCol.Get(p), Type: types.VectorType, Size: size})
		return kernel, nil
	}, nil
}

// scaleWordSum sets dst to the sum of the words' vectors times scale. It adds them in order, four to a pass.
func scaleWordSum(dst []float64, vectors [][]float32, words []int32, scale float64) {
	clear(dst)
	for ; len(words) >= 4; words = words[4:] {
		a, b, c, d := vectors[words[0]][:len(dst)], vectors[words[1]][:len(dst)], vectors[words[2]][:len(dst)], vectors[words[3]][:len(dst)]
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
