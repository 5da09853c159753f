package pipeline

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"sync/atomic"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/names"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/types"
)

// A Model is a list of transformers, usually the result of [Pipeline.Fit].
// It is immutable and safe for concurrent use.
type Model struct {
	sequence

	// These save binding again for frames that share a schema.
	fitGraph *graph // nil unless the model comes straight from a fit
	last     atomic.Pointer[transform]
}

// NewModel returns the model of stages that need no fit: transformers and other models, whose
// inputs it keeps.
func NewModel(stages ...Stage) *Model {
	return &Model{sequence: sequence{flatten(stages), nestedInputs(stages, true)}}
}

// WithParams returns m, which has no params of its own.
func (m *Model) WithParams(params.Set) Stage { return m }

// Inputs returns the columns that the model needs, as they were when it was fitted, or nil if it
// was not. Stages see a served column converted to that type, and with those attributes unless
// it has its own. A value that the type cannot hold is an error.
func (m *Model) Inputs() *types.Schema { return m.inputs }

// WithInputs returns the model with another answer to [Model.Inputs].
func (m *Model) WithInputs(inputs *types.Schema) *Model {
	return &Model{sequence: sequence{m.stages, inputs}}
}

// Transform returns df with the columns that the stages add, and without the rows that they drop.
func (m *Model) Transform(ctx context.Context, df *frame.Frame, options ...Option) (*frame.Frame, error) {
	s, err := m.stream(df, collectOptions(options))
	if err != nil {
		return nil, err
	}
	if df.Len() > minBlockRows || ctx.Err() != nil || s.options.onDrops != nil {
		return frame.Collect(ctx, s)
	}
	rows, err := segments(df, df.Schema(), nil, 0)
	if err != nil {
		return nil, err
	}
	return s.whole.apply(ctx, rows, nil)
}

// Stream checks the model against source and returns the transformed table, which is computed as
// it is scanned, in bounded memory. Only the columns that are needed are asked of source.
// A scan that ends early waits for the source to yield or to notice its cancelled context.
func (m *Model) Stream(source frame.Source, options ...Option) (frame.Source, error) {
	s, err := m.stream(source, collectOptions(options))
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (m *Model) stream(source frame.Source, o options) (*stream, error) {
	t := m.last.Load()
	if t == nil || !t.input.Identical(source.Schema()) || !slices.Equal(t.selection, o.selection) {
		g, err := m.bind(source.Schema())
		if err != nil {
			return nil, err
		}
		t, err = newTransform(g, o.selection)
		if err != nil {
			return nil, err
		}
		m.last.Store(t)
	}
	return &stream{m, source, t, o}, nil
}

// bind returns the model's graph for a schema. The caller must not change it.
func (m *Model) bind(input *types.Schema) (*graph, error) {
	if m.fitGraph != nil && m.fitGraph.input.Identical(input) {
		return m.fitGraph, nil
	}
	return m.bindAnew(input)
}

func (m *Model) bindAnew(input *types.Schema) (*graph, error) {
	for position, stage := range m.stages {
		if _, ok := stage.(Estimator); ok {
			return nil, stageError(position, stage, errors.New("it is not fitted; fit it, or a pipeline that holds it, first"))
		}
	}
	return bind(m.stages, input, m.inputs)
}

// State returns a copy of what was learned by the stage that writes the named column, which is the
// last such stage.
func (m *Model) State[S any](column string) (state S, err error) {
	wiring, err := m.Wiring(m.inputs)
	if errors.Is(err, types.ErrNoColumn) {
		wiring, err = m.Wiring(nil)
	}
	if err != nil {
		return state, err
	}
	var written []string
	for position, w := range slices.Backward(wiring) {
		for part, outputs := range w.outputsByPart() {
			for _, field := range outputs {
				if field.Name == column {
					return stateOf[S](position, w.Stage, part)
				}
				written = append(written, field.Name)
			}
		}
	}
	return state, fmt.Errorf("%w %q that a stage writes; %s", types.ErrNoColumn, column, names.Suggest(column, written))
}

// stateOf returns what a stage learned or, if it learned of each of its columns, what one part did.
func stateOf[S any](position int, stage Stage, part int) (state S, err error) {
	fitted, ok := stage.(interface{ learned(part int) (any, error) })
	if !ok {
		return state, stageError(position, stage, errors.New("it learns nothing"))
	}
	learned, err := fitted.learned(part)
	if err != nil {
		return state, stageError(position, stage, err)
	}
	state, ok = learned.(S)
	if !ok {
		return state, stageError(position, stage, fmt.Errorf("it learned a %T, not a %s", learned, reflect.TypeFor[S]()))
	}
	return state, nil
}

// A stream is a model's output for a source, computed as it is scanned.
type stream struct {
	model   *Model
	source  frame.Source
	whole   *transform
	options options
}

func (s *stream) Schema() *types.Schema { return s.whole.output }

func (s *stream) Scan(ctx context.Context, columns ...string) iter.Seq2[*frame.Frame, error] {
	t := s.whole
	if len(columns) > 0 {
		selected, _, err := t.output.Select(columns...)
		if err == nil {
			t, err = newTransform(t.graph, selected.Names())
		}
		if err != nil {
			return func(yield func(*frame.Frame, error) bool) { yield(nil, err) }
		}
	}
	return t.scan(ctx, s.source, s.options)
}
