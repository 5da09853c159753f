package frame_test

import (
	"math"
	"testing"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/types"
)

// withSlots returns a table of ids and vectors, whose slots have these names or, with none, just a size.
func withSlots(vectors []*types.Vector, size int, slots ...string) *frame.Frame {
	df := check.Must(frame.New(frame.Col("v", vectors), frame.Col("id", make([]int64, len(vectors)))))
	fields := df.Schema().Fields()
	fields[0].Size = size
	if len(slots) > 0 {
		fields[0].Slots = func(i int) types.Attribute { return types.Attribute{Name: slots[i]} }
	}
	return check.Must(frame.FromBatches(check.Must(types.NewSchema(fields...)), df.Batches()...))
}

func TestExpandGivesAColumnForEachSlot(t *testing.T) {
	vectors := []*types.Vector{new(types.Dense(1, math.NaN(), 3)), nil, new(types.Sparse(3, []int32{2}, []float64{7}))}
	out := check.Must(frame.Collect(t.Context(), check.Must(frame.Expand(withSlots(vectors, 3, "a:b", "a b", ""), "v"))))
	check.Equal(t, out.Schema().Names(), []string{"a_b", "a_b_2", "v_2", "id"})
	check.Equal(t, check.Must(frame.Values[*float64](out, "a_b_2")), []*float64{new(math.NaN()), nil, new(0.0)})
	check.Equal(t, check.Must(frame.Values[*float64](out, "v_2")), []*float64{new(3.0), nil, new(7.0)})
}

func TestExpandCutsWideBatches(t *testing.T) {
	vectors := make([]*types.Vector, 250)
	want := make([]float64, len(vectors))
	for i := range vectors {
		want[i] = float64(i)
		vectors[i] = new(types.Sparse(10_000, []int32{9999}, want[i:i+1]))
	}
	out := check.Must(frame.Collect(t.Context(), check.Must(frame.Expand(withSlots(vectors, 10_000), "v"))))
	check.Equal(t, len(out.Batches()), 3)
	check.Equal(t, check.Must(frame.Values[float64](out, "v_9999")), want)
}

func TestExpandRefuses(t *testing.T) {
	one := []*types.Vector{new(types.Dense(1))}
	check.Error(t, check.Err(frame.Expand(withSlots(one, 1), "id")), "only vectors")
	check.Error(t, check.Err(frame.Expand(withSlots(one, 0), "v")), "VectorSizeHint")
	check.Error(t, check.Err(frame.Expand(withSlots(one, 10_001), "v")), "10001 slots", "sparse matrix")
	check.Error(t, check.Err(frame.Expand(withSlots(one, 1, "ID"), "v")), `column "id"`, "select only")
	check.Error(t, check.Err(frame.Collect(t.Context(), check.Must(frame.Expand(withSlots(one, 2), "v")))), "size 1; want 2")
}
