package colbuf_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

func vectorColumn(vectors ...types.Vector) *colbuf.Column {
	c := colbuf.New(types.VectorType)
	for _, v := range vectors {
		c.AppendVector(v)
	}
	return c
}

func randomVectors(random *rand.Rand, dense bool) []types.Vector {
	vectors, size := make([]types.Vector, 1+random.IntN(4)), 2+random.IntN(2)
	for i := range vectors {
		v := &vectors[i]
		v.Size = size
		for slot := range size {
			if dense {
				v.Values = append(v.Values, random.Float64())
			} else if len(v.Values) < size-1 && random.IntN(2) == 0 {
				v.Indices, v.Values = append(v.Indices, int32(slot)), append(v.Values, random.Float64())
			}
		}
	}
	return vectors
}

func checkVectors(t *testing.T, c *colbuf.Column, want []types.Vector) {
	t.Helper()
	for i, v := range want {
		if got := c.Vector(i); got.Size != v.Size || !slices.Equal(got.Indices, v.Indices) || !slices.Equal(got.Values, v.Values) {
			t.Fatalf("row %d is %v, want %v", i, got, v)
		}
	}
}

func TestAReusedVectorColumnHoldsWhatWasAppended(t *testing.T) {
	random, c := rand.New(rand.NewPCG(5, 6)), colbuf.New(types.VectorType)
	for range 2000 {
		c.Reset()
		var want []types.Vector
		for range 1 + random.IntN(3) {
			dense := random.IntN(3) > 0
			added := randomVectors(random, dense)
			from := vectorColumn(added...)
			switch values, size, _ := from.Dense(); {
			case random.IntN(2) == 0:
				start := random.IntN(len(added))
				check.OK(t, c.AppendArrow(from.Arrow(0, len(added)), start, len(added)))
				added = added[start:]
			case dense:
				copy(c.GrowDense(len(added), size), values)
			default:
				_, values, _, _ = from.Sparse()
				copy(c.GrowLike(from), values)
			}
			want = append(want, added...)
		}
		start, exported := random.IntN(len(want)), colbuf.New(types.VectorType)
		check.OK(t, exported.AppendArrow(c.Arrow(start, len(want)), 0, len(want)-start))
		checkVectors(t, c, want)
		checkVectors(t, exported, want[start:])
		all := func(dense bool) bool {
			return !slices.ContainsFunc(want, func(v types.Vector) bool { return v.IsDense() != dense || v.Size != want[0].Size })
		}
		_, _, dense := c.Dense()
		_, _, _, sparse := c.Sparse()
		if c.Len() != len(want) || dense != all(true) || sparse != all(false) {
			t.Fatalf("%v: got %d rows, dense %v and sparse %v", want, c.Len(), dense, sparse)
		}
	}
}

func TestArrowVectorsAreRefusedExactlyWhenTheirIndicesAreWrong(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 2000 {
		vectors := randomVectors(random, false)
		for _, v := range vectors {
			for k := range v.Indices {
				v.Indices[k] += int32(random.IntN(2) * (random.IntN(3) - 1))
			}
		}
		stored := vectorColumn(vectors...).Arrow(0, len(vectors)).(*array.Struct)
		err := colbuf.New(types.VectorType).AppendArrow(stored, 0, len(vectors))
		if wrong := slices.ContainsFunc(vectors, func(v types.Vector) bool { return v.Check() != nil }); wrong != (err != nil) {
			t.Fatalf("reading %v gave the error %v", vectors, err)
		}
	}
}
