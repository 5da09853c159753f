package vector

import (
	"errors"
	"fmt"
	"math"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/vecmath"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// MinHash returns the kernel of MinHashLSH. Pairs has the coefficients a and b of each table.
//
//go:noinline
func MinHash(pairs []int32) pipeline.Kernel {
	const prime = 2038074743
	return hashKernel(len(pairs)/2, func(hashes []float64, v *types.Vector) error {
		for table := range hashes {
			a, b, least := uint64(pairs[2*table]), uint64(pairs[2*table+1]), uint64(prime)
			for slot, x := range v.Stored() {
				if x != 0 {
					least = min(least, (uint64(1+slot)*a+b)%prime)
				}
			}
			hashes[table] = float64(least)
			if least == prime {
				return errors.New("a vector of zeros has no MinHash; remove such rows first")
			}
		}
		return nil
	})
}

// RandomProjection returns the kernel that projects a vector on a direction for each table,
// and numbers the buckets of the given length along it.
func RandomProjection(project *vecmath.Affine, length float64) pipeline.Kernel {
	return hashKernel(project.Outputs(), func(hashes []float64, v *types.Vector) error {
		if v.Size != project.Inputs() {
			return fmt.Errorf("a vector has size %d, want %d as in the fit", v.Size, project.Inputs())
		}
		project.Apply(hashes, v)
		for table, projection := range hashes {
			hashes[table] = math.Floor(projection / length)
		}
		return nil
	})
}

// hashKernel returns the kernel that gives an array with one hash for each table, as vectors of size 1.
func hashKernel(tables int, hash func(hashes []float64, v *types.Vector) error) pipeline.Kernel {
	return func(c *pipeline.Chunk) error {
		in := colbuf.Of(c.In[0])
		out := colbuf.Of(c.Out[0])
		v := pipeline.Scratch[types.Vector](c)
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
	}
}
