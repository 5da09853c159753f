package pipeline

import "github.com/stagecraft/stagecraft/types"

// A Wiring is a stage as it is bound: the columns that it reads, as it takes them, and writes.
type Wiring struct {
	Stage           Stage
	Inputs, Outputs []types.Field
	// Kernel is nil for a stage that only has parts.
	Kernel Kernel
	// Parts are the stages that it is made of, such as one for each of several columns.
	Parts []Wiring
	// Calls are the stages that its kernel runs, on columns of its own. See [Binder.Call].
	Calls []Wiring
}

// Wiring binds the model to a schema and returns the wiring of each stage. With a nil schema, the
// stages are taken to get the columns that they ask for.
func (m *Model) Wiring(input *types.Schema) ([]Wiring, error) {
	isAssumed := input == nil
	if isAssumed {
		input, _ = types.NewSchema() // cannot fail
	}
	g, err := m.bind(input)
	if err != nil {
		return nil, err
	}
	for _, s := range g.stages {
		if err := s.lack(); err != nil && !isAssumed {
			return nil, err
		}
	}
	return g.wire(g.stages), nil
}

func (g *graph) wire(steps []*step) []Wiring {
	wiring := make([]Wiring, len(steps))
	for i, s := range steps {
		wiring[i] = Wiring{s.stage, g.fields(s.inputs), g.fields(s.outputs), s.kernel, g.wire(s.parts), s.calls}
	}
	return wiring
}

// outputsByPart returns the outputs of each part, and then the stage's own.
func (w Wiring) outputsByPart() [][]types.Field {
	var outputs [][]types.Field
	for _, part := range w.Parts {
		outputs = append(outputs, part.Outputs)
	}
	return append(outputs, w.Outputs)
}
