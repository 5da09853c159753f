package feature

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/stagecraft/stagecraft/feature/internal/text"
	"github.com/stagecraft/stagecraft/internal/index"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// Params of [CountVectorizer]. In MinDF, MaxDF and MinTF a value below 1 is a fraction, and any other a count.
var (
	VocabSize = params.New("vocabSize", "greatest size of the vocabulary", 1<<18, params.AtLeast(1))
	MinDF     = params.New("minDF", "fewest documents that a term must be in; below 1, a fraction of them all", 1.0, params.AtLeast(0.0))
	MaxDF     = params.New("maxDF", "most documents that a term may be in; below 1, a fraction of them all", float64(math.MaxInt64), params.AtLeast(0.0))
	MinTF     = params.New("minTF", "least count that is kept in a document; below 1, a fraction of its tokens", 1.0, params.AtLeast(0.0))
)

// CountVectorizer learns a vocabulary, and counts its terms in a sparse vector whose slots are
// named after them. The vocabulary is the vocabSize terms with the highest total counts, of those
// that minDF and maxDF allow; ties ascend by code point. Null rows and null tokens are not learned from.
var CountVectorizer = stock.Register("CountVectorizer", pipeline.NewEstimator(learnVocabulary, countVectorizerModel,
	oneColumn(VocabSize, MinDF, MaxDF, MinTF, Binary)...))

// CountVectorizerState is what [CountVectorizer] learns.
type CountVectorizerState struct {
	Vocabulary []string `json:"vocabulary"` // distinct terms, by slot
	// NullSlot, if set, is the slot that counts null tokens, which only Spark learns. The terms from
	// that position on each have the next slot.
	NullSlot *int `json:"nullSlot,omitzero"`
}

func countVectorizerModel(p params.Set, state CountVectorizerState) (pipeline.BindFunc, error) {
	vocabulary, distinct := index.OfTexts(state.Vocabulary)
	if !distinct {
		return nil, errors.New("the vocabulary has a term twice")
	}
	slotNames, nullSlot := state.Vocabulary, -1
	if state.NullSlot != nil {
		nullSlot = *state.NullSlot
		if nullSlot < 0 || nullSlot > len(slotNames) {
			return nil, fmt.Errorf("the null slot is %d, but there are %d terms", nullSlot, len(slotNames))
		}
		slotNames = slices.Insert(slices.Clone(slotNames), nullSlot, "")
	}
	size := len(slotNames)
	minTF := MinTF.Get(p)
	binary := Binary.Get(p)
	return func(b *pipeline.Binder) (pipeline.Kernel, error) {
		b.Input(params.InputCol.Get(p), tokensType)
		b.Output(types.Field{Name: params.OutputCol.Get(p), Type: types.VectorType, Size: size, Slots: func(i int) types.Attribute {
			return types.Attribute{Name: slotNames[i], Level: types.Numeric}
		}})
		return text.CountTerms(vocabulary, nullSlot, minTF, binary), nil
	}, nil
}

func learnVocabulary(b *pipeline.Binder) (func() *accumulator[*text.VocabularyCounts, CountVectorizerState], error) {
	p := b.Params()
	b.Input(params.InputCol.Get(p), tokensType)
	b.Output(types.Field{Name: params.OutputCol.Get(p), Type: types.VectorType})
	var err error
	if least, most := MinDF.Get(p), MaxDF.Get(p); (least < 1) == (most < 1) {
		err = checkDocumentRange(least, most)
	}
	empty := func() *text.VocabularyCounts { return new(text.VocabularyCounts) }
	return accumulate(empty, func(seen *text.VocabularyCounts) (CountVectorizerState, error) {
		if seen.Documents() == 0 {
			return CountVectorizerState{}, ErrNoRows
		}
		least := text.CountOrFraction(MinDF.Get(p), seen.Documents())
		most := text.CountOrFraction(MaxDF.Get(p), seen.Documents())
		return CountVectorizerState{Vocabulary: seen.Commonest(VocabSize.Get(p), least, most)}, checkDocumentRange(least, most)
	}), err
}

func checkDocumentRange(least, most float64) error {
	if most < least {
		return fmt.Errorf("%w: minDF comes to %g and maxDF to %g; want minDF no greater than maxDF", params.ErrInvalid, least, most)
	}
	return nil
}
