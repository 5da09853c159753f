package feature

import (
	"maps"
	"slices"
	"strings"

	"github.com/stagecraft/stagecraft/feature/internal/scalar"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// RFormula is the last step of a formula that Spark fitted, whose terms are ordinary stages before
// it. It hides their intermediate columns, and names the slots of featuresCol after the data's own.
// If the formula's label is there and labelCol is not, it copies it there as a double.
// It cannot be fitted here.
var RFormula = stock.Register("RFormula", stock.ScoreOnly(rFormulaModel, slices.Concat(
	[]params.Decl{FeaturesCol, LabelCol}, stock.Training[bool]("forceIndexLabel"),
	stock.Training[string]("formula", "handleInvalid", "stringIndexerOrderType"))...))

// RFormulaState is what an [RFormula] has learned.
type RFormulaState struct {
	Label        string            `json:"label"`        // the column on the formula's left
	Intermediate []string          `json:"intermediate"` // the columns to hide
	Renames      map[string]string `json:"renames"`      // parts of slot names, and what they become
}

func rFormulaModel(p params.Set, state RFormulaState) (pipeline.BindFunc, error) {
	var pairs []string
	for _, part := range slices.Sorted(maps.Keys(state.Renames)) {
		pairs = append(pairs, part, state.Renames[part])
	}
	rename := strings.NewReplacer(pairs...)
	return func(b *pipeline.Binder) (pipeline.Kernel, error) {
		for _, name := range state.Intermediate {
			b.Hide(name)
		}
		from := b.Input(FeaturesCol.Get(p), types.VectorType)
		renamed := types.Field{Name: from.Name, Type: types.VectorType, Size: from.Size}
		if from.Slots != nil {
			renamed.Slots = func(i int) types.Attribute {
				slot := from.Slot(i)
				slot.Name = rename.Replace(slot.Name)
				return slot
			}
		}
		b.Overwrite(renamed)
		label := LabelCol.Get(p)
		b.TrainingOnly(label)
		if !b.Has(label) && b.Has(state.Label) {
			if b.Field(state.Label).Type.Kind() == types.KindBool {
				b.Input(state.Label, types.Bool)
			} else {
				b.Input(state.Label, types.Double)
			}
			b.Output(types.Field{Name: label, Type: types.Double})
		}
		return scalar.CopyBoolsAsDoubles, nil
	}, nil
}
