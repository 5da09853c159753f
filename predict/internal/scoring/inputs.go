package scoring

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/stagecraft/stagecraft/internal/names"
	"github.com/stagecraft/stagecraft/types"
)

// CheckNames returns an error unless the slots of a column have the names that a model was trained on,
// in that order. A recorded name may be the slot's own, the one from [names.ForTraining], or the
// slot's with underscores for spaces, as LightGBM writes it.
func CheckNames(column types.Field, trained []string) error {
	slots := column.SlotNames()
	safe := names.ForTraining(slots)
	for i, name := range trained {
		if name == safe[i] || name == slots[i] || name == strings.ReplaceAll(slots[i], " ", "_") {
			continue
		}
		advice := "use the feature model that made the training data"
		if at := slices.Index(safe, name); at >= 0 {
			advice = fmt.Sprintf("that is slot %d, so the order differs; train on the slots in their order", at)
		}
		return fmt.Errorf("slot %d of column %q is %q, but the model was trained with %q there: %s",
			i, column.Name, safe[i], name, advice)
	}
	return nil
}

// RefuseNaN returns score for a model that has no answer for a missing value.
func RefuseNaN(score Func) Func {
	return func(dst []float64, x *Batch, w *Workspace) error {
		if slices.ContainsFunc(x.Values, math.IsNaN) {
			return errors.New("a feature is NaN, which this model does not take; fill it first, as with an Imputer")
		}
		return score(dst, x, w)
	}
}

// A Recoding replaces the values of one slot by the codes that its categories had in training.
type Recoding struct {
	Slot         int
	Codes        map[float64]float64
	RefuseUnseen bool // whether any other value but NaN is an error; if not, it becomes NaN
}

// CodesOfValues returns the codes of a slot whose values are themselves the categories.
func CodesOfValues(slot types.Attribute, values []float64) (map[float64]float64, error) {
	codes := map[float64]float64{}
	for code, value := range values {
		if count := slot.Categories(); count > 0 && (value < 0 || value > float64(count)) {
			return nil, fmt.Errorf("it holds the index of one of %d categories, but the model was trained on the value %v", count, value)
		}
		codes[value] = float64(code)
	}
	return codes, nil
}

// CodesOfLabels returns the codes of a slot whose values are indices into its own labels.
func CodesOfLabels(slot types.Attribute, labels []string) (map[float64]float64, error) {
	if len(slot.Labels) == 0 {
		return nil, errors.New("the model was trained on categories of text there, but the slot has no labels; " +
			"assemble it straight from a StringIndexer")
	}
	trained := map[string]float64{}
	for code, label := range labels {
		trained[label] = float64(code)
	}
	codes := map[float64]float64{}
	for index, label := range slot.Labels {
		if code, ok := trained[label]; ok {
			codes[float64(index)] = code
		}
	}
	if len(codes) == 0 {
		return nil, fmt.Errorf("it has none of the labels that the model was trained on, which are %s", names.List(labels))
	}
	return codes, nil
}

// Recoded returns the function that scores a dense copy of each vector, with some slots recoded.
func Recoded(score Func, recodings []Recoding) Func {
	return func(dst []float64, x *Batch, w *Workspace) error {
		size := x.First.Size
		values := w.recoded.Values[:0]
		for row := range x.Rows {
			values = x.Vector(row).AppendDense(values)
		}
		w.recoded.Set(x.Rows, size, nil, values)
		for _, r := range recodings {
			for at := r.Slot; at < len(values); at += size {
				code, seen := r.Codes[values[at]]
				if !seen && r.RefuseUnseen && !math.IsNaN(values[at]) {
					return fmt.Errorf("slot %d is %v, a category that the model was not trained on", r.Slot, values[at])
				}
				if !seen {
					code = math.NaN()
				}
				values[at] = code
			}
		}
		return score(dst, &w.recoded, w)
	}
}
