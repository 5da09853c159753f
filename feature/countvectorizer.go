package feature

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/index"
	"github.com/stagecraft/stagecraft/internal/jsonx"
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
}

// countOrFraction resolves minDF, maxDF or minTF.
func countOrFraction(value float64, whole int64) float64 {
	if value < 1 {
		return value * float64(whole)
	}
	return value
}

func countVectorizerModel(p params.Set, state CountVectorizerState) (pipeline.BindFunc, error) {
	vocabulary, distinct := index.OfTexts(state.Vocabulary)
	if !distinct {
		return nil, errors.New("the vocabulary has a term twice")
	}
	size, minTF, binary := vocabulary.Len(), MinTF.Get(p), Binary.Get(p)
	return func(b *pipeline.Binder) (pipeline.Kernel, error) {
		b.Input(params.InputCol.Get(p), tokensType)
		b.Output(types.Field{Name: params.OutputCol.Get(p), Type: types.VectorType, Size: size, Slots: func(i int) types.Attribute {
			return types.Attribute{Name: state.Vocabulary[i], Level: types.Numeric}
		}})
		return eachNonNullRow(func(counter *termCounter, out, in *colbuf.Column, row int) {
			start, end := in.Span(row)
			counter.slots = knownTerms(counter.slots, vocabulary, in.Child(0), start, end)
			counter.appendVector(out, size, countOrFraction(minTF, int64(end-start)), binary)
		}), nil
	}, nil
}

func learnVocabulary(b *pipeline.Binder) (func() *vocabularyCounts, error) {
	p := b.Params()
	b.Input(params.InputCol.Get(p), tokensType)
	b.Output(types.Field{Name: params.OutputCol.Get(p), Type: types.VectorType})
	var err error
	if least, most := MinDF.Get(p), MaxDF.Get(p); (least < 1) == (most < 1) {
		err = checkDocumentRange(least, most)
	}
	return func() *vocabularyCounts { return &vocabularyCounts{params: p} }, err
}

func checkDocumentRange(least, most float64) error {
	if most < least {
		return fmt.Errorf("%w: minDF comes to %g and maxDF to %g; want minDF no greater than maxDF", params.ErrInvalid, least, most)
	}
	return nil
}

type vocabularyCounts struct {
	params    params.Set
	documents int64
	terms     index.Texts
	counts    []termCounts // by term
}

type termCounts struct {
	total, documents int64
	lastDocument     int64 // that had the term, from 1
}

func (v *vocabularyCounts) of(term []byte) *termCounts {
	number := v.terms.Add(term)
	if number == len(v.counts) {
		v.counts = append(v.counts, termCounts{})
	}
	return &v.counts[number]
}

func (v *vocabularyCounts) Add(c *pipeline.Chunk) error {
	in, tokens := colbuf.Of(c.In[0]), colbuf.Of(c.In[0]).Child(0)
	for row := range c.Len {
		if in.IsNull(row) {
			continue
		}
		v.documents++
		for i, end := in.Span(row); i < end; i++ {
			if !tokens.IsNull(i) {
				counts := v.of(tokens.Bytes(i))
				counts.total++
				counts.documents += min(v.documents-counts.lastDocument, 1)
				counts.lastDocument = v.documents
			}
		}
	}
	return nil
}

func (v *vocabularyCounts) Merge(other *vocabularyCounts) error {
	v.documents += other.documents
	for number, added := range other.counts {
		counts := v.of(colbuf.AsBytes(other.terms.Key(number)))
		counts.total += added.total
		counts.documents += added.documents
	}
	return nil
}

func (v *vocabularyCounts) Finish() (state CountVectorizerState, _ error) {
	if v.documents == 0 {
		return state, ErrNoRows
	}
	least, most := countOrFraction(MinDF.Get(v.params), v.documents), countOrFraction(MaxDF.Get(v.params), v.documents)
	type candidate struct {
		total int64
		term  string
	}
	var allowed []candidate
	for number, counts := range v.counts {
		if documents := float64(counts.documents); least <= documents && documents <= most {
			allowed = append(allowed, candidate{counts.total, v.terms.Key(number)})
		}
	}
	slices.SortFunc(allowed, func(a, b candidate) int {
		if a.total != b.total {
			return cmp.Compare(b.total, a.total)
		}
		return strings.Compare(a.term, b.term)
	})
	state.Vocabulary = make([]string, min(len(allowed), VocabSize.Get(v.params)))
	for i := range state.Vocabulary {
		state.Vocabulary[i] = strings.Clone(allowed[i].term)
	}
	return state, checkDocumentRange(least, most)
}

// savedVocabularyCounts is the form in which counts cross machines.
type savedVocabularyCounts struct {
	Documents           int64
	Terms               []string
	Totals, InDocuments []int64
}

func (v *vocabularyCounts) MarshalBinary() ([]byte, error) {
	saved := savedVocabularyCounts{Documents: v.documents}
	for number, counts := range v.counts {
		saved.Terms = append(saved.Terms, v.terms.Key(number))
		saved.Totals, saved.InDocuments = append(saved.Totals, counts.total), append(saved.InDocuments, counts.documents)
	}
	return jsonx.Marshal(saved)
}

func (v *vocabularyCounts) UnmarshalBinary(data []byte) error {
	var saved savedVocabularyCounts
	if err := jsonx.Unmarshal(data, &saved); err != nil {
		return err
	}
	if saved.Documents < 0 || len(saved.Totals) != len(saved.Terms) || len(saved.InDocuments) != len(saved.Terms) {
		return errors.New("the counts of terms are inconsistent")
	}
	v.documents = saved.Documents
	for i, term := range saved.Terms {
		*v.of(colbuf.AsBytes(term)) = termCounts{total: saved.Totals[i], documents: saved.InDocuments[i]}
	}
	return nil
}
