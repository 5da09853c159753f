package feature

import (
	"github.com/stagecraft/stagecraft/feature/internal/vector"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// Interaction gives every product of one value from each input column, the last column varying
// fastest. Inputs are numbers, booleans, or vectors of a known size. A nominal column or slot, as
// from a [StringIndexer] or [VectorIndexer], first becomes a 0 or 1 for each of its categories.
// As in Spark, a slot that a sparse vector does not store gives only zeros, even if it is nominal.
//
// Slots are named like "plan_pro:visits". Each row is dense or sparse, whichever is smaller, and a
// null input gives null. An input may have up to 16,777,216 slots with attributes, and a row as
// many products of stored values.
var Interaction = stock.Register("Interaction", pipeline.NewTransformer(bindInteraction, params.InputCols, params.OutputCol))

func bindInteraction(b *pipeline.Binder) (pipeline.Kernel, error) {
	names := params.InputCols.Get(b.Params())
	inputs, fields := make([]vector.Input, len(names)), make([]types.Field, len(names))
	for k, name := range names {
		var err error
		inputs[k], fields[k], err = vector.BindInput(b, name)
		if err != nil {
			return nil, err
		}
	}
	x := vector.NewInteraction(inputs, fields)
	output := types.Field{Name: params.OutputCol.Get(b.Params()), Type: types.VectorType}
	if !b.Provisional() {
		size, err := x.Expand()
		if err != nil {
			return nil, err
		}
		output.Size, output.Slots = size, x.Slot
	}
	b.Output(output)
	return x.Run, nil
}
