package pipeline

import (
	"fmt"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/types"
)

// A Binder is a stage's view of the schema while it is bound. Its methods return no errors: the
// first problem is kept and reported in place of whatever Bind returns, and until then they answer
// with harmless fields. It is lent for the call to Bind.
type Binder struct {
	graph *graph
	step  *step
	err   error

	outputs []output
}

type output struct {
	field     types.Field
	overwrite bool
}

// Params returns the params of the stage, which are valid.
func (b *Binder) Params() params.Set { return b.step.stage.Params() }

// Has reports whether there is a column of this name, for a stage that can do without it.
func (b *Binder) Has(name string) bool { return len(b.graph.scope.Matches(name)) > 0 }

// Field returns what is known of the named column, without reading its values.
func (b *Binder) Field(name string) types.Field { return b.graph.slots[b.resolve(name, nil)].field }

// Input makes the named column the next of [Chunk.In], widened to type as, and returns its field
// from before widening. Any number widens to a double, and a narrow integer to a wider one.
// A nil type takes the column as it is.
func (b *Binder) Input(name string, as types.DataType) types.Field {
	if !b.Has(name) {
		b.graph.unmet = append(b.graph.unmet, types.Field{Name: name, Type: as})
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
	id := b.graph.resolve(name, as, b.step)
	b.step.inherit(b.graph.slots[id].status)
	return id
}

// Output makes a new column the next of [Chunk.Out]. Its name must not be taken, in any case.
func (b *Binder) Output(field types.Field) { b.outputs = append(b.outputs, output{field, false}) }

// Overwrite is like Output, but takes the place of a column that has the name.
func (b *Binder) Overwrite(field types.Field) { b.outputs = append(b.outputs, output{field, true}) }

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
	if s := b.graph.lookup(name); s != nil {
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

// widen returns a slot with the values of slot id as type to, for the step that is being bound.
func (g *graph) widen(id int, to types.DataType, reader *step) (int, error) {
	from := g.slots[id]
	switch {
	case to.Err() != nil:
		return id, to.Err()
	case from.field.Type.Equal(to):
		return id, nil
	case !colbuf.Widens(from.field.Type, to):
		return id, fmt.Errorf("%w: column %q is %s, want %s; convert it first", ErrType, from.field.Name, from.field.Type, to)
	}
	for _, widened := range from.widened {
		if g.slots[widened].field.Type.Equal(to) {
			return widened, nil
		}
	}
	field := from.field
	field.Type = to
	widened := g.addSlot(field, from.status)
	from.widened = append(from.widened, widened)
	g.steps = append(g.steps, &step{
		position: reader.position, stage: reader.stage, status: from.status, inputs: []int{id}, outputs: []int{widened},
		kernel: func(c *Chunk) error { return colbuf.Of(c.Out[0]).AppendRows(colbuf.Of(c.In[0]), 0, c.Len) },
	})
	return widened, nil
}
