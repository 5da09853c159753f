package vector

import (
	"encoding"
	"fmt"
	"math"

	"github.com/stagecraft/stagecraft/feature/internal/kernel"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/vecmath"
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

// Totals gathers a summary of one column of vectors, and refuses infinities.
type Totals[V Summary[V]] struct{ Summary V }

// Add takes in the rows of a chunk.
func (t *Totals[V]) Add(c *pipeline.Chunk) error {
	in := colbuf.Of(c.In[0])
	if err := checkFinite(in); err != nil {
		return c.Blame(0, err)
	}
	return t.Summary.Add(in)
}

func checkFinite(in *colbuf.Column) error {
	_, _, entries := in.Vectors()
	if sum := vecmath.Sum(entries); sum-sum == 0 { // a finite sum has no infinite term
		return nil
	}
	for row := range in.Len() {
		if in.IsNull(row) {
			continue
		}
		for slot, value := range in.Vector(row).Stored() {
			if math.IsInf(value, 0) {
				return fmt.Errorf("slot %d: %w", slot, kernel.ErrInfinite)
			}
		}
	}
	return nil
}

// Merge takes in what other has gathered from later rows.
func (t *Totals[V]) Merge(other *Totals[V]) error { return t.Summary.Merge(other.Summary) }

// MarshalBinary returns what was gathered, for another machine to merge.
func (t *Totals[V]) MarshalBinary() ([]byte, error) { return t.Summary.MarshalBinary() }

// UnmarshalBinary reads what MarshalBinary wrote, and refuses what no rows could have made.
func (t *Totals[V]) UnmarshalBinary(data []byte) error { return t.Summary.UnmarshalBinary(data) }
