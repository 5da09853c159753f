package feature

import (
	"github.com/stagecraft/stagecraft/feature/internal/text"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// Tokenizer lower-cases text and splits it at each ASCII space, tab, line break, vertical tab and
// form feed. Empty tokens stay, except at the end: "a  b " gives ["a", "", "b"], and "" gives [""].
// [RegexTokenizer] drops them all.
var Tokenizer = stock.Register("Tokenizer", pipeline.NewTransformer(bindTokenizer, oneColumn()...))

func bindTokenizer(b *pipeline.Binder) (pipeline.Kernel, error) {
	b.Input(params.InputCol.Get(b.Params()), types.String)
	b.Output(types.Field{Name: params.OutputCol.Get(b.Params()), Type: tokensType})
	return text.Tokenize(), nil
}
