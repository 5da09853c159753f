package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/fuse"
	"github.com/stagecraft/stagecraft/internal/names"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline/internal/convert"
	"github.com/stagecraft/stagecraft/types"
)

// A graph is a list of stages bound to a schema: steps that read and write numbered slots.
// The first slots are the schema's columns.
type graph struct {
	input  *types.Schema
	fitted *types.Schema // the input columns as they were when the model was fitted, or nil
	slots  []*slot
	steps  []*step // all that can run, in order
	stages []*step // the step of each stage

	scope   names.Index // the columns that a stage can name
	visible []int       // their slots
	seen    map[int]int // for each input column that a stage asked for, the slot it was given

	unmet       []types.Field // each request to read a missing column, with the type it was wanted as, or nil
	preferences []Want        // what stages prefer of missing columns
	offered     []string      // with no input, the columns that patterns may match all the same
	undropped   error         // of the first name that a stage would drop, and that matches no column
}

// A slot holds one column while a chunk passes through the steps.
type slot struct {
	status
	field       types.Field
	widened     []int // the slots that hold this one's values in wider types
	derivedFrom int   // the slot that it is a conversion of, if it is one
	hidden      bool  // is a result only if it is selected
}

// A status passes from a slot to the steps that ask for it, and on to their outputs.
type status struct {
	provisional bool  // depends on an estimator that is not fitted yet
	missing     error // depends on a column that the input cannot supply; an error only if it must run
}

func (s *status) inherit(from status) {
	s.provisional = s.provisional || from.provisional
	s.missing = cmp.Or(s.missing, from.missing)
}

// A step is a stage, a part of one, or the conversion of a column that a stage reads.
type step struct {
	status
	position        int
	stage           Stage
	inputs, outputs []int
	parts           []*step     // the steps that the stage is made of, besides its own kernel
	calls           []Wiring    // the stages that its kernel runs
	projects        bool        // it chooses the columns that are left, so it needs no kernel
	settled         *params.Set // its params with patterns replaced by names, if it has patterns
	isDerived       bool        // it only gives its one input another type
	mayDrop         bool
	waived          bool               // lacks an input, and serves a column that only training needed
	kernel          Kernel             // of a transformer
	rule            fuse.Rule          // what the kernel does to an ordinary value, or nil
	newAccumulator  func() accumulator // of an estimator
}

func (s *step) fail(err error) *StageError { return stageError(s.position, s.stage, err) }

// lack returns the error for a column that the step or one of its parts needs and cannot have.
func (s *step) lack() error {
	if s.missing != nil && !s.waived {
		return s.missing
	}
	for _, part := range s.parts {
		if err := part.lack(); err != nil {
			return err
		}
	}
	return nil
}

func newGraph(input, fitted *types.Schema, stages int) *graph {
	room := input.Len() + stages
	g := &graph{
		input: input, fitted: fitted, seen: map[int]int{},
		scope: names.NewIndex(room), slots: make([]*slot, 0, room), visible: make([]int, 0, room),
	}
	slots := make([]slot, input.Len())
	for id := range slots {
		slots[id].field = input.Field(id)
		slots[id].hidden = names.IsOwn(slots[id].field.Name)
		g.scope.Add(slots[id].field.Name)
		g.slots = append(g.slots, &slots[id])
		g.visible = append(g.visible, id)
	}
	return g
}

// bind checks stages against a schema and returns their graph. A missing column is no error yet.
func bind(stages []Stage, input, fitted *types.Schema) (*graph, error) {
	g := newGraph(input, fitted, len(stages))
	for position, stage := range stages {
		if stage == nil {
			return nil, fmt.Errorf("stage %d is nil", position+1)
		}
		s := &step{position: position, stage: stage}
		if err := g.bindStage(s); err != nil {
			// A stage that was shown a stand-in for a missing column may have failed for that reason.
			return nil, cmp.Or(s.lack(), error(s.fail(err)))
		}
		g.stages = append(g.stages, s)
	}
	g.admitFractions()
	return g, nil
}

// bindStage fills in the step of a stage, and adds it and its outputs to the graph.
func (g *graph) bindStage(s *step) error {
	switch stage := s.stage.(type) {
	case Transformer:
		return g.bindStep(s, stage.Bind)
	case Estimator:
		return g.bindStep(s, func(b *Binder) (_ Kernel, err error) {
			b.isFit = true
			s.newAccumulator, err = stage.bindFit(b)
			return nil, err
		})
	}
	return fmt.Errorf("%T is neither a Transformer nor an Estimator; check the signature of its Bind method", s.stage)
}

func (g *graph) bindStep(s *step, bind BindFunc) error {
	b := &Binder{graph: g, step: s, params: s.stage.Params()}
	if err := b.params.Err(); err != nil {
		return err
	}
	b.fail(guarded(func() (err error) {
		s.kernel, err = bind(b)
		return err
	}))
	if colbuf.SameFunc(s.kernel, b.described) {
		s.rule = b.rule
	}
	if s.kernel != nil || b.isFit {
		g.steps = append(g.steps, s)
	} else if len(s.parts) == 0 && !s.projects || len(b.outputs) > 0 {
		b.fail(errors.New("its Bind method returned no kernel"))
	}
	for _, out := range b.outputs {
		b.fail(g.addOutput(s, out, b.reads))
	}
	return b.err
}

