package feature

import (
	"fmt"

	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/types"
	"github.com/stagecraft/stagecraft/unary"
)

// Functions between arrays and vectors.
var (
	// ArrayToVector makes a dense vector of an array of numbers. An array with a null is invalid, and
	// so is one that has not an element for each of slotNames, if that is set.
	ArrayToVector = stock.Register("arrayToVector", unary.Configure(vectorMaker, SlotNames))
	// VectorToArray gives every slot of a vector, as an array of doubles. A sparse vector of more than
	// 16,777,216 slots is invalid.
	VectorToArray = stock.Register("vectorToArray", unary.NewAppend(types.Array(types.Double), appendSlots))
)

// SlotNames is the param of [ArrayToVector].
var SlotNames = params.Required[[]string]("slotNames", "a name for each slot, which reaches an assembled vector").Optional()

func vectorMaker(p params.Set) (*unary.UnaryTransformer[[]float64, types.Vector], error) {
	names := SlotNames.Get(p)
	stage := unary.NewScratch(types.VectorType, func(_ *struct{}, values []float64) (types.Vector, error) {
		if len(names) > 0 && len(values) != len(names) {
			return types.Vector{}, invalidValue("the array has %d elements, but slotNames has %d", len(values), len(names))
		}
		return types.Dense(values...), nil
	})
	if len(names) == 0 {
		return stage, nil
	}
	return stage.WithSlotNames(names...), nil
}

const maxArraySlots = 1 << 24

func appendSlots(dst []float64, v types.Vector) ([]float64, error) {
	if !v.IsDense() && v.Size > maxArraySlots {
		return nil, fmt.Errorf("a sparse vector has %d slots; the limit for an array is %d", v.Size, maxArraySlots)
	}
	return v.AppendDense(dst), nil
}
