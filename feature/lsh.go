package feature

import (
	"errors"
	"fmt"
	"slices"

	"github.com/stagecraft/stagecraft/feature/internal/vector"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/internal/vecmath"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// MinHashLSH hashes the set of a vector's non-zero slots, which must not be empty, into an array
// with a vector of size 1 for each table: the least of ((1+slot)*a + b) mod 2038074743, with the
// a and b that Spark drew. It cannot be fitted here.
var MinHashLSH = stock.Register("MinHashLSH", stock.ScoreOnly(minHashModel, lshParams...))

// BucketedRandomProjectionLSH hashes a vector into an array with a vector of size 1 for each table:
// its projection on a direction that Spark drew, divided by [BucketLength] and rounded down.
// It cannot be fitted here.
var BucketedRandomProjectionLSH = stock.Register("BucketedRandomProjectionLSH",
	stock.ScoreOnly(randomProjectionModel, slices.Concat(lshParams, []params.Decl{BucketLength})...))

// BucketLength is the width of a [BucketedRandomProjectionLSH]'s buckets.
var BucketLength = params.Required("bucketLength", "the width of each bucket", params.Above(0.0))

var lshParams = oneColumn(stock.Training[int64]("numHashTables", "seed")...)

// MinHashLSHState is what a [MinHashLSH] has drawn.
type MinHashLSHState struct {
	RandCoefficients []int32 `json:"randCoefficients"` // a and then b, for each table
}

// BucketedRandomProjectionLSHState is what a [BucketedRandomProjectionLSH] has drawn.
type BucketedRandomProjectionLSHState struct {
	RandUnitVectors [][]float64 `json:"randUnitVectors"` // by table
}

func minHashModel(p params.Set, state MinHashLSHState) (pipeline.BindFunc, error) {
	pairs := state.RandCoefficients
	if len(pairs) == 0 || len(pairs)%2 != 0 || slices.Min(pairs) < 0 {
		return nil, errors.New("randCoefficients must be pairs of numbers that are at least 0")
	}
	return bindLSH(p, vector.MinHash(pairs)), nil
}

func randomProjectionModel(p params.Set, state BucketedRandomProjectionLSHState) (pipeline.BindFunc, error) {
	project, err := vecmath.NewAffine(state.RandUnitVectors, make([]float64, len(state.RandUnitVectors)))
	if err != nil {
		return nil, fmt.Errorf("randUnitVectors: %w", err)
	}
	return bindLSH(p, vector.RandomProjection(project, BucketLength.Get(p))), nil
}

func bindLSH(p params.Set, hash pipeline.Kernel) pipeline.BindFunc {
	return func(b *pipeline.Binder) (pipeline.Kernel, error) {
		b.Input(params.InputCol.Get(p), types.VectorType)
		b.Output(types.Field{Name: params.OutputCol.Get(p), Type: types.Array(types.VectorType)})
		return hash, nil
	}
}
