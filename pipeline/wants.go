package pipeline

import (
	"slices"

	"github.com/stagecraft/stagecraft/types"
)

// A Want is what the stages say of one input column, for a reader of text, which has no types of
// its own. A stage that takes several types forces none.
type Want struct {
	Name string
	// Required is the type that stages take the column as whatever it holds, such as a function's.
	// It is nil if none does, or if two disagree.
	Required types.DataType
	// Preferred is the type that [Binder.Prefer] asked for, or nil if none was or another stage minds.
	Preferred types.DataType
	// Labels is set if [Binder.PreferLabels] was called, and no other stage minds.
	Labels bool
	// AsDoubles is set if every stage of a fitted model takes the column as doubles, so that a
	// column that was fitted on whole numbers may have fractions.
	AsDoubles bool
}

// Prefer says what type the stage would like the named column to have, if that is read from
// untyped text for a fit. It is weaker than the type given to [Binder.Input]: it holds only if the
// cells fit it, and if no other stage needs them to be something else.
func (b *Binder) Prefer(name string, t types.DataType) { b.prefer(Want{Name: name, Preferred: t}) }

// PreferLabels is like [Binder.Prefer], for a stage that tells values apart but does not compute
// with them. The column stays text if numbers would lose their spelling, as 2.10 beside 2.1 does.
func (b *Binder) PreferLabels(name string) { b.prefer(Want{Name: name, Labels: true}) }

func (b *Binder) prefer(preference Want) {
	if !b.Has(preference.Name) && len(b.graph.pathOf(preference.Name)) <= 1 {
		preference.Name = b.graph.columnOf(preference.Name)
		b.graph.preferences = append(b.graph.preferences, preference)
	}
}

// Wants returns what the stages want of each column that they read from the input. It needs no data.
// A pattern stands for those of the given columns that it matches or, if there are none, for itself.
func (p *Pipeline) Wants(columns ...string) []Want { return p.wants(columns) }

// Wants is like [Pipeline.Wants]. It has no preferences, since they would change what a stage sees
// after it has been fitted.
func (m *Model) Wants(columns ...string) []Want {
	notDoubles := map[string]bool{}
	for _, stage := range m.probe(m.inputs, columns) {
		for _, request := range stage.requests {
			if !types.Double.Equal(request.Type) {
				notDoubles[request.Name] = true
			}
		}
	}
	wants := m.wants(columns)
	for i, want := range wants {
		wants[i] = Want{Name: want.Name, Required: want.Required, AsDoubles: m.inputs != nil && !notDoubles[want.Name]}
	}
	return wants
}

// An asking is what one stage asked of the input when it was bound.
type asking struct {
	requests    []types.Field // a nil type takes the column as it is
	preferences []Want
}

// probe binds each stage to an input without columns, and returns what it asked for. A stage that
// looks at a column sees its type in assumed, or else a double.
func (s sequence) probe(assumed *types.Schema, columns []string) []asking {
	nothing, _ := types.NewSchema() // cannot fail
	g := newGraph(nothing, assumed, len(s.stages))
	g.offered = slices.Clone(columns)
	asked := make([]asking, len(s.stages))
	for position, stage := range s.stages {
		g.unmet, g.preferences = nil, nil
		if stage != nil {
			_ = g.bindStage(&step{position: position, stage: stage}) // a stage that fails has still said what it asked for
		}
		asked[position] = asking{g.unmet, g.preferences}
	}
	return asked
}

// wants binds the stages twice, once as if every column held numbers and once as if it held text.
// A stage requires a type unless the second binding shows that it takes the column in another way too.
func (s sequence) wants(columns []string) []Want {
	onNumbers := s.probe(nil, columns)
	var texts []types.Field
	tallies := map[string]*tally{}
	for _, stage := range onNumbers {
		for _, request := range stage.requests {
			if tallies[request.Name] == nil {
				tallies[request.Name] = new(tally)
				texts = append(texts, types.Field{Name: request.Name, Type: types.String})
			}
		}
	}
	allText, _ := types.NewSchema(texts...) // the names are distinct
	for position, onText := range s.probe(allText, columns) {
		textTypes := map[string]types.DataType{}
		for _, request := range onText.requests {
			textTypes[request.Name] = request.Type
		}
		preferences := map[string]Want{}
		for _, preference := range onNumbers[position].preferences {
			preferences[preference.Name] = preference
		}
		for _, request := range onNumbers[position].requests {
			asText, takesText := textTypes[request.Name]
			flexible := takesText && !sameType(asText, request.Type)
			tallies[request.Name].add(request.Type, flexible, preferences[request.Name])
		}
	}
	wants := make([]Want, len(texts))
	for i, field := range texts {
		wants[i] = tallies[field.Name].want(field.Name)
	}
	return wants
}

// A tally gathers what the stages want of one column.
type tally struct {
	required, preferred []types.DataType
	labels              bool
	computes            bool // a stage takes text too, but treats numbers in another way
}

func (t *tally) add(asked types.DataType, flexible bool, preference Want) {
	switch {
	case asked == nil || asked.Err() != nil:
	case !flexible:
		t.required = append(t.required, asked)
	case preference.Name == "":
		t.computes = true
	}
	if preference.Preferred != nil {
		t.preferred = append(t.preferred, preference.Preferred)
	}
	t.labels = t.labels || preference.Labels
}

func (t *tally) want(name string) Want {
	want := Want{Name: name, Required: agreed(t.required)}
	if !t.labels && t.preferred != nil {
		want.Preferred = agreed(slices.Concat(t.preferred, t.required))
	}
	if t.computes && types.String.Equal(want.Preferred) {
		want.Preferred = nil
	}
	want.Labels = t.labels && !t.computes && t.required == nil
	return want
}

// agreed returns the type that all of list are, or else nil.
func agreed(list []types.DataType) types.DataType {
	if len(list) == 0 || slices.ContainsFunc(list, func(t types.DataType) bool { return !t.Equal(list[0]) }) {
		return nil
	}
	return list[0]
}

func sameType(a, b types.DataType) bool { return a == nil && b == nil || a != nil && a.Equal(b) }
