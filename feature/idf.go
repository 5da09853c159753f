package feature

import (
	"fmt"

	"github.com/stagecraft/stagecraft/feature/internal/vector"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// MinDocFreq is the param of [IDF].
var MinDocFreq = params.New("minDocFreq", "fewest documents that a term must be in to get a weight above zero", 0, params.AtLeast(0))

// IDF multiplies each slot of a vector of term counts by its inverse document frequency,
//
//	ln((documents + 1) / (frequency + 1))
//
// where frequency is the number of documents with a value above zero in the slot. The weight is
// zero where that is below minDocFreq. Slots keep their names. It fits vectors of up to 2^26 slots.
var IDF = stock.Register("IDF", pipeline.NewEstimator(learnIDF, idfModel, oneColumn(MinDocFreq)...))

// IDFState is what [IDF] learns. A transform needs only the weights, and Spark 2 saved nothing else.
type IDFState struct {
	IDF     []float64 `json:"idf"`               // the weights, by slot
	DocFreq []int64   `json:"docFreq,omitempty"` // the frequencies; zero where below minDocFreq
	NumDocs int64     `json:"numDocs,omitzero"`
}

func idfModel(_ params.Set, state IDFState) (pipeline.BindFunc, error) {
	weights := state.IDF
	if len(state.DocFreq) > 0 && len(state.DocFreq) != len(weights) {
		return nil, fmt.Errorf("idf has %d values and docFreq has %d; want as many", len(weights), len(state.DocFreq))
	}
	w := vector.NewTermWeights(weights)
	return func(b *pipeline.Binder) (pipeline.Kernel, error) {
		in := b.Input(params.InputCol.Get(b.Params()), types.VectorType)
		out := types.Field{Name: params.OutputCol.Get(b.Params()), Type: types.VectorType, Size: len(weights)}
		if err := w.CheckSize(in.Size); err != nil && in.Size > 0 {
			return nil, fmt.Errorf("column %q: %w", in.Name, err)
		}
		if in.Slots != nil {
			out.Slots = func(i int) types.Attribute { return types.Attribute{Name: in.Slot(i).Name, Level: types.Numeric} }
		}
		b.Output(out)
		return w.Run, nil
	}, nil
}

func learnIDF(b *pipeline.Binder) (func() *accumulator[*vector.DocumentFrequencies, IDFState], error) {
	p := b.Params()
	in := b.Input(params.InputCol.Get(p), types.VectorType)
	b.Output(types.Field{Name: params.OutputCol.Get(p), Type: types.VectorType, Size: in.Size})
	least := int64(MinDocFreq.Get(p))
	empty := func() *vector.DocumentFrequencies { return new(vector.DocumentFrequencies) }
	return accumulate(empty, func(seen *vector.DocumentFrequencies) (IDFState, error) {
		if seen.Documents == 0 {
			return IDFState{}, ErrNoRows
		}
		weights, frequencies := seen.Weights(least)
		return IDFState{weights, frequencies, seen.Documents}, nil
	}), nil
}
