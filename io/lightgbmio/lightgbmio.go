// Package lightgbmio loads the models that LightGBM 3 and 4 save as text.
//
// The result is a fitted [predict.TreeEnsemble], which [predict.Append] joins to a feature model and
// package modelio saves. What is not supported gives an error that names it and wraps
// [errors.ErrUnsupported].
package lightgbmio

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/stagecraft/stagecraft/internal/display"
	"github.com/stagecraft/stagecraft/io/internal/booster"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/predict"
)

// Load reads a model from a file.
func Load(path string) (*pipeline.Fitted[predict.Ensemble], error) { return booster.Load(path, Read) }

// Read is [Load] from a reader.
func Read(r io.Reader) (*pipeline.Fitted[predict.Ensemble], error) {
	data, err := booster.ReadAll(r)
	if err != nil {
		return nil, err
	}
	saved, err := parse(string(data))
	if err != nil {
		return nil, err
	}
	ensemble, err := saved.ensemble()
	if err != nil {
		return nil, err
	}
	return predict.TreeEnsemble.FromState(ensemble)
}

func (f *file) ensemble() (predict.Ensemble, error) {
	e := predict.Ensemble{Trees: f.trees, TruncateCategories: true}
	header := f.header
	if version := header.values["version"]; version != "v3" && version != "v4" {
		return e, booster.Unsupported("the file's version is %q; want v3 or v4", display.Fit(version, 40))
	}
	e.Features = header.integer("max_feature_idx") + 1
	outputs := header.integer("num_tree_per_iteration")
	names := header.words("feature_names", e.Features)
	if _, ok := header.values["tree_sizes"]; ok {
		header.words("tree_sizes", len(e.Trees))
	}
	if header.err != nil {
		return e, header.err
	}
	if outputs < 1 || outputs > booster.MaxOutputs || len(e.Trees)%outputs != 0 {
		return e, fmt.Errorf("there are %d trees for %d outputs; want as many for each of 1 to %d", len(e.Trees), outputs, booster.MaxOutputs)
	}
	e.Base = make([]float64, outputs)
	for i := range e.Trees {
		e.Trees[i].Output = i % outputs
	}

	var err error
	e.Head, err = objective(header.values["objective"], outputs)
	if err != nil {
		return e, err
	}
	if _, isForest := header.values["average_output"]; isForest {
		e.Divisor = float64(len(e.Trees) / outputs)
	}
	if !areMadeUp(names) {
		e.FeatureNames = names
	}
	e.Codings, err = f.codings()
	return e, err
}

// areMadeUp reports whether names are those that LightGBM gives to features that have none.
func areMadeUp(names []string) bool {
	for i, name := range names {
		if name != "Column_"+strconv.Itoa(i) {
			return false
		}
	}
	return true
}

// objective returns how the scores become predictions, from a line such as "binary sigmoid:0.7".
// A custom objective has no line, and predicts the scores.
func objective(line string, outputs int) (head predict.Head, err error) {
	name, rest, _ := strings.Cut(line, " ")
	switch name {
	case "", "custom", "regression", "regression_l1", "huber", "fair", "quantile", "mape", "lambdarank", "rank_xendcg":
	case "poisson", "gamma", "tweedie":
		head.Link = "exp"
	case "cross_entropy":
		head.Link = "sigmoid"
	case "cross_entropy_lambda":
		head.Link = "softplus"
	case "binary":
		head = predict.Head{Classes: 2, Link: "sigmoid", Decision: "probability"}
	case "multiclass":
		head = predict.Head{Classes: outputs, Link: "softmax", Decision: "probability"}
	case "multiclassova":
		head = predict.Head{Classes: outputs, Link: "sigmoid", Decision: "probability"}
	default:
		return head, booster.Unsupported("the objective is %q", display.Fit(name, 40))
	}
	for setting := range strings.FieldsSeq(rest) {
		key, value, _ := strings.Cut(setting, ":")
		switch {
		case key == "sqrt" && head.Link == "":
			head.Link = "signedSquare"
		case key == "sigmoid" && slices.Contains([]string{"binary", "multiclassova"}, name):
			head.Scale, err = strconv.ParseFloat(value, 64)
			if err != nil || !(head.Scale > 0) {
				return head, fmt.Errorf("the objective's sigmoid is %q; want a number above 0", display.Fit(value, 40))
			}
		case key == "num_class" && value == strconv.Itoa(outputs):
		default:
			return head, booster.Unsupported("the objective %s has the setting %q", name, display.Fit(setting, 40))
		}
	}
	return head, nil
}
