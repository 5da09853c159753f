package feature

import (
	"fmt"
	"slices"

	"github.com/stagecraft/stagecraft/feature/internal/category"
	"github.com/stagecraft/stagecraft/feature/internal/kernel"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// StringIndexer numbers the distinct labels of a column from 0, in the order of [StringOrderType].
// Labels of equal frequency ascend by code point. Its output carries the labels as attributes.
//
// A number, boolean or date is labelled by its text, as Java writes it. A number finds its label
// whatever its type, so 2 and 2.0 are one label. The fit ignores null and NaN. They are invalid
// afterwards, as is an unseen label, and "keep" gives them all one more index, labelled "__unknown".
//
// Data that lacks one of its columns, such as the label, can still be transformed by selecting
// columns that do not depend on it.
var StringIndexer = stock.Register("StringIndexer", pipeline.NewEstimator(learnStringIndexer, stringIndexerModel,
	oneOrManyColumns(handleInvalid("a null or an unseen label", kernel.Fail, kernel.Skip, kernel.Keep), StringOrderType, indexedLabel)...))

// StringOrderType is the order in which [StringIndexer] numbers labels.
var StringOrderType = params.New("stringOrderType", "the order in which labels are numbered", category.FrequencyDesc,
	params.OneOf(category.FrequencyDesc, category.FrequencyAsc, category.AlphabetDesc, category.AlphabetAsc))

var indexedLabel = params.Required[string]("labelCol", "output that only training needs, and is left out if its input is missing").Optional()

const unknownLabel = "__unknown"

// StringIndexerState is what a [StringIndexer] learns.
type StringIndexerState struct {
	Labels [][]string `json:"labels"` // for each input column, by index
}

func learnStringIndexer(b *pipeline.Binder) (func() *accumulator[*category.LabelCounter, StringIndexerState], error) {
	p := b.Params()
	inputs, outputs, err := columnPairs(p)
	if err != nil {
		return nil, err
	}
	kinds := make([]types.Kind, len(inputs))
	for k, input := range inputs {
		b.PreferLabels(input)
		kinds[k], err = bindLabels(b, input)
		if err != nil {
			return nil, err
		}
		b.Output(indexField(outputs[k], nil))
	}
	order := StringOrderType.Get(p)
	invalid := HandleInvalid.Get(p)
	if invalid == kernel.Skip {
		b.MayDrop()
	}
	empty := func() *category.LabelCounter { return category.NewLabelCounter(kinds) }
	return accumulate(empty, func(seen *category.LabelCounter) (state StringIndexerState, _ error) {
		for k, input := range inputs {
			labels := seen.Labels(k, order)
			if len(labels) == 0 && (seen.Rows() == 0 || invalid != kernel.Keep) {
				return state, fmt.Errorf("column %q: %w", input, ErrNoRows)
			}
			state.Labels = append(state.Labels, labels)
		}
		return state, nil
	}), nil
}

// bindLabels reads a column of labels and returns its kind. Integers that fit arrive as int64,
// and floats as double.
func bindLabels(b *pipeline.Binder, name string) (types.Kind, error) {
	field := b.Field(name)
	switch kind := field.Type.Kind(); {
	case kind == types.KindNull:
		b.Input(name, types.String)
		return types.KindString, nil
	case kind.IsInteger() && kind != types.KindUint64:
		b.Input(name, types.Int64)
		return types.KindInt64, nil
	case kind == types.KindFloat:
		b.Input(name, types.Double)
		return kind, nil
	case kind.IsNumeric() || kind == types.KindString || kind == types.KindBool || kind == types.KindDate:
		b.Input(name, nil)
		return kind, nil
	}
	return 0, fmt.Errorf("%w: column %q is %s, want strings, numbers, booleans or dates; convert it first",
		pipeline.ErrType, field.Name, field.Type)
}

func indexField(name string, labels []string) types.Field {
	return types.Field{Name: name, Type: types.Double, Attribute: types.Attribute{Name: name, Level: types.Nominal, Labels: labels}}
}

func stringIndexerModel(p params.Set, state StringIndexerState) (pipeline.BindFunc, error) {
	inputs, outputs, err := fittedPairs(p, len(state.Labels))
	if err != nil {
		return nil, err
	}
	invalid := HandleInvalid.Get(p)
	tables := make([]*category.LabelTable, len(inputs))
	fields := make([]types.Field, len(inputs))
	for k, labels := range state.Labels {
		table, distinct := category.NewLabelTable(labels)
		if !distinct {
			return nil, fmt.Errorf("the labels of column %q are not distinct", inputs[k])
		}
		if invalid == kernel.Keep {
			labels = append(slices.Clip(labels), unknownLabel)
		}
		tables[k] = table
		fields[k] = indexField(outputs[k], labels)
	}
	return func(b *pipeline.Binder) (pipeline.Kernel, error) {
		var lookups []category.LabelLookup
		for k, input := range inputs {
			if b.Lacks(input, fields[k]) {
				continue
			}
			kind, err := bindLabels(b, input)
			if err != nil {
				return nil, err
			}
			lookup, err := tables[k].Lookup(kind)
			if err != nil {
				return nil, fmt.Errorf("%w: column %q: %w", pipeline.ErrType, input, err)
			}
			lookups = append(lookups, lookup)
			b.Output(fields[k])
			if invalid == kernel.Skip {
				b.MayDrop()
			}
		}
		if label, ok := indexedLabel.Lookup(p); ok {
			b.TrainingOnly(label)
		}
		return stock.Described(b, category.IndexLabels(lookups, invalid), category.LookupRule(lookups, invalid)), nil
	}, nil
}
