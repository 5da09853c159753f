package worker

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/stagecraft/stagecraft/feature"
	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/names"
	"github.com/stagecraft/stagecraft/io/modelio"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// A matrixJob has the flags of the steps that serve scikit-learn, which holds a whole table in memory.
type matrixJob struct {
	column  string // of vectors
	folds   feature.Folds
	targets int    // how many of the last columns are forms of y
	target  string // y's own name, if it has one
}

// fitMatrix replies with the model, the names of its inputs and slots, and the training rows' matrix.
func (w *worker) fitMatrix(ctx context.Context) error {
	p, err := receiveStage(w, modelio.ReadPipeline)
	if err != nil {
		return err
	}
	table, err := w.receiveTable(ctx)
	if err != nil {
		return err
	}
	table, err = w.matrix.withTarget(p, table)
	if err != nil {
		return err
	}
	var drops pipeline.Drops
	model, training, err := w.matrix.folds.Fit(ctx, p, table, w.matrix.options(&drops)...)
	if err != nil {
		return err
	}
	vectors, err := sizedVectors(training)
	if err != nil {
		return err
	}
	description, err := json.Marshal(map[string][]string{"inputs": model.Inputs().Names(), "slots": names.ForTraining(vectors.SlotNames())})
	if err != nil {
		return err
	}
	if err := w.replyStage(model); err != nil {
		return err
	}
	if err := w.reply(description); err != nil {
		return err
	}
	return w.replyMatrix(ctx, training, &drops)
}

func (w *worker) transformMatrix(ctx context.Context) error {
	model, err := receiveStage(w, modelio.Read)
	if err != nil {
		return err
	}
	table, err := w.receiveTable(ctx)
	if err != nil {
		return err
	}
	var drops pipeline.Drops
	result, err := model.Stream(table, w.matrix.options(&drops)...)
	if err != nil {
		return err
	}
	return w.replyMatrix(ctx, result, &drops)
}

func (j matrixJob) options(drops *pipeline.Drops) []pipeline.Option {
	return []pipeline.Option{pipeline.Select(j.column), pipeline.OnDrops(func(counted pipeline.Drops) { *drops = counted })}
}

func (w *worker) receiveTable(ctx context.Context) (*frame.Frame, error) {
	reader, err := ipc.NewReader(w.in, ipc.WithBodySizeLimit(0)) // no limit: the caller holds the same rows
	if err != nil {
		return nil, err
	}
	schema, err := types.SchemaFromArrow(reader.Schema())
	if err != nil {
		return nil, err
	}
	return frame.Collect(ctx, &partition{reader, schema})
}

// withTarget returns the table with y as the column that the pipeline lacks, in the first form that it
// takes. A pipeline that lacks none does not get y, which a pattern could take for a feature.
func (j matrixJob) withTarget(p *pipeline.Pipeline, sent *frame.Frame) (*frame.Frame, error) {
	fields := sent.Schema().Fields()
	first := len(fields) - j.targets
	if first < 0 || j.targets < 0 {
		return nil, fmt.Errorf("--targets is %d, and there are %d columns", j.targets, len(fields))
	}
	table, err := sent.Select(sent.Schema().Names()[:first]...)
	if err != nil {
		return nil, err
	}
	lack := j.check(p, table.Schema())
	if !errors.Is(lack, types.ErrNoColumn) {
		return table, lack
	}
	var unfit error // why a form of y would not do
	for _, name := range j.targetNames(p) {
		if _, isTaken := table.Schema().Lookup(name); isTaken {
			continue
		}
		for form := first; form < len(fields); form++ {
			labelled, err := withColumn(table, name, sent, form)
			if err != nil {
				return nil, err
			}
			err = j.check(p, labelled.Schema())
			if err == nil {
				return labelled, nil
			}
			if !errors.Is(err, types.ErrNoColumn) {
				unfit = cmp.Or(unfit, fmt.Errorf("with y as column %q: %w", name, err))
			}
		}
	}
	return nil, cmp.Or(unfit, lack)
}

// check finds what would fail only after a long fit.
func (j matrixJob) check(p *pipeline.Pipeline, input *types.Schema) error {
	output, err := p.Check(input)
	if err != nil {
		return err
	}
	if _, err := output.Index(j.column); err != nil {
		return fmt.Errorf("features_col: %v", err) //nolint:errorlint // y cannot supply this column
	}
	return nil
}

