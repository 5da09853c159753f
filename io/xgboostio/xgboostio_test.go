package xgboostio_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/io/internal/boostertest"
	"github.com/stagecraft/stagecraft/io/xgboostio"
)

var cases = boostertest.Cases("xgboost")

func options(choices []string) (chosen []xgboostio.Option) {
	for _, choice := range choices {
		chosen = append(chosen, map[string]xgboostio.Option{
			"dense": xgboostio.Dense(), "sparse": xgboostio.Sparse(), "missing 0.1": xgboostio.Missing(0.1),
			"best": xgboostio.BestIteration(), "all": xgboostio.AllIterations(), "codes": xgboostio.CategoryCodes(),
		}[choice])
	}
	return chosen
}

func TestRecordedCases(t *testing.T) {
	refusals := map[string]string{"refused gblinear": `the booster is "gblinear"`, "refused labels": "multi-label", "refused text": "not ASCII"}
	for _, c := range cases {
		t.Run(c.Version+"/"+c.Name, func(t *testing.T) {
			stage, err := xgboostio.Read(bytes.NewReader(c.Model()), options(c.Choices)...)
			if reason, ok := refusals[c.Name]; ok {
				check.Error(t, err, reason)
				check.Equal(t, errors.Is(err, errors.ErrUnsupported), true)
				return
			}
			check.OK(t, err)
			// Margins have the same bits. What follows them goes through the C library's expf, which
			// is sometimes one float32 away from the nearest.
			c.Check(t, stage, 0, 0x1p-22)
		})
	}
}

func TestEveryChoiceThatMattersIsRequired(t *testing.T) {
	asks := map[string]error{
		"dense": xgboostio.ErrMissingUnknown, "sparse": xgboostio.ErrMissingUnknown, "missing 0.1": xgboostio.ErrMissingUnknown,
		"best": xgboostio.ErrIterationsUnknown, "all": xgboostio.ErrIterationsUnknown, "codes": xgboostio.ErrCategoriesUnknown,
	}
	for _, c := range cases {
		for i, choice := range c.Choices {
			_, err := xgboostio.Read(bytes.NewReader(c.Model()), options(slices.Delete(slices.Clone(c.Choices), i, i+1))...)
			if !errors.Is(err, asks[choice]) && !strings.HasPrefix(c.Name, "refused") {
				t.Errorf("%s/%s without %s: got %v, want %v", c.Version, c.Name, choice, err, asks[choice])
			}
		}
	}
}

func TestACategoryThatTrainingLackedIsAnError(t *testing.T) {
	stage := check.Must(xgboostio.Read(bytes.NewReader(boostertest.Named(cases, "labels").Model()), xgboostio.Dense()))
	check.Error(t, check.Err(stage.Transform(t.Context(), boostertest.Frame([][]float64{{0, 0, 2}}, false, true))), "slot 2 is 2", "not trained on")
	check.Error(t, check.Err(stage.Transform(t.Context(), boostertest.Frame([][]float64{{0, 0, 1}}, false, false))), "slot 0", "has no labels")
}

func TestLoadTakesAnyNameAndAByteOrderMark(t *testing.T) {
	c := boostertest.Named(cases, "dart")
	path := filepath.Join(t.TempDir(), "model.ubj")
	check.OK(t, os.WriteFile(path, []byte("\ufeff"+strings.ReplaceAll(c.Text, `,"`, ",\r\n \"")), 0o600))
	c.Check(t, check.Must(xgboostio.Load(path, xgboostio.Dense())), 0, 0)
	check.Error(t, check.Err(xgboostio.Load(path)), path, "choose Dense, Sparse or Missing")
}

func TestInconsistentFilesAreRefused(t *testing.T) {
	for _, c := range []struct{ name, old, new, want string }{
		{"dart", `"left_children":[1,3`, `"left_children":[1,1`, "node 1 is reached twice"},
		{"dart", `"left_children":[1,3`, `"left_children":[1,0`, "back to the root"},
		{"dart", `"left_children":[1,3`, `"left_children":[1,99`, "lacks node 99"},
		{"dart", `"left_children":[1,3`, `"left_children":[1`, "an entry for each"},
		{"dart", `"split_indices":[1`, `"split_indices":[4`, "splits on feature 4"},
		{"dart", `"tree_info":[0`, `"tree_info":[1`, "adds to score 1"},
		{"dart", `"num_trees":"5"`, `"num_trees":"6"`, "there are 5 trees"},
		{"dart", `"id":1`, `"id":0`, "out of order"},
		{"dart", `"weight_drop"`, `"weight_lift"`, "weight_lift: unknown field"},
		{"dart", `"num_class":"0"`, `"num_class":"999999999"`, "the limit is 65536"},
		{"dart", `"num_target":"1"`, `"num_target":"x"`, "damaged"},
		{"dart", "reg:squarederror", "reg:novel", `the objective is "reg:novel"`},
		{"dart", `"version":[3`, `"version":[4`, "want 1.7 to 3.x"},
		{"dart", `"attributes":{}`, `"attributes":{"best_iteration":"5"}`, "best iteration is 5"},
		{"dart", `"learner"`, `"other"`, "lacks the version or the booster"},
		{"dart", `{`, "binf", "old binary format"},
		{"targets", `"base_score":"[`, `"base_score":"[1,`, "4 base scores for 3 outputs"},
		{"reg:logistic", `"base_score":"[`, `"base_score":"[-`, "does not suit reg:logistic"},
		{"vector leaves", `"size_leaf_vector":"3"`, `"size_leaf_vector":"2"`, "a value for each output"},
		{"labels", `"offsets":[0,6`, `"offsets":[0,99`, "offsets do not fit"},
		{"labels", `"categories_sizes":[`, `"categories_sizes":[9`, "categories do not fit"},
	} {
		t.Run(c.want, func(t *testing.T) {
			changed := strings.Replace(boostertest.Named(cases, c.name).Text, c.old, c.new, 1)
			check.Error(t, check.Err(xgboostio.Read(strings.NewReader(changed), xgboostio.Dense())), c.want)
		})
	}
}

func TestUBJSONIsLimited(t *testing.T) {
	check.Error(t, check.Err(xgboostio.Read(strings.NewReader(strings.Repeat("{i\x01a", 1000)))), "more than 32 deep")
	check.Error(t, check.Err(xgboostio.Read(strings.NewReader("{i\x01a[$d#l\x7f\xff\xff\xff}"))), "cut short")
}

func TestACutFileIsRefused(t *testing.T) {
	for _, name := range []string{"labels", "labels ubj"} {
		whole := boostertest.Named(cases, name).Model()
		for end := 2; end < len(whole); end += 7 {
			check.Error(t, check.Err(xgboostio.Read(bytes.NewReader(whole[:end]), xgboostio.Dense())), "cut short")
		}
	}
}

func fuzz(f *testing.F, names ...string) {
	for _, c := range cases {
		if slices.Contains(names, c.Name) {
			f.Add(c.Model())
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		stage, err := xgboostio.Read(bytes.NewReader(data), xgboostio.Sparse(), xgboostio.BestIteration(), xgboostio.CategoryCodes())
		if err == nil {
			boostertest.Exercise(t, stage)
		}
	})
}

func FuzzJSON(f *testing.F)   { fuzz(f, "dart", "vector leaves", "labels", "stopped, best") }
func FuzzUBJSON(f *testing.F) { fuzz(f, "multi:softprob ubj", "one category ubj", "labels ubj") }
