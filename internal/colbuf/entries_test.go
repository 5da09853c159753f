package colbuf_test

import (
	"testing"

	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

func TestRowsBuiltInPlace(t *testing.T) {
	want := []types.Vector{types.Dense(1, 2), types.Sparse(5, []int32{3}, []float64{7}), types.Sparse(5, nil, nil)}
	c := colbuf.New(types.VectorType)
	for _, v := range want {
		indices, values := c.EntryRoom(4) // more than is used
		copy(indices, v.Indices)
		c.AppendRoom(copy(values, v.Values), v.Size)
	}
	check.Equal(t, []types.Vector{c.Vector(0), c.Vector(1), c.Vector(2)}, want)
	check.Equal(t, c.Entries(), 3)
	for i, v := range want {
		size, indices, values := c.VectorParts(i)
		check.Equal(t, types.Sparse(size, indices, values), v)
	}
}