// targetNames returns the names under which a pipeline might read y.
func (j matrixJob) targetNames(p *pipeline.Pipeline) (candidates []string) {
	for _, stage := range p.Stages() {
		var name string
		if json.Unmarshal(stage.Params().JSON("labelCol"), &name) == nil {
			candidates = append(candidates, name)
		}
	}
	return append(candidates, cmp.Or(j.target, "label"), "label")
}

// withColumn returns table with a column of another frame, whose batches are alike, under a new name.
func withColumn(table *frame.Frame, name string, from *frame.Frame, position int) (*frame.Frame, error) {
	schema, err := types.NewSchema(append(table.Schema().Fields(), types.Field{Name: name, Type: from.Schema().Field(position).Type})...)
	if err != nil {
		return nil, err
	}
	batches := slices.Clone(table.Batches())
	for i := range batches {
		batches[i].Columns = append(slices.Clip(batches[i].Columns), from.Batches()[i].Columns[position])
	}
	return frame.FromBatches(schema, batches...)
}

// sizedVectors returns the one column of a result, if it can be a matrix.
func sizedVectors(result frame.Source) (types.Field, error) {
	field := result.Schema().Field(0)
	switch {
	case field.Type.Kind() != types.KindVector:
		return field, fmt.Errorf("column %q is %s; make it a vector with a VectorAssembler", field.Name, field.Type)
	case field.Size == 0:
		return field, fmt.Errorf("the size of the vectors in column %q is not known; state it with a VectorSizeHint", field.Name)
	}
	return field, nil
}

// replyMatrix replies with three messages for each batch of the result's vectors, which have its
// entries that are not zero: how many each row has, their slots, and their values.
func (w *worker) replyMatrix(ctx context.Context, result frame.Source, drops *pipeline.Drops) error {
	field, err := sizedVectors(result)
	if err != nil {
		return err
	}
	vectors := colbuf.New(types.VectorType)
	var entries sparseRows
	for f, err := range result.Scan(ctx) {
		if err != nil {
			return err
		}
		for _, batch := range f.Batches() {
			vectors.Reset()
			if err := vectors.AppendArrow(batch.Columns[0], 0, batch.Len); err != nil {
				return err
			}
			if err := entries.set(vectors, field.Size); err != nil {
				return fmt.Errorf("column %q: %w", field.Name, err)
			}
			for _, message := range [][]byte{colbuf.Cast[byte](entries.counts), colbuf.Cast[byte](entries.slots), colbuf.Cast[byte](entries.values)} {
				if err := w.reply(message); err != nil {
					return err
				}
			}
		}
	}
	if drops.Total() > 0 {
		return fmt.Errorf(`%s. The rest would no longer line up with y: filter the rows first, or set handleInvalid to "keep"`, drops)
	}
	return nil
}

// sparseRows are the entries of some vectors, less the zeros: XGBoost takes a stored zero for a number
// and an absent one for a missing value, so a matrix must not have both.
type sparseRows struct {
	counts, slots []int32
	values        []float64
	before        int // the rows of earlier batches
}

func (s *sparseRows) set(vectors *colbuf.Column, size int) error {
	s.before += len(s.counts)
	_, _, stored := vectors.Vectors()
	s.counts = slices.Grow(s.counts[:0], vectors.Len())
	slots, values := slices.Grow(s.slots[:0], len(stored)), slices.Grow(s.values[:0], len(stored))
	for row := range vectors.Len() {
		vector := vectors.Vector(row)
		if vectors.IsNull(row) {
			return fmt.Errorf("row %d is null, which a matrix cannot hold", s.before+row+1)
		}
		if vector.Size != size {
			return fmt.Errorf("row %d has a vector of size %d; want %d", s.before+row+1, vector.Size, size)
		}
		start := len(values)
		for slot, value := range vector.Stored() {
			if value != 0 {
				slots = append(slots, int32(slot))
				values = append(values, value)
			}
		}
		s.counts = append(s.counts, int32(len(values)-start))
	}
	s.slots, s.values = slots, values
	return nil
}
