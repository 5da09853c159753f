package worker

import (
	"context"
	"errors"

	"github.com/stagecraft/stagecraft/feature"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/io/modelio"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

func (w *worker) begin(context.Context) error {
	p, table, err := receiveJob(w, modelio.ReadPipeline)
	if err != nil {
		return err
	}
	p = inTimeZone(p, w.timeZone)
	output, err := p.Check(table)
	if err != nil {
		return err
	}
	if _, _, err := output.Select(w.selection...); err != nil { // now, and not after a long fit
		return err
	}
	return w.replyNext(p, table)
}

// inTimeZone gives a zone to each stock stage that names none. A stage keeps its uid, which names its
// default output.
func inTimeZone(p *pipeline.Pipeline, zone string) *pipeline.Pipeline {
	if zone == "" {
		return p
	}
	stages := p.Stages()
	for i, stage := range stages {
		if set := stage.Params(); stock.Is(stage) && set.IsDefault(feature.TimeZone.Info().Name) {
			stages[i] = stage.WithParams(set.With(feature.TimeZone.To(zone)).WithUID(set.UID()))
		}
	}
	return pipeline.New(stages...)
}

func (w *worker) replyNext(p *pipeline.Pipeline, table *types.Schema) error {
	pass, model, err := p.NextPass(table)
	switch {
	case err != nil:
		return err
	case pass != nil:
		return errors.Join(w.replyColumns(pass.Columns()), w.replyStage(p))
	}
	return errors.Join(w.reply([]byte("null")), w.replyStage(model))
}

func (w *worker) accumulate(ctx context.Context) error {
	p, table, err := receiveJob(w, modelio.ReadPipeline)
	if err != nil {
		return err
	}
	rows, err := w.receivePartition(table)
	if err != nil {
		return err
	}
	pass, err := pendingPass(p, rows.table)
	if err != nil {
		return err
	}
	if err := pass.Add(ctx, rows); err != nil {
		return err
	}
	return w.replyState(pass)
}

func (w *worker) merge(context.Context) error {
	pass, _, err := w.receiveStates()
	if err != nil {
		return err
	}
	return w.replyState(pass)
}

func (w *worker) finish(context.Context) error {
	pass, table, err := w.receiveStates()
	if err != nil {
		return err
	}
	p, err := pass.Finish()
	if err != nil {
		return err
	}
	return w.replyNext(p, table)
}

// receiveStates returns a job's pass, with the states merged in the order that they arrive.
func (w *worker) receiveStates() (*pipeline.Pass, *types.Schema, error) {
	p, table, err := receiveJob(w, modelio.ReadPipeline)
	if err != nil {
		return nil, nil, err
	}
	pass, err := pendingPass(p, table)
	if err != nil {
		return nil, nil, err
	}
	for {
		state, err := w.receive()
		if errors.Is(err, errNoMessage) {
			return pass, table, nil
		}
		if err != nil {
			return nil, nil, err
		}
		if err := pass.MergeState(state); err != nil {
			return nil, nil, err
		}
	}
}

func (w *worker) replyState(pass *pipeline.Pass) error {
	state, err := pass.MarshalState()
	if err != nil {
		return err
	}
	return w.reply(state)
}

func pendingPass(p *pipeline.Pipeline, table *types.Schema) (*pipeline.Pass, error) {
	pass, _, err := p.NextPass(table)
	if err == nil && pass == nil {
		err = errors.New("the pipeline has no pass left to make")
	}
	return pass, err
}
