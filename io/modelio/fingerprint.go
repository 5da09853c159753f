package modelio

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/io/modelio/internal/probe"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// A fingerprint is what a user's function answered: the stage's own, or one that is a part of it.
type fingerprint struct {
	Kind      string `json:"kind,omitzero"`      // of a part with a key of its own
	Signature string `json:"signature,omitzero"` // likewise
	probe.Fingerprint
}

// wire returns the wiring of each stage for the model's inputs. If those are not all known, it
// binds each stage alone, and gives a zero wiring for one that cannot be bound so.
func wire(stages []pipeline.Stage, inputs *types.Schema, areInputsPartial bool) (wiring []pipeline.Wiring, isWhole bool, err error) {
	if inputs != nil {
		wiring, err = pipeline.NewModel(stages...).WithInputs(inputs).Wiring(inputs)
		if !areInputsPartial || !errors.Is(err, types.ErrNoColumn) {
			return wiring, true, err
		}
	}
	wiring = make([]pipeline.Wiring, len(stages))
	for i, stage := range stages {
		if alone, err := pipeline.NewModel(stage).Wiring(nil); err == nil && len(alone) == 1 {
			wiring[i] = alone[0]
		}
	}
	return wiring, false, nil
}

// functionsOf returns the kernels of a stage that are a user's code. Of a function that is applied
// to several columns of one type, it returns the first.
func functionsOf(w pipeline.Wiring) []pipeline.Wiring {
	var functions []pipeline.Wiring
	seen := map[string]bool{}
	var visit func(w pipeline.Wiring, isInStock bool)
	visit = func(w pipeline.Wiring, isInStock bool) {
		set := w.Stage.Params()
		isStock := stock.Is(w.Stage) || isInStock && set.Kind() == ""
		if !isStock && !set.Probed() {
			return
		}
		if !isStock && w.Kernel != nil {
			identity := fmt.Sprint(set.Kind(), typeNames(w.Inputs), settingsOf(set))
			if !seen[identity] || set.Kind() == "" {
				functions = append(functions, w)
			}
			seen[identity] = true
		}
		for _, part := range slices.Concat(w.Parts, w.Calls) {
			visit(part, isStock)
		}
	}
	if w.Stage != nil {
		visit(w, false)
	}
	return functions
}

func namesColumns(param string) bool {
	return slices.ContainsFunc([]params.Decl{params.InputCol, params.OutputCol, params.InputCols, params.OutputCols},
		func(decl params.Decl) bool { return decl.Info().Name == param })
}

// settingsOf returns the values of the params that do not name columns.
func settingsOf(set params.Set) (values []string) {
	for _, decl := range set.Decls() {
		if name := decl.Info().Name; !namesColumns(name) {
			values = append(values, string(set.JSON(name)))
		}
	}
	return values
}

// hints returns the telling values of a saved stage. Of a state for each column, it takes the first.
func (s *savedStage) hints(w pipeline.Wiring) probe.Hints {
	values := []jsontext.Value{s.State}
	if len(w.Parts) > 0 && s.State.Kind() == jsontext.KindBeginArray {
		d := jsontext.NewDecoder(bytes.NewBuffer(s.State))
		_, _ = d.ReadToken() // the state has been parsed, so it is valid
		values[0], _ = d.ReadValue()
	}
	for _, name := range slices.Sorted(maps.Keys(s.Params)) {
		if !namesColumns(name) {
			values = append(values, s.Params[name])
		}
	}
	return probe.FindHints(values...)
}

// recordFingerprints probes a stage's functions. Reloaded is its wiring after a round trip of its state.
func (s *savedStage) recordFingerprints(w, reloaded pipeline.Wiring) error {
	functions := functionsOf(w)
	if len(functions) == 0 {
		return nil
	}
	twins := functionsOf(reloaded)
	if s.State == nil || len(twins) != len(functions) {
		twins = make([]pipeline.Wiring, len(functions))
	}
	hints := s.hints(w)
	for i, function := range functions {
		answers, err := probe.Record(function, twins[i], hints)
		if errors.Is(err, probe.ErrVaries) {
			return fmt.Errorf("%w; a function must not depend on the time, chance or the order of a map. "+
				"To save it all the same, call WithoutProbes() on its stage", err)
		}
		if err != nil {
			return fmt.Errorf("%w; its state must hold all that it needs, and each time in UTC or a named zone", err)
		}
		recorded := fingerprint{Fingerprint: answers}
		if kind := function.Stage.Params().Kind(); kind != s.Kind {
			recorded.Kind = kind
			recorded.Signature = pipeline.Signature(function.Stage)
		}
		s.Fingerprints = append(s.Fingerprints, recorded)
	}
	return nil
}

// checkFingerprints refuses a stage whose functions have other answers than when it was saved.
func (s *savedStage) checkFingerprints(stage pipeline.Stage, w pipeline.Wiring) error {
	if len(s.Fingerprints) == 0 || !stock.Is(stage) && !stage.Params().Probed() {
		return nil
	}
	if w.Stage == nil {
		return changed("it no longer takes the columns that it took")
	}
	functions, hints := functionsOf(w), s.hints(w)
	for _, recorded := range s.Fingerprints {
		kind := cmp.Or(recorded.Kind, s.Kind)
		at := slices.IndexFunc(functions, func(f pipeline.Wiring) bool { return cmp.Or(f.Stage.Params().Kind(), s.Kind) == kind })
		if at < 0 && recorded.Kind != "" {
			continue // that part has opted out since
		}
		if at < 0 {
			return changed("it is now another stage")
		}
		if err := recorded.check(functions[at], hints); err != nil {
			return err
		}
		functions = slices.Delete(functions, at, at+1)
	}
	return nil
}

func (f fingerprint) check(function pipeline.Wiring, hints probe.Hints) error {
	var which string
	if f.Kind != "" {
		which = fmt.Sprintf("in %q, ", f.Kind)
	}
	if now := pipeline.Signature(function.Stage); f.Signature != "" && f.Signature != now {
		return changed("%sit was %q and is now %q", which, f.Signature, now)
	}
	err := f.Check(function, hints)
	if change, ok := errors.AsType[*probe.Change](err); ok {
		return changed("%s%v", which, change)
	}
	return err
}
