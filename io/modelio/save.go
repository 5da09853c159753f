package modelio

import (
	"cmp"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/stagecraft/stagecraft/internal/jsonx"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/io/internal/atomicfile"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// ErrNoKey is wrapped by the error for saving a stage that was never registered.
var ErrNoKey = errors.New("it has no key, so it could not be loaded again")

// Save writes a model, a pipeline or a single stage to path. It touches the disk only once all is
// known to be savable, and replaces an old file in one synced step.
//
// It calls each of the user's functions on made-up inputs and saves a fingerprint of the answers,
// so that loading notices an edit. A stage opts out with WithoutProbes.
func Save(path string, stage pipeline.Stage) error {
	data, err := marshal(stage)
	if err != nil {
		return fmt.Errorf("save %s: %w", path, err)
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// Write is [Save] to a writer.
func Write(w io.Writer, stage pipeline.Stage) error {
	data, err := marshal(stage)
	if err == nil {
		_, err = w.Write(data)
	}
	return err
}

func marshal(whole pipeline.Stage) ([]byte, error) {
	stages := pipeline.New(whole).Stages()
	f := file{Format: formatVersion, Stages: make([]savedStage, len(stages))}
	for i, stage := range stages {
		if stage == nil {
			return nil, fmt.Errorf("stage %d is nil", i+1)
		}
		var err error
		f.Stages[i], err = describe(stage)
		if err != nil {
			return nil, &pipeline.StageError{Position: i + 1, Stage: cmp.Or(stage.Params().Kind(), stage.Params().UID()), Err: err}
		}
		// A fit on a cluster gives Spark's time zone to the stages that name none.
		if _, isPipeline := whole.(*pipeline.Pipeline); isPipeline && stock.Is(stage) && stage.Params().IsDefault("timeZone") {
			delete(f.Stages[i].Params, "timeZone")
		}
	}
	var inputs *types.Schema
	if model, ok := whole.(*pipeline.Model); ok && model.Inputs() != nil {
		inputs = model.Inputs()
		f.Inputs = describeInputs(inputs)
	}
	if err := f.recordBinding(stages, inputs); err != nil {
		return nil, err
	}
	if len(f.Stages) > maxListed || f.Inputs != nil && len(*f.Inputs) > maxListed ||
		slices.ContainsFunc(f.Stages, func(s savedStage) bool { return len(s.Examples) > maxListed }) {
		return nil, fmt.Errorf("a model has at most %d stages, input columns and examples", maxListed)
	}
	compact, err := jsonx.Marshal(f)
	if err != nil {
		return nil, err
	}
	data, err := appendLaidOut(make([]byte, 0, 2*len(compact)), compact, 0)
	if len(data) >= maxFileBytes {
		return nil, errors.New("the file would be larger than 1 GiB, the limit for a model")
	}
	return append(data, '\n'), err
}

// recordBinding adds what only the bound stages can tell: their types, and their functions' answers.
func (f *file) recordBinding(stages []pipeline.Stage, inputs *types.Schema) error {
	wiring, isWhole, err := wire(stages, inputs, true)
	if err != nil {
		return err
	}
	reloaded, err := f.wireReloaded(stages, inputs, wiring)
	if err != nil {
		return err
	}
	for i, w := range wiring {
		if isWhole {
			f.Stages[i].InputTypes, f.Stages[i].OutputTypes = typesOf(w)
		}
		if err := f.Stages[i].recordFingerprints(w, reloaded[i]); err != nil {
			return f.fail(i, err)
		}
	}
	return nil
}

// wireReloaded returns the wiring with each user's estimator restored from its saved state.
func (f *file) wireReloaded(stages []pipeline.Stage, inputs *types.Schema, wiring []pipeline.Wiring) ([]pipeline.Wiring, error) {
	restored := slices.Clone(stages)
	found := false
	for i, stage := range stages {
		estimator := estimatorOf(stage)
		if estimator == nil || f.Stages[i].State == nil || stock.Is(stage) {
			continue
		}
		estimator = estimator.WithParams(stage.Params()).(pipeline.Estimator)
		var err error
		restored[i], err = estimator.Restore(f.Stages[i].State)
		if err != nil {
			return nil, f.fail(i, fmt.Errorf("its learned state could not be loaded again: %w", err))
		}
		found = true
	}
	if !found {
		return wiring, nil
	}
	wiring, _, err := wire(restored, inputs, true)
	return wiring, err
}

func describeInputs(inputs *types.Schema) *list[savedField] {
	saved := list[savedField]{}
	for _, field := range inputs.Fields() {
		typeName := field.Type.String()
		if types.IsClockTime(field.Type) {
			typeName = "timestamp_ntz"
		}
		saved = append(saved, savedField{field.Name, typeName, field.SparkAttributes(), field.Notation, field.ExactCase, formatNumber(field.Format1)})
	}
	return &saved
}

// describe returns what is saved of a stage by itself.
func describe(stage pipeline.Stage) (saved savedStage, err error) {
	set := stage.Params()
	if set.Kind() == "" {
		return saved, fmt.Errorf(`%w; register it where it is defined: var myStage = registry.Register("myapp.myStage", ...)`, ErrNoKey)
	}
	if err := set.Err(); err != nil {
		return saved, err
	}
	saved = savedStage{
		Kind: set.Kind(), UID: set.UID(), Format: formatNumber(set.Format1()),
		Params: map[string]jsontext.Value{}, Signature: pipeline.Signature(stage),
	}
	for _, decl := range set.Decls() {
		if name := decl.Info().Name; set.JSON(name) != nil {
			saved.Params[name] = set.JSON(name)
		}
	}
	if fitted, ok := stage.(interface{ MarshalState() ([]byte, error) }); ok {
		saved.State, err = fitted.MarshalState()
		if err != nil {
			return saved, fmt.Errorf("its learned state: %w", err)
		}
	}
	saved.Fields = fieldsOf(stage, saved)
	saved.Examples, err = recordExamples(stage)
	return saved, err
}
