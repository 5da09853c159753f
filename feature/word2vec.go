package feature

import (
	"errors"
	"fmt"
	"slices"

	"github.com/stagecraft/stagecraft/feature/internal/text"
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
	embed := text.MeanWordVector(index, state.Vectors)
	return func(b *pipeline.Binder) (pipeline.Kernel, error) {
		b.Input(params.InputCol.Get(p), tokensType)
		b.Output(types.Field{Name: params.OutputCol.Get(p), Type: types.VectorType, Size: size})
		return embed, nil
	}, nil
}
