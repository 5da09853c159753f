package fuse

import (
	"math"
	"slices"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

// A Program computes some values from their root columns. It is immutable.
type Program struct {
	// Roots has the caller's number for each column that the program reads.
	Roots []int

	outputs  []Value // whose parts name their roots by position in Roots
	isText   []bool  // by root
	hasCalls bool
}

// NewProgram returns the program that writes outputs, each of which is writable.
func NewProgram(outputs []Value) *Program {
	p := &Program{outputs: slices.Clone(outputs)}
	positions := map[int]int{}
	for i := range p.outputs {
		parts := slices.Clone(p.outputs[i].parts)
		for k := range parts {
			root := parts[k].root
			if _, seen := positions[root]; !seen {
				positions[root] = len(p.Roots)
				p.Roots = append(p.Roots, root)
				p.isText = append(p.isText, parts[k].readsText())
			}
			parts[k].root = positions[root]
			parts[k].findShortcuts()
			p.hasCalls = p.hasCalls || parts[k].fromText != nil || len(parts[k].calls) > 0
		}
		p.outputs[i].parts = parts
	}
	return p
}

// findShortcuts notes whether a finished part is of one of the two commonest sorts.
func (p *part) findShortcuts() {
	p.isPlain = !p.readsText() && len(p.calls) == 0 && p.oneHot.Size == 0
	if p.labels != nil && len(p.calls) == 0 {
		p.ownSlots = uint32(min(p.oneHot.Categories, p.oneHot.Size))
	}
}

// Calls returns how many functions the program calls for a row, which counts those that it repeats.
func (p *Program) Calls() (calls int) {
	for _, output := range p.outputs {
		for _, part := range output.parts {
			calls += len(part.calls)
			if part.fromText != nil {
				calls++
			}
		}
	}
	return calls
}

// Row computes one row from the fields of in, which are the roots, into those of out, which share
// no memory with them. It reports false if it gives up, and out then means nothing. If isStrict is
// set, it gives up at an unseen label too.
func (p *Program) Row(in, out colbuf.Fields, isStrict bool) bool {
	if p.hasCalls {
		return p.guardedRow(in, out, isStrict)
	}
	return p.row(in, out, isStrict)
}

// guardedRow gives up at a panic, which the stage's kernel then meets and reports.
func (p *Program) guardedRow(in, out colbuf.Fields, isStrict bool) (ok bool) {
	defer func() { _ = recover() }()
	return p.row(in, out, isStrict)
}

func (p *Program) row(in, out colbuf.Fields, isStrict bool) bool {
	for i := range p.outputs {
		output := &p.outputs[i]
		if output.form == assembled {
			if !output.assembleRow(in, out.Vector(i), isStrict) {
				return false
			}
			continue
		}
		x := output.parts[0].number(in, isStrict)
		if math.IsNaN(x) {
			return false
		}
		out.SetNumber(i, x)
	}
	return true
}

// number returns the part's number for a row before it is scaled or encoded, or NaN to give up.
func (p *part) number(in colbuf.Fields, isStrict bool) float64 {
	if !p.readsText() {
		return p.called(filled(in.Number(p.root), p.fill))
	}
	text, ok := in.Text(p.root)
	switch {
	case !ok && p.labels == nil:
		return math.NaN()
	case !ok:
		return p.called(p.unseen)
	case p.labels == nil:
		return p.called(p.fromText(text))
	}
	found := p.labels.FindString(text)
	if found < 0 && isStrict {
		return math.NaN()
	}
	return p.called(p.labelNumber(int32(found)))
}

func (p *part) labelNumber(found int32) float64 {
	if found < 0 {
		return p.unseen
	}
	return float64(found)
}

// called passes x through the part's functions, until one gives NaN.
func (p *part) called(x float64) float64 {
	for i := 0; i < len(p.calls) && !math.IsNaN(x); i++ {
		x = p.calls[i](x)
	}
	return x
}

func filled(x, fill float64) float64 {
	if math.IsNaN(x) {
		return fill
	}
	return x
}

// entry returns the slot, within the part, and the value that the part's number x gives. The value
// is NaN to give up.
func (p *part) entry(x float64) (slot int, value float64) {
	if p.oneHot.Size == 0 {
		return 0, p.affine.Apply(x)
	}
	slot, ok := p.oneHot.Slot(x)
	switch {
	case !ok || math.IsNaN(x):
		return 0, math.NaN()
	case slot >= p.oneHot.Size:
		return 0, 0
	}
	return slot, 1
}

func (v *Value) assembleRow(in colbuf.Fields, out *types.Vector, isStrict bool) bool {
	parts := v.parts
	if cap(out.Indices) < len(parts) || cap(out.Values) < len(parts) {
		*out = types.Vector{Indices: make([]int32, len(parts)), Values: make([]float64, len(parts))}
	}
	indices, values := out.Indices[:len(parts)], out.Values[:len(parts)]
	stored := 0
	for k := range parts {
		p := &parts[k]
		if p.ownSlots > 0 { // most labels are their own slot, which spares them the general steps
			text, ok := in.Text(p.root)
			if found := p.labels.FindString(text); ok && uint32(found) < p.ownSlots {
				indices[stored] = p.first + int32(found)
				values[stored] = 1
				stored++
				continue
			}
		}
		var slot int
		var value float64
		if p.isPlain {
			value = p.affine.Apply(filled(in.Number(p.root), p.fill))
		} else {
			slot, value = p.entry(p.number(in, isStrict))
		}
		if math.IsNaN(value) {
			return false
		}
		indices[stored] = p.first + int32(slot)
		values[stored] = value
		stored += OneIfNonZero(value)
	}
	out.Size = v.size
	if SmallerSparse(stored, v.size) {
		out.Indices = out.Indices[:stored]
		out.Values = out.Values[:stored]
		return true
	}
	out.Indices = out.Indices[:0]
	out.Values = slices.Grow(out.Values[:0], v.size)[:v.size]
	Expand(out.Values, indices, values[:stored])
	return true
}

// OneIfNonZero returns 0 for either zero, and 1 for any other value. It tests the bits, so that it
// needs no branch: the processor cannot predict where zeros come.
func OneIfNonZero(value float64) int {
	if math.Float64bits(value)<<1 != 0 {
		return 1
	}
	return 0
}
