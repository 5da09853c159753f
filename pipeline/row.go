package pipeline

import (
	"fmt"
	"sync"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

// A RowFunc applies a model to one row at a time. It is safe for concurrent use.
type RowFunc[In, Out any] struct {
	in      *colbuf.Codec[In]
	out     *colbuf.Codec[Out]
	workers sync.Pool
}

// A rowWorker holds copies of the caller's structs, so that those need not escape to the heap.
type rowWorker[In, Out any] struct {
	*worker
	in            In
	out           Out
	input, output *colbuf.Column
}

// NewRowFunc binds a model to two structs, whose fields name columns (see [types.Of]). In's are
// the input, and Out's select the output as [Select] does. A field that can be null is a pointer.
func NewRowFunc[In, Out any](model *Model) (*RowFunc[In, Out], error) {
	input, err := rowInput[In](model.inputs)
	if err != nil {
		return nil, err
	}
	output, err := types.SchemaOf[Out]()
	if err != nil {
		return nil, err
	}
	g, err := model.bind(input)
	if err != nil {
		return nil, err
	}
	results, _, err := g.selected(output.Names())
	if err != nil {
		return nil, err
	}
	for i, id := range results {
		if results[i], err = g.widen(id, output.Field(i).Type, &step{position: len(g.stages), stage: model}); err != nil {
			return nil, fmt.Errorf("the output struct: %w", err)
		}
	}
	p, err := g.compile(results, func(s *step) bool { return s.mayDrop })
	if err != nil {
		return nil, err
	}

	f := &RowFunc[In, Out]{}
	inType, outType := types.StructOf(input.Fields()...), types.StructOf(output.Fields()...)
	if f.in, err = colbuf.NewCodec[In](inType); err != nil {
		return nil, err
	}
	if f.out, err = colbuf.NewCodec[Out](outType); err != nil {
		return nil, err
	}
	f.workers.New = func() any {
		w := &rowWorker[In, Out]{input: colbuf.New(inType), output: colbuf.New(outType)}
		inputs := make([]*colbuf.Column, input.Len())
		for i := range inputs {
			inputs[i] = w.input.Child(i)
		}
		w.worker = newWorker(p, inputs)
		w.output.Zip(w.columnsOf(results))
		return w
	}
	return f, nil
}

// rowInput returns the schema of In, where a time is a date if the model was fitted on one.
func rowInput[In any](fitted *types.Schema) (*types.Schema, error) {
	input, err := types.SchemaOf[In]()
	if err != nil || fitted == nil {
		return input, err
	}
	fields := input.Fields()
	for i, field := range fields {
		if then, ok := fitted.Lookup(field.Name); ok && then.Type.Equal(types.Date) && field.Type.Equal(types.Timestamp) {
			fields[i].Type = types.Date
		}
	}
	return types.NewSchema(fields...)
}

// Apply transforms *in into *result. It reuses the slices in *result, whose memory then belongs to
// the caller alone, and allocates only for strings that stages made, maps and pointers. A row that
// a stage drops gives [ErrSkipped]. After an error, *result means nothing.
func (f *RowFunc[In, Out]) Apply(in *In, result *Out) error {
	w := f.workers.Get().(*rowWorker[In, Out])
	w.in = *in
	if err := f.in.Load(w.input, &w.in); err != nil {
		return fmt.Errorf("column %w", err)
	}
	if err := w.run(1); err != nil {
		return w.explain(err, 0)
	}
	if w.rows == 0 {
		f.workers.Put(w)
		return ErrSkipped
	}
	w.out = *result
	if err := f.out.Read(w.output, 0, &w.out); err != nil {
		return fmt.Errorf("column %w", err)
	}
	*result = w.out
	f.workers.Put(w)
	return nil
}
