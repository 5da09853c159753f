package pipeline

import (
	"github.com/stagecraft/stagecraft/internal/fuse"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/types"
)

// A Binder is a stage's view of the schema while it is bound. Its methods return no errors: the
// first problem is kept and reported in place of whatever Bind returns, and until then they answer
// with harmless fields. It is lent for the call to Bind.
type Binder struct {
	graph  *graph
	step   *step
	params params.Set
	isFit  bool // the stage is an estimator
	err    error

	reads   []string // the names given to Input and Field
	outputs []output

	described Kernel // the kernel that rule describes
	rule      fuse.Rule
}

type output struct {
	field     types.Field
	overwrite bool
}

// Params returns the params of the stage, which are valid.
func (b *Binder) Params() params.Set { return b.params }

// Has reports whether there is a column of this name, for a stage that can do without it.
func (b *Binder) Has(name string) bool { return len(b.graph.scope.Matches(b.graph.columnOf(name))) > 0 }

// Field returns what is known of the named column, without reading its values.
func (b *Binder) Field(name string) types.Field { return b.graph.slots[b.resolve(name, nil)].field }

// TypeOf returns the type of the named column or, if it is missing, the type that the model was
// fitted on. It returns nil if neither is known, and does not make the stage depend on the column.
func (b *Binder) TypeOf(name string) types.DataType {
	p := b.graph.pathOf(name)
	t := b.graph.typeOf(b.graph.columnOf(name))
	if p == nil || t == nil {
		return t
	}
	field, _, err := p.follow(types.Field{Type: t})
	if err != nil {
		return nil
	}
	return field.Type
}

func (g *graph) typeOf(column string) types.DataType {
	id, err := g.find(column)
	if err == nil && id >= g.input.Len() {
		return g.slots[id].field.Type
	}
	if then, ok := g.asFitted(column); ok && then.Type.Kind() != types.KindNull {
		return then.Type
	}
	if err == nil {
		return g.slots[id].field.Type
	}
	return nil
}

// Input makes the named column the next of [Chunk.In], widened to type as, and returns its field
// from before widening. Any number widens to a double, and a narrow integer to a wider one.
// A nil type takes the column as it is. If no column has this very name, it may be one in backticks,
// or a field of a struct such as a.b.
func (b *Binder) Input(name string, as types.DataType) types.Field {
	if !b.Has(name) {
		b.graph.unmet = append(b.graph.unmet, b.graph.request(name, as))
	}
	id := b.resolve(name, as)
	field := b.graph.slots[id].field
	if as == nil {
		as = field.Type
	}
	id, err := b.graph.widen(id, as, b.step)
	b.step.inputs = append(b.step.inputs, id)
	b.fail(err)
	return field
}

func (b *Binder) resolve(name string, as types.DataType) int {
	b.reads = append(b.reads, name)
	id := b.graph.resolve(name, as, b.step)
	b.step.inherit(b.graph.slots[id].status)
	return id
}

// Output makes a new column the next of [Chunk.Out]. Its name must not be taken, in any case,
// unless it is a name that Input or Field was given: the output then replaces that column.
func (b *Binder) Output(field types.Field) { b.outputs = append(b.outputs, output{field, false}) }

// Overwrite is like Output, but takes the place of a column that has the name.
func (b *Binder) Overwrite(field types.Field) { b.outputs = append(b.outputs, output{field, true}) }

// Lacks reports whether the column input is missing, or is computed from one that is. If so, it
// declares result as a column that cannot be computed either, and that is not among [Chunk.Out]:
// selecting it, or what depends on it, is an error that names the missing column.
//
// It is for a stage that maps columns one by one, and should still run on those that are there.
func (b *Binder) Lacks(input string, result types.Field) bool {
	g := b.graph
	absent := &step{position: b.step.position, stage: b.step.stage}
	id := g.resolve(input, nil, absent)
	if g.slots[id].missing == nil {
		return false
	}
	absent.inputs = []int{id}
	absent.status = g.slots[id].status
	if !b.Has(input) {
		g.unmet = append(g.unmet, g.request(input, nil))
	}
	b.fail(g.addOutput(absent, output{field: result}, []string{input}))
	g.steps = append(g.steps, absent)
	return true
}

// Part makes another stage a part of this one. It runs first, with its own params and kernel, and
// its outputs can be named at once. A stage that only has parts returns no kernel.
func (b *Binder) Part(stage Transformer) error { return b.bindPart(stage, stage.Bind) }

func (b *Binder) bindPart(stage Stage, bind BindFunc) error {
	part := &step{position: b.step.position, stage: stage}
	b.step.parts = append(b.step.parts, part)
	return b.graph.bindStep(part, bind)
}

// Hide leaves the named column, if there is one, out of any result that does not select it.
// It is for the intermediate columns of stages that work together.
func (b *Binder) Hide(name string) {
	if s := b.graph.lookup(name); s != nil {
		s.hidden = true
	}
}

// TrainingOnly declares that the named column, such as a label, served only to train the stage.
// If earlier stages would make it from a column that the input lacks, they and their outputs are
// left out. Whatever else needs those outputs still fails for want of that column.
func (b *Binder) TrainingOnly(name string) {
	if s := b.graph.lookup(b.graph.columnOf(name)); s != nil {
		b.graph.waive(s)
	}
}

// MayDrop declares that the kernel, or the fitted stage's, may call [Chunk.Drop].
// Such a stage runs whichever columns are selected.
func (b *Binder) MayDrop() { b.step.mayDrop = true }

// Provisional reports whether a column that the stage has asked for comes from an estimator that
// is not fitted yet. Its type is final, but its size, slots and labels may not be known, so a stage
// that needs them should not fail: it is bound again before it runs.
func (b *Binder) Provisional() bool { return b.step.provisional }

func (b *Binder) fail(err error) {
	if b.err == nil {
		b.err = err
	}
}
