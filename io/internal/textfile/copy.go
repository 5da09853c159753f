package textfile

import (
	"context"
	"iter"
	"slices"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/names"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// A Copy is a model's result over a text file of type F. A writer of the same format uses it to copy
// the input's cells as they were typed: their text goes through the model as extra columns, and so
// is dropped with the rows that stages drop.
type Copy[F any] struct {
	File   F
	Input  *types.Schema
	Output *types.Schema
	// From has, for each column of Output, its position in Input, or -1 if a stage writes it.
	From []int
	// Selects is set if the result has only selected columns, or a stage removes or moves some.
	Selects bool

	source  *Source
	model   *pipeline.Model
	options pipeline.Option
}

// CopyOf returns the Copy of src, or nil if that is not a model's result over a file of type F.
func CopyOf[F any](src frame.Source) *Copy[F] {
	result, ok := src.(interface {
		Origin() (*pipeline.Model, frame.Source, []string, pipeline.Option)
	})
	if !ok {
		return nil
	}
	model, input, selection, options := result.Origin()
	source, ok := input.(*Source)
	if !ok {
		return nil
	}
	file, ok := source.File.(F)
	if !ok {
		return nil
	}
	plan, err := model.Plan(source.Fields, pipeline.Select(selection...))
	if err != nil {
		return nil
	}
	keepsInput := plan.Output.Len() >= source.Fields.Len() && slices.Equal(plan.Output.Names()[:source.Fields.Len()], source.Fields.Names())
	c := &Copy[F]{File: file, Input: source.Fields, Output: plan.Output, Selects: len(selection) > 0 || !keepsInput, source: source, model: model, options: options}
	written := map[string]bool{}
	for _, name := range plan.Writes {
		written[name] = true
	}
	for _, name := range plan.Output.Names() {
		position := -1
		if !written[name] {
			position, _ = c.Input.Index(name) // it passes through, so it is there
		}
		c.From = append(c.From, position)
	}
	return c
}

// TextName returns the name of extra column k, which no column of a file has.
func TextName(k int) string { return names.Carried(k) }

// Stream returns the named columns of the result, among which are those of [TextName] up to texts.
// Frames reads the file, and finds extra column k at the position k after the last of Input.
func (c *Copy[F]) Stream(columns []string, texts int, frames FrameReader) (frame.Source, error) {
	fields := slices.Grow(c.Input.Fields(), texts)
	for k := range texts {
		fields = append(fields, types.Field{Name: TextName(k), Type: types.String})
	}
	schema, err := types.NewSchema(fields...)
	if err != nil {
		return nil, err
	}
	source := &Source{Input: c.source.Input, Fields: schema, Frames: frames}
	return c.model.Stream(source, c.options, pipeline.Select(columns...))
}

// A FrameReader parses the columns at these positions of a [Source], whose schema is given.
type FrameReader func(ctx context.Context, schema *types.Schema, positions []int) iter.Seq2[*frame.Frame, error]
