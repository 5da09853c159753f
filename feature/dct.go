package feature

import (
	"github.com/stagecraft/stagecraft/feature/internal/cosine"
	"github.com/stagecraft/stagecraft/internal/colbuf"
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
	inverse := Inverse.Get(b.Params())
	return func(c *pipeline.Chunk) error {
		d := pipeline.Scratch[cosineMap](c)
		d.inverse = inverse
		return mapVectors(colbuf.Of(c.Out[0]), colbuf.Of(c.In[0]), d)
	}, checkDenseSize(from.Size)
}

// A cosineMap belongs to one worker, as its plan must.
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
