package feature

import (
	"slices"
	"strconv"

	"github.com/stagecraft/stagecraft/feature/internal/kernel"
	"github.com/stagecraft/stagecraft/feature/internal/vector"
	"github.com/stagecraft/stagecraft/internal/fuse"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// VectorAssembler joins numbers, booleans and vectors into one vector, in the order of its input
// columns. Each row is dense or sparse, whichever is smaller. A slot is named after its column or,
// from a vector, "column_slot", and keeps its attributes. The output's size and names are known if
// those of every input vector are; a [VectorSizeHint] states them.
//
// A null is invalid, and so is a NaN that is not inside a vector. "keep" fills their slots with
// NaN, and needs the size of every input vector.
var VectorAssembler = stock.Register("VectorAssembler", pipeline.NewTransformer(bindVectorAssembler,
	params.InputCols, params.OutputCol, handleInvalid("a null, or a NaN outside a vector", kernel.Fail, kernel.Skip, kernel.Keep)))

func bindVectorAssembler(b *pipeline.Binder) (pipeline.Kernel, error) {
	names := params.InputCols.Get(b.Params())
	invalid := HandleInvalid.Get(b.Params())
	inputs := make([]vector.Input, len(names))
	fields, ends := make([]types.Field, len(names)), make([]int, len(names))
	size, unsized := 0, ""
	for k, name := range names {
		input, field, err := vector.BindInput(b, name)
		if err != nil {
			return nil, err
		}
		if input.Size() < 0 {
			unsized = name
		}
		size += max(input.Size(), 0)
		if size > types.MaxVectorSize {
			return nil, vector.ErrAssembledSize
		}
		field.Name = name
		inputs[k] = input
		fields[k] = field
		ends[k] = size
	}
	output := types.Field{Name: params.OutputCol.Get(b.Params()), Type: types.VectorType}
	if unsized == "" {
		output.Size, output.Slots = size, func(i int) types.Attribute {
			k, _ := slices.BinarySearch(ends, i+1)
			return assembledSlot(fields[k], i-ends[k]+inputs[k].Size())
		}
	} else if invalid == kernel.Keep && !b.Provisional() {
		return nil, vector.ErrNoSize(unsized, `handleInvalid "keep"`)
	}
	b.Output(output)
	if invalid == kernel.Skip {
		b.MayDrop()
	}
	return stock.Described(b, vector.Assemble(inputs, invalid), fuse.Assemble), nil
}

// assembledSlot returns what is known of slot i of an input, once it is assembled.
func assembledSlot(from types.Field, i int) (slot types.Attribute) {
	switch from.Type.Kind() {
	case types.KindVector:
		slot = from.Slot(i)
		if slot.Name == "" {
			slot.Name = strconv.Itoa(i)
		}
		slot.Name = from.Name + "_" + slot.Name
	case types.KindDouble: // Spark ignores the attributes of other types
		slot = from.Attribute
		fallthrough
	default:
		slot.Name = from.Name
	}
	if slot.Level == "" {
		slot.Level = types.Numeric
	}
	return slot
}
