package feature

import (
	"fmt"

	"github.com/stagecraft/stagecraft/feature/internal/category"
	"github.com/stagecraft/stagecraft/feature/internal/kernel"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// Spark2OneHotEncoder is what Spark 2 called OneHotEncoder. Unlike [OneHotEncoder] it learns
// nothing: its input must state its categories, as after a [StringIndexer], and an index past
// them gives all zeros.
var Spark2OneHotEncoder = stock.Register("Spark2OneHotEncoder",
	pipeline.NewTransformer(bindSpark2OneHotEncoder, oneColumn(DropLast)...))

func bindSpark2OneHotEncoder(b *pipeline.Binder) (pipeline.Kernel, error) {
	from := b.Input(params.InputCol.Get(b.Params()), types.Double)
	size := from.Attribute.Categories()
	if size == 0 && !b.Provisional() {
		return nil, fmt.Errorf("column %q does not state its categories, and Spark 2 did not save them; "+
			"replace this stage with a fitted OneHotEncoder", from.Name)
	}
	if size > 0 && DropLast.Get(b.Params()) {
		size--
	}
	b.Output(types.Field{Name: params.OutputCol.Get(b.Params()), Type: types.VectorType, Size: size, Slots: func(i int) types.Attribute {
		return types.Attribute{Name: kernel.CategoryName(from.Attribute.Labels, i), Level: types.Binary}
	}})
	return category.Spark2OneHot(size), nil
}
