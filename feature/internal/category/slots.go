package category

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/stagecraft/stagecraft/feature/internal/kernel"
	"github.com/stagecraft/stagecraft/feature/internal/vector"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/index"
	"github.com/stagecraft/stagecraft/pipeline"
)

// IndexSlots returns the kernel that replaces each value in a slot of categories by its index.
// Categories has the values of each such slot. Invalid says what it does with any other value.
func IndexSlots(size int, categories map[int][]float64, invalid string) (pipeline.Kernel, error) {
	x := &slotIndexer{size: size, keep: invalid == kernel.Keep, skip: invalid == kernel.Skip}
	x.slots, _ = index.OfInts(slices.Sorted(maps.Keys(categories))) // a map's keys are distinct
	x.categories = make([]valueSet, len(categories))
	for i, slot := range x.slots.Keys() {
		values := categories[slot]
		for _, value := range values {
			x.categories[i].add(value)
		}
		if slot < 0 || slot >= x.size || len(values) == 0 || len(x.categories[i].keys) != len(values) {
			return nil, fmt.Errorf("slot %d of %d is out of range, or its categories are missing or repeated", slot, x.size)
		}
	}
	return x.run, nil
}

type slotIndexer struct {
	size       int
	slots      *index.Ints // those that hold categories
	categories []valueSet  // of each of those
	keep, skip bool
}

func (x *slotIndexer) run(c *pipeline.Chunk) error {
	in, out := colbuf.Of(c.In[0]), colbuf.Of(c.Out[0])
	for row := range c.Len {
		if in.IsNull(row) {
			out.AppendNull()
			continue
		}
		v := in.Vector(row)
		if v.Size != x.size {
			return vector.ErrSlotCount(v.Size, x.size)
		}
		indices, values := out.EntryRoom(len(v.Values))
		copy(indices, v.Indices)
		k := 0
		for slot, value := range v.Stored() {
			if i := x.slots.Find(slot); i >= 0 {
				index := x.categories[i].find(value)
				if index < 0 || math.IsNaN(value) {
					index = len(x.categories[i].keys)
					if x.skip {
						c.Drop(row)
					} else if !x.keep {
						return fmt.Errorf(`%v is not a category of slot %d; set handleInvalid to "skip" or "keep" to allow that`, value, slot)
					}
				}
				value = float64(index)
			}
			values[k] = value
			k++
		}
		out.AppendRoom(len(values), x.size)
	}
	return nil
}
