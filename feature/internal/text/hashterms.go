package text

import (
	"slices"

	"github.com/stagecraft/stagecraft/feature/internal/kernel"
	"github.com/stagecraft/stagecraft/feature/internal/sparkhash"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// HashTerms returns the kernel that counts the terms of an array by their hashes, in a sparse
// vector of the given size. With binary, each count becomes 1.
//
//go:noinline
func HashTerms(hash TermHash, size int, binary bool) pipeline.Kernel {
	return kernel.EachNonNullRow(func(counter *termCounter, out, in *colbuf.Column, row int) {
		start, end := in.Span(row)
		terms := in.Child(0)
		slots := slices.Grow(counter.slots[:0], end-start)[:end-start]
		hash(slots, terms, start)
		for i, h := range slots {
			if terms.IsNull(start + i) {
				h = sparkhash.Null
			}
			slots[i] = sparkhash.Slot(h, int32(size))
		}
		counter.slots = slots
		counter.appendVector(out, size, 1, binary)
	})
}

// A TermHash fills dst with the hashes of the terms from start on.
type TermHash func(dst []int32, terms *colbuf.Column, start int)

// TermHasher returns the type to read the terms of a column as, and their hash.
func TermHasher(input types.DataType, spark2 bool) (types.DataType, TermHash) {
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
				dst[i] = sparkhash.Int32(int32(kernel.OneIf(term)))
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

func numberHasher[T colbuf.Number](hash func(T) int32) TermHash {
	return func(dst []int32, terms *colbuf.Column, start int) {
		for i, term := range colbuf.Values[T](terms)[start:][:len(dst)] {
			dst[i] = hash(term)
		}
	}
}
