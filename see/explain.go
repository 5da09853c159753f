package see

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// An Explanation is one row's way through a model.
type Explanation struct {
	Row    int64  `json:"row"`
	Inputs []Cell `json:"inputs"` // that the model reads
	// Steps has one for each stage that the row reached.
	Steps []Step `json:"steps"`
}

// An Outcome is what a stage did with a row.
type Outcome string

// The outcomes. Dropped and Failed end the row's way.
const (
	Passed  Outcome = "passed"
	Dropped Outcome = "dropped"
	Failed  Outcome = "failed"
	NotRun  Outcome = "not run" // it needs a column that the data lacks, such as a label
)

// A Step is a stage, and the values that it gave.
type Step struct {
	Position int      `json:"position"` // from 1
	Stage    string   `json:"stage"`
	Reads    []string `json:"reads"`
	Outcome  Outcome  `json:"outcome"`
	Outputs  []Cell   `json:"outputs"`
	Error    string   `json:"error,omitzero"` // if it failed
}

// Explain runs one row of source through a model. Rows count from 1, as they do in errors.
// That a stage drops the row or fails on it is part of the explanation, and no error.
func Explain(ctx context.Context, model *pipeline.Model, source frame.Source, row int64) (*Explanation, error) {
	flows, err := flowsOf(model, source.Schema())
	if err != nil {
		return nil, err
	}
	one, err := readRow(ctx, source, inputsOf(flows, source.Schema()), row)
	if err != nil {
		return nil, err
	}
	e := &Explanation{Row: row}
	for k, field := range one.Schema().Fields() {
		c := colbuf.New(field.Type)
		if err := c.AppendArrow(one.Batches()[0].Columns[k], 0, 1); err != nil {
			return nil, fmt.Errorf("column %q is malformed: %w", field.Name, err)
		}
		e.Inputs = append(e.Inputs, cellOf(field, c))
	}
	e.Steps, err = follow(ctx, model, flows, one)
	if err != nil {
		return nil, err
	}
	return e, nil
}

// inputsOf returns the columns of schema that stages name, in its order.
func inputsOf(flows []flow, schema *types.Schema) (columns []string) {
	isRead := map[string]bool{}
	for _, f := range flows {
		for _, read := range f.reads {
			if field, ok := schema.Lookup(read.Name); ok {
				isRead[field.Name] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(schema.Names()), func(name string) bool { return !isRead[name] })
}

// readRow reads source no further than the frame that has the row.
func readRow(ctx context.Context, source frame.Source, columns []string, row int64) (*frame.Frame, error) {
	if row < 1 {
		return nil, fmt.Errorf("there is no row %d; rows count from 1", row)
	}
	var before int64
	for f, err := range source.Scan(ctx, columns...) {
		if err != nil {
			return nil, err
		}
		if at := row - before; at <= int64(f.Len()) {
			return f.Slice(int(at)-1, int(at)).Select(columns...)
		}
		before += int64(f.Len())
	}
	return nil, fmt.Errorf("there is no row %d; the data has %d", row, before)
}

// follow runs the model with a watcher after each stage, so the values are the engine's own.
func follow(ctx context.Context, model *pipeline.Model, flows []flow, row *frame.Frame) ([]Step, error) {
	steps := make([]Step, len(flows))
	var watched []pipeline.Stage
	for i, stage := range model.Stages() {
		steps[i] = Step{Position: i + 1, Stage: flows[i].name, Outcome: Passed}
		for _, field := range flows[i].reads {
			steps[i].Reads = append(steps[i].Reads, field.Name)
		}
		watched = append(watched, stage, watcher(&steps[i], flows[i].writes))
	}
	// end returns the steps up to the one at a position among the watched stages.
	end := func(position int, outcome Outcome) []Step {
		last := (position - 1) / 2
		steps[last].Outcome = outcome
		steps[last].Outputs = nil
		return steps[:last+1]
	}
	onDrop := pipeline.OnDrops(func(drops pipeline.Drops) { steps = end(drops.Stages[0].Position, Dropped) })
	watchedModel := pipeline.NewModel(append(watched, finishLine)...).WithInputs(model.Inputs())
	_, err := watchedModel.Transform(ctx, row, pipeline.Select(finishColumn), onDrop)

	failure, isOfStage := errors.AsType[*pipeline.StageError](err)
	if !isOfStage {
		return steps, err
	}
	if failure.Row == 0 { // the stage cannot take this table at all
		failure.Position = (failure.Position + 1) / 2
		return nil, failure
	}
	steps = end(failure.Position, Failed)
	steps[len(steps)-1].Error = failure.Err.Error()
	if failure.Column != "" {
		steps[len(steps)-1].Error = fmt.Sprintf("column %q, value %s: %v", failure.Column, failure.Value, failure.Err)
	}
	return steps, nil
}

// watcher returns a stage that notes in step the values of those columns that can be computed.
func watcher(step *Step, columns []types.Field) pipeline.Stage {
	return pipeline.NewTransformer(func(b *pipeline.Binder) (pipeline.Kernel, error) {
		var fields []types.Field
		for k, column := range columns {
			standIn := types.Field{Name: fmt.Sprint(finishColumn, step.Position, ".", k), Type: types.Bool}
			if b.Has(column.Name) && !b.Lacks(column.Name, standIn) {
				fields = append(fields, b.Input(column.Name, nil))
			}
		}
		if len(fields) == 0 && len(columns) > 0 {
			step.Outcome = NotRun
		}
		b.MayDrop() // so that it runs, though nothing reads from it
		return func(c *pipeline.Chunk) error {
			step.Outputs = nil
			for k, field := range fields {
				step.Outputs = append(step.Outputs, cellOf(field, colbuf.Of(c.In[k])))
			}
			return nil
		}, nil
	})
}

// finishColumn is a name that no table has, as it is not UTF-8.
const finishColumn = "\xffexplained"

// finishLine writes the one column that is selected, which needs no other.
var finishLine = pipeline.NewTransformer(func(b *pipeline.Binder) (pipeline.Kernel, error) {
	b.Output(types.Field{Name: finishColumn, Type: types.Bool})
	return func(c *pipeline.Chunk) error {
		for range c.Len {
			c.Out[0].AppendNull()
		}
		return nil
	}, nil
})
