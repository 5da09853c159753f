package pipeline

import (
	"slices"

	"github.com/stagecraft/stagecraft/column"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

// A RowPlan is a model bound to rows whose schema is known only at run time. Package serve is built
// on it. It is immutable.
type RowPlan struct {
	// Input has the columns whose values are needed, and Output those of the result.
	Input, Output *types.Schema

	transform *transform
}

// PlanRows binds the model to a schema, to be applied to one row at a time.
func (m *Model) PlanRows(input *types.Schema, options ...Option) (*RowPlan, error) {
	g, err := m.bind(input)
	if err != nil {
		return nil, err
	}
	t, err := newTransform(g, collectOptions(options).selection)
	if err != nil {
		return nil, err
	}
	needed, err := types.NewSchema(g.fields(t.reads)...)
	return &RowPlan{needed, t.output, t}, err
}

// A RowRunner holds one row on its way through a model, and allocates nothing once it is warm.
// It is not safe for concurrent use.
type RowRunner struct {
	In  *column.Column   // a struct of the plan's Input, in which the caller puts one row
	Out []*column.Column // the plan's Output, which lasts until In is reset or the next run

	worker *worker
}

// NewRunner returns a runner of the plan. Unless unseen is nil, it is called with the name of
// each column in which a stage meets a label that its fit did not see.
func (p *RowPlan) NewRunner(unseen func(column string)) *RowRunner {
	t := p.transform
	input := colbuf.New(types.StructOf(p.Input.Fields()...))
	w := newRowWorker(t.program, t.reads, input)
	if unseen != nil {
		for i, s := range t.needed {
			w.calls[i].onUnseen = func(k int) { unseen(t.slots[s.inputs[k]].field.Name) }
			if w.calls[i].shortcut != nil {
				w.calls[i].shortcut.IsStrict = true
			}
		}
	}
	return &RowRunner{(*column.Column)(input), colbuf.Public[column.Column](w.columnsOf(t.results)), w}
}

// Run computes Out from In. A row that a stage drops gives [ErrSkipped]. After any other error the
// runner must not be used again.
func (r *RowRunner) Run() error { return r.worker.runRow() }

// Needs returns the fewest input columns from which the model can compute the named columns, and
// those among the named that stages write. With no names, that is every column that needs no label.
func (m *Model) Needs(columns ...string) (inputs, written []string, err error) {
	nothing, _ := types.NewSchema() // cannot fail
	g, err := m.bindAnew(nothing)
	if err != nil {
		return nil, nil, err
	}
	var results []int
	written = slices.DeleteFunc(slices.Clone(columns), func(name string) bool { return g.lookup(name) == nil })
	if len(columns) == 0 || len(written) > 0 {
		var output *types.Schema
		results, output, err = g.selected(written)
		if err != nil {
			return nil, nil, err
		}
		written = output.Names()
	}
	_, wanted := g.leadingTo(results, func(s *step) bool { return s.mayDrop })
	for _, s := range g.steps {
		for _, id := range s.outputs {
			wanted[id] = false
		}
	}
	for id, isWanted := range wanted { // what no step writes stands in for an input
		if isWanted {
			inputs = append(inputs, g.slots[id].field.Name)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(inputs))), written, nil
}
