package serve

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/stagecraft/stagecraft/internal/cell"
	"github.com/stagecraft/stagecraft/internal/names"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

var nullType = types.FromArrow(arrow.Null)

// A layout is the keys that a model knows, and how each is read for the chosen outputs.
type layout struct {
	model   *pipeline.Model
	outputs []string
	inputs  []input
	index   names.Index // of inputs
	needed  *types.Schema

	usual   *binding // for a row without optional keys, with a type assumed for each open input
	hasOpen bool     // a needed input is open, so every row is surveyed

	mutex    sync.RWMutex
	bindings map[string]*binding // for surveyed rows, by what the survey found
}

// An input is a column that the model knows.
type input struct {
	types.Field // Type is nil if a row's own value gives it
	role        role
	want        pipeline.Want
	whole       types.DataType // the fitted type of whole numbers that may have fractions, and are an output
}

type role int

const (
	unread role = iota
	needed
	// An optional input is read only if a row has its key. The outputs do not depend on it, but a
	// stage may drop or refuse the row for it, as it does in a file that has the column.
	optional
)

func newLayout(model *pipeline.Model, outputs []string) (*layout, error) {
	l := &layout{model: model, outputs: slices.Clone(outputs), bindings: map[string]*binding{}}
	reads, written, err := model.Needs(outputs...)
	if err != nil {
		return nil, err
	}
	if len(outputs) == 0 {
		l.outputs = written
	}
	if len(l.outputs) == 0 {
		return nil, errors.New("the model writes no column")
	}
	l.findInputs(reads)
	var passed []int
	for _, name := range outputs {
		if !slices.ContainsFunc(written, func(w string) bool { return strings.EqualFold(w, name) }) {
			passed = append(passed, l.index.Matches(name)...)
		}
	}
	for k := range l.inputs {
		l.inputs[k].chooseType(slices.Contains(passed, k))
	}

	l.usual, err = l.bindAssuming(needed)
	if err != nil && model.Inputs() == nil && !errors.Is(err, types.ErrNoColumn) {
		return nil, fmt.Errorf("%w; the model has not recorded its inputs' types, so give them with Model.WithInputs, or fit it on a sample", err)
	}
	if err != nil {
		return nil, err
	}
	if err := l.checkTypesDoNotMatter(); err != nil {
		return nil, err
	}
	l.findOptional()
	return l, l.describeNeeded()
}

// findInputs lists the columns that the fit recorded or stages ask for, and marks the needed ones.
func (l *layout) findInputs(reads []string) {
	add := func(field types.Field) int {
		l.index.Add(field.Name)
		l.inputs = append(l.inputs, input{Field: field})
		return len(l.inputs) - 1
	}
	find := func(name string) *input {
		if matches := l.index.Matches(name); len(matches) > 0 {
			return &l.inputs[matches[0]]
		}
		k := add(types.Field{Name: name})
		return &l.inputs[k]
	}
	if fitted := l.model.Inputs(); fitted != nil {
		for _, field := range fitted.Fields() {
			add(field)
		}
	}
	for _, want := range l.model.Wants() {
		if in := find(want.Name); in.want.Name == "" || in.Name == want.Name {
			in.want = want
		}
	}
	for _, name := range reads {
		find(name).role = needed
	}
}

// chooseType replaces the fitted type by the one that the input is read as.
func (in *input) chooseType(isOutput bool) {
	if isOutput {
		in.role = needed
	}
	if in.Type == nil {
		return
	}
	in.Type = cell.Readable(in.Type)
	switch {
	case in.Type == nil || !in.Type.Kind().IsInteger() || !in.want.AsDoubles:
	case isOutput:
		in.whole = in.Type
		in.Type = nil
	default:
		in.Type = types.Double
		in.Notation = new(*cmp.Or(in.Notation, &types.Notation{}))
		in.Notation.Rounds = true
	}
}

// isOpen reports whether a row's own value has a say in the input's type. Format 1 did not record
// whether times had a zone.
func (in *input) isOpen() bool {
	return in.Type == nil || in.Format1 && in.Type.Kind() == types.KindTimestamp
}

// field returns the input as it is read, given the type and the zone that a row's value suggests.
func (in *input) field(guess types.DataType, zone string) types.Field {
	notation := *cmp.Or(in.Notation, &types.Notation{})
	field := types.Field{Name: in.Name, Type: in.Type, Size: in.Size, Slots: in.Slots, Attribute: in.Attribute, Notation: &notation, ExactCase: in.ExactCase}
	isWhole := guess.Kind() == types.KindInt64 || guess.Kind() == types.KindNull
	switch {
	case field.Type != nil:
	case in.whole != nil && isWhole:
		field.Type = in.whole
	case in.whole != nil:
		field.Type = types.Double
	default:
		field.Type = cell.TypeFor(guess, in.want.Required)
	}
	if field.Type.Kind() == types.KindTimestamp {
		field.Type, notation.Zone = cell.Timestamps(field.Type, cmp.Or(zone, notation.Zone))
	}
	return field
}

// bindAssuming binds the inputs in the given roles. Those that have no type, not even one that a
// stage requires, get the first that works.
func (l *layout) bindAssuming(roles ...role) (*binding, error) {
	var firstErr error
	for _, fallback := range []types.DataType{types.Double, types.Int64, types.String} {
		var fields []types.Field
		for _, in := range l.inputs {
			if slices.Contains(roles, in.role) {
				guess := cell.Readable(cmp.Or(in.whole, in.want.Required, fallback))
				fields = append(fields, in.field(cmp.Or(guess, nullType), ""))
			}
		}
		b, err := l.bind(fields)
		if err == nil {
			return b, nil
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return nil, firstErr
}

// findOptional marks the inputs that are not needed, but are read when they are there.
func (l *layout) findOptional() {
	all, err := l.bindAssuming(needed, unread)
	for k, in := range l.inputs {
		if in.role == unread && (err != nil || all.reads(in.Name)) {
			l.inputs[k].role = optional
		}
	}
}

func (l *layout) describeNeeded() (err error) {
	fields := l.usual.plan.Input.Fields()
	for i, field := range fields {
		k, _ := l.index.Exact(field.Name)
		in := &l.inputs[k]
		l.hasOpen = l.hasOpen || in.isOpen()
		if in.Type == nil {
			fields[i].Type = nullType
		}
		if in.whole != nil {
			fields[i].Type = types.Double
		}
	}
	l.needed, err = types.NewSchema(fields...)
	return err
}
