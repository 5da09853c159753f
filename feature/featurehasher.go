package feature

import (
	"fmt"
	"slices"

	"github.com/stagecraft/stagecraft/feature/internal/text"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// CategoricalCols is the param of [FeatureHasher].
var CategoricalCols = params.Required[[]string]("categoricalCols", "numeric columns to treat as categories").Optional()

// FeatureHasher hashes several columns into one sparse vector, with the hash of [HashingTF].
// A number is added to the slot of its column's name. Text, a boolean or a number in one of
// categoricalCols adds 1 to the slot of "name=value". Nulls add nothing.
var FeatureHasher = stock.Register("FeatureHasher", pipeline.NewTransformer(bindFeatureHasher,
	params.InputCols, params.OutputCol, NumFeatures, CategoricalCols))

func bindFeatureHasher(b *pipeline.Binder) (pipeline.Kernel, error) {
	p := b.Params()
	size := NumFeatures.Get(p)
	categorical := CategoricalCols.Get(p)
	var numbers, categories []string
	for _, name := range categorical {
		b.PreferLabels(name)
	}
	for _, name := range params.InputCols.Get(p) {
		switch t := b.Field(name).Type; {
		case t.Kind().IsNumeric() && !slices.Contains(categorical, name):
			if !slices.Contains(numbers, name) {
				numbers = append(numbers, name)
			}
		case t.Kind().IsNumeric() || t.Kind() == types.KindString || t.Kind() == types.KindBool || t.Kind() == types.KindNull:
			if categorical == nil || !slices.Contains(categories, name) { // Spark counts a repeat unless the param is set
				categories = append(categories, name)
			}
		default:
			return nil, fmt.Errorf("%w: column %q is %s, want a number, string or boolean; convert it first", pipeline.ErrType, name, t)
		}
	}
	var columns []text.HashedColumn
	for _, name := range numbers {
		b.Input(name, types.Double)
		columns = append(columns, text.HashedNumber(name, size))
	}
	for _, name := range categories {
		b.Input(name, nil)
		columns = append(columns, text.HashedCategory(name))
	}
	b.Output(types.Field{Name: params.OutputCol.Get(p), Type: types.VectorType, Size: size})
	return text.HashColumns(columns, size), nil
}
