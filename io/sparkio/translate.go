package sparkio

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stagecraft/stagecraft/internal/display"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/registry"
)

// An UnsupportedError lists the stages of a model that have no Go stage. It wraps [errors.ErrUnsupported].
type UnsupportedError struct {
	Stages []UnsupportedStage

	reasons map[UnsupportedStage]error // for the statements of SQLTransformers
}

// An UnsupportedStage can be supplied by giving its class or its uid to [WithStage].
type UnsupportedStage struct{ Class, UID string }

// Error names each stage, and says how to supply one.
func (e *UnsupportedError) Error() string {
	described := make([]string, len(e.Stages))
	for i, stage := range e.Stages {
		described[i] = fmt.Sprintf("%s (uid %s)", display.Fit(stage.Class, 200), display.Fit(stage.UID, 200))
		if reason := e.reasons[stage]; reason != nil {
			described[i] += ", " + display.Escape(reason.Error())
		}
	}
	return fmt.Sprintf("unsupported stages: %s; register a Go stage for each, and name its key with "+
		"sparkio.WithStage(classOrUID, key) or the command's --map CLASS_OR_UID=KEY", strings.Join(described, ", "))
}

// Unwrap returns [errors.ErrUnsupported].
func (e *UnsupportedError) Unwrap() error { return errors.ErrUnsupported }

type loader struct {
	keys     map[string]string // by class or uid
	registry *registry.Registry
	data     *data
}

// A translation turns one class of saved stage into a Go stage.
type translation struct {
	prototype pipeline.Stage
	// finish gives the stage, which has its params, what it learned. It is nil if that is nothing.
	finish func(pipeline.Stage, *data) (pipeline.Stage, error)
}

func (l *loader) translateAll(saved []*savedStage) ([]pipeline.Stage, error) {
	var unsupported []UnsupportedStage
	reasons := map[UnsupportedStage]error{}
	var keys []string
	translations := make([]translation, len(saved))
	for i, s := range saved {
		if key := cmp.Or(l.keys[s.UID], l.keys[s.Class], l.keys[s.simpleClass()]); key != "" {
			keys = append(keys, key)
			translations[i].prototype, _ = l.registry.New(key) // all missing keys are reported below
			continue
		}
		translations[i] = stockTranslation(s)
		calls, reason := l.resolveCalls(s, &translations[i])
		keys = append(keys, calls...)
		if translations[i].prototype == nil && !s.isOwn() || reason != nil {
			unsupported = append(unsupported, UnsupportedStage{s.Class, s.UID})
			reasons[UnsupportedStage{s.Class, s.UID}] = reason
		}
	}
	err := l.registry.Check(keys...)
	if unsupported != nil {
		err = errors.Join(&UnsupportedError{unsupported, reasons}, err)
	}
	if err != nil {
		return nil, err
	}
	stages := make([]pipeline.Stage, len(saved))
	for i, s := range saved {
		stages[i], err = l.translate(s, translations[i])
		if err != nil {
			return nil, &pipeline.StageError{Position: i + 1, Stage: s.simpleClass(), Err: err}
		}
	}
	return stages, nil
}

// resolveCalls has a SQLTransformer look its calls up in the loader's registry. It returns their
// keys, or why the statement cannot run.
func (l *loader) resolveCalls(s *savedStage, t *translation) ([]string, error) {
	caller, ok := t.prototype.(registry.Caller)
	if !ok {
		return nil, nil
	}
	t.prototype = caller.WithRegistry(l.registry)
	set, _ := applyParams(caller.Params(), s) // translate reports a bad param
	return t.prototype.WithParams(set).(registry.Caller).Calls()
}

func (l *loader) translate(s *savedStage, t translation) (pipeline.Stage, error) {
	if t.prototype == nil {
		return l.readOwn(s)
	}
	set, err := applyParams(t.prototype.Params(), s)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.file, err)
	}
	stage := t.prototype.WithParams(set)
	if t.finish == nil {
		return stage, nil
	}
	l.data.stage = s
	return t.finish(stage, l.data)
}

// droppedParams are those that a Go stage need not declare, although they were set: the starting
// points and bounds of training, and the code that a supplied stage replaces.
var droppedParams = []string{
	"initialWeights", "lowerBoundsOnCoefficients", "upperBoundsOnCoefficients", "lowerBoundsOnIntercepts",
	"upperBoundsOnIntercepts", "statement",
}

// applyParams returns set with a saved stage's params and uid. A param that set does not declare
// is left out if it is only a default, and is otherwise an error.
func applyParams(set params.Set, s *savedStage) (params.Set, error) {
	declared := map[string]string{}
	for _, decl := range set.Decls() {
		declared[decl.Info().Name] = decl.Info().Type
	}
	values := s.effectiveParams()
	var settings []params.Setting
	for _, name := range slices.Sorted(maps.Keys(values)) {
		value := []byte(values[name])
		kind, isDeclared := declared[name]
		switch isSet := s.Params[name] != nil; {
		case !isDeclared && (!isSet || slices.Contains(droppedParams, name)):
			continue
		case kind == "list of number" && value[0] == '{':
			var err error
			value, err = vectorParam(value)
			if err != nil {
				return set, fmt.Errorf("%w %q: %w", params.ErrInvalid, name, err)
			}
		case strings.HasSuffix(kind, "number"):
			value = bytes.ReplaceAll(value, []byte(`Inf"`), []byte(`Infinity"`))
		}
		settings = append(settings, params.FromJSON(name, value))
	}
	set = set.With(settings...).WithUID(s.UID)
	return set, set.Err()
}
