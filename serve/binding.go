package serve

import (
	"slices"
	"sync"

	"github.com/stagecraft/stagecraft/internal/cell"
	"github.com/stagecraft/stagecraft/internal/jsoncol"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// These bound what requests can make a layout remember or survey.
const (
	maxBindings     = 256
	maxSignature    = 64 << 10
	maxSurveyedKeys = 2000 // at all depths, besides the model's own
)

// A binding is the model bound to the rows of one schema.
type binding struct {
	plan  *pipeline.RowPlan
	lanes sync.Pool
}

func (l *layout) bind(fields []types.Field) (*binding, error) {
	schema, err := types.NewSchema(fields...)
	if err != nil {
		return nil, err
	}
	plan, err := l.model.PlanRows(schema, pipeline.Select(l.outputs...))
	return &binding{plan: plan}, err
}

func (b *binding) reads(name string) bool {
	field, ok := b.plan.Input.Lookup(name)
	return ok && field.Name == name
}

// bindingFor returns the binding for the object that text starts with, as if that were a file of
// one row: it has the optional inputs that the object has, and the open ones in its values' types.
func (l *layout) bindingFor(text []byte) (*binding, error) {
	fields, err := l.survey(text)
	if err != nil {
		return nil, err
	}
	var signature []byte
	for _, field := range fields {
		signature = append(signature, field.Name...)
		signature = append(signature, 0)
		signature = append(signature, field.Type.String()...)
		signature = append(signature, field.Notation.Zone...)
		signature = append(signature, 0)
	}
	l.mutex.RLock()
	b := l.bindings[string(signature)]
	l.mutex.RUnlock()
	if b != nil {
		return b, nil
	}

	b, err = l.bind(fields)
	if err != nil || len(signature) > maxSignature {
		return b, err
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if len(l.bindings) == maxBindings {
		clear(l.bindings)
	}
	l.bindings[string(signature)] = b
	return b, nil
}

func (l *layout) survey(text []byte) ([]types.Field, error) {
	keysWhere := func(holds func(*input) bool) func(string) bool {
		return func(key string) bool {
			k, ok := l.index.Exact(key)
			return ok && l.inputs[k].role != unread && holds(&l.inputs[k])
		}
	}
	survey := jsoncol.Survey{
		MaxFields: len(l.inputs) + maxSurveyedKeys,
		Listed:    keysWhere(func(*input) bool { return true }),
		Wanted:    keysWhere((*input).isOpen),
		Spelled:   keysWhere((*input).holdsTimestamps),
	}
	if err := survey.Observe(&jsoncol.Scanner{Text: text}, 0); err != nil {
		return nil, err
	}
	places := slices.Repeat([]int{-1}, len(l.inputs))
	for place, key := range survey.Keys() {
		if k, ok := l.index.Exact(key); ok {
			places[k] = place
		}
	}

	fields := make([]types.Field, 0, len(l.inputs))
	for k, place := range places {
		in := &l.inputs[k]
		if in.role == unread || in.role == optional && place < 0 {
			continue
		}
		guess, zone := nullType, ""
		if place >= 0 && in.Type == nil {
			var err error
			guess, _, err = survey.Type(place)
			if err != nil {
				return nil, &jsoncol.FieldError{Name: in.Name, Err: err}
			}
			if survey.HasNonFinite(place) && !types.String.Equal(in.want.Required) {
				guess = types.Double // in a file, the other rows would show that "NaN" is a number
			}
		}
		if place >= 0 && in.holdsTimestamps() {
			zone = survey.Strings(place).Zone()
		}
		fields = append(fields, in.field(in.widened(guess), zone))
	}
	return fields, nil
}

func (in *input) holdsTimestamps() bool {
	t := in.Type
	if t == nil {
		t = in.want.Required
	}
	return t != nil && t.Kind() == types.KindTimestamp
}

// widened returns the type that stages would widen a null or a whole number to anyway. Rows that
// differ only in those then share a binding.
func (in *input) widened(guess types.DataType) types.DataType {
	required := in.want.Required
	switch {
	case required == nil || in.whole != nil || cell.Readable(required) == nil:
		return guess
	case guess.Kind() == types.KindNull, guess.Kind() == types.KindInt64 && required.Equal(types.Double):
		return cell.Readable(required)
	}
	return guess
}
