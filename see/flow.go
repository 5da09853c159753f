package see

import (
	"cmp"
	"slices"

	"github.com/stagecraft/stagecraft/internal/names"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// A flow is a stage seen from outside: the columns that it takes from earlier on, and those that
// it gives. The columns that only pass between its own parts are left out.
type flow struct {
	name          string
	reads, writes []types.Field
}

// allInputs returns every column that the model reads: as it was at the fit, or else as served has
// it, or else as the stages require. Where nothing tells its type, it is taken to hold doubles.
func allInputs(model *pipeline.Model, served *types.Schema) (*types.Schema, error) {
	var fields []types.Field
	if model.Inputs() != nil {
		fields = model.Inputs().Fields()
	}
	known, err := types.NewSchema(fields...)
	if err != nil {
		return nil, err
	}
	var added names.Index
	for _, want := range model.Wants() {
		if _, isKnown := known.Lookup(want.Name); isKnown || len(added.Matches(want.Name)) > 0 {
			continue
		}
		field := types.Field{Name: want.Name, Type: cmp.Or[types.DataType](want.Required, types.Double)}
		if given, ok := served.Lookup(want.Name); ok {
			field = given
		}
		added.Add(want.Name)
		fields = append(fields, field)
	}
	return types.NewSchema(fields...)
}

// flowsOf returns the flow of each stage, whether or not served has all its columns.
func flowsOf(model *pipeline.Model, served *types.Schema) ([]flow, error) {
	inputs, err := allInputs(model, served)
	if err != nil {
		return nil, err
	}
	wiring, err := model.Wiring(inputs)
	if err != nil {
		return nil, err
	}
	_, results, err := model.Needs()
	if err != nil {
		return nil, err
	}
	isWanted := map[string]bool{} // by the result, or by a later stage
	for _, name := range results {
		isWanted[name] = true
	}
	flows := make([]flow, len(wiring))
	for position, w := range slices.Backward(wiring) {
		t := tracer{isReadInside: map[string]bool{}}
		t.trace(w)
		isInner := func(f types.Field) bool { return t.isReadInside[f.Name] && !isWanted[f.Name] }
		flows[position] = flow{cmp.Or(w.Stage.Params().Kind(), w.Stage.Params().UID()), t.reads, slices.DeleteFunc(t.writes, isInner)}
		for _, field := range t.reads {
			isWanted[field.Name] = true
		}
	}
	return flows, nil
}

// A tracer gathers the columns of a stage and its parts, in the order in which they run.
type tracer struct {
	reads, writes []types.Field
	read, written names.Index
	isReadInside  map[string]bool
}

func (t *tracer) trace(w pipeline.Wiring) {
	for _, part := range w.Parts {
		t.trace(part)
	}
	for _, field := range w.Inputs {
		_, isOwn := t.written.Exact(field.Name)
		_, isListed := t.read.Exact(field.Name)
		switch {
		case isOwn:
			t.isReadInside[field.Name] = true
		case !isListed:
			t.read.Add(field.Name)
			t.reads = append(t.reads, field)
		}
	}
	for _, field := range w.Outputs {
		if at, isReplaced := t.written.Exact(field.Name); isReplaced {
			t.writes[at] = field
			continue
		}
		t.written.Add(field.Name)
		t.writes = append(t.writes, field)
	}
}
