package unary

import (
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// NewScratch is [NewErr] for a function that needs working memory, and would not allocate it for
// each row. It is lent an S, which is zero at first and then as an earlier call left it, and which
// no other call is using. Its result may point into that or into in, as it is copied at once.
// It must not change in, nor read it after it returns.
func NewScratch[I, O, S any](output types.Type[O], f func(scratch *S, in I) (O, error)) *UnaryTransformer[I, O] {
	type memory struct {
		scratch[I, O]
		value  I
		result O
		own    S
	}
	return define(output, nil, func(_ params.Set, k codecs[I, O]) (pipeline.Kernel, error) {
		return func(c *pipeline.Chunk) (err error) {
			m := pipeline.Scratch[memory](c)
			in, out := k.input(c, &m.scratch), colbuf.Of(c.Out[0])
			for i := 0; i < c.Len && err == nil; i++ {
				if !k.seesNulls && in.IsNull(i) {
					out.AppendNull()
				} else if err = k.in.Borrow(in, i, &m.value); err == nil {
					if m.result, err = f(&m.own, m.value); err == nil {
						err = k.out.Append(out, &m.result)
					}
				}
			}
			return err
		}, nil
	})
}
