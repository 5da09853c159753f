package feature

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// VectorAssembler joins numbers, booleans and vectors into one vector, in the order of its input
// columns. Each row is dense or sparse, whichever is smaller. A slot is named after its column or,
// from a vector, "column_slot", and keeps its attributes. The output's size and names are known if
// those of every input vector are; a [VectorSizeHint] states them.
//
// A null is invalid, and so is a NaN that is not inside a vector. "keep" fills their slots with
// NaN, and needs the size of every input vector.
var VectorAssembler = stock.Register("VectorAssembler", pipeline.NewTransformer(bindVectorAssembler,
	params.InputCols, params.OutputCol, handleInvalid("a null, or a NaN outside a vector", invalidError, invalidSkip, invalidKeep)))

func bindVectorAssembler(b *pipeline.Binder) (pipeline.Kernel, error) {
	names, invalid := params.InputCols.Get(b.Params()), HandleInvalid.Get(b.Params())
	a := &assembler{keep: invalid == invalidKeep, skip: invalid == invalidSkip}
	fields, ends := make([]types.Field, len(names)), make([]int, len(names))
	size, unsized := 0, ""
	for k, name := range names {
		input, field, err := bindFeature(b, name)
		if err != nil {
			return nil, err
		}
		if input.size < 0 {
			unsized = name
		}
		if size += max(input.size, 0); size > types.MaxVectorSize {
			return nil, errAssembledSize
		}
		field.Name = name
		a.inputs, fields[k], ends[k] = append(a.inputs, input), field, size
		if input.kind == types.KindVector {
			a.vectors = append(a.vectors, k)
		} else {
			a.numbers++
		}
	}
	output := types.Field{Name: params.OutputCol.Get(b.Params()), Type: types.VectorType}
	if unsized == "" {
		output.Size, output.Slots = size, func(i int) types.Attribute {
			k, _ := slices.BinarySearch(ends, i+1)
			return assembledSlot(fields[k], i-ends[k]+a.inputs[k].size)
		}
	} else if a.keep && !b.Provisional() {
		return nil, errNoVectorSize(unsized, `handleInvalid "keep"`)
	}
	b.Output(output)
	if a.skip {
		b.MayDrop()
	}
	return a.run, nil
}

// assembledSlot returns what is known of slot i of an input, once it is assembled.
func assembledSlot(from types.Field, i int) (slot types.Attribute) {
	switch from.Type.Kind() {
	case types.KindVector:
		if slot = from.Slot(i); slot.Name == "" {
			slot.Name = strconv.Itoa(i)
		}
		slot.Name = from.Name + "_" + slot.Name
	case types.KindDouble: // Spark ignores the attributes of other types
		slot = from.Attribute
		fallthrough
	default:
		slot.Name = from.Name
	}
	if slot.Level == "" {
		slot.Level = types.Numeric
	}
	return slot
}

var (
	errAssembledSize = fmt.Errorf("the inputs have more than %d slots in all, which is the most that a vector can", types.MaxVectorSize)
	errAssembledGap  = errors.New(`a null or NaN cannot be assembled; fill it first, as with an Imputer, or set handleInvalid to "skip" or "keep"`)
)

type assembler struct {
	inputs     []featureInput
	vectors    []int // which inputs are
	numbers    int   // how many are not
	keep, skip bool
}

func (a *assembler) run(c *pipeline.Chunk) error {
	room := a.numbers * c.Len // the most entries that the chunk can give
	for _, k := range a.vectors {
		in, size := colbuf.Of(c.In[k]), a.inputs[k].size
		if room += in.Entries(); in.HasNulls() && a.keep {
			if size > maxDenseSize {
				return c.Blame(k, fmt.Errorf("a null would become %d NaNs, and the limit is %d", size, maxDenseSize))
			}
			for range in.Nulls() {
				room += size
			}
		}
	}
	if c.Len > 1 && a.byColumn(c, room) {
		return nil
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
			return errAssembledSize
		default:
			appendCompact(out, indices, values, stored, size)
			room -= stored
		}
	}
	return nil
}

// gather writes the non-zero entries of a row. It stops at a faulty input, which is otherwise -1.
// It makes no call, so that its values stay in registers.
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
					stored += oneIfNonZero(value)
				}
			}
			size += end.Size
		default:
			var value float64
			if input.kind == types.KindBool {
				value = float64(oneIf(in.Bools()[row]))
			} else if value = colbuf.Values[float64](in)[row]; math.IsNaN(value) && !a.keep {
				return 0, 0, k
			}
			indices[stored], values[stored] = int32(size), value
			stored, size = stored+oneIfNonZero(value), size+1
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
		stored += oneIfNonZero(value)
	}
	return stored
}
