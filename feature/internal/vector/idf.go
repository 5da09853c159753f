package vector

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/stagecraft/stagecraft/feature/internal/kernel"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/jsonx"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// maxIDFSize bounds the memory of a fit, whose state is dense however sparse the rows are.
const maxIDFSize = 1 << 26

// TermWeights multiplies each slot of a vector by its weight.
type TermWeights struct{ weights []float64 }

// NewTermWeights takes the weights by slot.
func NewTermWeights(weights []float64) *TermWeights { return &TermWeights{weights} }

// CheckSize refuses a size that is not the number of weights.
func (w *TermWeights) CheckSize(size int) error {
	if size != len(w.weights) {
		return fmt.Errorf("got a vector of size %d, want the size that was fitted, %d", size, len(w.weights))
	}
	return nil
}

// Run is the kernel.
func (w *TermWeights) Run(c *pipeline.Chunk) error {
	if slots, counts, size, ok := colbuf.Of(c.In[0]).Sparse(); ok && size == len(w.weights) {
		w.weigh(colbuf.Of(c.Out[0]).GrowLike(colbuf.Of(c.In[0])), slots, counts)
		return nil
	}
	return mapVectors(colbuf.Of(c.Out[0]), colbuf.Of(c.In[0]), w)
}

func (w *TermWeights) weigh(dst []float64, slots []int32, counts []float64) {
	weights := w.weights
	dst = dst[:len(slots)]
	counts = counts[:len(slots)]
	for k, slot := range slots {
		dst[k] = counts[k] * weights[slot]
	}
}

func (w *TermWeights) dense(out *colbuf.Column, values []float64, size int) error {
	if err := w.CheckSize(size); err != nil {
		return err
	}
	for to := out.GrowDense(len(values)/size, size); len(values) > 0; to, values = to[size:], values[size:] {
		for slot, weight := range w.weights {
			to[slot] = values[slot] * weight
		}
	}
	return nil
}

func (w *TermWeights) sparse(out *colbuf.Column, v types.Vector) error {
	if err := w.CheckSize(v.Size); err != nil {
		return err
	}
	indices, values := out.EntryRoom(len(v.Values))
	copy(indices, v.Indices)
	w.weigh(values, v.Indices, v.Values)
	out.AppendRoom(len(values), v.Size)
	return nil
}

// DocumentFrequencies counts, for each slot, the vectors that are above zero there. It only lists
// the slots until they are many, so that a few rows of a huge vector cost little. The zero value is empty.
type DocumentFrequencies struct {
	Documents int64
	Size      int
	Listed    []int32 // slots that are not in Counts yet
	Counts    []int64 // by slot, or empty
}

// admit counts more documents, of the given size.
func (d *DocumentFrequencies) admit(documents int64, size int) error {
	switch {
	case documents == 0:
		return nil
	case d.Documents > 0 && size != d.Size:
		return fmt.Errorf("got vectors of sizes %d and %d, want one size", d.Size, size)
	case size > maxIDFSize:
		return fmt.Errorf("got a vector of size %d, want at most %d; use a lower numFeatures", size, maxIDFSize)
	}
	d.Documents, d.Size = d.Documents+documents, size
	return nil
}

// count moves the listed slots into Counts.
func (d *DocumentFrequencies) count() {
	if len(d.Counts) == 0 {
		d.Counts = make([]int64, d.Size)
	}
	for _, slot := range d.Listed {
		d.Counts[slot]++
	}
	d.Listed = d.Listed[:0]
}

func (d *DocumentFrequencies) countIfMany() {
	if len(d.Counts) > 0 || len(d.Listed) > d.Size/16 {
		d.count()
	}
}

// Add takes in the rows of a chunk.
func (d *DocumentFrequencies) Add(c *pipeline.Chunk) error {
	in := colbuf.Of(c.In[0])
	if slots, values, size, ok := in.Sparse(); ok {
		if err := d.admit(int64(c.Len), size); err != nil {
			return err
		}
		d.addEntries(slots, values)
		return nil
	}
	for row := range c.Len {
		if in.IsNull(row) {
			continue
		}
		v := in.Vector(row)
		if err := d.admit(1, v.Size); err != nil {
			return err
		}
		if !v.IsDense() {
			d.addEntries(v.Indices, v.Values)
			continue
		}
		for slot, value := range v.Values {
			if value > 0 {
				d.Listed = append(d.Listed, int32(slot))
			}
		}
	}
	d.countIfMany()
	return nil
}

func (d *DocumentFrequencies) addEntries(slots []int32, values []float64) {
	values = values[:len(slots)]
	if counts := d.Counts; len(counts) > 0 {
		for k, slot := range slots {
			counts[slot] += int64(kernel.OneIf(values[k] > 0))
		}
		return
	}
	listed := slices.Grow(d.Listed, len(slots))
	for k, slot := range slots {
		if values[k] > 0 {
			listed = append(listed, slot)
		}
	}
	d.Listed = listed
	d.countIfMany()
}

// Merge takes in what other has gathered from later rows.
func (d *DocumentFrequencies) Merge(other *DocumentFrequencies) error {
	if err := d.admit(other.Documents, other.Size); err != nil {
		return err
	}
	if len(d.Counts) == 0 {
		d.Counts = other.Counts
	} else {
		for slot, count := range other.Counts {
			d.Counts[slot] += count
		}
	}
	d.Listed = append(d.Listed, other.Listed...)
	d.countIfMany()
	return nil
}

// Weights returns each slot's inverse document frequency and its frequency. Both are zero where the
// frequency is below least.
func (d *DocumentFrequencies) Weights(least int64) (weights []float64, frequencies []int64) {
	d.count()
	weights = make([]float64, d.Size)
	weight := func(frequency int64) float64 { return math.Log((float64(d.Documents) + 1) / (float64(frequency) + 1)) }
	unseen := weight(0)
	for slot, frequency := range d.Counts {
		switch {
		case frequency < least:
			d.Counts[slot] = 0
		case frequency == 0:
			weights[slot] = unseen
		default:
			weights[slot] = weight(frequency)
		}
	}
	return weights, d.Counts
}

// MarshalBinary returns what was gathered, for another machine to merge.
func (d *DocumentFrequencies) MarshalBinary() ([]byte, error) { return jsonx.Marshal(d) }

// UnmarshalBinary reads the accumulator's JSON, and refuses what no rows could have made.
func (d *DocumentFrequencies) UnmarshalBinary(data []byte) error {
	if err := jsonx.Unmarshal(data, d); err != nil {
		return err
	}
	if d.Documents < 0 || d.Size < 0 || d.Size > maxIDFSize || d.Documents == 0 && d.Size > 0 ||
		len(d.Counts) > 0 && len(d.Counts) != d.Size ||
		slices.ContainsFunc(d.Listed, func(slot int32) bool { return slot < 0 || int(slot) >= d.Size }) {
		return errors.New("the document frequencies are inconsistent")
	}
	return nil
}
