package pipeline

import (
	"slices"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/fuse"
	"github.com/stagecraft/stagecraft/types"
)

func init() {
	fuse.Attach = func(binder, kernel any, rule fuse.Rule) {
		b := binder.(*Binder)
		b.described, b.rule = kernel.(Kernel), rule
	}
}

// A fusion is consecutive steps of a program that can run as one.
type fusion struct {
	*fuse.Program
	first, last int   // among the needed steps
	outputs     []int // the slots that it writes; the steps' others stay empty
}

// findFusions returns the longest runs of steps whose rules compose, in order.
func (p *program) findFusions() (fusions []*fusion) {
	for first := 0; first < len(p.needed); {
		f, tried := p.fuseFrom(first)
		if f == nil {
			first += max(tried, 1)
			continue
		}
		fusions = append(fusions, f)
		first = f.last + 1
	}
	return fusions
}

// fuseFrom returns the longest fusion that starts at a step, or nil, and how many steps have rules
// that compose from there.
func (p *program) fuseFrom(first int) (_ *fusion, tried int) {
	if p.needed[first].rule == nil {
		return nil, 0
	}
	values := map[int]fuse.Value{}
	last := -1
	pendingUntil := -1 // the last reader of any value that a fused program cannot write
	for i := first; i < len(p.needed) && p.applyRule(p.needed[i], values); i++ {
		tried++
		for _, id := range p.needed[i].outputs {
			if !values[id].IsWritable() {
				pendingUntil = max(pendingUntil, p.lastUseOrEnd(id))
			}
		}
		if pendingUntil <= i {
			last = i
		}
	}
	if last < 0 {
		return nil, tried
	}
	f := &fusion{first: first, last: last}
	var outputs []fuse.Value
	columns := 0
	for _, s := range p.needed[first : last+1] {
		columns += len(s.outputs)
		for _, id := range s.outputs {
			if p.lastUseOrEnd(id) > last {
				f.outputs = append(f.outputs, id)
				outputs = append(outputs, values[id])
			}
		}
	}
	f.Program = fuse.NewProgram(outputs)
	if f.Calls() > columns { // it would repeat a function whose result has several readers
		return nil, tried
	}
	return f, tried
}

// lastUseOrEnd counts a column that nothing reads as a result, since computing it may fail.
func (p *program) lastUseOrEnd(id int) int {
	if p.lastUse[id] < 0 {
		return len(p.needed)
	}
	return p.lastUse[id]
}

// applyRule adds the values of a step's outputs, and reports whether its rule could give them.
func (p *program) applyRule(s *step, values map[int]fuse.Value) bool {
	if s.rule == nil {
		return false
	}
	inputs := make([]fuse.Value, len(s.inputs))
	for k, id := range s.inputs {
		value, isComputed := values[id]
		switch kind := p.slots[id].field.Type.Kind(); {
		case isComputed:
			inputs[k] = value
		case kind == types.KindString:
			inputs[k] = fuse.Text(id)
		case kind.IsNumeric() && kind != types.KindDecimal:
			inputs[k] = fuse.Number(id)
		}
	}
	outputs := s.rule(inputs)
	if len(outputs) != len(s.outputs) || len(outputs) == 0 {
		return false
	}
	for k, id := range s.outputs {
		values[id] = outputs[k]
	}
	return true
}

// A shortcut is a fusion on one worker.
type shortcut struct {
	*fuse.Runner
	last    int
	skipped *colbuf.Column // a struct of the columns that only the steps' own kernels write
	isDirty bool           // those have rows
}

// take runs the fusion, and reports whether that has done the work of its steps.
func (s *shortcut) take(rows int) bool {
	if s.isDirty {
		s.skipped.Reset()
	}
	s.isDirty = !s.Run(rows)
	return !s.isDirty
}

// addShortcuts gives the worker the program's fusions. It returns the slots that they skip.
func (w *worker) addShortcuts() (isSkipped map[int]bool) {
	p := w.program
	isSkipped = map[int]bool{}
	for _, f := range p.fusions {
		var skipped []int
		isOutput := func(id int) bool { return p.lastUseOrEnd(id) > f.last }
		for _, s := range p.needed[f.first : f.last+1] {
			skipped = append(skipped, slices.DeleteFunc(slices.Clone(s.outputs), isOutput)...)
		}
		for _, id := range skipped {
			isSkipped[id] = true
		}
		runner := f.NewRunner(w.columnsOf(f.Roots), w.columnsOf(f.outputs))
		w.calls[f.first].shortcut = &shortcut{Runner: runner, last: f.last, skipped: zipped(w.columnsOf(skipped))}
	}
	return isSkipped
}

// zipped returns a struct of columns, through which they can be reset at once.
func zipped(columns []*colbuf.Column) *colbuf.Column {
	all := colbuf.New(types.StructOf())
	if len(columns) > 0 {
		all.Zip(columns)
	}
	return all
}

// A directRow runs a whole program from one struct into another, with no column at all.
type directRow struct {
	*fuse.Program
	in, out []colbuf.Place
}

// newDirectRow returns nil unless all steps are one fusion that the structs' fields suit. Those are
// the input slots reads and the slots results.
func newDirectRow[In, Out any](p *program, in *colbuf.Codec[In], reads []int, out *colbuf.Codec[Out], results []int) *directRow {
	if len(p.fusions) != 1 || p.fusions[0].first > 0 || p.fusions[0].last < len(p.needed)-1 {
		return nil
	}
	f := p.fusions[0]
	inFields, outFields := positionsIn(reads, f.Roots), positionsIn(results, f.outputs)
	if len(f.outputs) != len(results) || slices.Contains(inFields, -1) || slices.Contains(outFields, -1) {
		return nil
	}
	inPlaces, inOK := in.Places(inFields)
	outPlaces, outOK := out.Places(outFields)
	// An input might point into the result, where an earlier output would change it.
	mayChange := len(results) > 1 && slices.ContainsFunc(inPlaces, colbuf.Place.IsPointer)
	if !inOK || !outOK || mayChange {
		return nil
	}
	return &directRow{f.Program, inPlaces, outPlaces}
}

func positionsIn(list, ids []int) []int {
	positions := make([]int, len(ids))
	for i, id := range ids {
		positions[i] = slices.Index(list, id)
	}
	return positions
}
