package feature

import (
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"slices"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/stats"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// maxDenseSize is the most values that a numeric stage stores in one vector, or learns of one.
const maxDenseSize = stats.MaxSize

// checkDenseSize refuses to fill in every slot of a vector that only its sparse form keeps small.
func checkDenseSize(size int) error {
	if size > maxDenseSize {
		return fmt.Errorf("the result would be a dense vector of size %d, and the limit is %d; use fewer slots", size, maxDenseSize)
	}
	return nil
}

// A vectorSummary is one of those in package vecstat.
type vectorSummary[V any] interface {
	Rows() int64
	Size() int
	Add(*colbuf.Column) error
	Merge(V) error
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

// A vectorFit is the accumulator of an estimator that learns an S from a summary of one vector column.
type vectorFit[V vectorSummary[V], S any] struct {
	summary V
	learn   func(V) (S, error)
}

// fitVectors returns a maker of accumulators. Learn is given at least one row of at least one slot.
func fitVectors[V vectorSummary[V], S any](empty func() V, learn func(V) (S, error)) func() *vectorFit[V, S] {
	return func() *vectorFit[V, S] { return &vectorFit[V, S]{empty(), learn} }
}

func (f *vectorFit[V, S]) Add(c *pipeline.Chunk) error        { return f.summary.Add(colbuf.Of(c.In[0])) }
func (f *vectorFit[V, S]) Merge(other *vectorFit[V, S]) error { return f.summary.Merge(other.summary) }
func (f *vectorFit[V, S]) MarshalBinary() ([]byte, error)     { return f.summary.MarshalBinary() }
func (f *vectorFit[V, S]) UnmarshalBinary(data []byte) error  { return f.summary.UnmarshalBinary(data) }

func (f *vectorFit[V, S]) Finish() (none S, _ error) {
	switch {
	case f.summary.Rows() == 0:
		return none, ErrNoRows
	case f.summary.Size() == 0:
		return none, errors.New("the vectors are empty; want at least one slot")
	}
	return f.learn(f.summary)
}

// bindSlotwise declares inputCol, and an outputCol whose slot i comes from the input's slot i.
// The size is 0 if any will do.
func bindSlotwise(b *pipeline.Binder, size int) error {
	from := b.Input(params.InputCol.Get(b.Params()), types.VectorType)
	b.Output(slotwiseField(from, params.OutputCol.Get(b.Params()), size))
	return checkDeclaredSize(from, size)
}

// slotwiseField keeps the names of from's slots. Their levels go, as they no longer hold.
func slotwiseField(from types.Field, name string, size int) types.Field {
	to := types.Field{Name: name, Type: types.VectorType, Size: cmp.Or(size, from.Size)}
	if from.Slots != nil {
		to.Slots = func(i int) types.Attribute { return types.Attribute{Name: from.Slot(i).Name} }
	}
	return to
}

// checkDeclaredSize refuses a column that is known to hold vectors of another size.
func checkDeclaredSize(from types.Field, size int) error {
	if size > 0 && from.Size > 0 && from.Size != size {
		return fmt.Errorf("column %q: %w", from.Name, errSlotCount(from.Size, size))
	}
	return nil
}

func errSlotCount(got, want int) error {
	return fmt.Errorf("the vector has size %d, but this stage is for vectors of size %d", got, want)
}

// checkSlotLists refuses a learned state unless its lists have one length, which a fit could give.
func checkSlotLists(lists ...[]float64) error {
	for _, list := range lists {
		if len(list) != len(lists[0]) {
			return fmt.Errorf("its state has lists of %d and %d values; want one value a slot in each", len(lists[0]), len(list))
		}
	}
	if size := len(lists[0]); size == 0 || size > maxDenseSize {
		return fmt.Errorf("its state has %d slots; want from 1 to %d", size, maxDenseSize)
	}
	return nil
}

// checkSpreads refuses a learned list of distances that has one below zero.
func checkSpreads(name string, spreads []float64) error {
	if i := slices.IndexFunc(spreads, func(spread float64) bool { return spread < 0 }); i >= 0 {
		return fmt.Errorf("its state has %s %v in slot %d; want at least 0", name, spreads[i], i)
	}
	return nil
}
