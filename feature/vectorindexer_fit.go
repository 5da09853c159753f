package feature

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/index"
	"github.com/stagecraft/stagecraft/internal/wire"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

func learnVectorIndexer(b *pipeline.Binder) (func() *slotValues, error) {
	p := b.Params()
	from := b.Input(params.InputCol.Get(p), types.VectorType)
	b.Output(types.Field{Name: params.OutputCol.Get(p), Type: types.VectorType, Size: from.Size})
	if HandleInvalid.Get(p) == invalidSkip {
		b.MayDrop()
	}
	limit := MaxCategories.Get(p)
	return func() *slotValues { return &slotValues{limit: limit} }, nil
}

// slotValues is the accumulator of a VectorIndexer. It knows only the slots that some row stores.
type slotValues struct {
	limit int

	rows  int64
	size  int
	slots index.Ints
	seen  []slotSeen // for each of slots
}

type slotSeen struct {
	valueSet       // stops growing once it is past the limit
	stored   int64 // in how many rows
}

func (a *slotValues) of(slot int) *slotSeen {
	i := a.slots.Find(slot)
	if i < 0 {
		i, a.seen = a.slots.Add(slot), append(a.seen, slotSeen{})
	}
	return &a.seen[i]
}

func (a *slotValues) addRows(rows int64, size int) error {
	switch {
	case size > maxDenseSize:
		return fmt.Errorf("a vector has size %d, and the most that can be indexed is %d", size, maxDenseSize)
	case a.rows > 0 && size != a.size:
		return fmt.Errorf("a vector has size %d and an earlier one %d; want one size for all", size, a.size)
	}
	a.rows, a.size = a.rows+rows, size
	return nil
}

func (a *slotValues) Add(c *pipeline.Chunk) error {
	for row := range c.Len {
		if colbuf.Of(c.In[0]).IsNull(row) {
			continue
		}
		v := colbuf.Of(c.In[0]).Vector(row)
		if err := a.addRows(1, v.Size); err != nil {
			return err
		}
		for slot, value := range v.Stored() {
			if seen := a.of(slot); len(seen.keys) <= a.limit {
				seen.stored++
				seen.add(value)
			}
		}
	}
	return nil
}

// addSlot takes in what other rows held in a slot.
func (a *slotValues) addSlot(slot int, stored int64, values []float64) {
	seen := a.of(slot)
	seen.stored += stored
	for k := 0; k < len(values) && len(seen.keys) <= a.limit; k++ {
		seen.add(values[k])
	}
}

func (a *slotValues) Merge(other *slotValues) error {
	if other.rows == 0 {
		return nil
	}
	for i, slot := range other.slots.Keys() {
		a.addSlot(slot, other.seen[i].stored, other.seen[i].values())
	}
	return a.addRows(other.rows, other.size)
}

func (a *slotValues) MarshalBinary() ([]byte, error) {
	data := wire.AppendCount(wire.AppendCount(wire.AppendCount(nil, a.rows), a.size), len(a.seen))
	for i, slot := range a.slots.Keys() {
		seen := &a.seen[i]
		data = wire.AppendCount(wire.AppendCount(wire.AppendCount(data, slot), seen.stored), len(seen.keys))
		data = wire.AppendFloats(data, seen.values()...)
	}
	return data, nil
}

func (a *slotValues) UnmarshalBinary(data []byte) error {
	return wire.Decode(data, func(r *wire.Reader) {
		a.rows, a.size = r.Count(wire.MaxCount), int(r.Count(maxDenseSize))
		for range r.Len(11) {
			slot, stored, values := int(r.Count(int64(a.size-1))), r.Count(a.rows), r.Floats(r.Len(8))
			r.Require(len(values) > 0 && stored >= int64(len(values)))
			a.addSlot(slot, stored, values)
		}
	})
}

func (a *slotValues) Finish() (VectorIndexerState, error) {
	if a.rows == 0 {
		return VectorIndexerState{}, ErrNoRows
	}
	state, onlyZero := VectorIndexerState{a.size, map[int][]float64{}}, []float64{0}
	for slot := range a.size {
		i := a.slots.Find(slot)
		if i < 0 {
			state.Categories[slot] = onlyZero
			continue
		}
		seen := &a.seen[i]
		if seen.stored < a.rows {
			seen.add(0)
		}
		if len(seen.keys) <= a.limit {
			state.Categories[slot] = seen.values()
			slices.SortFunc(state.Categories[slot], compareCategories)
		}
	}
	return state, nil
}

// compareCategories puts zero first and NaN last, and the rest in ascending order.
func compareCategories(a, b float64) int {
	group := func(value float64) int { return oneIf(math.IsNaN(value)) - oneIf(value == 0) }
	return cmp.Or(group(a)-group(b), cmp.Compare(a, b))
}
