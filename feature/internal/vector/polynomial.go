package vector

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// Expand returns the kernel that gives every product of up to degree slots of a vector.
func Expand(degree int) pipeline.Kernel { return vectorMapKernel(&expansion{degree}) }

type expansion struct{ degree int }

func (e *expansion) dense(out *colbuf.Column, values []float64, size int) error {
	expanded, err := ExpandedSize(size, size, e.degree)
	if err != nil {
		return err
	}
	results := out.GrowDense(len(values)/size, expanded)[:0]
	for ; len(values) > 0; values = values[size:] {
		results = appendMonomials(results, values[:size], e.degree, 1)
	}
	return nil
}

func (e *expansion) sparse(out *colbuf.Column, v types.Vector) error {
	size, err := ExpandedSize(v.Size, len(v.Values), e.degree)
	if err != nil {
		return err
	}
	indices, values := out.EntryRoom(int(monomials(len(v.Values), e.degree)) - 1)
	appendMonomials(values[:0], v.Values, e.degree, 1)
	appendMonomialSlots(indices[:0], v.Indices, e.degree, 0)
	out.AppendRoom(len(values), size)
	return nil
}

// monomials returns the number of products of 0 to degree of n factors, which is C(n+degree, degree),
// or else some number that is too large for a vector.
func monomials(n, degree int) int64 {
	count, more := int64(1), int64(max(n, degree))
	for i := int64(1); i <= int64(min(n, degree)) && count-1 <= types.MaxVectorSize; i++ {
		count = count * (more + i) / i
	}
	return count
}

// ExpandedSize returns the size of the expansion of a vector that stores so many values. It fails
// if the result would be too large.
func ExpandedSize(size, stored, degree int) (int, error) {
	count := monomials(size, degree) - 1
	switch {
	case count > types.MaxVectorSize:
		return 0, fmt.Errorf("a vector of size %d has over %d products at degree %d; use a lower degree or fewer slots",
			size, types.MaxVectorSize, degree)
	case count > MaxDenseSize && monomials(stored, degree)-1 > MaxDenseSize:
		return 0, fmt.Errorf("%d values have over %d products at degree %d; use a lower degree or fewer slots",
			stored, MaxDenseSize, degree)
	}
	return int(count), nil
}

// appendMonomials appends scale times each product of 1 to degree factors. As in Spark, a product
// that has become zero stays so, even if its next factor is NaN or infinite.
func appendMonomials(dst, factors []float64, degree int, scale float64) []float64 {
	for last, factor := range factors {
		product := scale
		for left := degree - 1; left >= 0; left-- {
			if product != 0 {
				product *= factor
			}
			dst = append(dst, product)
			switch {
			case left == 1 && product != 0: // most products end here, and need no call
				for _, other := range factors[:last] {
					dst = append(dst, product*other)
				}
			case left > 0:
				dst = appendMonomials(dst, factors[:last], left, product)
			}
		}
	}
	return dst
}

// appendMonomialSlots appends where appendMonomials' products go, counted from start, if its factors
// are from the given slots.
func appendMonomialSlots(dst, slots []int32, degree int, start int64) []int32 {
	for last, slot := range slots {
		at := start + monomials(int(slot), degree) - 1
		for left := degree - 1; left >= 0; left-- {
			dst = append(dst, int32(at))
			if left > 0 {
				dst = appendMonomialSlots(dst, slots[:last], left, at+1)
				at += monomials(int(slot), left)
			}
		}
	}
	return dst
}

// MonomialName returns the name of slot i of from's expansion.
func MonomialName(from types.Field, degree, i int) string {
	var factors []string
	// Place 0 is the empty product. The products of the first n slots come before all others.
	for place := int64(i) + 1; place > 0; {
		slot := sort.Search(from.Size, func(n int) bool { return monomials(n+1, degree) > place })
		all := monomials(slot+1, degree)
		power := sort.Search(degree, func(p int) bool { return all-monomials(slot+1, degree-p-1) > place })
		degree -= power
		place -= all - monomials(slot+1, degree)

		name := cmp.Or(from.Slot(slot).Name, from.Name+"_"+strconv.Itoa(slot))
		if power > 1 {
			name += "^" + strconv.Itoa(power)
		}
		factors = append(factors, name)
	}
	slices.Reverse(factors)
	return strings.Join(factors, "*")
}
