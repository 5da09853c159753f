package vector

import (
	"encoding"
	"errors"

	"github.com/stagecraft/stagecraft/feature/internal/kernel"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/pipeline"
)

// A Summary is one of those in package stats.
type Summary[V any] interface {
	Rows() int64
	Size() int
	Add(*colbuf.Column) error
	Merge(V) error
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

// A Fit is the accumulator of an estimator that learns an S from a summary of one vector column.
type Fit[V Summary[V], S any] struct {
	summary V
	learn   func(V) (S, error)
}

// NewFit returns a maker of accumulators. Learn is given at least one row of at least one slot.
func NewFit[V Summary[V], S any](empty func() V, learn func(V) (S, error)) func() *Fit[V, S] {
	return func() *Fit[V, S] { return &Fit[V, S]{empty(), learn} }
}

// Add takes in the rows of a chunk.
func (f *Fit[V, S]) Add(c *pipeline.Chunk) error { return f.summary.Add(colbuf.Of(c.In[0])) }

// Merge takes in what other has gathered from later rows.
func (f *Fit[V, S]) Merge(other *Fit[V, S]) error { return f.summary.Merge(other.summary) }

// MarshalBinary returns what was gathered, for another machine to merge.
func (f *Fit[V, S]) MarshalBinary() ([]byte, error) { return f.summary.MarshalBinary() }

// UnmarshalBinary reads what MarshalBinary wrote, and refuses what no rows could have made.
func (f *Fit[V, S]) UnmarshalBinary(data []byte) error { return f.summary.UnmarshalBinary(data) }

// Finish returns what was learned.
func (f *Fit[V, S]) Finish() (none S, _ error) {
	switch {
	case f.summary.Rows() == 0:
		return none, kernel.ErrNoRows
	case f.summary.Size() == 0:
		return none, errors.New("the vectors are empty; want at least one slot")
	}
	return f.learn(f.summary)
}
