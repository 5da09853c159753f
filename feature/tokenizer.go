package feature

import (
	"github.com/stagecraft/stagecraft/feature/internal/javacase"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// Tokenizer lower-cases text and splits it at each ASCII space, tab, line break, vertical tab and
// form feed. Empty tokens stay, except at the end: "a  b " gives ["a", "", "b"], and "" gives [""].
// [RegexTokenizer] drops them all.
var Tokenizer = stock.Register("Tokenizer", pipeline.NewTransformer(bindTokenizer, oneColumn()...))

var tokenizerGaps = colbuf.Separators{' ': 1, '\t': 1, '\n': 1, '\v': 1, '\f': 1, '\r': 1}

func bindTokenizer(b *pipeline.Binder) (pipeline.Kernel, error) {
	b.Input(params.InputCol.Get(b.Params()), types.String)
	b.Output(types.Field{Name: params.OutputCol.Get(b.Params()), Type: tokensType})
	return eachNonNullRow(func(lowered *[]byte, out, in *colbuf.Column, row int) {
		text := in.Bytes(row)
		end := len(text)
		for end > 0 && tokenizerGaps[text[end-1]] == 1 {
			end--
		}
		if end > 0 || len(text) == 0 {
			*lowered = javacase.AppendLower((*lowered)[:0], text[:end])
			out.Child(0).AppendSplit(*lowered, &tokenizerGaps)
		}
		out.EndRow()
	}), nil
}
