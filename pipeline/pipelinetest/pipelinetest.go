// Package pipelinetest checks that a stage keeps the rules that the engine relies on.
//
//	func TestCutoff(t *testing.T) {
//		if err := pipelinetest.Check(cutoff.WithInputCol("height"), sample); err != nil {
//			t.Fatal(err)
//		}
//	}
//
// Run the test with -race too: the stage is used from several goroutines at once.
package pipelinetest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/io/modelio"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// Check fits and runs a stage, pipeline or model on a sample that it accepts, and reports each way
// in which it misbehaves. It must:
//
//   - leave its input unchanged, and keep none of the memory that it is lent;
//   - give the schema that it declares, also for no rows and for null rows, which it may refuse
//     but not panic on;
//   - give the same result for any batching, worker count and slice offset, one row at a time,
//     from several goroutines, and between two other stages in a [pipeline.RowFunc];
//   - give the same result after a save and a load, for which it must be registered (the options
//     say where);
//   - learn the same, to 1e-9, when the fit is split and its states are serialised and merged.
//
// A sample of a few varied rows is enough. Include nulls if the stage takes them.
func Check(stage pipeline.Stage, sample *frame.Frame, options ...modelio.Option) error {
	if sample.Len() < 2 {
		return errors.New("the sample needs at least two rows")
	}
	k := &kit{pipeline: pipeline.New(stage), sample: sample, options: options}
	if err := k.start(); err != nil {
		return err
	}
	var problems []error
	for _, check := range []struct {
		name string
		run  func() error
	}{
		{"declared schema", k.declaredSchema},
		{"no rows", k.noRows},
		{"null rows", k.nullRows},
		{"one row at a time", k.rowByRow},
		{"slices", k.slices},
		{"many chunks and workers", k.manyChunks},
		{"concurrent use", k.concurrentUse},
		{"fit in other batches", k.rebatchedFit},
		{"fit split and merged", k.splitFit},
		{"lent memory", k.lentMemory},
		{"between other stages, by RowFunc", k.betweenOthers},
		{"save and load", k.reload},
		{"input unchanged", k.inputUnchanged},
	} {
		if err := check.run(); err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", check.name, err))
		}
	}
	return errors.Join(problems...)
}

type kit struct {
	pipeline *pipeline.Pipeline
	sample   *frame.Frame
	options  []modelio.Option

	before table // the sample, before any stage saw it
	model  *pipeline.Model
	schema *types.Schema // of the model's output
	want   table
}

var background = context.Background()

func (k *kit) start() (err error) {
	k.before, err = tableOf(k.sample)
	if err != nil {
		return err
	}
	k.model, err = k.pipeline.Fit(background, k.sample)
	if err != nil {
		return fmt.Errorf("fit on the sample: %w", err)
	}
	out, err := k.model.Transform(background, k.sample)
	if err != nil {
		return fmt.Errorf("transform the sample: %w", err)
	}
	k.schema = out.Schema()
	k.want, err = tableOf(out)
	if err != nil {
		return err
	}
	return keepsAttributes(out)
}

// gives returns an error unless model turns the batches into want.
func (k *kit) gives(model *pipeline.Model, batches []frame.Batch, want table, tolerance float64, options ...pipeline.Option) error {
	in, err := frame.FromBatches(k.sample.Schema(), batches...)
	if err != nil {
		return err
	}
	out, err := model.Transform(background, in, options...)
	if err != nil {
		return err
	}
	if tolerance == 0 && !out.Schema().Equal(k.schema) {
		return fmt.Errorf("the schema is\n%swant\n%s", out.Schema(), k.schema)
	}
	got, err := tableOf(out)
	if err != nil {
		return err
	}
	return got.compare(want, k.schema, tolerance)
}

// fresh returns the model without its cached binding and buffers.
func (k *kit) fresh() *pipeline.Model { return k.model.WithInputs(k.model.Inputs()) }

func (k *kit) declaredSchema() error {
	declared, err := k.pipeline.Check(k.sample.Schema())
	if err != nil {
		return err
	}
	if !slices.EqualFunc(declared.Fields(), k.schema.Fields(), func(a, b types.Field) bool {
		return a.Name == b.Name && a.Type.Equal(b.Type)
	}) {
		return fmt.Errorf("before the fit it is\n%sand after it\n%s", declared, k.schema)
	}
	return nil
}

func (k *kit) noRows() error {
	_, err := k.pipeline.Fit(background, k.sample.Head(0))
	return errors.Join(onlyPanics(err), k.gives(k.fresh(), nil, nil, 0))
}

