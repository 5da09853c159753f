package feature

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/jsonx"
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

// maxIDFSize bounds the memory of a fit, whose state is dense however sparse the rows are.
const maxIDFSize = 1 << 26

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
	w := &termWeights{weights}
	return func(b *pipeline.Binder) (pipeline.Kernel, error) {
		in := b.Input(params.InputCol.Get(b.Params()), types.VectorType)
		out := types.Field{Name: params.OutputCol.Get(b.Params()), Type: types.VectorType, Size: len(weights)}
		if err := w.checkSize(in.Size); err != nil && in.Size > 0 {
			return nil, fmt.Errorf("column %q: %w", in.Name, err)
		}
		if in.Slots != nil {
			out.Slots = func(i int) types.Attribute { return types.Attribute{Name: in.Slot(i).Name, Level: types.Numeric} }
		}
		b.Output(out)
		return w.run, nil
	}, nil
}

type termWeights struct{ weights []float64 }

func (w *termWeights) checkSize(size int) error {
	if size != len(w.weights) {
		return fmt.Errorf("got a vector of size %d, want the size that was fitted, %d", size, len(w.weights))
	}
	return nil
}

func (w *termWeights) run(c *pipeline.Chunk) error {
	if slots, counts, size, ok := colbuf.Of(c.In[0]).Sparse(); ok && size == len(w.weights) {
		w.weigh(colbuf.Of(c.Out[0]).GrowLike(colbuf.Of(c.In[0])), slots, counts)
		return nil
	}
	return mapVectors(colbuf.Of(c.Out[0]), colbuf.Of(c.In[0]), w)
}

func (w *termWeights) weigh(dst []float64, slots []int32, counts []float64) {
	weights, dst, counts := w.weights, dst[:len(slots)], counts[:len(slots)]
	for k, slot := range slots {
		dst[k] = counts[k] * weights[slot]
	}
}

func (w *termWeights) dense(out *colbuf.Column, values []float64, size int) error {
	if err := w.checkSize(size); err != nil {
		return err
	}
	for to := out.GrowDense(len(values)/size, size); len(values) > 0; to, values = to[size:], values[size:] {
		for slot, weight := range w.weights {
			to[slot] = values[slot] * weight
		}
	}
	return nil
}

func (w *termWeights) sparse(out *colbuf.Column, v types.Vector) error {
	if err := w.checkSize(v.Size); err != nil {
		return err
	}
	indices, values := out.EntryRoom(len(v.Values))
	copy(indices, v.Indices)
	w.weigh(values, v.Indices, v.Values)
	out.AppendRoom(len(values), v.Size)
	return nil
}

func learnIDF(b *pipeline.Binder) (func() *documentFrequencies, error) {
	p := b.Params()
	in := b.Input(params.InputCol.Get(p), types.VectorType)
	b.Output(types.Field{Name: params.OutputCol.Get(p), Type: types.VectorType, Size: in.Size})
	least := int64(MinDocFreq.Get(p))
	return func() *documentFrequencies { return &documentFrequencies{Least: least} }, nil
}

// documentFrequencies lists the slots that it sees until they are many, so that a few rows of a
// huge vector cost little.
type documentFrequencies struct {
	Least     int64 `json:"-"`
	Documents int64
	Size      int
	Listed    []int32 // slots that are not in Counts yet
	Counts    []int64 // by slot, or empty
}

// admit counts more documents, of the given size.
func (d *documentFrequencies) admit(documents int64, size int) error {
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
func (d *documentFrequencies) count() {
	if len(d.Counts) == 0 {
		d.Counts = make([]int64, d.Size)
	}
	for _, slot := range d.Listed {
		d.Counts[slot]++
	}
	d.Listed = d.Listed[:0]
}

func (d *documentFrequencies) countIfMany() {
	if len(d.Counts) > 0 || len(d.Listed) > d.Size/16 {
		d.count()
	}
}

func (d *documentFrequencies) Add(c *pipeline.Chunk) error {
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

func (d *documentFrequencies) addEntries(slots []int32, values []float64) {
	values = values[:len(slots)]
	if counts := d.Counts; len(counts) > 0 {
		for k, slot := range slots {
			counts[slot] += int64(oneIf(values[k] > 0))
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

func (d *documentFrequencies) Merge(other *documentFrequencies) error {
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

func (d *documentFrequencies) Finish() (IDFState, error) {
	if d.Documents == 0 {
		return IDFState{}, ErrNoRows
	}
	d.count()
	weights := make([]float64, d.Size)
	weight := func(frequency int64) float64 { return math.Log((float64(d.Documents) + 1) / (float64(frequency) + 1)) }
	unseen := weight(0)
	for slot, frequency := range d.Counts {
		switch {
		case frequency < d.Least:
			d.Counts[slot] = 0
		case frequency == 0:
			weights[slot] = unseen
		default:
			weights[slot] = weight(frequency)
		}
	}
	return IDFState{weights, d.Counts, d.Documents}, nil
}

// UnmarshalBinary reads the accumulator's JSON, and refuses what no rows could have made.
func (d *documentFrequencies) UnmarshalBinary(data []byte) error {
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
