package vector

import (
	"fmt"

	"github.com/stagecraft/stagecraft/feature/internal/kernel"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// A Input is a column of numbers, booleans or vectors that goes into a vector.
type Input struct {
	kind types.Kind // KindDouble, KindBool or KindVector
	size int        // 1 but for vectors, where it is -1 if it is not known
}

// BindInput declares a column that goes into a vector. The field that it returns has the column's
// own type, although any number reaches the kernel as a double.
func BindInput(b *pipeline.Binder, name string) (Input, types.Field, error) {
	field := b.Field(name)
	input := Input{field.Type.Kind(), 1}
	var as types.DataType
	switch {
	case input.kind == types.KindVector && HasSize(field):
		input.size = field.Size
	case input.kind == types.KindVector:
		input.size = -1
	case input.kind == types.KindBool:
	case colbuf.Widens(field.Type, types.Double):
		input.kind = types.KindDouble
		as = types.Double
	default:
		return input, field, fmt.Errorf("%w: column %q is %s, want numbers, booleans or vectors; "+
			"convert it first, as with a StringIndexer", pipeline.ErrType, field.Name, field.Type)
	}
	b.Input(name, as)
	return input, field, nil
}

// Size returns the number of slots that the input fills, or -1 if that is not known.
func (f Input) Size() int { return f.size }

// fits reports whether the input may hold a vector of the given size.
func (f Input) fits(size int) bool { return size == f.size || f.size < 0 }

// number returns a row of an input that is not a vector.
func (f Input) number(in *colbuf.Column, row int) float64 {
	if f.kind == types.KindDouble {
		return colbuf.Values[float64](in)[row]
	}
	return float64(kernel.OneIf(in.Bools()[row]))
}

// numbers returns all rows of an input that is not a vector. Those of booleans are kept in buffer.
func (f Input) numbers(in *colbuf.Column, buffer *[]float64) []float64 {
	if f.kind == types.KindDouble {
		return colbuf.Values[float64](in)
	}
	*buffer = (*buffer)[:0]
	for _, flag := range in.Bools() {
		*buffer = append(*buffer, float64(kernel.OneIf(flag)))
	}
	return *buffer
}
