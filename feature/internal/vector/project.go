package vector

import (
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/vecmath"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// Project returns the kernel that multiplies each vector by a matrix.
func Project(m *vecmath.Affine) pipeline.Kernel {
	return func(c *pipeline.Chunk) error {
		p := pipeline.Scratch[projection](c)
		p.Affine = m
		return mapVectors(colbuf.Of(c.Out[0]), colbuf.Of(c.In[0]), p)
	}
}

// A projection is a matrix with one worker's memory for applying it.
type projection struct {
	*vecmath.Affine
	scratch vecmath.Scratch
}

func (p *projection) dense(out *colbuf.Column, values []float64, size int) error {
	if size != p.Inputs() {
		return ErrSlotCount(size, p.Inputs())
	}
	p.ApplyDense(out.GrowDense(len(values)/size, p.Outputs()), values, &p.scratch)
	return nil
}

func (p *projection) sparse(out *colbuf.Column, v types.Vector) error {
	if v.Size != p.Inputs() {
		return ErrSlotCount(v.Size, p.Inputs())
	}
	p.Apply(out.GrowDense(1, p.Outputs()), &v)
	return nil
}
