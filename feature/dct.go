package feature

import (
	"github.com/stagecraft/stagecraft/feature/internal/vector"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// Inverse is the direction of a [DCT].
var Inverse = params.New("inverse", "whether to undo the transform", false)

// DCT gives the orthonormal discrete cosine transform of type II of a vector of size n,
// y[k] = sqrt(2/n) * sum(x[j] * cos(pi*k*(j+1/2)/n)) with y[0] divided by sqrt(2), or its inverse.
// The result is dense.
var DCT = stock.Register("DCT", pipeline.NewTransformer(bindDCT, oneColumn(Inverse)...))

func bindDCT(b *pipeline.Binder) (pipeline.Kernel, error) {
	from := b.Input(params.InputCol.Get(b.Params()), types.VectorType)
	b.Output(types.Field{Name: params.OutputCol.Get(b.Params()), Type: types.VectorType, Size: from.Size})
	return vector.Cosine(Inverse.Get(b.Params())), vector.CheckDenseSize(from.Size)
}
