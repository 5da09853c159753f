package feature

import (
	"github.com/stagecraft/stagecraft/feature/internal/text"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// N is the param of [NGram].
var N = params.New("n", "number of tokens in an n-gram", 2, params.AtLeast(1))

// NGram joins each run of n consecutive tokens with spaces. Fewer than n tokens give an empty array.
// As in Spark, a null token is spelled "null".
var NGram = stock.Register("NGram", pipeline.NewTransformer(bindNGram, oneColumn(N)...))

func bindNGram(b *pipeline.Binder) (pipeline.Kernel, error) {
	b.Input(params.InputCol.Get(b.Params()), tokensType)
	b.Output(types.Field{Name: params.OutputCol.Get(b.Params()), Type: tokensType})
	return text.NGrams(N.Get(b.Params())), nil
}
