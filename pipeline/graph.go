package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/names"
	"github.com/stagecraft/stagecraft/types"
)

// A graph is a list of stages bound to a schema: steps that read and write numbered slots.
// The first slots are the schema's columns.
type graph struct {
	input  *types.Schema
	fitted *types.Schema // the input columns as they were when the model was fitted, or nil
	slots  []*slot
	steps  []*step
	stages []*step // the step of each stage; the others widen

	scope   names.Index // the columns that a stage can name
	visible []int       // their slots
	seen    map[int]int // for each input column that a stage asked for, the slot it was given

	unmet       []types.Field // each request to read a missing column, with the type it was wanted as, or nil
	preferences []Want        // what stages prefer of missing columns
}

type slot struct {
	status
	field   types.Field
	widened []int // the slots that hold this one's values in wider types
	hidden  bool  // is a result only if it is selected
}

// A status passes from a slot to the steps that ask for it, and on to their outputs.
type status struct {
	provisional bool  // depends on an estimator that is not fitted yet
	missing     error // depends on a column that the input lacks; an error only if it must run
}

func (s *status) inherit(from status) {
	s.provisional, s.missing = s.provisional || from.provisional, cmp.Or(s.missing, from.missing)
}

type step struct {
	status
	position        int
	stage           Stage
	inputs, outputs []int
	mayDrop         bool
	waived          bool               // lacks an input, and serves a column that only training needed
	kernel          Kernel             // of a transformer
	newAccumulator  func() accumulator // of an estimator
}

func (s *step) fail(err error) *StageError { return stageError(s.position, s.stage, err) }

func newGraph(input, fitted *types.Schema, stages int) *graph {
	room := input.Len() + stages
	g := &graph{input: input, fitted: fitted, seen: map[int]int{}, scope: names.NewIndex(room)}
	g.slots, g.visible = make([]*slot, 0, room), make([]int, 0, room)
	slots := make([]slot, input.Len())
	for id := range slots {
		slots[id].field = input.Field(id)
		g.scope.Add(slots[id].field.Name)
		g.slots, g.visible = append(g.slots, &slots[id]), append(g.visible, id)
	}
	return g
}

func bind(stages []Stage, input, fitted *types.Schema) (*graph, error) {
	g := newGraph(input, fitted, len(stages))
	for position, stage := range stages {
		if stage == nil {
			return nil, fmt.Errorf("stage %d is nil", position+1)
		}
		s := &step{position: position, stage: stage}
		if err := g.bindStage(s); err != nil {
			return nil, cmp.Or(s.missing, error(s.fail(err)))
		}
		g.steps, g.stages = append(g.steps, s), append(g.stages, s)
	}
	return g, nil
}

func (g *graph) bindStage(s *step) error {
	if err := s.stage.Params().Err(); err != nil {
		return err
	}
	b := &Binder{graph: g, step: s}
	b.fail(guarded(func() (err error) {
		switch stage := s.stage.(type) {
		case Transformer:
			if s.kernel, err = stage.Bind(b); err == nil && s.kernel == nil {
				err = errors.New("its Bind method returned no kernel")
			}
		case Estimator:
			s.newAccumulator, err = stage.bindFit(b)
		default:
			err = fmt.Errorf("%T is neither a Transformer nor an Estimator; check the signature of its Bind method", stage)
		}
		return err
	}))
	for _, out := range b.outputs {
		b.fail(g.addOutput(s, out))
	}
	return b.err
}

func (g *graph) addSlot(field types.Field, from status) int {
	g.slots = append(g.slots, &slot{status: from, field: field})
	return len(g.slots) - 1
}

func (g *graph) addOutput(s *step, out output) error {
	field := out.field
	if field.Name == "" || field.Type == nil {
		return errors.New("an output column needs a name and a type")
	}
	if field.Type = types.Plain(field.Type); field.Type.Err() != nil {
		return fmt.Errorf("output column %q: %w", field.Name, field.Type.Err())
	}
	id := g.addSlot(field, status{s.provisional || s.newAccumulator != nil, s.missing})
	s.outputs = append(s.outputs, id)
	switch taken := g.scope.Matches(field.Name); {
	case len(taken) == 0:
		g.scope.Add(field.Name)
		g.visible = append(g.visible, id)
	case out.overwrite && len(taken) == 1:
		g.slots[id].field.Name, g.visible[taken[0]] = g.scope.Names()[taken[0]], id
	default:
		return fmt.Errorf("output column %q is taken by %q; choose another name, or drop that column first",
			field.Name, g.scope.Names()[taken[0]])
	}
	return nil
}

// resolve returns the slot of a column that reader names. A missing column gets a slot too, of its
// likeliest type, so that binding goes on and finds out whether the reader has to run.
func (g *graph) resolve(name string, likely types.DataType, reader *step) int {
	position, err := g.scope.Resolve(name, types.ErrNoColumn)
	if err != nil {
		field, known := g.asFitted(name)
		if !known {
			field = types.Field{Name: name, Type: types.Double}
			if likely != nil {
				field.Type = likely
			}
		}
		return g.addSlot(field, status{missing: reader.fail(err)})
	}
	id := g.visible[position]
	if id >= g.input.Len() {
		return id
	}
	if _, ok := g.seen[id]; !ok {
		g.seen[id] = g.restore(id, reader)
	}
	return g.seen[id]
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
		s.waived, s.mayDrop = true, false
		for _, id := range s.inputs {
			leads[g.slots[id]] = true
		}
		for _, id := range s.outputs {
			g.slots[id].hidden = g.slots[id].hidden || leads[g.slots[id]]
		}
	}
}

func (g *graph) asFitted(name string) (types.Field, bool) {
	if g.fitted == nil {
		return types.Field{}, false
	}
	return g.fitted.Lookup(name)
}

// restore returns a slot that shows stages an input column as it was at the fit, where it can:
// widened to that type, and with those attributes unless it brings its own.
func (g *graph) restore(id int, reader *step) int {
	now := &g.slots[id].field
	then, ok := g.asFitted(now.Name)
	if !ok || types.Plain(then.Type).Err() != nil || !colbuf.Widens(now.Type, then.Type) {
		return id
	}
	if now.Size == 0 && now.Attribute.Level == "" {
		now.Attribute, now.Size, now.Slots = then.Attribute, then.Size, then.Slots
	}
	if now.Type.Equal(then.Type) {
		return id
	}
	id, _ = g.widen(id, types.Plain(then.Type), reader) // it widens, as checked above
	return id
}

// usedInputs returns the input columns that stages asked for.
func (g *graph) usedInputs() (*types.Schema, error) {
	var used []types.Field
	for id := range g.input.Len() {
		if _, ok := g.seen[id]; ok {
			field := g.input.Field(id)
			field.Metadata = nil
			used = append(used, field)
		}
	}
	return types.NewSchema(used...)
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
			fields[i] = g.input.Field(id)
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
