package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// blame adds the file at path, which l has loaded, to an error of one of its stages that no row is
// at fault for. So a slip in a pipeline is not taken for one in the data.
func (l *modelLoader) blame(path string, err error) error {
	failure, ok := errors.AsType[*pipeline.StageError](err)
	if !ok || failure.Row > 0 {
		return err
	}
	return fmt.Errorf("%s: %w", l.place(path, failure.Position, failure.Err.Error()), err)
}

// place names the file and, if it is YAML, the line that a message about a stage concerns.
func (l *modelLoader) place(path string, position int, message string) string {
	file := l.yaml.Load()
	if file == nil || file.Line(position, message) == 0 {
		return path
	}
	return fmt.Sprintf("%s: line %d", path, file.Line(position, message))
}

// A wanter is a pipeline or a model.
type wanter interface {
	Stages() []pipeline.Stage
	Wants(columns ...string) []pipeline.Want
}

// checkFirstRows parses the start of each column of text that a stage of p takes as another type.
// The fit itself reads only what its estimators need, and would let such a slip into the model.
func checkFirstRows(ctx context.Context, p *pipeline.Pipeline, source frame.Source) error {
	var columns []string
	for _, want := range p.Wants(source.Schema().Names()...) {
		field, ok := source.Schema().Lookup(want.Name)
		if ok && field.Notation != nil && want.Required != nil && !slices.Contains(columns, field.Name) {
			columns = append(columns, field.Name)
		}
	}
	if len(columns) == 0 {
		return nil
	}
	for _, err := range source.Scan(ctx, columns...) {
		return err
	}
	return nil
}

// addAsker adds, to the error for a cell of text that is not of its column's type, the stage of p
// that asked for that type.
func (l *modelLoader) addAsker(path string, p wanter, in *input, err error) error {
	fault, ok := errors.AsType[interface {
		error
		InColumn() string
	}](err)
	if !ok {
		return err
	}
	requires := func(want pipeline.Want) bool {
		return strings.EqualFold(want.Name, fault.InColumn()) && want.Required != nil && !want.Required.Equal(types.String)
	}
	if _, isStated := in.stated.Lookup(fault.InColumn()); isStated || !slices.ContainsFunc(p.Wants(fault.InColumn()), requires) {
		return err
	}
	for i, stage := range p.Stages() {
		wants := pipeline.New(stage).Wants(fault.InColumn())
		if at := slices.IndexFunc(wants, requires); at >= 0 {
			return fmt.Errorf("%s: stage %d (%s) takes column %q as %s: %w", l.place(path, i+1, fmt.Sprintf("%q", wants[at].Name)),
				i+1, cmp.Or(stage.Params().Kind(), stage.Params().UID()), wants[at].Name, wants[at].Required, err)
		}
	}
	return err
}