func (k *kit) nullRows() error {
	nulls, err := nullsLike(k.sample)
	if err != nil {
		return err
	}
	_, fitErr := k.pipeline.Fit(background, nulls)
	out, err := k.model.Transform(background, nulls)
	if err != nil {
		return errors.Join(onlyPanics(fitErr), onlyPanics(err))
	}
	// Null rows after others must not show what those left in the buffers.
	want, err := tableOf(out)
	if err != nil {
		return err
	}
	batches := slices.Concat(k.sample.Batches(), nulls.Batches())
	return errors.Join(onlyPanics(fitErr), k.gives(k.fresh(), batches, slices.Concat(k.want, want), 0))
}

func onlyPanics(err error) error {
	if _, panicked := errors.AsType[*pipeline.PanicError](err); panicked {
		return err
	}
	return nil
}

// rowByRow runs chunks of one row, as a RowFunc does: on reused buffers, and then on new ones.
func (k *kit) rowByRow() error {
	rows := rebatch(k.sample, 1)
	if err := k.gives(k.fresh(), rows, k.want, 0, pipeline.Workers(1)); err != nil {
		return err
	}
	var got table
	for i := range k.sample.Len() {
		out, err := k.fresh().Transform(background, k.sample.Slice(i, i+1))
		if err != nil {
			return err
		}
		row, err := tableOf(out)
		if err != nil {
			return err
		}
		got = append(got, row...)
		if i == 32 { // binding anew for each row is slow
			return got.compare(k.want[:min(len(got), len(k.want))], k.schema, 0)
		}
	}
	return got.compare(k.want, k.schema, 0)
}

func (k *kit) slices() error {
	for _, size := range []int{2, 3, 7} {
		if err := k.gives(k.fresh(), rebatch(k.sample, size), k.want, 0); err != nil {
			return fmt.Errorf("of %d rows: %w", size, err)
		}
	}
	return nil
}

func (k *kit) manyChunks() error {
	const rows = 3000
	copies := rows/k.sample.Len() + 1
	long, err := repeated(k.sample, copies)
	for _, workers := range []int{1, 4} {
		if err == nil {
			err = k.gives(k.fresh(), long, slices.Repeat(k.want, copies), 0, pipeline.Workers(workers))
		}
	}
	return err
}

func (k *kit) concurrentUse() error {
	errs := make([]error, 4)
	var running sync.WaitGroup
	for i := range errs {
		running.Go(func() { errs[i] = k.gives(k.model, rebatch(k.sample, i+1), k.want, 0) })
	}
	running.Wait()
	return errors.Join(slices.CompactFunc(errs, func(a, b error) bool { return (a == nil) == (b == nil) })...)
}

func (k *kit) rebatchedFit() error {
	rows, err := frame.FromBatches(k.sample.Schema(), rebatch(k.sample, 1)...)
	if err != nil {
		return err
	}
	model, err := k.pipeline.Fit(background, rows, pipeline.Workers(1))
	if err != nil {
		return err
	}
	return k.gives(model, k.sample.Batches(), k.want, 0)
}

func (k *kit) splitFit() error {
	n := k.sample.Len()
	parts := []*frame.Frame{k.sample.Head(0), k.sample.Head(n / 2), k.sample.Head(0), k.sample.Slice(n/2, n)}
	for p := k.pipeline; ; {
		pass, model, err := p.NextPass(k.sample.Schema())
		if err != nil {
			return err
		}
		if model != nil {
			return k.gives(model, k.sample.Batches(), k.want, 1e-9)
		}
		for _, part := range parts {
			if err := mergePart(pass, p, part); err != nil {
				return err
			}
		}
		p, err = pass.Finish()
		if err != nil {
			return err
		}
	}
}

func mergePart(total *pipeline.Pass, p *pipeline.Pipeline, part *frame.Frame) error {
	pass, _, err := p.NextPass(part.Schema())
	if err != nil {
		return err
	}
	if err := pass.Add(background, part); err != nil {
		return err
	}
	state, err := pass.MarshalState()
	if err != nil {
		return err
	}
	return total.MergeState(state)
}

func (k *kit) reload() error {
	var first, second bytes.Buffer
	if err := modelio.Write(&first, k.model); err != nil {
		return err
	}
	loaded, err := modelio.Read(bytes.NewReader(first.Bytes()), k.options...)
	if err != nil {
		return err
	}
	if err := modelio.Write(&second, loaded); err != nil {
		return err
	}
	if !bytes.Equal(first.Bytes(), second.Bytes()) {
		return errors.New("the loaded model saves as other bytes")
	}
	return k.gives(loaded, k.sample.Batches(), k.want, 0)
}

func (k *kit) inputUnchanged() error {
	after, err := tableOf(k.sample)
	if err != nil {
		return err
	}
	return after.compare(k.before, k.sample.Schema(), 0)
}
