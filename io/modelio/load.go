package modelio

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/registry"
	"github.com/stagecraft/stagecraft/types"
)

// ErrChanged is wrapped by the error for a key whose stage is no longer the one that was saved.
var ErrChanged = errors.New("it has changed since the model was saved")

func changed(format string, args ...any) error {
	return fmt.Errorf("%w: %s; register the old function under this key and the new one under another, or fit again",
		ErrChanged, fmt.Sprintf(format, args...))
}

// An Option adjusts loading.
type Option func(*loader)

// WithRegistry looks keys up in r instead of [registry.Default].
func WithRegistry(r *registry.Registry) Option { return func(l *loader) { l.registry = r } }

// WithoutState loads only the stages and their params, for a new fit. What was learned is left out,
// and so the functions may have changed.
func WithoutState() Option { return func(l *loader) { l.forgets = true } }

type loader struct {
	registry *registry.Registry
	forgets  bool
}

// Load reads a model from a file. If keys are not registered, its error lists them all in
// a [registry.MissingError].
func Load(path string, options ...Option) (*pipeline.Model, error) {
	return readFile(os.Open, path, Read, options)
}

// LoadFS is [Load] from a file system, such as an embedded one.
func LoadFS(fsys fs.FS, name string, options ...Option) (*pipeline.Model, error) {
	return readFile(fsys.Open, name, Read, options)
}

// LoadPipeline is [Load] for a pipeline that is still to be fitted. A stage that was saved
// fitted stays so.
func LoadPipeline(path string, options ...Option) (*pipeline.Pipeline, error) {
	return readFile(os.Open, path, ReadPipeline, options)
}

func readFile[F io.ReadCloser, T any](open func(string) (F, error), name string,
	read func(io.Reader, ...Option) (*T, error), options []Option,
) (*T, error) {
	opened, err := open(name)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	loaded, err := read(opened, options...)
	if err != nil {
		return nil, fmt.Errorf("load %s: %w", name, err)
	}
	return loaded, nil
}

// Read is [Load] from a reader.
func Read(r io.Reader, options ...Option) (*pipeline.Model, error) {
	f, stages, err := readStages(r, options)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(stages, isEstimator); i >= 0 {
		return nil, f.fail(i, errors.New("it is not fitted, so this is a pipeline and not a model; fit it first"))
	}
	inputs, err := f.restoreInputs()
	if err != nil {
		return nil, err
	}
	if err := f.checkBinding(stages, inputs); err != nil {
		return nil, err
	}
	return pipeline.NewModel(stages...).WithInputs(inputs), nil
}

// ReadPipeline is [LoadPipeline] from a reader.
func ReadPipeline(r io.Reader, options ...Option) (*pipeline.Pipeline, error) {
	f, stages, err := readStages(r, options)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(f.Stages, func(saved savedStage) bool { return saved.State != nil }) {
		return pipeline.New(stages...), nil // nothing has been learned from the functions' answers
	}
	inputs, err := f.restoreInputs()
	if err != nil {
		return nil, err
	}
	// The stages up to the first that is still to be fitted are a model.
	fitted := stages
	if first := slices.IndexFunc(stages, isEstimator); first >= 0 {
		fitted = stages[:first]
	}
	if err := f.checkBinding(fitted, inputs); err != nil {
		return nil, err
	}
	return pipeline.New(pipeline.NewModel(stages...).WithInputs(inputs)), nil
}

func isEstimator(stage pipeline.Stage) bool {
	_, ok := stage.(pipeline.Estimator)
	return ok
}

func readStages(r io.Reader, options []Option) (*file, []pipeline.Stage, error) {
	l := loader{registry: registry.Default}
	for _, option := range options {
		option(&l)
	}
	f, err := parse(r)
	if err != nil {
		return nil, nil, err
	}
	keys, stages := make([]string, len(f.Stages)), make([]pipeline.Stage, len(f.Stages))
	for i, saved := range f.Stages {
		keys[i] = saved.Kind
		keys = append(keys, l.callsOf(saved)...)
		if l.forgets {
			f.Stages[i] = savedStage{Kind: saved.Kind, UID: saved.UID, Params: saved.Params, Fields: saved.Fields}
		}
	}
	if err := l.registry.Check(keys...); err != nil {
		return nil, nil, err
	}
	for i, saved := range f.Stages {
		stages[i], err = l.restore(saved)
		if err != nil {
			return nil, nil, f.fail(i, err)
		}
	}
	return f, stages, nil
}

