package feature

import (
	"fmt"

	"github.com/stagecraft/stagecraft/feature/internal/kernel"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
)

// Stages that change which columns there are.
var (
	// DropColumns removes columns, by name or by pattern, from the result and from the view of later
	// stages. A fit refuses a name that matches nothing. The data that is served may lack them.
	DropColumns = stock.Register("dropColumns", pipeline.NewTransformer(bindDrop, params.InputCol.Optional(), params.InputCols.Optional()))
	// RenameColumns gives each input the name of its output, and puts it after the other columns.
	// It keeps labels and slot names.
	RenameColumns = stock.Register("renameColumns", pipeline.NewTransformer(bindRename, oneOrManyColumns()...))
)

func bindDrop(b *pipeline.Binder) (pipeline.Kernel, error) {
	column, one := params.InputCol.Lookup(b.Params())
	columns, many := params.InputCols.Lookup(b.Params())
	if one == many {
		return nil, fmt.Errorf("%w: set either inputCol or inputCols", params.ErrInvalid)
	}
	if one {
		columns = []string{column}
	}
	b.Drop(columns...)
	return func(*pipeline.Chunk) error { return nil }, nil
}

func bindRename(b *pipeline.Binder) (pipeline.Kernel, error) {
	var old []string // dropped together, since each call of Drop visits every column
	run, err := b.EachColumn(func(each *pipeline.Binder) (pipeline.Kernel, error) {
		from := params.InputCol.Get(each.Params())
		field := each.Input(from, nil)
		field.Name = params.OutputCol.Get(each.Params())
		old = append(old, from)
		if each.Has(field.Name) { // an old name may be in the way, as "Age" is of "age"
			each.Drop(old...)
			old = nil
		}
		each.Output(field)
		return kernel.Copy, nil
	})
	b.Drop(old...)
	return run, err
}
