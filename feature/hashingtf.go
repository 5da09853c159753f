package feature

import (
	"slices"

	"github.com/stagecraft/stagecraft/feature/internal/sparkhash"
	"github.com/stagecraft/stagecraft/internal/colbuf"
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
	size, binary, input := NumFeatures.Get(p), Binary.Get(p), params.InputCol.Get(p)
	termType, hash := termHasher(b.Field(input).Type, Spark2Hash.Get(p))
	b.Input(input, types.ArrayOf(termType))
	b.Output(types.Field{Name: params.OutputCol.Get(p), Type: types.VectorType, Size: size})
	return eachNonNullRow(func(counter *termCounter, out, in *colbuf.Column, row int) {
		start, end := in.Span(row)
		terms, slots := in.Child(0), slices.Grow(counter.slots[:0], end-start)[:end-start]
		hash(slots, terms, start)
		for i, h := range slots {
			if terms.IsNull(start + i) {
				h = sparkhash.Null
			}
			slots[i] = sparkhash.Slot(h, int32(size))
		}
		counter.slots = slots
		counter.appendVector(out, size, 1, binary)
	}), nil
}

// A hashTerms fills dst with the hashes of the terms from start on.
type hashTerms func(dst []int32, terms *colbuf.Column, start int)

// termHasher returns the type to read the terms of a column as, and their hash.
func termHasher(input types.DataType, spark2 bool) (types.DataType, hashTerms) {
	kind := types.KindString
	if input.Kind() == types.KindArray {
		kind = input.Children()[0].Type.Kind()
	}
	switch kind {
	case types.KindInt8, types.KindInt16, types.KindInt32, types.KindUint8, types.KindUint16:
		return types.Int32, numberHasher(sparkhash.Int32)
	case types.KindInt64, types.KindUint32:
		return types.Int64, numberHasher(sparkhash.Int64)
	case types.KindFloat:
		return types.Float, numberHasher(sparkhash.Float32)
	case types.KindDouble:
		return types.Double, numberHasher(sparkhash.Float64)
	case types.KindBool:
		return types.Bool, func(dst []int32, terms *colbuf.Column, start int) {
			for i, term := range terms.Bools()[start:][:len(dst)] {
				if dst[i] = sparkhash.Int32(0); term {
					dst[i] = sparkhash.Int32(1)
				}
			}
		}
	}
	return types.String, func(dst []int32, terms *colbuf.Column, start int) {
		if text, bounds := terms.Texts(); !spark2 {
			sparkhash.Texts(dst, text, bounds[start:])
			return
		}
		for i := range dst {
			dst[i] = sparkhash.TextSpark2(terms.Bytes(start + i))
		}
	}
}

func numberHasher[T colbuf.Number](hash func(T) int32) hashTerms {
	return func(dst []int32, terms *colbuf.Column, start int) {
		for i, term := range colbuf.Values[T](terms)[start:][:len(dst)] {
			dst[i] = hash(term)
		}
	}
}
