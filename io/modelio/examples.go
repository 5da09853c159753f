package modelio

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/jsoncol"
	"github.com/stagecraft/stagecraft/pipeline"
)

// An example is a value for each of a stage's input columns, and what it made of them.
type example struct {
	In  []jsontext.Value `json:"in"`
	Out []jsontext.Value `json:"out"`
}

// An exemplified stage has inputs that pin its behaviour.
type exemplified interface {
	Examples() (*frame.Frame, pipeline.Stage, error)
}

func recordExamples(stage pipeline.Stage) ([]example, error) {
	source, ok := stage.(exemplified)
	if !ok {
		return nil, nil
	}
	inputs, reader, err := source.Examples()
	if err != nil || inputs.Len() == 0 {
		return nil, err
	}
	examples, err := run(reader, inputs)
	if err != nil {
		return nil, fmt.Errorf("its examples: %w", err)
	}
	return examples, nil
}

func run(stage pipeline.Stage, inputs *frame.Frame) ([]example, error) {
	results, err := pipeline.NewModel(stage).Transform(context.Background(), inputs)
	if failure, ok := errors.AsType[*pipeline.StageError](err); ok && failure.Row > 0 {
		return nil, fmt.Errorf("for %s it fails: %w", failure.Value, failure.Err)
	} else if err != nil {
		return nil, err
	}
	examples := make([]example, results.Len())
	for k, field := range results.Schema().Fields() {
		values := colbuf.New(field.Type)
		for _, batch := range results.Batches() {
			if err := values.AppendArrow(batch.Columns[k], 0, batch.Len); err != nil {
				return nil, err
			}
		}
		for i := range examples {
			side := &examples[i].In
			if k >= inputs.Schema().Len() {
				side = &examples[i].Out
			}
			value, err := jsoncol.Append(nil, values, i)
			if err != nil {
				return nil, err
			}
			*side = append(*side, value)
		}
	}
	return examples, nil
}

// checkExamples runs the saved inputs, which need not be today's examples, through today's stage.
func checkExamples(stage pipeline.Stage, saved []example) error {
	if len(saved) == 0 {
		return nil
	}
	source, ok := stage.(exemplified)
	if !ok {
		return changed("it had examples, and cannot have any now")
	}
	today, reader, err := source.Examples()
	if err != nil {
		return fmt.Errorf("its examples: %w", err)
	}
	inputs, err := savedInputs(today, saved)
	if err != nil {
		return fmt.Errorf("its examples: %w", err)
	}
	now, err := run(reader, inputs)
	if err != nil {
		return changed("%v", err)
	}
	if len(now) != len(saved) {
		return changed("it now drops some of its examples")
	}
	for i, then := range saved {
		if !sameValues(then.Out, now[i].Out) {
			return changed("for %.200s it gave %.200s and now gives %.200s", join(then.In), join(then.Out), join(now[i].Out))
		}
	}
	return nil
}

// savedInputs returns the inputs of the saved examples, with the schema of today's.
func savedInputs(today *frame.Frame, saved []example) (*frame.Frame, error) {
	columns := make([]*colbuf.Column, today.Schema().Len())
	for k := range columns {
		columns[k] = colbuf.New(today.Schema().Field(k).Type)
		for _, e := range saved {
			if len(e.In) != len(columns) {
				return nil, fmt.Errorf("one has %d inputs, want %d", len(e.In), len(columns))
			}
			if err := jsoncol.Decode(jsontext.NewDecoder(bytes.NewReader(e.In[k])), columns[k]); err != nil {
				return nil, err
			}
		}
	}
	batches, err := colbuf.Batches[frame.Batch](today.Schema(), columns...)
	if err != nil {
		return nil, err
	}
	return frame.FromBatches(today.Schema(), batches...)
}

func join(values []jsontext.Value) []byte {
	var joined []byte
	for i, value := range values {
		if i > 0 {
			joined = append(joined, ' ')
		}
		joined = append(joined, value...)
	}
	return joined
}

// sameValues compares JSON token by token. Fractions may differ in their last digits, as the
// results of package math do from one CPU to another; integers may not.
func sameValues(a, b []jsontext.Value) bool {
	const tolerance = 1e-12
	left, right := jsontext.NewDecoder(bytes.NewBuffer(join(a))), jsontext.NewDecoder(bytes.NewBuffer(join(b)))
	for {
		x, leftErr := left.ReadToken()
		y, rightErr := right.ReadToken()
		switch {
		case leftErr != nil || rightErr != nil:
			return errors.Is(leftErr, io.EOF) && errors.Is(rightErr, io.EOF)
		case x.Kind() != y.Kind():
			return false
		case x.String() == y.String():
			continue
		case x.Kind() != jsontext.KindNumber || !bytes.ContainsAny([]byte(x.String()+y.String()), ".eE"):
			return false
		}
		u, _ := x.Float() // a number out of range gives an infinity, which fails below
		v, _ := y.Float()
		if !(math.Abs(u-v) <= tolerance*math.Abs(v)) {
			return false
		}
	}
}
