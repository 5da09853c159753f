package unary

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/fuse"
	"github.com/stagecraft/stagecraft/internal/gostruct"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// Bind implements [pipeline.Transformer]. It takes its params from b, so another stage's Bind can
// end in it.
func (u *UnaryTransformer[I, O]) Bind(b *pipeline.Binder) (pipeline.Kernel, error) {
	return u.BindAs(b, types.Field{})
}

// BindAs is Bind for a stage that knows more of its output: the attributes of known, such as a
// vector's size, go to the output column.
func (u *UnaryTransformer[I, O]) BindAs(b *pipeline.Binder, known types.Field) (pipeline.Kernel, error) {
	d, err := u.resolve(b.Params())
	if err != nil {
		return nil, err
	}
	return eachInput[I](b, func(b *pipeline.Binder) (pipeline.Kernel, error) { return d.bindOne(b, known) })
}

// eachInput calls bind for each I that the stage reads: a struct of several columns is one.
func eachInput[I any](b *pipeline.Binder, bind pipeline.BindFunc) (pipeline.Kernel, error) {
	if takesFields[I](b.Params()) {
		return bind(b)
	}
	return b.EachColumn(bind)
}

// typeOf returns the column type of T for a stage with these params.
func typeOf[T any](p params.Set) types.DataType {
	if p.Format1() {
		return colbuf.Format1Type(reflect.TypeFor[T]())
	}
	return types.Of[T]()
}

// outputType is [typeOf] for the declared output.
func (d definition[I, O]) outputType(p params.Set) types.DataType {
	if p.Format1() && d.output.Equal(types.Of[O]()) && !types.IsClockTime(d.output) {
		return typeOf[O](p)
	}
	return d.output
}

func takesFields[I any](p params.Set) bool {
	return reflect.TypeFor[I]().Kind() == reflect.Struct && typeOf[I](p).Kind() == types.KindStruct
}

// inputFields returns the columns that make one I, and whether they are its fields.
func inputFields[I any](p params.Set) (fields []types.Field, areFields bool, err error) {
	name, single := params.InputCol.Lookup(p)
	names, several := params.InputCols.Lookup(p)
	switch {
	case single && several:
		return nil, false, errors.New("both inputCol and inputCols are set; set one")
	case !takesFields[I](p) || single:
		return []types.Field{{Name: name, Type: typeOf[I](p)}}, false, nil
	}
	fields = slices.Clone(typeOf[I](p).Children())
	if several && len(names) != len(fields) {
		return nil, false, fmt.Errorf("inputCols names %d columns, but the function takes a struct of %d fields", len(names), len(fields))
	}
	for i, name := range names {
		fields[i].Name = name
	}
	return fields, true, nil
}

// A binding is a function with its columns settled. Its run method is the kernel.
type binding[I, O any] struct {
	loop     loop[I, O]
	inputs   *zipper        // nil unless each input column is a field of I
	outputs  types.DataType // nil unless each output column is a field of O
	slots    int            // the size of the vectors that it must give, or 0
	skipsBad bool
}

// bindOne binds the function to the columns of one I.
func (d definition[I, O]) bindOne(b *pipeline.Binder, result types.Field) (pipeline.Kernel, error) {
	p := b.Params()
	inputs, areFields, err := inputFields[I](p)
	if err != nil {
		return nil, err
	}
	handleInvalid := params.HandleInvalid.Get(p)
	if p.Format1() && !d.isConfigured {
		handleInvalid = "error"
	}
	k := &binding[I, O]{slots: len(d.slots), skipsBad: handleInvalid == "skip"}
	isTolerant := k.skipsBad || handleInvalid == "keep"
	k.loop, err = d.newLoop(p, isTolerant)
	if err != nil {
		return nil, err
	}
	result.Type = d.outputType(p)
	if d.slots != nil {
		if result.Type.Kind() != types.KindVector {
			return nil, fmt.Errorf("WithSlotNames needs a function that returns a types.Vector, not %s", result.Type)
		}
		result.Size = len(d.slots)
		result.Slots = func(i int) types.Attribute { return types.Attribute{Name: d.slots[i]} }
	}
	if areFields {
		k.inputs = newZipper[I](typeOf[I](p))
	} else if d.slots == nil {
		k.loop = liftToElements(b, k.loop, &inputs[0], &result)
	}
	for _, input := range inputs {
		field := b.Input(input.Name, input.Type)
		if d.check == nil || b.TypeOf(input.Name) == nil {
			continue
		}
		if err := d.check(field); err != nil {
			return nil, fmt.Errorf("%w: column %q is %s: %w", pipeline.ErrType, field.Name, field.Type, err)
		}
	}
	if k.skipsBad {
		b.MayDrop()
	}
	kernel := pipeline.Kernel(k.run)
	fuse.Attach(b, kernel, d.rule) // a rule applies to no array or vector
	return kernel, k.declareOutputs(b, result)
}

