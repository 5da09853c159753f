package fuse

import (
	"math"
	"slices"

	"github.com/stagecraft/stagecraft/internal/colbuf"
)

const (
	// blockEntries bounds the entries that are built at a time, so that they stay in the first cache.
	blockEntries = 2048
	// maxChunkParts is the widest vector for which that leaves enough rows.
	maxChunkParts = 128
)

// A Runner runs a program on columns. It is not safe for concurrent use.
type Runner struct {
	program *Program
	in, out []*colbuf.Column
	// IsStrict makes it give up at an unseen label.
	IsStrict bool

	inCells, outCells *colbuf.Cells
	paysForChunks     bool
	rest              int // how many more chunks it leaves alone, after one that it gave up on

	// These hold one block of rows.
	labels  []int32
	numbers []float64
	indices []int32
	values  []float64
}

// NewRunner returns the runner that reads the program's roots from in, and appends to out.
func (p *Program) NewRunner(in, out []*colbuf.Column) *Runner {
	r := &Runner{
		program: p, in: in, out: out, inCells: colbuf.NewCells(len(in)), outCells: colbuf.NewCells(len(out)),
		paysForChunks: !slices.ContainsFunc(p.outputs, Value.isBetterByKernels),
	}
	for i, output := range p.outputs {
		if output.form == assembled {
			r.outCells.HoldVector(i)
		}
	}
	return r
}

// isBetterByKernels reports whether the stages' own kernels are as fast for many rows. They are,
// unless a program saves them a vector.
func (v Value) isBetterByKernels() bool {
	savesVector := slices.ContainsFunc(v.parts, func(p part) bool { return p.isScaled || p.oneHot.Size > 0 })
	callsOnText := slices.ContainsFunc(v.parts, func(p part) bool { return p.fromText != nil })
	return !savesVector || callsOnText || len(v.parts) > maxChunkParts
}

// Run appends the results for all rows of the inputs to the empty outputs. If it gives up, it
// reports false and leaves them empty.
func (r *Runner) Run(rows int) bool {
	const restAfterGivingUp = 8
	if rows == 1 {
		return r.runRow()
	}
	if !r.paysForChunks || r.IsStrict {
		return false
	}
	if r.rest > 0 {
		r.rest--
		return false
	}
	if r.runChunk(rows) {
		return true
	}
	for _, out := range r.out {
		out.Reset()
	}
	r.rest = restAfterGivingUp
	return false
}

func (r *Runner) runRow() bool {
	for i, in := range r.in {
		if r.program.isText[i] {
			r.inCells.LoadText(i, in, r.program.hasCalls)
		} else {
			r.inCells.LoadNumber(i, in)
		}
	}
	results := r.outCells.Fields()
	if !r.program.Row(r.inCells.Fields(), results, r.IsStrict) {
		return false
	}
	for i, out := range r.out {
		if r.program.outputs[i].form == assembled {
			out.AppendVector(*results.Vector(i))
		} else {
			colbuf.Grow[float64](out, 1)[0] = results.Number(i)
		}
	}
	return true
}

// runChunk gives up at a panic, which the stage's kernel then meets and reports.
func (r *Runner) runChunk(rows int) (ok bool) {
	defer func() { _ = recover() }()
	for i, out := range r.out {
		v := &r.program.outputs[i]
		step := blockEntries / len(v.parts)
		for start := 0; start < rows; start += step {
			if !r.assembleBlock(v, out, start, min(step, rows-start)) {
				return false
			}
		}
	}
	return true
}

func resized[T any](buffer *[]T, n int) []T {
	*buffer = slices.Grow((*buffer)[:0], n)[:n]
	return *buffer
}

