package feature

import (
	"cmp"
	"math"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// P is the norm of a [Normalizer].
var P = params.New("p", "which norm to use; Infinity is the greatest magnitude", 2.0, params.AtLeast(1.0))

// Normalizer divides a vector by its p-norm, the p-th root of the sum of |x|^p.
// A vector of zeros stays as it is.
var Normalizer = stock.Register("Normalizer", pipeline.NewTransformer(bindNormalizer, oneColumn(P)...))

func bindNormalizer(b *pipeline.Binder) (pipeline.Kernel, error) {
	return vectorMapKernel(&unitScaler{P.Get(b.Params())}), bindSlotwise(b, 0)
}

// A unitScaler divides vectors by their p-norms.
type unitScaler struct{ p float64 }

func (u *unitScaler) dense(out *colbuf.Column, values []float64, size int) error {
	results := out.GrowDense(len(values)/size, size)
	for at := 0; at < len(values); at += size {
		to, from := results[at:][:size], values[at:][:size]
		norm := cmp.Or(pNorm(from, u.p), 1)
		for i, x := range from {
			to[i] = x / norm
		}
	}
	return nil
}

func (u *unitScaler) sparse(out *colbuf.Column, v types.Vector) error {
	norm := cmp.Or(pNorm(v.Values, u.p), 1)
	for k, slot := range v.Indices {
		out.AppendEntry(int(slot), v.Values[k]/norm)
	}
	out.EndVector(v.Size)
	return nil
}

func pNorm(values []float64, p float64) (norm float64) {
	switch {
	case p == 1:
		for _, x := range values {
			norm += math.Abs(x)
		}
		return norm
	case p == 2:
		for _, x := range values {
			norm += float64(x * x)
		}
		return math.Sqrt(norm)
	case math.IsInf(p, 1):
		for _, x := range values {
			if x = math.Abs(x); x > norm { // unlike max, passes over NaN
				norm = x
			}
		}
		return norm
	}
	for _, x := range values {
		norm += math.Pow(math.Abs(x), p)
	}
	return math.Pow(norm, 1/p)
}
