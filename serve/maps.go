package serve

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/jsoncol"
	"github.com/stagecraft/stagecraft/types"
)

// Score is [Scorer.AppendJSON] for one row of Go values, which are read as their JSON would be.
// A time gives the day or the clock time that it has in its own location, if that was fitted.
// A row that a stage drops gives pipeline.ErrSkipped.
//
// The answer is the caller's to keep. It has nil for null, and otherwise a bool, int64, uint64,
// float64, string, []byte, time.Time, time.Duration or [types.Vector]. An array is a []any, and a
// map or a struct is a map[string]any.
func (s *Scorer) Score(row map[string]any) (map[string]any, error) {
	request, err := s.marshal(row)
	if err != nil {
		return nil, err
	}
	l, err := s.score(&jsoncol.Scanner{Text: request}, nil, 0)
	if err != nil {
		return nil, err
	}
	defer l.release()
	answer := make(map[string]any, len(l.runner.Out))
	for k, out := range l.runner.Out {
		name := l.binding.plan.Output.Field(k).Name
		answer[name], err = valueOf(colbuf.Of(out), 0)
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", name, err)
		}
	}
	return answer, nil
}

// marshalers give the values that plain JSON lacks the form that they have in a file.
var marshalers = json.WithMarshalers(json.JoinMarshalers(
	json.MarshalToFunc(func(e *jsontext.Encoder, v float64) error { return e.WriteToken(jsontext.Float(v)) }),
	json.MarshalToFunc(func(e *jsontext.Encoder, v float32) error { return e.WriteToken(jsontext.Float(float64(v))) }),
	json.MarshalToFunc(func(e *jsontext.Encoder, d time.Duration) error { return e.WriteToken(jsontext.String(d.String())) }),
	json.MarshalFunc(func(v types.Vector) ([]byte, error) {
		if err := v.Check(); err != nil {
			return nil, err
		}
		c := colbuf.New(types.VectorType)
		c.AppendVector(v)
		return jsoncol.Append(nil, c, 0)
	})))

func (s *Scorer) marshal(row map[string]any) (_ []byte, err error) {
	request := append(make([]byte, 0, 32*len(row)), '{')
	for key, value := range row {
		if len(request) > 1 {
			request = append(request, ',')
		}
		request, err = jsontext.AppendQuote(request, key)
		if err != nil {
			return nil, errNotUTF8
		}
		text, err := json.Marshal(s.localTime(key, value), marshalers)
		if err != nil {
			return nil, &jsoncol.FieldError{Name: key, Err: err}
		}
		request = append(append(request, ':'), text...)
	}
	return append(request, '}'), nil
}

// localTime returns the text of a time for a column of dates or clock times, and any other value as it is.
func (s *Scorer) localTime(key string, value any) any {
	t, isTime := value.(time.Time)
	k, isKnown := s.index.Exact(key)
	switch {
	case !isTime || !isKnown || s.inputs[k].Type == nil:
	case s.inputs[k].Type.Kind() == types.KindDate:
		return t.Format(time.DateOnly)
	case types.IsClockTime(s.inputs[k].Type) && !s.inputs[k].Format1:
		return t.Format("2006-01-02T15:04:05.999999999")
	}
	return value
}

// valueOf returns a copy of row i of c.
func valueOf(c *colbuf.Column, i int) (any, error) {
	switch kind := c.Type().Kind(); {
	case c.IsNull(i):
		return nil, nil
	case kind == types.KindBool:
		return c.Bools()[i], nil
	case kind == types.KindUint64:
		return colbuf.At[uint64](c, i), nil
	case kind.IsInteger():
		return colbuf.At[int64](c, i), nil
	case kind == types.KindDouble || kind == types.KindFloat:
		return colbuf.At[float64](c, i), nil
	case kind == types.KindBytes:
		return bytes.Clone(c.Bytes(i)), nil
	case kind == types.KindDate || kind == types.KindTimestamp:
		return c.Time(i), nil
	case kind == types.KindDuration:
		return c.Duration(i)
	case kind == types.KindVector:
		v := c.Vector(i)
		return types.Vector{Size: v.Size, Indices: slices.Clone(v.Indices), Values: slices.Clone(v.Values)}, nil
	case kind == types.KindArray:
		return listOf(c, i)
	case kind == types.KindMap:
		return entriesOf(c, i)
	case kind == types.KindStruct:
		return fieldsOf(c, i)
	}
	return strings.Clone(c.LentText(i)), nil
}

func listOf(c *colbuf.Column, i int) (_ []any, err error) {
	start, end := c.Span(i)
	list := make([]any, end-start)
	for k := range list {
		list[k], err = valueOf(c.Child(0), start+k)
		if err != nil {
			return nil, err
		}
	}
	return list, nil
}

func entriesOf(c *colbuf.Column, i int) (_ map[string]any, err error) {
	start, end := c.Span(i)
	entries := make(map[string]any, end-start)
	for k := start; k < end; k++ {
		key := c.Child(0).AppendFormat(nil, k, math.MaxInt32/2)
		entries[string(key)], err = valueOf(c.Child(1), k)
		if err != nil {
			return nil, err
		}
	}
	return entries, nil
}

func fieldsOf(c *colbuf.Column, i int) (_ map[string]any, err error) {
	fields := map[string]any{}
	for k, field := range c.Type().Children() {
		fields[field.Name], err = valueOf(c.Child(k), i)
		if err != nil {
			return nil, err
		}
	}
	return fields, nil
}