// assembleBlock appends n rows. It gives each row a place for every part, fills those places a part
// at a time, and closes the gaps only if some entry was zero.
func (r *Runner) assembleBlock(v *Value, out *colbuf.Column, start, n int) bool {
	width := len(v.parts)
	indices, values := resized(&r.indices, n*width), resized(&r.values, n*width)
	isRegular := true
	for k := range v.parts {
		p := &v.parts[k]
		var allStored bool
		if p.ownSlots > 0 {
			allStored = r.putLabels(p, indices[k:], values[k:], width, start, n)
		} else if numbers, fill := r.numbersOf(p, start, n); p.oneHot.Size > 0 {
			allStored = p.putEntries(indices[k:], values[k:], width, numbers, fill)
		} else {
			allStored = p.putScaled(indices[k:], values[k:], width, numbers, fill)
		}
		isRegular = isRegular && allStored
	}
	if isRegular && (width == v.size || SmallerSparse(width, v.size)) {
		out.AppendVectors(n, v.size, indices, values)
		return true
	}
	for at := 0; at < len(values); at += width {
		toIndices, toValues := out.EntryRoom(width)
		stored := 0
		for k, value := range values[at : at+width] {
			if math.IsNaN(value) {
				return false
			}
			toIndices[stored] = indices[at+k]
			toValues[stored] = value
			stored += OneIfNonZero(value)
		}
		AppendCompact(out, toIndices, toValues, stored, v.size)
	}
	return true
}

// AppendCompact appends the vector whose non-zero entries are the first stored of out's
// [colbuf.Column.EntryRoom], in its smaller form.
func AppendCompact(out *colbuf.Column, indices []int32, values []float64, stored, size int) {
	if stored == size || SmallerSparse(stored, size) {
		out.AppendRoom(stored, size)
		return
	}
	_, dense := out.EntryRoom(size)
	Expand(dense, indices, values[:stored])
	out.AppendRoom(size, size)
}

// findLabels returns the number of each label, which is -1 for a null or an unseen one.
func (r *Runner) findLabels(p *part, start, n int) []int32 {
	in, found := r.in[p.root], resized(&r.labels, n)
	text, bounds := in.Texts()
	p.labels.FindAll(found, text, bounds[start:])
	for row := range in.NullsIn(start, start+n) {
		found[row] = -1
	}
	return found
}

// numbersOf is [part.number] for n rows from start. It returns the value that must still replace NaN.
func (r *Runner) numbersOf(p *part, start, n int) (_ []float64, fill float64) {
	in, numbers := r.in[p.root], resized(&r.numbers, n)
	if p.labels != nil {
		for row, found := range r.findLabels(p, start, n) {
			numbers[row] = p.labelNumber(found)
		}
	} else {
		in.Doubles(numbers, start)
		for row := range in.NullsIn(start, start+n) {
			numbers[row] = p.fill
		}
	}
	if len(p.calls) == 0 {
		return numbers, p.fill
	}
	for row, x := range numbers {
		numbers[row] = p.called(filled(x, p.fill))
	}
	return numbers, math.NaN()
}

// The put methods write one entry for each row, step places apart. They report whether every entry
// is stored, that is neither zero nor NaN.

func (p *part) putScaled(indices []int32, values []float64, step int, numbers []float64, fill float64) bool {
	allStored, affine, slot := true, p.affine, p.first
	values = values[:len(indices)]
	for row, x := range numbers {
		value := affine.Apply(filled(x, fill))
		indices[row*step] = slot
		values[row*step] = value
		if !(math.Abs(value) > 0) {
			allStored = false
		}
	}
	return allStored
}

func (p *part) putEntries(indices []int32, values []float64, step int, numbers []float64, fill float64) bool {
	allStored := true
	for row, x := range numbers {
		slot, value := p.entry(filled(x, fill))
		indices[row*step] = p.first + int32(slot)
		values[row*step] = value
		allStored = allStored && value == 1
	}
	return allStored
}

// putLabels is putEntries for labels, most of which are their own slot.
func (r *Runner) putLabels(p *part, indices []int32, values []float64, step, start, n int) bool {
	allStored, first := true, p.first
	ownSlots := p.ownSlots
	values = values[:len(indices)]
	for row, found := range r.findLabels(p, start, n) {
		value := 1.0
		if uint32(found) >= ownSlots {
			var slot int
			slot, value = p.entry(p.labelNumber(found))
			found = int32(slot)
			allStored = allStored && value == 1
		}
		indices[row*step] = first + found
		values[row*step] = value
	}
	return allStored
}
