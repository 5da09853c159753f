package pipeline

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/gostruct"
	"github.com/stagecraft/stagecraft/internal/names"
	"github.com/stagecraft/stagecraft/types"
)

// A RowFunc applies a model to one row at a time. It is safe for concurrent use.
type RowFunc[In, Out any] struct {
	in      *colbuf.Codec[In]
	out     *colbuf.Codec[Out]
	direct  *directRow // nil unless the whole model is fused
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
// The fields of In that the model does not need are never looked at.
func NewRowFunc[In, Out any](model *Model) (*RowFunc[In, Out], error) {
	input, unusable, err := rowInput(reflect.TypeFor[In](), model)
	if err != nil {
		return nil, err
	}
	output, err := types.SchemaOf[Out]()
	if err != nil {
		return nil, err
	}
	p, results, err := model.compileRow(input, output)
	if err != nil {
		return nil, explainMissing(err, unusable)
	}
	reads := p.inputsOf(results)
	outFields := output.Fields()
	for i, id := range results {
		outFields[i].Type = colbuf.ReadAs(p.slots[id].field.Type, outFields[i].Type)
	}

	f := &RowFunc[In, Out]{}
	inType, outType := types.StructOf(p.fields(reads)...), types.StructOf(outFields...)
	f.in, err = colbuf.NewCodec[In](inType)
	if err != nil {
		return nil, err
	}
	f.out, err = colbuf.NewCodec[Out](outType)
	if err != nil {
		return nil, err
	}
	f.direct = newDirectRow(p, f.in, reads, f.out, results)
	f.workers.New = func() any {
		w := &rowWorker[In, Out]{input: colbuf.New(inType), output: colbuf.New(outType)}
		w.worker = newRowWorker(p, reads, w.input)
		w.output.Zip(w.columnsOf(results))
		return w
	}
	return f, nil
}

// newRowWorker returns a worker that finds the input slots reads in the fields of a struct column.
func newRowWorker(p *program, reads []int, row *colbuf.Column) *worker {
	inputs := make([]*colbuf.Column, p.input.Len())
	for k, id := range reads {
		inputs[id] = row.Child(k)
	}
	return newWorker(p, inputs)
}

// runRow passes one loaded row through the steps. If a stage drops it, the error is [ErrSkipped].
func (w *worker) runRow() error {
	if err := w.run(1); err != nil {
		return w.explain(err, 0)
	}
	if w.rows == 0 {
		return ErrSkipped
	}
	return nil
}

// compileRow returns the program from input to output, and the slots that have output's types.
func (m *Model) compileRow(input, output *types.Schema) (*program, []int, error) {
	g, err := m.bindAnew(input)
	if err != nil {
		return nil, nil, err
	}
	results, _, err := g.selected(output.Names())
	if err != nil {
		return nil, nil, err
	}
	for i, id := range results {
		wanted := colbuf.ReadAs(g.slots[id].field.Type, output.Field(i).Type)
		results[i], err = g.widen(id, wanted, &step{position: len(g.stages), stage: m})
		if err != nil {
			return nil, nil, fmt.Errorf("the output struct: %w", err)
		}
	}
	p, err := g.compile(results, func(s *step) bool { return s.mayDrop })
	return p, results, err
}

// rowInput returns the schema of the usable fields of a struct, and for each other why it is not.
func rowInput(goType reflect.Type, model *Model) (_ *types.Schema, unusable map[string]error, _ error) {
	if goType.Kind() != reflect.Struct {
		return nil, nil, fmt.Errorf("a row must be a struct with a field for each column, not %s", goType)
	}
	isFormat1 := slices.ContainsFunc(model.stages, func(stage Stage) bool { return stage != nil && stage.Params().Format1() })
	var fields []types.Field
	unusable = map[string]error{}
	for _, member := range rowMembers(goType, model.inputs) {
		t, err := memberType(member, model.inputs)
		if err == nil && !isFormat1 && member.ColumnType == "" {
			err = gostruct.CheckWhole(member.Type)
		}
		if err != nil {
			unusable[member.Name] = err
		} else {
			fields = append(fields, types.Field{Name: member.Name, Type: t})
		}
	}
	input, err := types.NewSchema(fields...)
	return input, unusable, err
}

// rowMembers returns the columns of a struct. Those of format 1 serve a model that needs one of them.
func rowMembers(goType reflect.Type, fitted *types.Schema) []gostruct.Field {
	members, former := gostruct.Fields(goType), gostruct.Format1Fields(goType)
	for i := 0; fitted != nil && i < fitted.Len(); i++ {
		then := fitted.Field(i)
		isNeeded := func(member gostruct.Field) bool { return member.Name == then.Name }
		if then.Format1 && !slices.ContainsFunc(members, isNeeded) && slices.ContainsFunc(former, isNeeded) {
			return former
		}
	}
	return members
}

// memberType returns the column type of a struct's field. Where the Go type has several, the fit
// decides: a time gives the day or the clock time that it has in its own location, if that was fitted.
func memberType(member gostruct.Field, fitted *types.Schema) (types.DataType, error) {
	if member.Err != nil {
		return nil, member.Err
	}
	if member.ColumnType != "" {
		return types.Parse(member.ColumnType)
	}
	t := types.OfGo(member.Type)
	if fitted == nil {
		return t, t.Err()
	}
	then, ok := fitted.Lookup(member.Name)
	if !ok {
		return t, t.Err()
	}
	if t.Kind() == types.KindTimestamp && (then.Type.Kind() == types.KindDate || types.IsClockTime(then.Type)) {
		return types.Plain(then.Type), nil
	}
	if structural := structuralType(t, then); structural != nil {
		return structural, nil
	}
	return t, t.Err()
}

// explainMissing replaces the error for a missing column by the reason that its field is unusable.
func explainMissing(err error, unusable map[string]error) error {
	if name, ok := names.Unknown(err); ok {
		for field, reason := range unusable {
			if strings.EqualFold(field, name) {
				return fmt.Errorf("column %q: %w", field, reason)
			}
		}
	}
	return err
}

// Apply transforms *in into *result. It reuses the slices in *result, whose memory then belongs to
// the caller alone, and allocates only for strings that stages made, maps and pointers. A row that
// a stage drops gives [ErrSkipped]. After an error, *result means nothing.
func (f *RowFunc[In, Out]) Apply(in *In, result *Out) error {
	if d := f.direct; d != nil && !colbuf.Overlap(in, result) {
		if done := d.Row(colbuf.FieldsOf(in, d.in), colbuf.FieldsOf(result, d.out), false); done {
			return nil
		}
	}
	return f.applyByColumns(in, result)
}

func (f *RowFunc[In, Out]) applyByColumns(in *In, result *Out) error {
	w := f.workers.Get().(*rowWorker[In, Out])
	w.in = *in
	if err := f.in.Load(w.input, &w.in); err != nil {
		return fmt.Errorf("column %w", err)
	}
	if err := w.runRow(); err != nil {
		if w.rows == 0 { // the row was dropped, and the worker is sound
			f.workers.Put(w)
		}
		return err
	}
	w.out = *result
	if err := f.out.Read(w.output, 0, &w.out); err != nil {
		return fmt.Errorf("column %w", err)
	}
	*result = w.out
	f.workers.Put(w)
	return nil
}
