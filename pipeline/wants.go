package pipeline

import (
	"slices"

	"github.com/stagecraft/stagecraft/types"
)

// Wants returns the input columns that stages take as one stated type, such as a function's, with
// that type. It needs no data, so a reader of untyped text can use it to settle a column's type.
func (s sequence) Wants() []types.Field {
	nothing, _ := types.NewSchema() // cannot fail
	g := newGraph(nothing, nil, 0)
	for position, stage := range s.stages {
		if stage != nil {
			_ = g.bindStage(&step{position: position, stage: stage}) // a stage that fails has still said what it asked for
		}
	}
	var wants []types.Field
	positions := map[string]int{}
	for _, request := range g.unmet {
		if i, again := positions[request.Name]; !again {
			positions[request.Name], wants = len(wants), append(wants, request)
		} else if wants[i].Type != nil && !wants[i].Type.Equal(request.Type) {
			wants[i].Type = nil
		}
	}
	return slices.DeleteFunc(wants, func(want types.Field) bool { return want.Type == nil || want.Type.Err() != nil })
}
