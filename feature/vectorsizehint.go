package feature

import (
	"fmt"

	"github.com/stagecraft/stagecraft/feature/internal/kernel"
	"github.com/stagecraft/stagecraft/feature/internal/vector"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// VectorSizeHint states the [Size] of the vectors in a column, which it replaces, for the stages
// that need it before they read a row. A null or a vector of another size is invalid. With
// "optimistic" no row is checked here, and a later stage that relies on the size refuses a wrong one.
var VectorSizeHint = stock.Register("VectorSizeHint", pipeline.NewTransformer(bindVectorSizeHint,
	params.InputCol, Size, handleInvalid("a null, or a vector of another size", kernel.Fail, kernel.Skip, invalidOptimistic)))

// Size is the size that a [VectorSizeHint] states.
var Size = params.Required("size", "the size of every vector in the column", params.Between(0, types.MaxVectorSize))

const invalidOptimistic = "optimistic"

func bindVectorSizeHint(b *pipeline.Binder) (pipeline.Kernel, error) {
	size := Size.Get(b.Params())
	invalid := HandleInvalid.Get(b.Params())
	field := b.Input(params.InputCol.Get(b.Params()), types.VectorType)
	if vector.HasSize(field) && field.Size != size && !b.Provisional() {
		return nil, fmt.Errorf("size is %d, but column %q already declares size %d", size, field.Name, field.Size)
	}
	field.Type = types.VectorType
	field.Size = size
	if size == 0 {
		field.Slots = func(int) types.Attribute { return types.Attribute{} } // see HasSize
	}
	b.Overwrite(field)
	if invalid == kernel.Skip {
		b.MayDrop()
	}
	if invalid == invalidOptimistic {
		return kernel.Copy, nil
	}
	return vector.CheckSizes(size, invalid), nil
}
