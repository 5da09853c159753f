package feature

import (
	"fmt"

	"github.com/stagecraft/stagecraft/feature/internal/slots"
	"github.com/stagecraft/stagecraft/feature/internal/vector"
	"github.com/stagecraft/stagecraft/internal/names"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// VectorSlicer copies some slots of a vector, with their attributes: those of [Indices] and then
// those of [Names], each in the order given. No slot may be selected twice. Of several slots with
// one name, the last is taken. A sparse vector stays sparse, and null gives null.
var VectorSlicer = stock.Register("VectorSlicer", pipeline.NewTransformer(bindVectorSlicer, oneColumn(Indices, Names)...))

// The slots that a [VectorSlicer] selects.
var (
	Indices = params.New("indices", "the slots to select, counted from 0", []int{}, params.Each(params.AtLeast(0)))
	Names   = params.New("names", "the slots to select by name, after those of indices", []string{}, params.Each(params.NotEmpty()))
)

func bindVectorSlicer(b *pipeline.Binder) (pipeline.Kernel, error) {
	p := b.Params()
	input := params.InputCol.Get(p)
	picked := Indices.Get(p)
	wanted := Names.Get(p)
	if len(picked)+len(wanted) == 0 {
		return nil, fmt.Errorf("%w: no slot is selected; set indices or names", params.ErrInvalid)
	}
	output := params.OutputCol.Get(p)
	if field := b.Field(input); len(wanted) > 0 && field.Type.Kind() == types.KindVector {
		if b.Provisional() {
			b.Output(types.Field{Name: output, Type: types.VectorType, Size: len(picked) + len(wanted)})
			return func(*pipeline.Chunk) error { return fmt.Errorf("the slots of %q have no names until the fit", input) }, nil
		}
		named, err := slotsNamed(field, wanted)
		if err != nil {
			return nil, err
		}
		picked = append(picked, named...)
	}
	bind, err := slots.Select(input, output, picked, 0)
	if err != nil {
		return nil, err
	}
	return bind(b)
}

// slotsNamed returns the slots that have the wanted names in [types.Field.SlotNames].
func slotsNamed(field types.Field, wanted []string) ([]int, error) {
	switch {
	case !vector.HasSize(field):
		return nil, vector.ErrNoSize(field.Name, "selecting by name")
	case field.Size > vector.MaxDenseSize:
		return nil, fmt.Errorf("column %q has %d slots, and names are sought in at most %d; use indices", field.Name, field.Size, vector.MaxDenseSize)
	}
	positions := make(map[string]int, len(wanted))
	for _, name := range wanted {
		positions[name] = -1
	}
	all := field.SlotNames()
	for slot, name := range all {
		if _, ok := positions[name]; ok {
			positions[name] = slot
		}
	}
	found := make([]int, len(wanted))
	for i, name := range wanted {
		found[i] = positions[name]
		if found[i] < 0 {
			return nil, fmt.Errorf("column %q has no slot named %q; %s", field.Name, name, names.Suggest(name, all))
		}
	}
	return found, nil
}
