package pipeline

import (
	"context"
	"errors"
	"iter"
	"slices"
	"sync/atomic"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/types"
)

// A Model is a list of transformers, usually the result of [Pipeline.Fit].
// It is immutable and safe for concurrent use.
type Model struct {
	sequence
	inputs *types.Schema

	// These save binding again for frames that share a schema.
	fitGraph *graph // nil unless the model comes straight from a fit
	last     atomic.Pointer[transform]
}

// NewModel returns the model of stages that need no fit: transformers and other models.
func NewModel(stages ...Stage) *Model { return &Model{sequence: flatten(stages)} }

// WithParams returns m, which has no params of its own.
func (m *Model) WithParams(params.Set) Stage { return m }

// Inputs returns the columns that the model needs, as they were when it was fitted, or nil if it
// was not. Stages see a narrower column widened to that type, and with those attributes unless
// it has its own.
func (m *Model) Inputs() *types.Schema { return m.inputs }

// WithInputs returns the model with another answer to [Model.Inputs].
func (m *Model) WithInputs(inputs *types.Schema) *Model {
	return &Model{sequence: m.sequence, inputs: inputs}
}

// Transform returns df with the columns that the stages add, and without the rows that they drop.
func (m *Model) Transform(ctx context.Context, df *frame.Frame, options ...Option) (*frame.Frame, error) {
	s, err := m.stream(df, collectOptions(options))
	if err != nil {
		return nil, err
	}
	if df.Len() > minBlockRows || ctx.Err() != nil {
		return frame.Collect(ctx, s)
	}
	rows, err := segments(df, df.Schema(), nil, 0)
	if err != nil {
		return nil, err
	}
	return s.whole.apply(ctx, rows)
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
	if t == nil || t.input != source.Schema() || !slices.Equal(t.selection, o.selection) {
		g, err := m.bind(source.Schema())
		if err != nil {
			return nil, err
		}
		if t, err = newTransform(g, o.selection); err != nil {
			return nil, err
		}
		m.last.Store(t)
	}
	return &stream{m, source, t, o.workers}, nil
}

func (m *Model) bind(input *types.Schema) (*graph, error) {
	if m.fitGraph != nil && m.fitGraph.input == input {
		return m.fitGraph, nil
	}
	for position, stage := range m.stages {
		if _, ok := stage.(Estimator); ok {
			return nil, stageError(position, stage, errors.New("it is not fitted; fit it, or a pipeline that holds it, first"))
		}
	}
	return bind(m.stages, input, m.inputs)
}

// A Wiring is the columns that one stage reads, as it takes them, and writes.
type Wiring struct{ Inputs, Outputs []types.Field }

// Wiring binds the model to a schema and returns the wiring of each stage.
func (m *Model) Wiring(input *types.Schema) ([]Wiring, error) {
	g, err := m.bind(input)
	if err != nil {
		return nil, err
	}
	wiring := make([]Wiring, len(g.stages))
	for i, s := range g.stages {
		if s.missing != nil && !s.waived {
			return nil, s.missing
		}
		wiring[i] = Wiring{g.fields(s.inputs), g.fields(s.outputs)}
	}
	return wiring, nil
}

type stream struct {
	model   *Model
	source  frame.Source
	whole   *transform
	workers int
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
	return t.scan(ctx, s.source, s.workers)
}
