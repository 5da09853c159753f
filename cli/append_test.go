package cli_test

import (
	"strings"
	"testing"

	"github.com/stagecraft/stagecraft/internal/check"
)

// stump is XGBoost's file of one split: a price below 3 scores -1, and any other, or none, 1.
const stump = `{"version": [3, 4, 2], "learner": {"attributes": {}, "feature_names": NAMES, "feature_types": TYPES,
	"objective": {"name": "binary:logistic"},
	"learner_model_param": {"base_score": "[5E-1]", "num_class": "0", "num_feature": "2", "num_target": "1"},
	"gradient_booster": {"name": "gbtree", "model": {
		"gbtree_model_param": {"num_parallel_tree": "1", "num_trees": "1"}, "iteration_indptr": [0, 1], "tree_info": [0],
		"trees": [{"left_children": [1, -1, -1], "right_children": [2, -1, -1], "split_indices": [0, 0, 0],
			"split_conditions": [3, -1, 1], "default_left": [0, 0, 0], "split_type": [0, 0, 0],
			"tree_param": {"num_nodes": "3", "num_feature": "2", "size_leaf_vector": "1"}}]}}}}`

func inTraining(t *testing.T) {
	t.Chdir(t.TempDir())
	put(t, "train.csv", "unit price,shop,y\n0,0,0\n4,0,1\n")
	put(t, "new.csv", "unit price,shop\n0,0\n4,0\n")
	put(t, "pipeline.json", `{"format": 2, "stages": [
		{"kind": "TargetEncoder", "params": {"inputCol": "shop", "outputCol": "rate", "labelCol": "y"}},
		{"kind": "VectorAssembler", "params": {"inputCols": ["unit price", "rate"], "outputCol": "features"}}]}`)
	succeeds(t, "", "fit pipeline.json train.csv --out-of-fold -o model.json")
}

func putStump(t *testing.T, names, types string) {
	put(t, "booster.json", strings.NewReplacer("NAMES", names, "TYPES", types).Replace(stump))
}

func TestExpandNeverLeaksTheLabelUnasked(t *testing.T) {
	inTraining(t)
	const expand = "transform model.json train.csv --select y,features --expand features -o -"
	failsWith(t, 2, "", expand, "give away their labels", "--out-of-fold")
	check.Equal(t, succeeds(t, "", expand+" --out-of-fold"), "y,unit_price,rate\n0,0.0,1.0\n1,4.0,0.0\n")
	check.Equal(t, succeeds(t, "", expand+" --out-of-fold=false"), "y,unit_price,rate\n0,0.0,0.5\n1,4.0,0.5\n")
	check.Equal(t, succeeds(t, get("train.csv"), "transform model.json - --select rate --out-of-fold -o -"), "rate\n1.0\n0.0\n")
	check.Equal(t, succeeds(t, "", "transform model.json new.csv --select features --expand features -o -"), "unit_price,rate\n0.0,0.5\n4.0,0.5\n")
	failsWith(t, 1, "", "transform model.json new.csv --out-of-fold", `"y"`, "only for the data of the fit")
	failsWith(t, 1, "unit price,shop,y\n0,0,1\n4,0,1\n", "transform model.json - --out-of-fold", "not the rows")
	failsWith(t, 2, "", "transform model.json new.csv --seed 3", "for --out-of-fold")
}

func TestAppendAsksWhatTheFileCannotTell(t *testing.T) {
	inTraining(t)
	const join, named = "append model.json booster.json -o full.json", `["unit_price", "rate"]`
	predictions := func(flags string) string {
		succeeds(t, "", join+flags)
		return succeeds(t, "", "transform full.json new.csv --select prediction -o -")
	}
	putStump(t, named, `["float", "float"]`)
	check.Equal(t, predictions(""), "prediction\n0.0\n1.0\n")
	check.Equal(t, predictions(" --labels no,yes"), "prediction\nno\nyes\n")
	check.Equal(t, predictions(" --missing 0"), "prediction\n1.0\n1.0\n")

	putStump(t, named, `[]`) // as after training on a sparse matrix that was given names
	failsWith(t, 2, "", join, "give --dense, --sparse or --missing")
	check.Equal(t, predictions(" --sparse --labels 3,7 --label-type int64"), "prediction\n7\n7\n")
	check.Equal(t, predictions(" --dense"), "prediction\n0.0\n1.0\n")
	failsWith(t, 2, "", join+" --dense --sparse", "dense")
	failsWith(t, 1, "", join+" --dense --features vector", `"vector"`)

	putStump(t, `["rate", "unit_price"]`, `["float", "float"]`)
	failsWith(t, 1, "", join, "the order differs")
	failsWith(t, 2, "", "append model.json booster.json -o booster.json", "would replace")
	failsWith(t, 1, "", "append model.json model.json -o full.json", "2 stages")
	failsWith(t, 2, "", "append model.json model.json -o full.json --dense", "only for XGBoost")
}
