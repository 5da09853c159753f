// Package feature has Spark ML's feature stages, with Spark's answers, and everyday functions that
// Spark ML lacks. Importing it registers them all, the stock stages under Spark's class names.
//
// Each stage is a ready value, to be copied with settings:
//
//	feature.StandardScaler.WithInputCol("raw").WithOutputCol("scaled").With(feature.WithMean.To(true))
//
// A file here declares a stage: its name, doc, params, state and Bind. The kernels and accumulators
// that do the work are in the packages text, category, vector and scalar under internal.
package feature

import (
	"fmt"

	"github.com/stagecraft/stagecraft/feature/internal/kernel"
	"github.com/stagecraft/stagecraft/params"
)

// HandleInvalid says what a stage does with a value that it has no answer for: fail, drop the row,
// or keep it in a way that the stage documents.
var HandleInvalid = handleInvalid("an invalid value", kernel.Fail, kernel.Skip, kernel.Keep)

// handleInvalid declares HandleInvalid for one stage.
func handleInvalid(what string, choices ...string) params.Param[string] {
	return params.New("handleInvalid", "what to do with "+what, kernel.Fail, params.OneOf(choices...))
}

// ErrNoRows is wrapped by the error of a fit that met no usable row.
var ErrNoRows = kernel.ErrNoRows

// oneColumn declares a stage that maps one column to another, and then its own params.
func oneColumn(own ...params.Decl) []params.Decl {
	return append([]params.Decl{params.InputCol, params.OutputCol}, own...)
}

// oneOrManyColumns declares a stage that maps each of one or several columns, and then its own params.
func oneOrManyColumns(own ...params.Decl) []params.Decl {
	return append([]params.Decl{
		params.InputCol.Optional(), params.OutputCol, params.InputCols.Optional(), params.OutputCols.Optional(),
	}, own...)
}

// columnPairs returns the columns of a stage declared by oneOrManyColumns.
func columnPairs(p params.Set) (inputs, outputs []string, err error) {
	input, one := params.InputCol.Lookup(p)
	inputs, many := params.InputCols.Lookup(p)
	outputs = params.OutputCols.Get(p)
	switch {
	case one == many || one && outputs != nil:
		return nil, nil, fmt.Errorf("%w: set either inputCol and outputCol, or inputCols and outputCols", params.ErrInvalid)
	case one:
		return []string{input}, []string{params.OutputCol.Get(p)}, nil
	case len(inputs) != len(outputs):
		return nil, nil, fmt.Errorf("%w: inputCols has %d names and outputCols has %d; want as many",
			params.ErrInvalid, len(inputs), len(outputs))
	}
	return inputs, outputs, nil
}

// fittedPairs is columnPairs for a fitted stage whose state covers the given number of columns.
func fittedPairs(p params.Set, columns int) (inputs, outputs []string, err error) {
	inputs, outputs, err = columnPairs(p)
	if err == nil && len(inputs) != columns {
		err = fmt.Errorf("the stage has %d input columns, but its state is for %d", len(inputs), columns)
	}
	return inputs, outputs, err
}
