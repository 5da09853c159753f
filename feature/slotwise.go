package feature

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/stagecraft/stagecraft/feature/internal/vector"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// bindSlotwise declares inputCol, and an outputCol whose slot i comes from the input's slot i.
// The size is 0 if any will do.
func bindSlotwise(b *pipeline.Binder, size int) error {
	from := b.Input(params.InputCol.Get(b.Params()), types.VectorType)
	b.Output(slotwiseField(from, params.OutputCol.Get(b.Params()), size))
	return checkDeclaredSize(from, size)
}

// slotwiseField keeps the names of from's slots. It drops their levels, because a rescaled
// category is no longer a category.
func slotwiseField(from types.Field, name string, size int) types.Field {
	to := types.Field{Name: name, Type: types.VectorType, Size: cmp.Or(size, from.Size)}
	if from.Slots != nil {
		to.Slots = func(i int) types.Attribute { return types.Attribute{Name: from.Slot(i).Name} }
	}
	return to
}

// checkDeclaredSize refuses a column that is known to hold vectors of another size.
func checkDeclaredSize(from types.Field, size int) error {
	if size > 0 && from.Size > 0 && from.Size != size {
		return fmt.Errorf("column %q: %w", from.Name, vector.ErrSlotCount(from.Size, size))
	}
	return nil
}

// checkSlotLists refuses a learned state unless its lists have one length, which a fit could give.
func checkSlotLists(lists ...[]float64) error {
	for _, list := range lists {
		if len(list) != len(lists[0]) {
			return fmt.Errorf("its state has lists of %d and %d values; want one value a slot in each", len(lists[0]), len(list))
		}
	}
	if size := len(lists[0]); size == 0 || size > vector.MaxDenseSize {
		return fmt.Errorf("its state has %d slots; want from 1 to %d", size, vector.MaxDenseSize)
	}
	return nil
}

// checkSpreads refuses a learned list of distances that has one below zero.
func checkSpreads(name string, spreads []float64) error {
	if i := slices.IndexFunc(spreads, func(spread float64) bool { return spread < 0 }); i >= 0 {
		return fmt.Errorf("its state has %s %v in slot %d; want at least 0", name, spreads[i], i)
	}
	return nil
}
