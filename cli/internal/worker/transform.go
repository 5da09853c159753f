package worker

import (
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/names"
	"github.com/stagecraft/stagecraft/io/modelio"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// positionField numbers the rows of a batch from 0. It passes through the model, and so tells the
// caller which rows are left of the columns that it has kept back.
var positionField = types.Field{Name: names.PositionColumn, Type: types.Int32}

func (w *worker) receivePlan() (model *pipeline.Model, table *types.Schema, plan pipeline.Plan, err error) {
	model, table, err = receiveJob(w, modelio.Read)
	if err != nil {
		return nil, nil, plan, err
	}
	plan, err = model.Plan(table, pipeline.Select(w.selection...))
	return model, table, plan, err
}

func (w *worker) plan(context.Context) error {
	_, _, plan, err := w.receivePlan()
	if err != nil {
		return err
	}
	return errors.Join(w.replyColumns(plan.Reads), w.replyColumns(plan.Writes), w.replySchema(plan.Output))
}

// transform replies with an Arrow IPC stream of the columns that stages write and, last, the rows'
// positions. It answers each batch, before reading the next, with any number of batches and then an
// empty one. So the caller needs no second thread, and cannot take a crash for the end of the rows.
func (w *worker) transform(ctx context.Context) error {
	model, table, plan, err := w.receivePlan()
	if err != nil {
		return err
	}
	rows, err := w.receivePartition(table)
	if err != nil {
		return err
	}
	batch := new(numberedBatch)
	batch.table, err = types.NewSchema(append(rows.table.Fields(), positionField)...)
	if err != nil {
		return err
	}
	result, err := model.Stream(batch, pipeline.Select(append(plan.Writes, positionField.Name)...))
	if err != nil {
		return err
	}
	schema := bareSchema(result.Schema())
	writer := ipc.NewWriter(w.out, ipc.WithSchema(schema))
	empty := array.NewRecordBuilder(memory.DefaultAllocator, schema).NewRecordBatch()
	var before int64
	for batch.rows, err = range rows.Scan(ctx) {
		if err == nil {
			err = writeBatches(ctx, writer, schema, result)
		}
		if failed, ok := errors.AsType[*pipeline.StageError](err); ok && failed.Row > 0 {
			failed.Row += before
		}
		if err == nil {
			err = writer.Write(empty)
		}
		if err != nil {
			return err
		}
		before += int64(batch.rows.Len())
	}
	return writer.Close()
}

func writeBatches(ctx context.Context, writer *ipc.Writer, schema *arrow.Schema, source frame.Source) error {
	for f, err := range source.Scan(ctx) {
		if err != nil {
			return err
		}
		for _, batch := range f.Batches() {
			if err := writer.Write(array.NewRecordBatch(schema, batch.Columns, int64(batch.Len))); err != nil {
				return err
			}
		}
	}
	return nil
}

// A numberedBatch is the source of a partition's current batch, with [positionField] added.
type numberedBatch struct {
	table *types.Schema
	rows  *frame.Frame // of at most one batch
}

func (b *numberedBatch) Schema() *types.Schema { return b.table }

func (b *numberedBatch) Scan(context.Context, ...string) iter.Seq2[*frame.Frame, error] {
	return func(yield func(*frame.Frame, error) bool) {
		schema, err := types.NewSchema(append(b.rows.Schema().Fields(), positionField)...)
		if err != nil {
			yield(nil, err)
			return
		}
		batches := slices.Clone(b.rows.Batches())
		for i, batch := range batches {
			batches[i].Columns = append(slices.Clip(batch.Columns), positions(batch.Len))
		}
		yield(frame.FromBatches(schema, batches...))
	}
}

func positions(n int) arrow.Array {
	builder := array.NewInt32Builder(memory.DefaultAllocator)
	builder.Reserve(n)
	for i := range int32(n) {
		builder.UnsafeAppend(i)
	}
	return builder.NewArray()
}
