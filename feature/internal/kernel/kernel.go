// Package kernel has the small pieces that the kernels of all feature stages share.
//
// A function that returns a kernel with a hot loop is marked go:noinline. If it were inlined, the
// compiler would copy its closure and not inline the calls inside the copy, which costs HashingTF
// a seventh of its speed.
package kernel

import (
	"errors"
	"math"
	"strconv"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/vecmath"
	"github.com/stagecraft/stagecraft/pipeline"
)

// OneIf returns 1 if the condition holds, and otherwise 0. It compiles to code without a branch,
// which is faster where the processor cannot predict the condition.
func OneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// A ColumnFunc appends its result for each row of in to out.
type ColumnFunc func(out, in *colbuf.Column) error

// EachColumn returns the kernel that maps input k to output k with funcs[k].
func EachColumn(funcs []ColumnFunc) pipeline.Kernel {
	return func(c *pipeline.Chunk) error {
		for k, f := range funcs {
			if err := f(colbuf.Of(c.Out[k]), colbuf.Of(c.In[k])); err != nil {
				return c.Blame(k, err)
			}
		}
		return nil
	}
}

// CategoryName returns the label of category i, or else its number.
func CategoryName(labels []string, i int) string {
	if i < len(labels) {
		return labels[i]
	}
	return strconv.Itoa(i)
}

// IsCategory reports whether value is a whole number from 0 to below count.
func IsCategory(value float64, count int) bool {
	return value >= 0 && value < float64(count) && value == float64(int(value))
}

// The values of the param handleInvalid.
const (
	Fail = "error"
	Skip = "skip"
	Keep = "keep"
)

// ErrNoRows is wrapped by the error of a fit that met no usable row.
var ErrNoRows = errors.New("there are no usable rows to fit on")

// EachNonNullRow returns a kernel of one input and one output. It gives null for null, and calls
// appendRow for every other row. Unlike package unary it makes no Go value of a row, which would take
// much of the time of a stage that does little with each token.
func EachNonNullRow[S any](appendRow func(scratch *S, out, in *colbuf.Column, row int)) pipeline.Kernel {
	return func(c *pipeline.Chunk) error {
		scratch := pipeline.Scratch[S](c)
		out := colbuf.Of(c.Out[0])
		in := colbuf.Of(c.In[0])
		for row := range c.Len {
			if in.IsNull(row) {
				out.AppendNull()
			} else {
				appendRow(scratch, out, in, row)
			}
		}
		return nil
	}
}

// MayHoldNaN is a fast test for NaN, by summing. It never misses one, but is also true if the sum
// meets both infinities.
func MayHoldNaN(values []float64) bool { return math.IsNaN(vecmath.Sum(values)) }

// Copy is the kernel whose one output is its one input.
func Copy(c *pipeline.Chunk) error {
	return colbuf.Of(c.Out[0]).AppendRows(colbuf.Of(c.In[0]), 0, c.Len)
}

// ErrInfinite is the error of a fit that meets an infinity, which would spoil what it learns.
var ErrInfinite = errors.New("an infinity would spoil the fit; clip it or leave its row out, " +
	"and check for a log of 0 or a division by 0 before this stage")
