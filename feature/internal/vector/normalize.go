package vector

import (
	"cmp"
	"math"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// Normalize returns the kernel that divides each vector by its p-norm.
func Normalize(p float64) pipeline.Kernel { return vectorMapKernel(&unitScaler{p}) }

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
			x = math.Abs(x)
			if x > norm { // unlike max, passes over NaN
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
