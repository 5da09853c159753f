package vector

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/stagecraft/stagecraft/feature/internal/kernel"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/fuse"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// The errors of assembling a vector.
var (
	ErrAssembledSize = fmt.Errorf("the inputs have more than %d slots in all, which is the most that a vector can", types.MaxVectorSize)
	errAssembledGap  = errors.New(`a null or NaN cannot be assembled; fill it first, as with an Imputer, or set handleInvalid to "skip" or "keep"`)
)

// Assemble returns the kernel that joins its inputs into one vector. Invalid says what it does
// with a null, or with a NaN outside a vector.
func Assemble(inputs []Input, invalid string) pipeline.Kernel {
	a := &assembler{inputs: inputs, keep: invalid == kernel.Keep, skip: invalid == kernel.Skip}
	for k, input := range inputs {
		if input.kind == types.KindVector {
			a.vectors = append(a.vectors, k)
		} else {
			a.numbers++
		}
	}
	return a.run
}

type assembler struct {
	inputs     []Input
	vectors    []int // the positions of the inputs that are vectors
	numbers    int   // the number of other inputs
	keep, skip bool
}

func (a *assembler) run(c *pipeline.Chunk) error {
	room := a.numbers * c.Len // the most entries that the chunk can give
	for _, k := range a.vectors {
		in, size := colbuf.Of(c.In[k]), a.inputs[k].size
		room += in.Entries()
		if in.HasNulls() && a.keep {
			if size > MaxDenseSize {
				return c.Blame(k, fmt.Errorf("a null would become %d NaNs, and the limit is %d", size, MaxDenseSize))
			}
			for range in.Nulls() {
				room += size
			}
		}
	}
	if c.Len > 1 {
		if done := a.byColumn(c, room); done {
			return nil
		}
	}
	out := colbuf.Of(c.Out[0])
	for row := range c.Len {
		indices, values := out.EntryRoom(room)
		stored, size, faulty := a.gather(colbuf.All(c.In), row, indices, values)
		switch {
		case faulty >= 0:
			if err := a.reject(c, row, faulty); err != nil {
				return c.Blame(faulty, err)
			}
		case size > types.MaxVectorSize:
			return ErrAssembledSize
		default:
			fuse.AppendCompact(out, indices, values, stored, size)
			room -= stored
		}
	}
	return nil
}

// gather writes the non-zero entries of a row. Faulty is the first input that is null, NaN or of the
// wrong size, or -1 if there is none. The loop calls no function, so its values stay in registers.
func (a *assembler) gather(columns []*colbuf.Column, row int, indices []int32, values []float64) (stored, size, faulty int) {
	values = values[:len(indices)]
	inputs := a.inputs[:len(columns)]
	for k, in := range columns {
		switch input := &inputs[k]; {
		case in.HasNulls() && in.IsNull(row):
			if !a.keep {
				return 0, 0, k
			}
			for range input.size {
				indices[stored], values[stored] = int32(size), math.NaN()
				stored, size = stored+1, size+1
			}
		case input.kind == types.KindVector:
			ends, slots, entries := in.Vectors()
			end, start := &ends[row+1], &ends[row]
			if !input.fits(end.Size) {
				return 0, 0, k
			}
			if at := start.Indices; at == end.Indices {
				stored = putNonZeros(indices, values, stored, size, entries[start.Values:end.Values])
			} else {
				for i := start.Values; i < end.Values; i, at = i+1, at+1 {
					value := entries[i]
					indices[stored], values[stored] = int32(size)+slots[at], value
					stored += fuse.OneIfNonZero(value)
				}
			}
			size += end.Size
		default:
			var value float64
			if input.kind == types.KindBool {
				value = float64(kernel.OneIf(in.Bools()[row]))
			} else {
				value = colbuf.Values[float64](in)[row]
				if math.IsNaN(value) && !a.keep {
					return 0, 0, k
				}
			}
			indices[stored], values[stored] = int32(size), value
			stored, size = stored+fuse.OneIfNonZero(value), size+1
		}
	}
	return stored, size, -1
}

// reject drops a row whose input k is faulty, or says why it cannot.
func (a *assembler) reject(c *pipeline.Chunk, row, k int) error {
	if input, in := a.inputs[k], colbuf.Of(c.In[k]); input.kind == types.KindVector && !in.IsNull(row) {
		return errDeclaredSize(in.Vector(row).Size, input.size)
	}
	if !a.skip {
		return errAssembledGap
	}
	c.Drop(row)
	colbuf.Of(c.Out[0]).AppendNull()
	return nil
}

// putNonZeros writes a dense run of slots, from first, after the stored entries, and returns how
// many there then are.
func putNonZeros(indices []int32, values []float64, stored, first int, dense []float64) int {
	for i, value := range dense {
		indices[stored], values[stored] = int32(first+i), value
		stored += fuse.OneIfNonZero(value)
	}
	return stored
}

