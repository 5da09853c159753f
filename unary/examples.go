package unary

import (
	"slices"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// Examples returns the inputs of [UnaryTransformer.WithExamples], and the stage that reads just
// them. The frame has no rows if there are none.
func (u *UnaryTransformer[I, O]) Examples() (*frame.Frame, pipeline.Stage, error) {
	p := u.Params()
	if _, several := params.InputCols.Lookup(p); several && !takesFields[I](p) {
		p = p.Without(params.InputCols, params.OutputCols).With(params.InputCol.To("in"))
	}
	p = p.With(params.OutputCol.To(p.UID())).Without(params.OutputCols) // so that it replaces no input
	inputs, areFields, err := inputFields[I](p)
	if err != nil {
		return nil, nil, err
	}
	codec, err := colbuf.NewCodec[I](typeOf[I](p))
	if err != nil {
		return nil, nil, err
	}
	values := colbuf.New(typeOf[I](p))
	if err := codec.AppendAll(values, u.examples); err != nil {
		return nil, nil, err
	}
	// A column that feeds two fields takes its values from the first.
	var fields []types.Field
	var columns []*colbuf.Column
	for i, input := range inputs {
		if slices.ContainsFunc(fields, func(f types.Field) bool { return f.Name == input.Name }) {
			continue
		}
		fields = append(fields, input)
		if areFields {
			columns = append(columns, values.Child(i))
		} else {
			columns = append(columns, values)
		}
	}
	schema, err := types.NewSchema(fields...)
	if err != nil {
		return nil, nil, err
	}
	batches, err := colbuf.Batches[frame.Batch](schema, columns...)
	if err != nil {
		return nil, nil, err
	}
	examples, err := frame.FromBatches(schema, batches...)
	return examples, u.WithParams(p), err
}
