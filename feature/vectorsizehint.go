package feature

import (
	"fmt"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// VectorSizeHint states the [Size] of the vectors in a column, which it replaces, for the stages
// that need it before they read a row. A null or a vector of another size is invalid. With
// "optimistic" no row is checked here, and a later stage that relies on the size refuses a wrong one.
var VectorSizeHint = stock.Register("VectorSizeHint", pipeline.NewTransformer(bindVectorSizeHint,
	params.InputCol, Size, handleInvalid("a null, or a vector of another size", invalidError, invalidSkip, invalidOptimistic)))

// Size is the size that a [VectorSizeHint] states.
var Size = params.Required("size", "the size of every vector in the column", params.Between(0, types.MaxVectorSize))

const invalidOptimistic = "optimistic"

func bindVectorSizeHint(b *pipeline.Binder) (pipeline.Kernel, error) {
	size, invalid := Size.Get(b.Params()), HandleInvalid.Get(b.Params())
	field := b.Input(params.InputCol.Get(b.Params()), types.VectorType)
	if hasVectorSize(field) && field.Size != size && !b.Provisional() {
		return nil, fmt.Errorf("size is %d, but column %q already declares size %d", size, field.Name, field.Size)
	}
	if field.Type, field.Size = types.VectorType, size; size == 0 {
		field.Slots = func(int) types.Attribute { return types.Attribute{} } // see hasVectorSize
	}
	b.Overwrite(field)
	if invalid == invalidSkip {
		b.MayDrop()
	}
	return func(c *pipeline.Chunk) error {
		in := colbuf.Of(c.In[0])
		for row := 0; invalid != invalidOptimistic && row < c.Len; row++ {
			switch got := in.Vector(row).Size; {
			case got == size && !in.IsNull(row):
			case invalid == invalidSkip:
				c.Drop(row)
			case in.IsNull(row):
				return fmt.Errorf(`got null, want a vector of size %d; set handleInvalid to "skip" to drop such rows`, size)
			default:
				return fmt.Errorf(`the vector has size %d, want %d; set handleInvalid to "skip" to drop such rows`, got, size)
			}
		}
		return colbuf.Of(c.Out[0]).AppendRows(in, 0, c.Len)
	}, nil
}