// byColumn assembles a chunk an input at a time, which is faster than a row at a time. It reports
// false, with nothing written, if some row needs a decision of its own, as for an invalid value.
func (a *assembler) byColumn(c *pipeline.Chunk, room int) bool {
	size := a.numbers
	allDense := true
	anyNull := slices.ContainsFunc(colbuf.All(c.In), (*colbuf.Column).HasNulls)
	for _, k := range a.vectors {
		_, width, isDense := colbuf.Of(c.In[k]).Dense()
		size, allDense = size+width, allDense && isDense && a.inputs[k].fits(width)
	}
	if allDense && size <= types.MaxVectorSize && (a.keep || !anyNull) {
		return a.interleave(c, size)
	}
	if anyNull {
		return false
	}
	return a.join(c, room)
}

// interleave assembles numbers and dense vectors. It writes every row dense, and then rewrites the
// chunk only if some row is smaller sparse.
func (a *assembler) interleave(c *pipeline.Chunk, size int) bool {
	s := pipeline.Scratch[assemblyScratch](c)
	out := colbuf.Of(c.Out[0])
	dense := out.GrowDense(c.Len, size)
	for k, slot := 0, 0; k < len(c.In); {
		if four := a.inputs[k:min(k+4, len(c.In))]; slices.Equal(four, fourDoubles) && !slices.ContainsFunc(colbuf.All(c.In)[k:k+4], (*colbuf.Column).HasNulls) {
			spreadFour(dense[slot:], size, colbuf.All(c.In)[k:])
			k, slot = k+4, slot+4
			continue
		}
		values, width, _ := colbuf.Of(c.In[k]).Dense()
		if a.inputs[k].kind != types.KindVector {
			values, width = a.inputs[k].numbers(colbuf.Of(c.In[k]), &s.values), 1
		}
		spread(dense[slot:], size, values, width)
		for row := range colbuf.Of(c.In[k]).Nulls() {
			dense[row*size+slot] = math.NaN()
		}
		k, slot = k+1, slot+width
	}
	zeros, maybeNaN := unsignZeros(dense, size)
	if maybeNaN && !a.keep {
		out.Reset()
		return false
	}
	if !fuse.SmallerSparse(size-zeros, size) || !anySmallerSparse(dense, size) {
		return true
	}
	s.values = append(s.values[:0], dense...)
	out.Reset()
	for row := range slices.Chunk(s.values, size) {
		indices, values := out.EntryRoom(size)
		stored := putNonZeros(indices, values, 0, 0, row)
		fuse.AppendCompact(out, indices, values, stored, size)
	}
	return true
}

// join assembles columns without nulls, whose vectors have one size and form each. It gives each
// row a place for all its entries, and fills those places an input at a time.
func (a *assembler) join(c *pipeline.Chunk, room int) bool {
	s := pipeline.Scratch[assemblyScratch](c)
	out := colbuf.Of(c.Out[0])
	s.starts = slices.Grow(s.starts[:0], c.Len+1)[:c.Len+1]
	for row := range s.starts {
		s.starts[row] = row * a.numbers
	}
	for _, k := range a.vectors {
		_, size, ok := colbuf.Of(c.In[k]).Dense()
		if !ok {
			_, _, size, ok = colbuf.Of(c.In[k]).Sparse()
		}
		if !ok || !a.inputs[k].fits(size) {
			return false
		}
		addEnds(s.starts, colbuf.Of(c.In[k]))
	}
	s.cursors = append(s.cursors[:0], s.starts[:c.Len]...)
	indices, values := out.EntryRoom(room)
	size := 0
	for k, in := range colbuf.All(c.In) {
		if a.inputs[k].kind == types.KindVector {
			size += scatterVectors(indices, values, s.cursors, int32(size), in)
			continue
		}
		numbers := a.inputs[k].numbers(in, &s.values)
		if !a.keep && kernel.MayHoldNaN(numbers) {
			return false
		}
		scatterDense(indices, values, s.cursors, int32(size), numbers)
		size++
	}
	if size > types.MaxVectorSize {
		return false
	}

	row := 0
	// Rows are already where they belong, up to the first that dropped a zero or needs another form
	// than the first row. The rows from there on are copied aside and appended again.
	for full := s.cursors[0] == size; row < c.Len; row++ {
		stored := s.cursors[row] - s.starts[row]
		if s.cursors[row] != s.starts[row+1] || full && stored != size || !full && !fuse.SmallerSparse(stored, size) {
			break
		}
		out.AppendRoom(stored, size)
	}
	first := s.starts[row]
	s.indices = append(s.indices[:0], indices[first:]...)
	s.values = append(s.values[:0], values[first:]...)
	for ; row < c.Len; row++ {
		start, end := s.starts[row]-first, s.cursors[row]-first
		indices, values := out.EntryRoom(end - start)
		copy(indices, s.indices[start:end])
		stored := copy(values, s.values[start:end])
		fuse.AppendCompact(out, indices, values, stored, size)
	}
	return true
}
