package vector

import (
	"github.com/stagecraft/stagecraft/feature/internal/cosine"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// Cosine returns the kernel of the discrete cosine transform, or of its inverse.
func Cosine(inverse bool) pipeline.Kernel {
	return func(c *pipeline.Chunk) error {
		d := pipeline.Scratch[cosineMap](c)
		d.inverse = inverse
		return mapVectors(colbuf.Of(c.Out[0]), colbuf.Of(c.In[0]), d)
	}
}

// A cosineMap transforms vectors. Each worker has its own, because a plan is not safe for
// concurrent use.
type cosineMap struct {
	plan    cosine.Plan
	inverse bool
}

func (d *cosineMap) dense(out *colbuf.Column, values []float64, size int) error {
	d.plan.TransformAll(out.GrowDense(len(values)/size, size), values, size, d.inverse)
	return nil
}

func (d *cosineMap) sparse(out *colbuf.Column, v types.Vector) error {
	values, err := growDenseCopy(out, v)
	d.plan.Transform(values, d.inverse)
	return err
}
