package modelio

import (
	"cmp"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/stagecraft/stagecraft/internal/jsonx"
	"github.com/stagecraft/stagecraft/io/internal/atomicfile"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// ErrNoKey is wrapped by the error for saving a stage that was never registered.
var ErrNoKey = errors.New("it has no key, so it could not be loaded again")

// Save writes a model, a pipeline or a single stage to path. It touches the disk only once all is
// known to be savable, and replaces an old file in one synced step.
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
		var err error
		if f.Stages[i], err = describe(stage); err != nil {
			return nil, &pipeline.StageError{Position: i + 1, Stage: cmp.Or(stage.Params().Kind(), stage.Params().UID()), Err: err}
		}
	}
	if model, ok := whole.(*pipeline.Model); ok && model.Inputs() != nil {
		wiring, err := model.Wiring(model.Inputs())
		if err != nil {
			return nil, err
		}
		for i, w := range wiring {
			f.Stages[i].InputTypes, f.Stages[i].OutputTypes = typeNames(w.Inputs), typeNames(w.Outputs)
		}
		f.Inputs = describeInputs(model.Inputs())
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

func describeInputs(inputs *types.Schema) *list[savedField] {
	saved := list[savedField]{}
	for _, field := range inputs.Fields() {
		saved = append(saved, savedField{field.Name, field.Type.String(), field.SparkAttributes()})
	}
	return &saved
}

func describe(stage pipeline.Stage) (saved savedStage, err error) {
	set := stage.Params()
	if set.Kind() == "" {
		return saved, fmt.Errorf(`%w; register it where it is defined: var myStage = registry.Register("myapp.myStage", ...)`, ErrNoKey)
	}
	if err := set.Err(); err != nil {
		return saved, err
	}
	saved = savedStage{Kind: set.Kind(), UID: set.UID(), Params: map[string]jsontext.Value{}, Signature: pipeline.Signature(stage)}
	for _, decl := range set.Decls() {
		if name := decl.Info().Name; set.JSON(name) != nil {
			saved.Params[name] = set.JSON(name)
		}
	}
	if fitted, ok := stage.(interface{ MarshalState() ([]byte, error) }); ok {
		if saved.State, err = fitted.MarshalState(); err != nil {
			return saved, fmt.Errorf("its learned state: %w", err)
		}
	}
	saved.Examples, err = recordExamples(stage)
	return saved, err
}
