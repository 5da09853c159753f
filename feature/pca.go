package feature

import (
	"fmt"

	"github.com/stagecraft/stagecraft/feature/internal/vector"
	"github.com/stagecraft/stagecraft/internal/stats"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/internal/vecmath"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// K is the size of a [PCA]'s output.
var K = params.Required("k", "the number of principal components", params.Between(1, vector.MaxDenseSize))

// PCA projects a vector on the k eigenvectors of the fit's covariance matrix that have the greatest
// eigenvalues. As in Spark, it does not centre the vector first. A component's sign is such that its
// greatest weight is positive. It fits vectors of up to 4,096 slots, and refuses NaN and infinities.
var PCA = stock.Register("PCA", pipeline.NewEstimator(learnPCA, pcaModel, oneColumn(K)...))

// PCAState is what a [PCA] learns.
type PCAState struct {
	// PC has k components, each with a weight for every input slot: the columns of Spark's matrix.
	PC [][]float64 `json:"pc"`
	// ExplainedVariance has each component's share of all the variance, or is empty if that is not known.
	ExplainedVariance []float64 `json:"explainedVariance"`
}

func learnPCA(b *pipeline.Binder) (func() *vectorAccumulator[*stats.Covariance, PCAState], error) {
	k := K.Get(b.Params())
	checkK := func(size int) error {
		if size > 0 && k > size {
			return fmt.Errorf("%w: k is %d, but the vectors have size %d; want at most that", params.ErrInvalid, k, size)
		}
		return nil
	}
	empty := func() *stats.Covariance { return new(stats.Covariance) }
	return accumulateVectors(empty, func(seen *stats.Covariance) (state PCAState, err error) {
		err = checkK(seen.Size())
		if err == nil {
			state.PC, state.ExplainedVariance, err = seen.Principal(k)
		}
		return state, err
	}), checkK(declarePCA(b).Size)
}

// declarePCA declares the columns, and returns the input's field.
func declarePCA(b *pipeline.Binder) types.Field {
	b.Output(types.Field{Name: params.OutputCol.Get(b.Params()), Type: types.VectorType, Size: K.Get(b.Params())})
	return b.Input(params.InputCol.Get(b.Params()), types.VectorType)
}

func pcaModel(p params.Set, state PCAState) (pipeline.BindFunc, error) {
	k := K.Get(p)
	if shares := len(state.ExplainedVariance); len(state.PC) != k || shares != k && shares != 0 {
		return nil, fmt.Errorf("its state has %d components and %d variances, but k is %d", len(state.PC), shares, k)
	}
	if err := checkSlotLists(state.PC...); err != nil {
		return nil, err
	}
	m, err := vecmath.NewAffine(state.PC, make([]float64, k))
	if err != nil {
		return nil, err
	}
	return func(b *pipeline.Binder) (pipeline.Kernel, error) {
		return vector.Project(m), checkDeclaredSize(declarePCA(b), len(state.PC[0]))
	}, nil
}
