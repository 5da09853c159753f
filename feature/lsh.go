package feature

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/stagecraft/stagecraft/internal/colbuf"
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
	const prime = 2038074743
	pairs := state.RandCoefficients
	if len(pairs) == 0 || len(pairs)%2 != 0 || slices.Min(pairs) < 0 {
		return nil, errors.New("randCoefficients must be pairs of numbers that are at least 0")
	}
	return bindLSH(p, len(pairs)/2, func(hashes []float64, v *types.Vector) error {
		for table := range hashes {
			a, b, least := uint64(pairs[2*table]), uint64(pairs[2*table+1]), uint64(prime)
			for slot, x := range v.Stored() {
				if x != 0 {
					least = min(least, (uint64(1+slot)*a+b)%prime)
				}
			}
			if hashes[table] = float64(least); least == prime {
				return errors.New("a vector of zeros has no MinHash; remove such rows first")
			}
		}
		return nil
	}), nil
}

func randomProjectionModel(p params.Set, state BucketedRandomProjectionLSHState) (pipeline.BindFunc, error) {
	project, err := vecmath.NewAffine(state.RandUnitVectors, make([]float64, len(state.RandUnitVectors)))
	if err != nil {
		return nil, fmt.Errorf("randUnitVectors: %w", err)
	}
	length := BucketLength.Get(p)
	return bindLSH(p, project.Outputs(), func(hashes []float64, v *types.Vector) error {
		if v.Size != project.Inputs() {
			return fmt.Errorf("a vector has size %d, want %d as in the fit", v.Size, project.Inputs())
		}
		project.Apply(hashes, v)
		for table, projection := range hashes {
			hashes[table] = math.Floor(projection / length)
		}
		return nil
	}), nil
}

func bindLSH(p params.Set, tables int, hash func(hashes []float64, v *types.Vector) error) pipeline.BindFunc {
	return func(b *pipeline.Binder) (pipeline.Kernel, error) {
		b.Input(params.InputCol.Get(p), types.VectorType)
		b.Output(types.Field{Name: params.OutputCol.Get(p), Type: types.Array(types.VectorType)})
		return func(c *pipeline.Chunk) error {
			in, out, v := colbuf.Of(c.In[0]), colbuf.Of(c.Out[0]), pipeline.Scratch[types.Vector](c)
			for row := range c.Len {
				if in.IsNull(row) {
					out.AppendNull()
					continue
				}
				*v = in.Vector(row)
				if err := hash(out.Child(0).GrowDense(tables, 1), v); err != nil {
					return err
				}
				out.EndRow()
			}
			return nil
		}, nil
	}
}
