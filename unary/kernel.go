package unary

import (
	"cmp"
	"fmt"
	"reflect"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/gostruct"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// codecs carry a function's values out of and into columns.
type codecs[I, O any] struct {
	in        *colbuf.Codec[I]
	out       *colbuf.Codec[O]
	seesNulls bool
	spread    bool  // each input column is a field of I
	required  []int // the fields of I that cannot hold a null
}

func takesFields[I any]() bool {
	return reflect.TypeFor[I]().Kind() == reflect.Struct && types.Of[I]().Kind() == types.KindStruct
}

func newCodecs[I, O any](output types.Type[O]) (codecs[I, O], error) {
	in, inErr := colbuf.NewCodec[I](types.Of[I]())
	out, outErr := colbuf.NewCodec[O](output)
	c := codecs[I, O]{in: in, out: out, seesNulls: reflect.TypeFor[I]().Kind() == reflect.Pointer}
	if takesFields[I]() {
		members, _ := gostruct.Fields(reflect.TypeFor[I]()) // takesFields has checked them
		for i, member := range members {
			if member.Type.Kind() != reflect.Pointer {
				c.required = append(c.required, i)
			}
		}
	}
	return c, cmp.Or(inErr, outErr)
}

type scratch[I, O any] struct {
	fields *colbuf.Column
	in     []I
	out    []O
}

// input returns the chunk's input as one column.
func (k *codecs[I, O]) input(c *pipeline.Chunk, s *scratch[I, O]) *colbuf.Column {
	if !k.spread {
		return colbuf.Of(c.In[0])
	}
	if s.fields == nil {
		s.fields = colbuf.New(types.Of[I]())
	}
	s.fields.Zip(colbuf.All(c.In))
	for _, i := range k.required {
		s.fields.CopyNulls(colbuf.Of(c.In[i]))
	}
	return s.fields
}

// batchRows bounds the Go values that exist at a time, so that they are still in cache when copied.
const batchRows = 128

// batchKernel calls f on each run of rows that are not null. Numbers are passed in place.
func (k codecs[I, O]) batchKernel(lend bool, f func(dst []O, src []I) error) pipeline.Kernel {
	return func(c *pipeline.Chunk) error {
		s := pipeline.Scratch[scratch[I, O]](c)
		in, out := k.input(c, s), colbuf.Of(c.Out[0])
		for start := 0; start < c.Len; {
			end := c.Len
			if !k.seesNulls && in.HasNulls() {
				end = in.NextNull(start)
			}
			if end == start {
				out.AppendNull()
				start++
				continue
			}
			n, err := k.batch(s, out, in, start, end, lend, f)
			if err != nil {
				return err
			}
			start += n
		}
		return nil
	}
}

// batch does the first n of rows start to below end.
func (k *codecs[I, O]) batch(s *scratch[I, O], out, in *colbuf.Column, start, end int,
	lend bool, f func(dst []O, src []I) error,
) (n int, err error) {
	n = end - start
	src, inPlace := k.in.Values(in)
	if inPlace {
		src = src[start:end:end]
	} else {
		n = min(n, batchRows)
		src = room(&s.in, n)
		if err := k.read(src, in, start, lend); err != nil {
			return 0, err
		}
	}
	if dst, ok := k.out.Grow(out, n); ok {
		return n, f(dst[:n:n], src)
	}
	n = min(n, batchRows)
	dst := room(&s.out, n)
	clear(dst)
	if err := f(dst, src[:n:n]); err != nil {
		return 0, err
	}
	return n, k.out.AppendAll(out, dst)
}

func (k *codecs[I, O]) read(src []I, in *colbuf.Column, start int, lend bool) (err error) {
	if texts, ok := any(src).([]string); ok && lend {
		for i := range texts {
			texts[i] = in.LentText(start + i)
		}
		return nil
	}
	if lend {
		for i := 0; i < len(src) && err == nil; i++ {
			err = k.in.Borrow(in, start+i, &src[i])
		}
		return err
	}
	clear(src) // the function may have kept their slices
	return k.in.ReadAll(in, start, src)
}

func room[T any](buffer *[]T, n int) []T {
	if len(*buffer) < n {
		*buffer = make([]T, n)
	}
	return (*buffer)[:n:n]
}

// appendKernel lends f one output value for every row.
func (k codecs[I, O]) appendKernel(f func(dst O, in I) (O, error)) (pipeline.Kernel, error) {
	recycle, ok := colbuf.Recycler[O]()
	if !ok {
		return nil, fmt.Errorf("NewAppend needs a function that returns a slice or a types.Vector, not %s; use New or NewChunk", reflect.TypeFor[O]())
	}
	return func(c *pipeline.Chunk) (err error) {
		s := pipeline.Scratch[scratch[I, O]](c)
		in, out := k.input(c, s), colbuf.Of(c.Out[0])
		value, results := &room(&s.in, 1)[0], room(&s.out, 2)
		lent, result := &results[0], &results[1]
		for i := range c.Len {
			if !k.seesNulls && in.IsNull(i) {
				out.AppendNull()
				continue
			}
			if err = k.in.Borrow(in, i, value); err != nil {
				return err
			}
			if *result, err = f(*lent, *value); err != nil {
				return err
			}
			if err = k.out.Append(out, result); err != nil {
				return err
			}
			recycle(lent, result)
		}
		return nil
	}, nil
}
