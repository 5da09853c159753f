package feature

import (
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
	"github.com/stagecraft/stagecraft/unary"
)

// N is the param of [NGram].
var N = params.New("n", "number of tokens in an n-gram", 2, params.AtLeast(1))

// NGram joins each run of n consecutive tokens with spaces. Fewer than n tokens give an empty array.
// As in Spark, a null token is spelled "null".
var NGram = stock.Register("NGram", pipeline.NewTransformer(bindNGram, oneColumn(N)...))

func bindNGram(b *pipeline.Binder) (pipeline.Kernel, error) {
	n := N.Get(b.Params())
	type scratch struct {
		joined []byte // every token, each followed by a space
		starts []int
		grams  [][]byte
	}
	return unary.NewScratch(types.Array(types.StringBytes), func(s *scratch, tokens []*string) ([][]byte, error) {
		joined, starts, grams := s.joined[:0], s.starts[:0], s.grams[:0]
		starts = append(starts, 0)
		for _, token := range tokens {
			text := "null"
			if token != nil {
				text = *token
			}
			joined = append(append(joined, text...), ' ')
			starts = append(starts, len(joined))
		}
		for i := n; i < len(starts); i++ {
			grams = append(grams, joined[starts[i-n]:starts[i]-1])
		}
		*s = scratch{joined, starts, grams}
		return grams, nil
	}).Bind(b)
}
