package feature

import (
	"github.com/stagecraft/stagecraft/feature/internal/text"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// Spark2Hash is the param of [HashingTF] that keeps the answers of a model that Spark 2 saved.
var Spark2Hash = params.New("spark2Hash", "whether to hash text as Spark 2 did", false)

// HashingTF counts the terms of an array in a sparse vector. A term's slot is its 32-bit
// MurmurHash3, with seed 42, modulo numFeatures. Text is hashed as UTF-8, a number or boolean by
// its bits, and a null term to 42.
var HashingTF = stock.Register("HashingTF", pipeline.NewTransformer(bindHashingTF,
	oneColumn(NumFeatures, Binary, Spark2Hash)...))

func bindHashingTF(b *pipeline.Binder) (pipeline.Kernel, error) {
	p := b.Params()
	size := NumFeatures.Get(p)
	binary := Binary.Get(p)
	input := params.InputCol.Get(p)
	termType, hash := text.TermHasher(b.Field(input).Type, Spark2Hash.Get(p))
	b.Input(input, types.ArrayOf(termType))
	b.Output(types.Field{Name: params.OutputCol.Get(p), Type: types.VectorType, Size: size})
	return text.HashTerms(hash, size, binary), nil
}
