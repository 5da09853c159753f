package vector

import (
	"fmt"

	"github.com/stagecraft/stagecraft/feature/internal/kernel"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/stats"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// HasSize reports whether the size of a column's vectors is known. A Size of 0 usually
// means unknown. It means empty vectors if the field also describes its slots,
// as a OneHotEncoder's does for a column of one category.
func HasSize(f types.Field) bool { return f.Size > 0 || f.Slots != nil }

// ErrNoSize says that something needs the size of the vectors in the named column.
func ErrNoSize(name, need string) error {
	return fmt.Errorf("%s needs the size of the vectors in column %q, which is not known; "+
		"give it with a VectorSizeHint on each vector that the data brings", need, name)
}

func errDeclaredSize(got, want int) error {
	return fmt.Errorf("the vector has size %d, but its column declares size %d", got, want)
}

// MaxDenseSize is the most values that a numeric stage stores in one vector, or learns of one.
const MaxDenseSize = stats.MaxSize

// CheckDenseSize refuses a size that is too large for a dense vector.
func CheckDenseSize(size int) error {
	if size > MaxDenseSize {
		return fmt.Errorf("the result would be a dense vector of size %d, and the limit is %d; use fewer slots", size, MaxDenseSize)
	}
	return nil
}

// ErrSlotCount says that a vector has another size than the stage is for.
func ErrSlotCount(got, want int) error {
	return fmt.Errorf("the vector has size %d, but this stage is for vectors of size %d", got, want)
}

// CheckSizes returns the kernel that passes on vectors of the given size. It drops or refuses
// any other row, as invalid says.
//
//go:noinline
func CheckSizes(size int, invalid string) pipeline.Kernel {
	return func(c *pipeline.Chunk) error {
		in := colbuf.Of(c.In[0])
		for row := range c.Len {
			switch got := in.Vector(row).Size; {
			case got == size && !in.IsNull(row):
			case invalid == kernel.Skip:
				c.Drop(row)
			case in.IsNull(row):
				return fmt.Errorf(`got null, want a vector of size %d; set handleInvalid to "skip" to drop such rows`, size)
			default:
				return fmt.Errorf(`the vector has size %d, want %d; set handleInvalid to "skip" to drop such rows`, got, size)
			}
		}
		return kernel.Copy(c)
	}
}
