package slots

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

func run(t *testing.T, picked []int, size int, vectors ...*types.Vector) ([]*types.Vector, error) {
	bind, err := Select("v", "s", picked, size)
	if err != nil {
		return nil, err
	}
	df, err := frame.New(frame.Col("v", vectors))
	if err != nil {
		t.Fatal(err)
	}
	df, err = pipeline.NewTransformer(bind).Transform(t.Context(), df)
	if err != nil {
		return nil, err
	}
	return frame.Values[*types.Vector](df, "s")
}

func TestSelect(t *testing.T) {
	const last = types.MaxVectorSize - 1
	for _, c := range []struct {
		reason   string
		picked   []int
		in, want *types.Vector
	}{
		{"the order is the one given", []int{2, 0}, new(types.Dense(1, 2, 3)), new(types.Dense(3, 1))},
		{"null gives null", []int{0}, nil, nil},
		{"a stored zero goes", []int{1, 0}, new(types.Sparse(3, []int32{0, 1}, []float64{0, 4})), new(types.Sparse(2, []int32{0}, []float64{4}))},
		{"nothing may be picked", nil, new(types.Dense(1)), new(types.Dense())},
		{
			"a sparse vector stays sparse, and its entries ascend", []int{last, 1, 5},
			new(types.Sparse(last+1, []int32{2, 5, last}, []float64{1, 2, 3})), new(types.Sparse(3, []int32{0, 2}, []float64{3, 2})),
		},
	} {
		got, err := run(t, c.picked, 0, c.in)
		if diff := cmp.Diff([]*types.Vector{c.want}, got, cmpopts.EquateEmpty()); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", c.reason, err, diff)
		}
	}
}

func TestSelectRefuses(t *testing.T) {
	for _, c := range []struct {
		picked []int
		size   int
		want   string
	}{
		{[]int{0, 1, 0}, 0, "slot 0 is selected twice"},
		{[]int{-1}, 0, "no such slot"},
		{[]int{3}, 3, "no such slot"},
		{[]int{0}, -1, "size must be between"},
		{[]int{2}, 0, "size 2, but slot 2 is selected"},
		{[]int{0}, 3, "size 2, want 3"},
	} {
		if _, err := run(t, c.picked, c.size, new(types.Dense(1, 2))); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("slots %v of %d: got %v, want %q", c.picked, c.size, err, c.want)
		}
	}
}
