package unary

import (
	"cmp"
	"reflect"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/gostruct"
	"github.com/stagecraft/stagecraft/types"
)

// codecs carry a function's values out of and into columns.
type codecs[I, O any] struct {
	in         *colbuf.Codec[I]
	out        *colbuf.Codec[O]
	seesNulls  bool
	isTolerant bool // a row that the function fails on gives null, and does not stop the job
}

func newCodecs[I, O any](input, output types.DataType, isTolerant bool) (*codecs[I, O], error) {
	in, inErr := colbuf.NewCodec[I](input)
	out, outErr := colbuf.NewCodec[O](output)
	if err := cmp.Or(inErr, outErr); err != nil {
		return nil, err
	}
	return &codecs[I, O]{in, out, in.HoldsNull(), isTolerant}, nil
}

// parsesText reports whether reading an I can fail, because it is or holds a type with UnmarshalText.
func parsesText[I any]() bool { return gostruct.HasText(reflect.TypeFor[I]()) }

// scratch is the memory that one worker reuses for a stage.
type scratch[I, O any] struct {
	in     []I
	out    []O
	arena  colbuf.Arena
	own    any   // the function's own
	failed []int // the rows that a tolerant loop has made null, in order

	// These stand for the chunk's columns where the loop does not work on them directly.
	inputs, outputs *colbuf.Column
}

// A loop appends to out what a function makes of each row of in.
type loop[I, O any] func(s *scratch[I, O], out, in *colbuf.Column) error

// fail deals with the function's error for a row, which is the next of out.
func (k *codecs[I, O]) fail(s *scratch[I, O], out *colbuf.Column, row int, err error) error {
	if !k.isTolerant {
		return err
	}
	out.AppendNull()
	s.failed = append(s.failed, row)
	return nil
}

// A batchFunc sets dst from src. After an error it returns the row that failed, or unknownRow.
type batchFunc[I, O any] func(dst []O, src []I) (done int, err error)

const unknownRow = -1

// These bound the Go values that exist at a time, so that they are still in cache when they are copied.
const batchRows, batchNumbers = 128, 1024

// batched returns the loop that calls f on each run of rows that are not null. If isLent is set,
// f gets memory that is reused, and may change it; otherwise f only reads and sets whole elements.
func batched[I, O any](isLent bool, f batchFunc[I, O]) func(*codecs[I, O]) (loop[I, O], error) {
	return func(k *codecs[I, O]) (loop[I, O], error) {
		b := &batcher[I, O]{*k, f, isLent}
		return b.run, nil
	}
}

type batcher[I, O any] struct {
	codecs[I, O]
	f      batchFunc[I, O]
	isLent bool
}

func (b *batcher[I, O]) run(s *scratch[I, O], out, in *colbuf.Column) error {
	rows := in.Len()
	most := rows // after a failure it starts again from 1, so that many failures cost little
	for start := 0; start < rows; {
		end := min(rows, start+most)
		if in.HasNulls() && !b.seesNulls {
			end = min(end, in.NextNull(start))
		}
		if end == start {
			out.AppendNull()
			start++
			continue
		}
		done, failure, err := b.batch(s, out, in, start, end-start)
		switch {
		case err != nil:
			return err
		case failure == nil:
			start += done
			most = min(2*most, rows)
		case done == unknownRow && b.isTolerant:
			most = 1
		default:
			start += max(done, 0)
			if err := b.fail(s, out, start, failure); err != nil {
				return err
			}
			start++
			most = 1
		}
	}
	return nil
}

// batch appends the results of some of the n rows from start, and returns how many those are. If
// the next row is invalid, failure says why. Numbers are written in place.
func (b *batcher[I, O]) batch(s *scratch[I, O], out, in *colbuf.Column, start, n int) (done int, failure, err error) {
	src, areNumbers := b.in.Values(in)
	if areNumbers && !b.isLent {
		src = src[start : start+n]
	} else {
		src, failure = b.read(s, in, start, n, areNumbers)
		if len(src) == 0 {
			return 0, failure, nil
		}
	}
	dst, inPlace := b.out.Grow(out, len(src))
	if !inPlace {
		src = src[:min(len(src), batchRows)]
		dst = room(&s.out, len(src))
	}
	if b.isLent {
		clear(dst)
	}
	done, failure = b.f(dst, src[:len(dst):len(dst)])
	if done == unknownRow && len(dst) == 1 {
		done = 0
	}
	if !inPlace {
		err = b.out.AppendAll(out, dst[:max(done, 0)])
	} else if failure != nil {
		out.Shrink(len(dst) - max(done, 0))
	}
	return done, failure, err
}

// read returns some of the n rows from start, up to the first that does not fit an I.
func (b *batcher[I, O]) read(s *scratch[I, O], in *colbuf.Column, start, n int, areNumbers bool) ([]I, error) {
	limit := batchRows
	if areNumbers {
		limit = batchNumbers
	}
	src := room(&s.in, min(n, limit))
	var arena *colbuf.Arena
	if b.isLent {
		arena = &s.arena
		arena.Reset()
	} else {
		clear(src) // the function may have kept their slices
	}
	done, err := b.in.ReadAll(in, start, src, arena)
	return src[:done], err
}

func room[T any](buffer *[]T, n int) []T {
	if len(*buffer) < n {
		*buffer = make([]T, n)
	}
	return (*buffer)[:n:n]
}

// oneByOne returns the loop that lends f an S and one row at a time, and copies each result at once.
// It then calls after, unless that is nil.
func oneByOne[I, O, S any](f func(*S, I) (O, error), after func(*S, *O)) func(*codecs[I, O]) (loop[I, O], error) {
	return func(k *codecs[I, O]) (loop[I, O], error) {
		return func(s *scratch[I, O], out, in *colbuf.Column) error {
			if s.own == nil {
				s.own = new(S)
			}
			own, value, result := s.own.(*S), &room(&s.in, 1)[0], &room(&s.out, 1)[0]
			for row := range in.Len() {
				if !k.seesNulls && in.IsNull(row) {
					out.AppendNull()
					continue
				}
				s.arena.Reset()
				err := k.in.Lend(in, row, value, &s.arena)
				if err == nil {
					*result, err = f(own, *value)
				}
				if err != nil {
					err = k.fail(s, out, row, err)
				} else {
					err = k.out.Append(out, result)
				}
				if err != nil {
					return err
				}
				if after != nil {
					after(own, result)
				}
			}
			return nil
		}, nil
	}
}
