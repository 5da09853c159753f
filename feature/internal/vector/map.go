package vector

import (
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// A vectorMap is a function from a vector to a vector. It works on a column's own memory, many
// rows at a time, because such functions are so cheap that a call and a copy for each row would take
// most of their time. Its methods append their results to out.
type vectorMap interface {
	// dense maps vectors of one size above 0, whose values follow one another.
	dense(out *colbuf.Column, values []float64, size int) error
	// sparse maps a sparse or empty vector.
	sparse(out *colbuf.Column, v types.Vector) error
}

// mapVectors appends the result for each row of in. Null gives null.
func mapVectors(out, in *colbuf.Column, m vectorMap) (err error) {
	if values, size, ok := in.Dense(); ok {
		return m.dense(out, values, size)
	}
	for row := 0; row < in.Len() && err == nil; row++ {
		switch v := in.Vector(row); {
		case in.IsNull(row):
			out.AppendNull()
		case v.Size > 0 && len(v.Values) == v.Size:
			err = m.dense(out, v.Values, v.Size)
		default:
			err = m.sparse(out, v)
		}
	}
	return err
}

// vectorMapKernel is mapVectors for a stage of one column.
func vectorMapKernel(m vectorMap) pipeline.Kernel {
	return func(c *pipeline.Chunk) error { return mapVectors(colbuf.Of(c.Out[0]), colbuf.Of(c.In[0]), m) }
}

// growDenseCopy appends v in dense form, and returns those values.
func growDenseCopy(out *colbuf.Column, v types.Vector) ([]float64, error) {
	if err := CheckDenseSize(v.Size); err != nil {
		return nil, err
	}
	return v.AppendDense(out.GrowDense(1, v.Size)[:0]), nil
}
