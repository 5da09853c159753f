package pipeline

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/parallel"
	"github.com/stagecraft/stagecraft/types"
)

// A Pass is one scan of a fit, for the estimators that depend on no unfitted one. [Pipeline.Fit]
// runs passes for you; use them directly to fit on several machines. Each makes the same pass, adds
// its rows and marshals its state. One merges the states and finishes, and its pipeline starts the
// next round. A Pass is not safe for concurrent use, and is of no use after an error.
type Pass struct {
	pipeline   *Pipeline
	program    *program
	estimators []*step
	totals     []accumulator // by estimator; nil until there is something to total
	rows       int64
}

// NextPass returns the next pass of a fit on data with the given schema or, if none is left to
// make, the model.
func (p *Pipeline) NextPass(input *types.Schema) (*Pass, *Model, error) {
	return p.nextPass(input, false) // a worker may be sent only the columns that stages read
}

// nextPass is NextPass. If the schema is whole, it must also have each column that a stage drops.
func (p *Pipeline) nextPass(input *types.Schema, isWhole bool) (*Pass, *Model, error) {
	for {
		g, err := p.bind(input)
		if err != nil {
			return nil, nil, err
		}
		if isWhole && g.undropped != nil {
			return nil, nil, g.undropped
		}
		if settled := g.settledStages(); settled != nil {
			p = &Pipeline{sequence{settled, p.inputs}}
			continue
		}
		ready := g.readyEstimators()
		if len(ready) == 0 {
			inputs, err := g.usedInputs()
			return nil, &Model{sequence: sequence{p.stages, inputs}, fitGraph: g}, err
		}
		rowless := slices.DeleteFunc(slices.Clone(ready), func(s *step) bool { return len(s.inputs) > 0 })
		if len(rowless) == 0 {
			last := ready[len(ready)-1].position
			program, err := g.compile(nil, func(s *step) bool {
				return s.mayDrop && s.position < last || slices.Contains(ready, s)
			})
			return &Pass{pipeline: p, program: program, estimators: ready}, nil, err
		}
		// Estimators that read no column need no scan.
		p, err = (&Pass{pipeline: p, estimators: rowless}).Finish()
		if err != nil {
			return nil, nil, err
		}
	}
}

// settledStages returns the stages with names in place of their patterns, or nil if none has any.
func (g *graph) settledStages() []Stage {
	if !slices.ContainsFunc(g.stages, func(s *step) bool { return s.settled != nil }) {
		return nil
	}
	stages := make([]Stage, len(g.stages))
	for i, s := range g.stages {
		stages[i] = s.stage
		if s.settled != nil {
			stages[i] = s.stage.WithParams(*s.settled)
		}
	}
	return stages
}

// readyEstimators returns those whose input is known: its columns, and which rows reach it.
func (g *graph) readyEstimators() (ready []*step) {
	rowsKnown := true
	for _, s := range g.steps {
		isEstimator := s.newAccumulator != nil
		if isEstimator && !s.provisional && (rowsKnown || len(s.inputs) == 0) {
			ready = append(ready, s)
		}
		if s.mayDrop && (isEstimator || s.provisional) {
			rowsKnown = false
		}
	}
	return ready
}

// Columns returns the names of the input columns that the pass reads.
func (p *Pass) Columns() []string {
	names := make([]string, len(p.program.loads))
	for i, id := range p.program.loads {
		names[i] = p.program.input.Field(id).Name
	}
	return names
}

// Add accumulates the rows of source, which has at least the pass's [Pass.Columns].
func (p *Pass) Add(ctx context.Context, source frame.Source, options ...Option) error {
	blocks := func(ctx context.Context) iter.Seq2[block, error] { return p.blocks(ctx, source) }
	o := collectOptions(options)
	counts := newDropCounter(p.program.graph, o)
	accumulate := func(ctx context.Context, rows block) ([]accumulator, error) { return p.accumulate(ctx, rows, counts) }
	for partial, err := range parallel.Map(ctx, o.workers, blocks, accumulate) {
		if err == nil {
			err = p.merge(partial)
		}
		if err != nil {
			return err
		}
	}
	counts.finish()
	return nil
}

