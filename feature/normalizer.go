package feature

import (
	"github.com/stagecraft/stagecraft/feature/internal/vector"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
)

// P is the norm of a [Normalizer].
var P = params.New("p", "which norm to use; Infinity is the greatest magnitude", 2.0, params.AtLeast(1.0))

// Normalizer divides a vector by its p-norm, the p-th root of the sum of |x|^p.
// A vector of zeros stays as it is.
var Normalizer = stock.Register("Normalizer", pipeline.NewTransformer(bindNormalizer, oneColumn(P)...))

func bindNormalizer(b *pipeline.Binder) (pipeline.Kernel, error) {
	return vector.Normalize(P.Get(b.Params())), bindSlotwise(b, 0)
}
