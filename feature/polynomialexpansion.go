package feature

import (
	"fmt"

	"github.com/stagecraft/stagecraft/feature/internal/vector"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// Degree is the degree of a [PolynomialExpansion].
var Degree = params.New("degree", "the most factors in a product", 2, params.Between(1, vector.MaxDenseSize))

// PolynomialExpansion gives every product of up to degree slots of a vector, ordered by the power of
// the last slot, then of the one before it, and so on: (x, y) gives x, x^2, y, x*y, y^2 at degree 2.
// The result has C(size+degree, degree) - 1 slots, which are named like that.
var PolynomialExpansion = stock.Register("PolynomialExpansion",
	pipeline.NewTransformer(bindPolynomialExpansion, oneColumn(Degree)...))

func bindPolynomialExpansion(b *pipeline.Binder) (pipeline.Kernel, error) {
	degree := Degree.Get(b.Params())
	from := b.Input(params.InputCol.Get(b.Params()), types.VectorType)
	size, err := vector.ExpandedSize(from.Size, 0, degree)
	if err != nil {
		return nil, fmt.Errorf("column %q: %w", from.Name, err)
	}
	to := types.Field{Name: params.OutputCol.Get(b.Params()), Type: types.VectorType, Size: size}
	if size > 0 {
		to.Slots = func(i int) types.Attribute { return types.Attribute{Name: vector.MonomialName(from, degree, i)} }
	}
	b.Output(to)
	return vector.Expand(degree), nil
}
