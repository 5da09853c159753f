package category

import (
	"errors"
	"fmt"
	"slices"

	"github.com/stagecraft/stagecraft/feature/internal/kernel"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/fuse"
	"github.com/stagecraft/stagecraft/internal/wire"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// MaxCount is the most categories that a column may have. It leaves room in a vector for the category of invalid values.
const MaxCount = types.MaxVectorSize - 1

var errNotCategory = fmt.Errorf("want the index of a category, a whole number from 0 to %d; a StringIndexer makes those", MaxCount-1)

// A Counter finds how many categories each column has, which is its largest index plus one.
type Counter struct {
	scanned []int // the inputs that are read
	sizes   []int
}

// Add takes in the rows of a chunk.
func (a *Counter) Add(c *pipeline.Chunk) error {
	for i, k := range a.scanned {
		in, size := colbuf.Of(c.In[i]), a.sizes[k]
		for row, value := range colbuf.Values[float64](in) {
			if in.IsNull(row) {
				continue
			}
			if !kernel.IsCategory(value, MaxCount) {
				return c.Blame(i, errNotCategory)
			}
			size = max(size, int(value)+1)
		}
		a.sizes[k] = size
	}
	return nil
}

// Merge takes in what other has gathered from later rows.
func (a *Counter) Merge(other *Counter) error {
	for _, k := range a.scanned {
		a.sizes[k] = max(a.sizes[k], other.sizes[k])
	}
	return nil
}

// NewCounter starts from the counts that the columns state, and reads the columns in scanned.
func NewCounter(stated, scanned []int) *Counter {
	return &Counter{scanned, slices.Clone(stated)}
}

// Sizes returns the number of categories in each column.
func (a *Counter) Sizes() []int { return a.sizes }

// MarshalBinary returns what was gathered, for another machine to merge.
func (a *Counter) MarshalBinary() (data []byte, _ error) {
	for _, k := range a.scanned {
		data = wire.AppendCount(data, a.sizes[k])
	}
	return data, nil
}

// UnmarshalBinary reads what MarshalBinary wrote, and refuses what no rows could have made.
func (a *Counter) UnmarshalBinary(data []byte) error {
	return wire.Decode(data, func(r *wire.Reader) {
		for _, k := range a.scanned {
			a.sizes[k] = int(r.Count(MaxCount))
		}
	})
}

// OneHot returns the kernel that encodes column k by encodings[k].
func OneHot(encodings []fuse.OneHot) pipeline.Kernel { return oneHot(encodings).run }

type oneHot []fuse.OneHot

func (encodings oneHot) run(c *pipeline.Chunk) error {
	for k, encoding := range encodings {
		in := colbuf.Of(c.In[k])
		out := colbuf.Of(c.Out[k])
		for row, value := range colbuf.Values[float64](in) {
			if in.IsNull(row) {
				out.AppendNull()
				continue
			}
			slot, ok := encoding.Slot(value)
			if !ok {
				return c.Blame(k, fmt.Errorf(`want the index of a category, from 0 to %d; set handleInvalid to "keep" to allow others`, encoding.Categories-1))
			}
			if slot < encoding.Size {
				out.AppendEntry(slot, 1)
			}
			out.EndVector(encoding.Size)
		}
	}
	return nil
}

// Spark2OneHot returns the kernel that encodes an index in a vector of the given size. An index
// past the end gives all zeros.
//
//go:noinline
func Spark2OneHot(size int) pipeline.Kernel {
	return func(c *pipeline.Chunk) error {
		in, out := colbuf.Of(c.In[0]), colbuf.Of(c.Out[0])
		for row, index := range colbuf.Values[float64](in) {
			switch {
			case in.IsNull(row):
				out.AppendNull()
				continue
			case index < 0:
				return errors.New("want the index of a category, which is at least 0")
			case index < float64(size):
				out.AppendEntry(int(index), 1)
			}
			out.EndVector(size)
		}
		return nil
	}
}