func (d definition[I, O]) newLoop(p params.Set, isTolerant bool) (loop[I, O], error) {
	c, err := newCodecs[I, O](typeOf[I](p), d.outputType(p), isTolerant)
	if err != nil {
		return nil, err
	}
	if err := gostruct.CheckWhole(reflect.TypeFor[O]()); err != nil && !p.Format1() {
		return nil, fmt.Errorf("its result: %w", err)
	}
	return d.loop(c)
}

// declareOutputs declares result as one column or, with outputCols, as one for each of its fields.
func (k *binding[I, O]) declareOutputs(b *pipeline.Binder, result types.Field) error {
	names, several := params.OutputCols.Lookup(b.Params())
	fields := result.Type.Children()
	switch isStruct := result.Type.Kind() == types.KindStruct; {
	case !several:
		result.Name = params.OutputCol.Get(b.Params())
	case isStruct && len(names) == len(fields):
		k.outputs = result.Type
		for i, name := range names {
			b.Output(types.Field{Name: name, Type: fields[i].Type})
		}
		return nil
	case len(names) == 1:
		result.Name = names[0]
	default:
		return fmt.Errorf("%w: outputCols names %d columns, but the function returns %s", params.ErrInvalid, len(names), result.Type)
	}
	b.Output(result)
	return nil
}

func (k *binding[I, O]) run(c *pipeline.Chunk) error {
	s := pipeline.Scratch[scratch[I, O]](c)
	in, out := colbuf.Of(c.In[0]), colbuf.Of(c.Out[0])
	if k.inputs != nil {
		in = k.inputs.zip(&s.inputs, colbuf.All(c.In))
	}
	if k.outputs != nil {
		if s.outputs == nil {
			s.outputs = colbuf.New(k.outputs)
		}
		out = s.outputs
		out.Zip(colbuf.All(c.Out))
	}
	s.failed = s.failed[:0]
	if err := k.loop(s, out, in); err != nil {
		return err
	}
	if k.skipsBad {
		for _, row := range s.failed {
			c.Drop(row)
		}
	}
	if k.slots > 0 {
		return checkSizes(out, k.slots)
	}
	return nil
}

func checkSizes(vectors *colbuf.Column, slots int) error {
	for row := range vectors.Len() {
		if size, _, _ := vectors.VectorParts(row); size != slots && !vectors.IsNull(row) {
			return fmt.Errorf("it gave a vector of size %d, but names %d slots", size, slots)
		}
	}
	return nil
}

// A zipper shows several columns as one column of structs, whose row is null if a field is null
// that cannot hold a null.
type zipper struct {
	t        types.DataType
	required []int
}

// newZipper returns the zipper for the Go struct T, whose codec for t has been made.
func newZipper[T any](t types.DataType) *zipper {
	z := &zipper{t: t}
	members, _ := colbuf.Members(reflect.TypeFor[T](), t) // the codec has found them
	for i, member := range members {
		if len(member.Through) == 0 && !colbuf.HoldsNull(member.Type, t.Children()[i].Type) {
			z.required = append(z.required, i)
		}
	}
	return z
}

// zip returns *view, which it makes if it is nil, as the struct of columns.
func (z *zipper) zip(view **colbuf.Column, columns []*colbuf.Column) *colbuf.Column {
	if *view == nil {
		*view = colbuf.New(z.t)
	}
	(*view).Zip(columns)
	for _, i := range z.required {
		(*view).CopyNulls(columns[i])
	}
	return *view
}
