package feature

import (
	"encoding"
	"errors"

	"github.com/stagecraft/stagecraft/feature/internal/vector"
	"github.com/stagecraft/stagecraft/pipeline"
)

// totals is what an estimator gathers from rows. Totals of different rows can be merged, and
// sent to another machine.
type totals[T any] interface {
	Add(*pipeline.Chunk) error
	Merge(T) error
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

// An accumulator gathers totals, and finishes by turning them into a stage's state.
type accumulator[T totals[T], S any] struct {
	totals T
	learn  func(T) (S, error)
}

// accumulate returns a maker of accumulators that start from empty totals.
func accumulate[T totals[T], S any](empty func() T, learn func(T) (S, error)) func() *accumulator[T, S] {
	return func() *accumulator[T, S] { return &accumulator[T, S]{empty(), learn} }
}

func (a *accumulator[T, S]) Add(c *pipeline.Chunk) error { return a.totals.Add(c) }
func (a *accumulator[T, S]) Merge(other *accumulator[T, S]) error {
	return a.totals.Merge(other.totals)
}
func (a *accumulator[T, S]) Finish() (S, error)                { return a.learn(a.totals) }
func (a *accumulator[T, S]) MarshalBinary() ([]byte, error)    { return a.totals.MarshalBinary() }
func (a *accumulator[T, S]) UnmarshalBinary(data []byte) error { return a.totals.UnmarshalBinary(data) }

// A vectorAccumulator learns an S from a summary V of one column of vectors.
type vectorAccumulator[V vector.Summary[V], S any] = accumulator[*vector.Totals[V], S]

// accumulateVectors is accumulate for a column of vectors. Learn is given at least one row of at
// least one slot.
func accumulateVectors[V vector.Summary[V], S any](empty func() V, learn func(V) (S, error)) func() *vectorAccumulator[V, S] {
	emptyTotals := func() *vector.Totals[V] { return &vector.Totals[V]{Summary: empty()} }
	return accumulate(emptyTotals, func(seen *vector.Totals[V]) (none S, _ error) {
		switch {
		case seen.Summary.Rows() == 0:
			return none, ErrNoRows
		case seen.Summary.Size() == 0:
			return none, errors.New("the vectors are empty; want at least one slot")
		}
		return learn(seen.Summary)
	})
}
