package vector

import (
	"github.com/stagecraft/stagecraft/feature/internal/kernel"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

// BinarizeNumbers gives 1 for each double that is above the threshold, and 0 for the rest and for null.
func BinarizeNumbers(threshold float64) kernel.ColumnFunc { return (&binaryCut{threshold}).numbers }

// BinarizeVectors gives 1 in each slot that is above the threshold, and 0 in the rest.
func BinarizeVectors(threshold float64) kernel.ColumnFunc {
	cut := &binaryCut{threshold}
	return func(out, in *colbuf.Column) error { return mapVectors(out, in, cut) }
}

// A binaryCut binarizes one column.
type binaryCut struct{ threshold float64 }

func (b *binaryCut) numbers(out, in *colbuf.Column) error {
	to := colbuf.Grow[float64](out, in.Len())
	threshold := b.threshold
	for row, value := range colbuf.Values[float64](in) {
		to[row] = float64(kernel.OneIf(value > threshold))
	}
	for row := range in.Nulls() {
		to[row] = 0
	}
	return nil
}

func (b *binaryCut) dense(out *colbuf.Column, values []float64, size int) error {
	b.slots(out.GrowDense(len(values)/size, size), values)
	return nil
}

func (b *binaryCut) sparse(out *colbuf.Column, v types.Vector) error {
	if b.threshold < 0 {
		values, err := growDenseCopy(out, v)
		b.slots(values, values)
		return err
	}
	for k, slot := range v.Indices {
		if v.Values[k] > b.threshold {
			out.AppendEntry(int(slot), 1)
		}
	}
	out.EndVector(v.Size)
	return nil
}

func (b *binaryCut) slots(dst, src []float64) {
	threshold := b.threshold
	for i, value := range src {
		if threshold < 0 {
			dst[i] = float64(kernel.OneIf(!(value <= threshold)))
		} else {
			dst[i] = float64(kernel.OneIf(value > threshold))
		}
	}
}