// blocks cuts source at fixed rows, wherever its frames end.
func (p *Pass) blocks(ctx context.Context, source frame.Source) iter.Seq2[block, error] {
	return func(yield func(block, error) bool) {
		var pending block // the rows that do not fill a block yet
		var waiting int   // their number
		for rows, err := range scan(ctx, source, p.program.input, p.program.loads) {
			if err != nil {
				// The earlier rows go first, as an error among them wins over this one.
				if waiting > 0 && !yield(pending, nil) {
					return
				}
				yield(nil, err)
				return
			}
			pending = append(pending, rows...)
			waiting += rows.len()
			for size := p.program.fitBlockRows(p.rows); waiting >= size; size = p.program.fitBlockRows(p.rows) {
				var next block
				next, pending = pending.split(size)
				waiting -= size
				p.rows += int64(size)
				if !yield(next, nil) {
					return
				}
			}
		}
		p.rows += int64(waiting)
		if waiting > 0 {
			yield(pending, nil)
		}
	}
}

// accumulate returns a new accumulator for each estimator, which has taken in one block.
func (p *Pass) accumulate(ctx context.Context, rows block, counts *dropCounter) ([]accumulator, error) {
	w := p.program.worker(counts)
	counts.addRead(rows.len())
	partial, err := w.startAccumulators()
	if err != nil {
		return nil, err
	}
	size := p.program.firstChunkRows()
	for rest := slices.Clone(rows); len(rest) > 0; {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		var chunk block
		chunk, rest = rest.split(size)
		if err := w.feed(chunk); err != nil {
			return nil, w.locate(ctx, rows, err)
		}
		size = w.nextChunkRows(fitChunkBytes, size, size)
	}
	p.program.workers.Put(w)
	return partial, nil
}

// startAccumulators makes a new accumulator for each estimator of the program, and lets its Add
// method stand in for the step's kernel.
func (w *worker) startAccumulators() (started []accumulator, _ error) {
	for i, s := range w.program.needed {
		if s.newAccumulator == nil {
			continue
		}
		var empty accumulator
		err := guarded(func() error {
			empty = s.newAccumulator()
			return nil
		})
		if err != nil {
			return nil, s.fail(err)
		}
		started = append(started, empty)
		w.calls[i].kernel = empty.add
		w.calls[i].Out = nil
	}
	return started, nil
}

// each calls a user's code for each estimator.
func (p *Pass) each(call func(i int, s *step) error) error {
	for i, s := range p.estimators {
		if err := guarded(func() error { return call(i, s) }); err != nil {
			return s.fail(err)
		}
	}
	return nil
}

func (p *Pass) merge(partial []accumulator) error {
	if p.totals == nil {
		p.totals = partial
		return nil
	}
	return p.each(func(i int, _ *step) error { return p.totals[i].merge(partial[i]) })
}

func (p *Pass) total(i int) accumulator {
	if p.totals == nil {
		return p.estimators[i].newAccumulator()
	}
	return p.totals[i]
}

// MarshalState returns what the pass has accumulated, for [Pass.MergeState] in the same program.
func (p *Pass) MarshalState() (state []byte, err error) {
	err = p.each(func(i int, _ *step) error {
		part, err := p.total(i).marshal()
		state = append(binary.AppendUvarint(state, uint64(len(part))), part...)
		return err
	})
	return state, err
}

// MergeState accumulates what an equal pass has, as if its rows came after those so far.
func (p *Pass) MergeState(state []byte) error {
	errDamaged := errors.New("a fit state is damaged, or is from another pass")
	partial := make([]accumulator, len(p.estimators))
	err := p.each(func(i int, s *step) error {
		size, n := binary.Uvarint(state)
		if n <= 0 || size > uint64(len(state)-n) {
			return errDamaged
		}
		part := state[n:][:size]
		state = state[n:][size:]
		partial[i] = s.newAccumulator()
		return partial[i].unmarshal(part)
	})
	switch {
	case err != nil:
		return err
	case len(state) > 0:
		return errDamaged
	}
	return p.merge(partial)
}

// Finish returns the pipeline with this pass's estimators replaced by their fitted stages.
func (p *Pass) Finish() (*Pipeline, error) {
	stages := p.pipeline.Stages()
	err := p.each(func(i int, s *step) (err error) {
		stages[s.position], err = p.total(i).finish()
		return err
	})
	if err != nil {
		return nil, err
	}
	return &Pipeline{sequence{stages, p.pipeline.inputs}}, nil
}

func errChangedSource(before, now int64) error {
	return fmt.Errorf("the data had %d rows when first read and %d when read again; "+
		"a fit needs a source that starts over on each scan and does not change", before, now)
}
