package pipeline

import (
	"context"
	"slices"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/types"
)

// A Pipeline is a list of stages to be fitted. It is immutable.
type Pipeline struct{ sequence }

// New returns the pipeline of stages. A pipeline or model among them stands for its own stages.
func New(stages ...Stage) *Pipeline {
	return &Pipeline{sequence{flatten(stages), nestedInputs(stages, false)}}
}

// WithParams returns p, which has no params of its own.
func (p *Pipeline) WithParams(params.Set) Stage { return p }

// Check binds every stage to a schema, and returns the one that the fitted model will give it,
// less the sizes and labels that are still to be learned.
func (p *Pipeline) Check(input *types.Schema) (*types.Schema, error) {
	g, err := p.bind(input)
	if err != nil {
		return nil, err
	}
	_, output, err := g.selected(nil)
	return output, err
}

// Fit checks the pipeline, fits its estimators to source, and returns the model. It scans source
// once for each group of estimators that do not depend on each other, and not at all if there are
// none. The same rows give the same model, however they are batched and on any number of cores.
func (p *Pipeline) Fit(ctx context.Context, source frame.Source, options ...Option) (*Model, error) {
	report := collectOptions(options).onDrops
	if report == nil {
		return p.fit(ctx, source, options)
	}
	// Each pass runs the stages that drop rows up to some point, so the one that goes furthest drops most.
	var most Drops
	keepMost := OnDrops(func(drops Drops) {
		if drops.Total() > most.Total() {
			most = drops
		}
	})
	model, err := p.fit(ctx, source, append(slices.Clone(options), keepMost))
	if err == nil && most.Total() > 0 {
		report(most)
	}
	return model, err
}

func (p *Pipeline) fit(ctx context.Context, source frame.Source, options []Option) (*Model, error) {
	rows := int64(-1)
	for {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		pass, model, err := p.nextPass(source.Schema(), p.inputs == nil)
		if pass == nil {
			return model, err
		}
		if err := pass.Add(ctx, source, options...); err != nil {
			return nil, err
		}
		if rows >= 0 && pass.rows != rows {
			return nil, errChangedSource(rows, pass.rows)
		}
		rows = pass.rows
		p, err = pass.Finish()
		if err != nil {
			return nil, err
		}
	}
}

// bind returns the graph of a fit, which needs every column.
func (p *Pipeline) bind(input *types.Schema) (*graph, error) {
	g, err := bind(p.stages, input, p.inputs)
	if err != nil {
		return nil, err
	}
	for _, s := range g.stages {
		if err := s.lack(); err != nil {
			return nil, err
		}
	}
	return g, nil
}

// A sequence is what a pipeline and a model have in common.
type sequence struct {
	stages []Stage
	inputs *types.Schema // as they were at the fit of a model, or of the models in a pipeline; or nil
}

func flatten(stages []Stage) []Stage {
	var flat []Stage
	for _, stage := range stages {
		if nested, ok := stage.(interface{ Stages() []Stage }); ok {
			flat = append(flat, nested.Stages()...)
		} else {
			flat = append(flat, stage)
		}
	}
	return flat
}

// Stages returns the stages in order, with nested pipelines and models flattened.
func (s sequence) Stages() []Stage { return slices.Clone(s.stages) }

// Params returns an empty set: only the stages have params.
func (sequence) Params() params.Set { return params.Set{} }
