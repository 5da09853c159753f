package xgboostio

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"

	"github.com/stagecraft/stagecraft/internal/display"
	"github.com/stagecraft/stagecraft/internal/jsonx"
	"github.com/stagecraft/stagecraft/io/internal/booster"
)

// A file is the part of XGBoost's document that prediction needs.
type file struct {
	Version []int `json:"version"`
	Learner struct {
		Attributes struct {
			BestIteration *int `json:"best_iteration,string"`
		} `json:"attributes"`
		FeatureNames []string     `json:"feature_names"`
		FeatureTypes []string     `json:"feature_types"`
		Booster      savedBooster `json:"gradient_booster"`
		Params       struct {
			BaseScore string `json:"base_score"`
			Classes   int    `json:"num_class,string"`
			Features  int    `json:"num_feature,string"`
			Targets   int    `json:"num_target,string"`
		} `json:"learner_model_param"`
		Objective struct {
			Name string `json:"name"`
		} `json:"objective"`
	} `json:"learner"`
}

// A savedBooster holds the model. In older versions, that of dart holds another booster and the weights.
type savedBooster struct {
	Name    string         `json:"name"`
	Model   jsontext.Value `json:"model"`
	Inner   *savedBooster  `json:"gbtree"`
	Weights []float32      `json:"weight_drop"`
}

// A savedModel and a savedTree list every member that XGBoost writes. An unknown one is refused, as it
// may change the answers: dart's weights once moved into the model under an unchanged name.
type savedModel struct {
	Params struct {
		Parallel int     `json:"num_parallel_tree,string"`
		Trees    int     `json:"num_trees,string"`
		Unused   skipped `json:"size_leaf_vector"`
	} `json:"gbtree_model_param"`
	Trees      []jsontext.Value `json:"trees"` // decoded one at a time, which bounds the memory
	Outputs    []int            `json:"tree_info"`
	Iterations []int            `json:"iteration_indptr"`
	Weights    []float32        `json:"weight_drop"`
	Categories *struct {
		Features []savedCategories `json:"enc"`
		Segments skipped           `json:"feature_segments"`
		Sorted   skipped           `json:"sorted_idx"`
	} `json:"cats"`
}

// A savedCategories is one feature's categories: numbers, or bytes of text with the offsets that part them.
type savedCategories struct {
	Offsets []int     `json:"offsets"`
	Values  []float64 `json:"values"`
	Type    skipped   `json:"type"`
}

type savedTree struct {
	Params struct {
		Nodes     int     `json:"num_nodes,string"`
		LeafWidth int     `json:"size_leaf_vector,string"`
		Deleted   skipped `json:"num_deleted"`
		Features  skipped `json:"num_feature"`
	} `json:"tree_param"`
	ID          int       `json:"id"`
	Left        []int     `json:"left_children"`
	Right       []int     `json:"right_children"`
	Feature     []int     `json:"split_indices"`
	Conditions  []float32 `json:"split_conditions"` // a split's threshold, or a leaf's value
	DefaultLeft []int     `json:"default_left"`
	SplitTypes  []int     `json:"split_type"` // 1 for a split on categories

	Categories    []int `json:"categories"`
	CategoryNodes []int `json:"categories_nodes"`
	CategoryFirst []int `json:"categories_segments"`
	CategoryCount []int `json:"categories_sizes"`

	BaseWeights []float32 `json:"base_weights"`
	LeafWeights []float32 `json:"leaf_weights"`

	Parents  skipped `json:"parents"`
	Gains    skipped `json:"loss_changes"`
	Hessians skipped `json:"sum_hessian"`
}

// A skipped is a member that prediction does not need.
type skipped struct{}

func (*skipped) UnmarshalJSONFrom(d *jsontext.Decoder) error { return d.SkipValue() }

func parse(data []byte) (*file, error) {
	var err error
	switch {
	case len(data) > 1 && data[0] == '{' && integerSizes[data[1]] > 0:
		data, err = ubjsonToJSON(data)
	case bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")):
		data = quoteNonFinite(data)
	default:
		return nil, booster.Unsupported("this is neither JSON nor UBJSON; if it is a pickle or XGBoost's old binary format, " +
			`load it in Python and call save_model("model.ubj")`)
	}
	if err != nil {
		return nil, damaged(err)
	}
	f := new(file)
	if err := json.Unmarshal(data, f); err != nil {
		return nil, damaged(errors.New(display.Fit(err.Error(), 200)))
	}
	if len(f.Version) != 3 || f.Learner.Booster.Name == "" {
		return nil, errors.New("this is not a model that XGBoost's save_model wrote: it lacks the version or the booster")
	}
	if !f.isAtLeast(1, 7) || f.isAtLeast(4, 0) {
		return nil, booster.Unsupported("the file is from XGBoost %d.%d; want 1.7 to 3.x", f.Version[0], f.Version[1])
	}
	return f, nil
}

func damaged(cause error) error { return fmt.Errorf("the file is cut short or damaged: %w", cause) }

func (f *file) isAtLeast(major, minor int) bool {
	return f.Version[0] > major || f.Version[0] == major && f.Version[1] >= minor
}

// model returns the trees, with dart's weights wherever they were saved.
func (b *savedBooster) model() (*savedModel, error) {
	saved := b.Model
	if b.Name == "dart" && b.Inner != nil {
		saved = b.Inner.Model
	} else if b.Name != "gbtree" {
		return nil, booster.Unsupported("the booster is %q; want gbtree or dart", display.Fit(b.Name, 40))
	}
	m := &savedModel{Weights: b.Weights}
	if err := jsonx.Unmarshal(saved, m); err != nil {
		return nil, fmt.Errorf("the model: %w", err)
	}
	count := len(m.Trees)
	if m.Params.Trees != count || len(m.Outputs) != count || len(m.Weights) > 0 && len(m.Weights) != count {
		return nil, fmt.Errorf("there are %d trees, which disagrees with their stated number, outputs or weights", count)
	}
	return m, nil
}

// quoteNonFinite puts quotes around the bare NaN and Infinity that XGBoost writes, which are not JSON.
func quoteNonFinite(data []byte) []byte {
	var out []byte
	copied := 0
	inString := false
	for at := 0; at < len(data); at++ {
		switch c := data[at]; {
		case c == '"':
			inString = !inString
		case c == '\\':
			at++
		case !inString && (c == 'N' || c == 'I'):
			start := at
			if start > copied && data[start-1] == '-' {
				start--
			}
			length := bytes.IndexAny(data[at:], ",]} \t\r\n")
			if length < 0 {
				return data // it is cut short, which the decoder reports
			}
			at += length
			out = fmt.Appendf(out, `%s"%s"`, data[copied:start], data[start:at])
			copied = at
		}
	}
	if out == nil {
		return data
	}
	return append(out, data[copied:]...)
}
