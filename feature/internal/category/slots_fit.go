package category

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/stagecraft/stagecraft/feature/internal/kernel"
	"github.com/stagecraft/stagecraft/feature/internal/vector"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/index"
	"github.com/stagecraft/stagecraft/internal/wire"
	"github.com/stagecraft/stagecraft/pipeline"
)

// NewSlotValues returns empty totals. A slot with more than limit values is not one of categories.
func NewSlotValues(limit int) *SlotValues { return &SlotValues{limit: limit} }

// SlotValues gathers the distinct values in each slot of a vector. It knows only the slots that some row stores.
type SlotValues struct {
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

func (a *SlotValues) of(slot int) *slotSeen {
	i := a.slots.Find(slot)
	if i < 0 {
		i = a.slots.Add(slot)
		a.seen = append(a.seen, slotSeen{})
	}
	return &a.seen[i]
}

func (a *SlotValues) addRows(rows int64, size int) error {
	switch {
	case size > vector.MaxDenseSize:
		return fmt.Errorf("a vector has size %d, and the most that can be indexed is %d", size, vector.MaxDenseSize)
	case a.rows > 0 && size != a.size:
		return fmt.Errorf("a vector has size %d and an earlier one %d; want one size for all", size, a.size)
	}
	a.rows, a.size = a.rows+rows, size
	return nil
}

// Add takes in the rows of a chunk.
func (a *SlotValues) Add(c *pipeline.Chunk) error {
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
func (a *SlotValues) addSlot(slot int, stored int64, values []float64) {
	seen := a.of(slot)
	seen.stored += stored
	for k := 0; k < len(values) && len(seen.keys) <= a.limit; k++ {
		seen.add(values[k])
	}
}

// Merge takes in what other has gathered from later rows.
func (a *SlotValues) Merge(other *SlotValues) error {
	if other.rows == 0 {
		return nil
	}
	for i, slot := range other.slots.Keys() {
		a.addSlot(slot, other.seen[i].stored, other.seen[i].values())
	}
	return a.addRows(other.rows, other.size)
}

// MarshalBinary returns what was gathered, for another machine to merge.
func (a *SlotValues) MarshalBinary() ([]byte, error) {
	data := wire.AppendCount(wire.AppendCount(wire.AppendCount(nil, a.rows), a.size), len(a.seen))
	for i, slot := range a.slots.Keys() {
		seen := &a.seen[i]
		data = wire.AppendCount(wire.AppendCount(wire.AppendCount(data, slot), seen.stored), len(seen.keys))
		data = wire.AppendFloats(data, seen.values()...)
	}
	return data, nil
}

// UnmarshalBinary reads what MarshalBinary wrote, and refuses what no rows could have made.
func (a *SlotValues) UnmarshalBinary(data []byte) error {
	return wire.Decode(data, func(r *wire.Reader) {
		a.rows, a.size = r.Count(wire.MaxCount), int(r.Count(vector.MaxDenseSize))
		for range r.Len(11) {
			slot := int(r.Count(int64(a.size - 1)))
			stored := r.Count(a.rows)
			values := r.Floats(r.Len(8))
			r.Require(len(values) > 0 && stored >= int64(len(values)))
			a.addSlot(slot, stored, values)
		}
	})
}

// Categories returns the size of the vectors and, for each slot of categories, its values by index.
func (a *SlotValues) Categories() (size int, _ map[int][]float64, _ error) {
	if a.rows == 0 {
		return 0, nil, kernel.ErrNoRows
	}
	categories := map[int][]float64{}
	onlyZero := []float64{0}
	for slot := range a.size {
		i := a.slots.Find(slot)
		if i < 0 {
			categories[slot] = onlyZero
			continue
		}
		seen := &a.seen[i]
		if seen.stored < a.rows {
			seen.add(0)
		}
		if len(seen.keys) <= a.limit {
			categories[slot] = seen.values()
			slices.SortFunc(categories[slot], compareCategories)
		}
	}
	return a.size, categories, nil
}

// compareCategories puts zero first and NaN last, and the rest in ascending order.
func compareCategories(a, b float64) int {
	group := func(value float64) int { return kernel.OneIf(math.IsNaN(value)) - kernel.OneIf(value == 0) }
	return cmp.Or(group(a)-group(b), cmp.Compare(a, b))
}