func (g *graph) addSlot(field types.Field, from status) int {
	g.slots = append(g.slots, &slot{status: from, field: field})
	return len(g.slots) - 1
}

// addResult gives a step's output a slot.
func (g *graph) addResult(s *step, field types.Field) (int, error) {
	if field.Name == "" || field.Type == nil {
		return 0, errors.New("an output column needs a name and a type")
	}
	field.Type = types.Plain(field.Type)
	if err := field.Type.Err(); err != nil {
		return 0, fmt.Errorf("output column %q: %w", field.Name, err)
	}
	field.Notation, field.ExactCase, field.Format1 = nil, false, false // a stage may have copied an input's field
	id := g.addSlot(field, status{s.provisional || s.newAccumulator != nil, s.missing})
	s.outputs = append(s.outputs, id)
	return id, nil
}

// addOutput gives a step's output a slot and a name. It may take the name of a column in reads.
func (g *graph) addOutput(s *step, out output, reads []string) error {
	field := out.field
	id, err := g.addResult(s, field)
	if err != nil {
		return err
	}
	switch taken := g.scope.Matches(field.Name); {
	case len(taken) == 0:
		g.scope.Add(field.Name)
		g.visible = append(g.visible, id)
	case len(taken) == 1 && (out.overwrite || slices.Contains(reads, field.Name)):
		g.slots[id].field.Name = g.scope.Names()[taken[0]]
		g.visible[taken[0]] = id
	default:
		return fmt.Errorf("output column %q is taken by %q; choose another name, or drop that column first",
			field.Name, g.scope.Names()[taken[0]])
	}
	return nil
}

// widen returns a slot with the values of slot id as type to, for the step that is being bound.
func (g *graph) widen(id int, to types.DataType, reader *step) (int, error) {
	if err := to.Err(); err != nil {
		return id, err
	}
	if reader.stage.Params().Format1() && id < g.input.Len() {
		if structural := structuralType(g.slots[id].field.Type, types.Field{Type: to, Format1: true}); structural != nil && g.fitted == nil {
			id = g.recode(id, structural, reader)
		}
	}
	from := g.slots[id]
	if from.field.Type.Equal(to) {
		return id, nil
	}
	if !colbuf.Widens(from.field.Type, to) {
		return id, fmt.Errorf("%w: column %q is %s, want %s; convert it first", ErrType, from.field.Name, from.field.Type, to)
	}
	for _, widened := range from.widened {
		if g.slots[widened].field.Type.Equal(to) {
			return widened, nil
		}
	}
	widened := g.derive(id, to, reader, (*colbuf.Column).AppendRows)
	if to.Equal(types.Double) {
		g.steps[len(g.steps)-1].rule = fuse.Widen()
	}
	from.widened = append(from.widened, widened)
	return widened, nil
}

// derive adds a step that converts slot id to another type, and returns the slot of its result.
func (g *graph) derive(id int, to types.DataType, reader *step, conversion convert.Func) int {
	from := g.slots[id]
	field := from.field
	field.Type = to
	derived := g.addSlot(field, from.status)
	g.slots[derived].derivedFrom = id
	g.steps = append(g.steps, &step{
		position: reader.position, stage: reader.stage, status: from.status,
		inputs: []int{id}, outputs: []int{derived}, isDerived: true,
		kernel: func(c *Chunk) error { return conversion(colbuf.Of(c.Out[0]), colbuf.Of(c.In[0]), 0, c.Len) },
	})
	return derived
}

// lookup returns the slot of the column with this name, or nil.
func (g *graph) lookup(name string) *slot {
	if matches := g.scope.Matches(name); len(matches) == 1 {
		return g.slots[g.visible[matches[0]]]
	}
	return nil
}

// waive excuses the steps that lead to target from running, if they lack an input.
func (g *graph) waive(target *slot) {
	if target.missing == nil {
		return
	}
	leads := map[*slot]bool{target: true}
	for _, s := range slices.Backward(g.steps) {
		if s.missing == nil || !slices.ContainsFunc(s.outputs, func(id int) bool { return leads[g.slots[id]] }) {
			continue
		}
		s.waived = true
		s.mayDrop = false
		for _, id := range s.inputs {
			leads[g.slots[id]] = true
		}
		for _, id := range s.outputs {
			if leads[g.slots[id]] {
				g.slots[id].hidden = true
			}
		}
	}
}

// selected returns the slots of the named columns, or of all if none is named, and their schema.
func (g *graph) selected(columns []string) ([]int, *types.Schema, error) {
	ids := make([]int, len(columns))
	if len(columns) == 0 {
		ids = slices.DeleteFunc(slices.Clone(g.visible), func(id int) bool { return g.slots[id].hidden })
	}
	for i, name := range columns {
		position, err := g.scope.Resolve(name, types.ErrNoColumn)
		if err != nil {
			return nil, nil, fmt.Errorf("select: %w", err)
		}
		ids[i] = g.visible[position]
	}
	fields := g.fields(ids)
	for i, id := range ids {
		if id < g.input.Len() {
			fields[i] = g.input.Field(id) // it passes through without the attributes of the fit
		}
	}
	schema, err := g.input.Derive(fields...)
	return ids, schema, err
}

func (g *graph) fields(ids []int) []types.Field {
	fields := make([]types.Field, len(ids))
	for i, id := range ids {
		fields[i] = g.slots[id].field
	}
	return fields
}
