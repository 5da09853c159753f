package serve

import (
	"fmt"
	"slices"

	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// checkTypesDoNotMatter refuses a model without recorded types if a stage treats whole numbers in
// another way than doubles, as Imputer and FeatureHasher may. A request cannot show which of the
// two the training table had. Labels are found by value, so their type does not matter.
func (l *layout) checkTypesDoNotMatter() error {
	for _, want := range pipeline.New(l.model).Wants() {
		k, known := l.index.Exact(want.Name)
		if !known || l.inputs[k].role != needed || want.Labels || l.isRecorded(want.Name) {
			continue
		}
		asWhole, asDouble := l.typesTaken(want.Name, types.Int64), l.typesTaken(want.Name, types.Double)
		if asWhole != nil && asDouble != nil && !slices.Equal(asWhole, asDouble) {
			return fmt.Errorf("%w: the model has not recorded whether column %q had whole numbers, and its answers depend on that; "+
				"record the types by fitting it on a sample of the training table, or with Model.WithInputs", pipeline.ErrType, want.Name)
		}
	}
	return nil
}

// isRecorded reports whether the model has an input's type. One from Spark that holds a fitted model
// has only that model's.
func (l *layout) isRecorded(name string) bool {
	fitted := l.model.Inputs()
	if fitted == nil {
		return false
	}
	_, found := fitted.Lookup(name)
	return found
}

// typesTaken returns the type as which each stage reads the named input, if that has type t. It
// returns nil if the stages refuse that type.
func (l *layout) typesTaken(name string, t types.DataType) (taken []string) {
	assumed, _ := types.NewSchema(types.Field{Name: name, Type: t}) // one valid field cannot fail
	wiring, err := l.model.WithInputs(assumed).Wiring(nil)
	if err != nil {
		return nil
	}
	for _, stage := range wiring {
		for _, w := range append(stage.Parts, stage) {
			for _, field := range w.Inputs {
				if field.Name == name {
					taken = append(taken, field.Type.String())
				}
			}
		}
	}
	return taken
}