func (f *file) fail(i int, err error) error {
	return &pipeline.StageError{Position: i + 1, Stage: f.Stages[i].Kind, Err: err}
}

func (s savedStage) settings() (settings []params.Setting) {
	for name, value := range s.Params {
		settings = append(settings, params.FromJSON(name, value))
	}
	return settings
}

// callsOf returns the keys of the functions that a saved stage calls.
func (l loader) callsOf(saved savedStage) []string {
	prototype, _ := l.registry.New(saved.Kind) // a missing kind is reported with the other keys
	caller, ok := prototype.(registry.Caller)
	if !ok {
		return nil
	}
	keys, _ := caller.WithParams(caller.Params().With(saved.settings()...)).(registry.Caller).Calls() // binding reports a fault
	return keys
}

// restore returns the registered stage with the saved params and state.
func (l loader) restore(saved savedStage) (pipeline.Stage, error) {
	stage, err := l.registry.New(saved.Kind, saved.settings()...)
	if err != nil {
		return nil, err
	}
	stage = withFormat(stage, saved.Format, saved.State != nil)
	if err := checkFields(stage, saved); err != nil {
		return nil, err
	}
	if err := stage.Params().Err(); err != nil {
		return nil, err
	}
	if now := pipeline.Signature(stage); saved.Signature != "" && saved.Signature != now {
		return nil, changed("it was %q and is now %q", saved.Signature, now)
	}
	if saved.UID != "" {
		stage = stage.WithParams(stage.Params().WithUID(saved.UID))
	}
	if saved.State != nil {
		estimator, ok := stage.(pipeline.Estimator)
		if !ok {
			return nil, changed("it has learned state, but is not an estimator")
		}
		stage, err = estimator.Restore(saved.State)
		if err != nil {
			return nil, fmt.Errorf("its learned state: %w", err)
		}
	}
	return stage, checkExamples(stage, saved.Examples)
}

// restoreInputs returns the columns that the model needs, or nil if it was not fitted.
func (f *file) restoreInputs() (*types.Schema, error) {
	if f.Inputs == nil {
		return nil, nil
	}
	var fields []types.Field
	for _, input := range *f.Inputs {
		t, err := types.Parse(input.Type)
		field := types.Field{Name: input.Name, Type: t, Notation: input.Notation, ExactCase: input.ExactCase, Format1: input.Format == 1}
		if err == nil && input.Attributes != nil {
			field, err = field.WithSparkAttributes(input.Attributes)
		}
		if err != nil {
			return nil, fmt.Errorf("inputs: %w", err)
		}
		fields = append(fields, field)
	}
	inputs, err := types.NewSchema(fields...)
	if err != nil {
		return nil, fmt.Errorf("inputs: %w", err)
	}
	return inputs, nil
}

// checkBinding binds the file's first stages, and compares their types and answers with the saved ones.
func (f *file) checkBinding(stages []pipeline.Stage, inputs *types.Schema) error {
	hasTypes := slices.ContainsFunc(f.Stages, func(saved savedStage) bool { return saved.InputTypes != nil })
	wiring, _, err := wire(stages, inputs, !hasTypes)
	if err != nil {
		return err
	}
	if len(wiring) != len(stages) {
		return errors.New("a fitted model names a pipeline as one of its stages")
	}
	for i, w := range wiring {
		saved := &f.Stages[i]
		inputTypes, outputTypes := typesOf(w)
		hasOtherInputs := saved.InputTypes != nil && !slices.Equal(inputTypes, saved.InputTypes)
		hasOtherOutputs := saved.OutputTypes != nil && !slices.Equal(outputTypes, saved.OutputTypes)
		if inputs != nil && (hasOtherInputs || hasOtherOutputs) {
			return f.fail(i, changed("it was %v -> %v and is now %v -> %v", saved.InputTypes, saved.OutputTypes, inputTypes, outputTypes))
		}
		if err := saved.checkFingerprints(stages[i], w); err != nil {
			return f.fail(i, err)
		}
	}
	return nil
}
