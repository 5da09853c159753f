package pipeline

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/pipeline/internal/convert"
	"github.com/stagecraft/stagecraft/types"
)

// This file gives stages the input columns as they were at the fit, whatever route they came by.

// resolve returns the slot of a column that reader names. A missing column gets a slot too, of its
// likeliest type, so that binding goes on and finds out whether the reader has to run.
func (g *graph) resolve(name string, likely types.DataType, reader *step) int {
	if p := g.pathOf(name); p != nil {
		return g.resolvePath(name, p, likely, reader)
	}
	return g.resolveColumn(name, likely, reader)
}

func (g *graph) resolveColumn(name string, likely types.DataType, reader *step) int {
	then, wasFitted := g.asFitted(name)
	id, err := g.find(name)
	if err != nil {
		if !wasFitted {
			then = types.Field{Name: name, Type: likely}
		}
		return g.addMissing(then, reader.fail(err))
	}
	if id >= g.input.Len() {
		return id
	}
	if _, ok := g.seen[id]; !ok {
		g.seen[id] = id
		if wasFitted {
			g.seen[id] = g.restore(id, then, reader)
		}
	}
	return g.seen[id]
}

// addMissing returns a slot for a column that cannot be had. It holds doubles unless field has a type.
func (g *graph) addMissing(field types.Field, err error) int {
	if field.Type == nil {
		field.Type = types.Double
	}
	return g.addSlot(field, status{missing: err})
}

// find returns the slot of the column that a stage can name so.
func (g *graph) find(name string) (int, error) {
	position, err := g.scope.Resolve(name, types.ErrNoColumn)
	if err != nil {
		return 0, err
	}
	id, found := g.visible[position], g.scope.Names()[position]
	if then, ok := g.asFitted(name); ok && id < g.input.Len() && found != then.Name {
		if other, _ := g.asFitted(found); then.ExactCase || other.Name != then.Name {
			return 0, fmt.Errorf("%w %q; %q was another column at the fit", types.ErrNoColumn, then.Name, found)
		}
	}
	return id, nil
}

func (g *graph) asFitted(name string) (types.Field, bool) {
	if g.fitted == nil {
		return types.Field{}, false
	}
	return g.fitted.Lookup(name)
}

// restore returns a slot with the input column id as it was at the fit: converted to that type, and
// with those attributes unless it brings its own. If there is no conversion, the slot carries the
// error for any stage that must run.
func (g *graph) restore(id int, then types.Field, reader *step) int {
	now := &g.slots[id].field
	if now.Size == 0 && now.Attribute.Level == "" {
		now.Attribute, now.Size, now.Slots = then.Attribute, then.Size, then.Slots
	}
	if kind := then.Type.Kind(); kind == types.KindNull || kind == types.KindOther {
		return id // the fit learned nothing of its values
	}
	if then.Format1 && now.Notation != nil && then.Type.Kind().IsInteger() && now.Type.Kind() == types.KindDouble {
		return id // such a model took fractions in text wherever its stages can, as Imputer does
	}
	if structural := structuralType(now.Type, then); structural != nil {
		id = g.recode(id, structural, reader)
		now = &g.slots[id].field
	}
	if missesMarkers(then, *now) {
		id = g.derive(id, now.Type, reader, convert.NullMarkers(then))
	}
	restored := *now
	restored.Type = types.Plain(then.Type)
	if restored.Type.Err() != nil {
		restored.Type = then.Type
	}
	conversion, err := conversionTo(then, *now)
	if err != nil {
		return g.addSlot(restored, status{missing: reader.fail(err)})
	}
	if conversion == nil {
		return id
	}
	return g.derive(id, restored.Type, reader, conversion)
}

// conversionTo returns what brings the column now to the fitted type, or nil if it has that type.
func conversionTo(then, now types.Field) (convert.Func, error) {
	if err := checkZone(then, now); err != nil {
		return nil, fmt.Errorf("%w: column %q has %w", ErrType, now.Name, err)
	}
	if now.Type.Equal(then.Type) && (then.Format1 || types.IsClockTime(now.Type) == types.IsClockTime(then.Type)) {
		return nil, nil
	}
	if kind := then.Type.Kind(); now.Type.Kind() == types.KindString && then.Notation != nil && kind < types.KindVector {
		return convert.FromText(then), nil
	}
	conversion := convert.New(now.Type, then.Type)
	if conversion == nil {
		return nil, fmt.Errorf("%w: column %q is %s, but the model was fitted on %s; convert it first", ErrType, now.Name, now.Type, then.Type)
	}
	return conversion, nil
}

// missesMarkers reports whether a column may still have values that stood for null at the fit. A
// reader of text has dealt with them already.
func missesMarkers(then, now types.Field) bool {
	hasMarkers := then.Notation != nil && len(then.Notation.Nulls) > 0
	return hasMarkers && now.Notation == nil && (now.Type.Kind() == types.KindString || now.Type.Kind().IsNumeric())
}

