package unary

import (
	"fmt"
	"reflect"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

// NewChunk is [NewErr] for a function that does many rows in a call, which is fastest for numbers.
// It sets dst[i] from src[i] alone; a row that it leaves unset is zero.
//
// Like the other fast forms, it lends the function its arguments. The function may change them but
// must not keep them, except for strings, which last. To read text without a copy, take
// [types.RawBytes].
func NewChunk[I, O any](output types.Type[O], f func(dst []O, src []I) error) *UnaryTransformer[I, O] {
	return define(output, true, batched(true, func(dst []O, src []I) (int, error) {
		if err := f(dst, src); err != nil {
			return unknownRow, err
		}
		return len(src), nil
	}))
}

// NewAppend is [NewErr] for a function that builds a slice or a [types.Vector] without allocating.
// It is lent in, as with [NewChunk], and an empty dst with room left from earlier rows. It appends
// to dst and returns it. To build a string, declare [types.StringBytes].
func NewAppend[I, O any](output types.Type[O], f func(dst O, in I) (O, error)) *UnaryTransformer[I, O] {
	recycle, ok := colbuf.Recycler[O]()
	if !ok {
		return define(output, true, func(*codecs[I, O]) (loop[I, O], error) {
			return nil, fmt.Errorf("NewAppend needs a function that returns a slice or a types.Vector, not %s; use New or NewChunk",
				reflect.TypeFor[O]())
		})
	}
	return define(output, true, oneByOne(func(lent *O, in I) (O, error) { return f(*lent, in) }, recycle))
}

// NewScratch is [NewErr] for a function that needs working memory, and would not allocate it for
// each row. It is lent in, as with [NewChunk], and an S, which is zero at first and then as an
// earlier call left it, and which no other call is using. Its result may point into either, as it
// is copied at once.
func NewScratch[I, O, S any](output types.Type[O], f func(scratch *S, in I) (O, error)) *UnaryTransformer[I, O] {
	return define(output, true, oneByOne(f, nil))
}