// checkZone refuses to take an instant for a clock time, or the reverse, as that needs a zone.
// It also refuses Go times outside UTC for a date, as a frame has lost their own day.
func checkZone(then, now types.Field) error {
	if then.Format1 || now.Type.Kind() != types.KindTimestamp {
		return nil
	}
	if then.Type.Kind() == types.KindDate && now.Type.GoType() != nil && now.Notation != nil {
		return errors.New(`times with a zone, but the model was fitted on dates; serve dates, ` +
			`which in Go are types.Date or a field with the tag coltype:"date"`)
	}
	if then.Type.Kind() != types.KindTimestamp {
		return nil
	}
	isGoInUTC := now.Type.GoType() != nil && now.Notation == nil
	switch wasClock, isClock := types.IsClockTime(then.Type), types.IsClockTime(now.Type); {
	case wasClock && !isClock && !isGoInUTC:
		return errors.New(`times with a zone, but the model was fitted on times without one; serve clock times, ` +
			`which in Go are types.ClockTime or a field with the tag coltype:"timestamp_ntz"`)
	case isClock && !wasClock:
		return errors.New("times without a zone, but the model was fitted on times with one; give them their zone")
	}
	return nil
}

// structuralType returns the type that a column of Go values has by its structure alone, if that is
// how the fit saw it: an enum as its integer, say. Otherwise it returns nil.
func structuralType(now types.DataType, then types.Field) types.DataType {
	goType := now.GoType()
	if goType == nil || !colbuf.HasOwnForm(goType) {
		return nil
	}
	isTextForOther := now.Kind() == types.KindString && then.Type.Kind() != types.KindString
	structural := colbuf.Format1Type(goType)
	if (then.Format1 || isTextForOther) && structural.Err() == nil && colbuf.Widens(structural, then.Type) {
		return structural
	}
	return nil
}

// recode returns a slot with the Go values of slot id as another type that they have.
func (g *graph) recode(id int, to types.DataType, reader *step) int {
	goType := g.slots[id].field.Type.GoType()
	return g.derive(id, to, reader, func(dst, src *colbuf.Column, _, _ int) error { return dst.Recode(src, goType) })
}

// admitFractions lets a column that was fitted on whole numbers have any numbers, if all its
// readers take it as doubles. It has the widening read the input itself, and not its conversion.
func (g *graph) admitFractions() {
	inputOf := map[int]int{} // by converted slot
	for id, converted := range g.seen {
		to := g.slots[converted]
		if converted == id || to.missing != nil || !to.field.Type.Kind().IsInteger() {
			continue
		}
		if from := g.slots[to.derivedFrom].field.Type; from.Kind().IsNumeric() && !from.Equal(to.field.Type) {
			inputOf[converted] = to.derivedFrom
		}
	}
	if len(inputOf) == 0 {
		return
	}
	for _, s := range g.steps {
		if !s.isDerived || !g.slots[s.outputs[0]].field.Type.Equal(types.Double) {
			for _, id := range s.inputs {
				delete(inputOf, id)
			}
		}
	}
	for _, s := range g.steps {
		if !s.isDerived {
			continue
		}
		if input, ok := inputOf[s.inputs[0]]; ok {
			s.inputs[0] = input
		}
	}
}

// usedInputs returns the input columns that stages asked for, as [Model.Inputs] gives them.
func (g *graph) usedInputs() (*types.Schema, error) {
	spellings := map[string]int{}
	for id := range g.input.Len() {
		spellings[strings.ToLower(g.input.Field(id).Name)]++
	}
	var used []types.Field
	for id := range g.input.Len() {
		if _, ok := g.seen[id]; !ok {
			continue
		}
		field := g.input.Field(id)
		field.Metadata = nil
		field.ExactCase = spellings[strings.ToLower(field.Name)] > 1
		if then, ok := g.asFitted(field.Name); ok && !field.ExactCase {
			field = then // a model among the stages has fixed it
		}
		used = append(used, field)
	}
	return types.NewSchema(used...)
}

// nestedInputs returns what the fitted models among stages recorded of the columns that they take
// from the input, and not from an earlier stage. It is nil if there is no such model. If withOthers
// is set, it adds the columns that the other stages take as a stated type.
func nestedInputs(stages []Stage, withOthers bool) *types.Schema {
	if !slices.ContainsFunc(stages, func(stage Stage) bool { return recordedInputs(stage) != nil }) {
		return nil
	}
	if len(stages) == 1 {
		return recordedInputs(stages[0])
	}
	nothing, _ := types.NewSchema() // cannot fail
	g := newGraph(nothing, nil, len(stages))
	var recorded, stated []types.Field
	for _, stage := range stages {
		g.fitted = recordedInputs(stage)
		g.unmet = nil
		if g.fitted != nil {
			isMade := func(field types.Field) bool { return len(g.scope.Matches(field.Name)) > 0 }
			recorded = append(recorded, slices.DeleteFunc(g.fitted.Fields(), isMade)...)
		}
		for _, part := range flatten([]Stage{stage}) {
			if part != nil {
				_ = g.bindStage(&step{stage: part}) // a stage that fails has still said what it reads and writes
			}
		}
		if g.fitted == nil && withOthers {
			stated = append(stated, g.unmet...)
		}
	}
	var fields []types.Field
	taken := map[string]bool{}
	for _, field := range append(recorded, stated...) {
		if !taken[field.Name] && field.Type != nil && field.Type.Err() == nil {
			taken[field.Name] = true
			fields = append(fields, field)
		}
	}
	inputs, _ := types.NewSchema(fields...) // the names are distinct, and the types valid
	return inputs
}

func recordedInputs(stage Stage) *types.Schema {
	switch nested := stage.(type) {
	case *Model:
		return nested.inputs
	case *Pipeline:
		return nested.inputs
	}
	return nil
}
