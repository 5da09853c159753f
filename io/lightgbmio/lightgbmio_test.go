package lightgbmio_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/io/internal/boostertest"
	"github.com/stagecraft/stagecraft/io/lightgbmio"
)

const tolerance = 1e-12

var cases = boostertest.Cases("lightgbm")

func TestRecordedCases(t *testing.T) {
	for _, c := range cases {
		t.Run(c.Version+"/"+c.Name, func(t *testing.T) {
			stage, err := lightgbmio.Read(strings.NewReader(c.Text))
			if c.Name == "refused ordered" {
				check.Error(t, err, "which column has which categories")
				check.Equal(t, errors.Is(err, errors.ErrUnsupported), true)
				return
			}
			check.OK(t, err)
			c.Check(t, stage, tolerance, tolerance)
		})
	}
}

func TestOnlyRealNamesAreRecorded(t *testing.T) {
	names := func(name string) []string {
		return check.Must(lightgbmio.Read(strings.NewReader(boostertest.Named(cases, name).Text))).State().FeatureNames
	}
	check.Equal(t, names("labels"), []string{"town", "size", "floor"})
	check.Equal(t, names("regression"), nil)
}

func TestLoadTakesAFileFromWindows(t *testing.T) {
	c := boostertest.Named(cases, "labels")
	path := filepath.Join(t.TempDir(), "model.txt")
	check.OK(t, os.WriteFile(path, []byte("\ufeff"+strings.ReplaceAll(c.Text, "\n", "\r\n")), 0o600))
	c.Check(t, check.Must(lightgbmio.Load(path)), tolerance, tolerance)
}

func TestInconsistentFilesAreRefused(t *testing.T) {
	for _, c := range []struct{ name, old, new, want string }{
		{"labels", "left_child=3 4", "left_child=3 1", "node 1 is reached twice"},
		{"labels", "left_child=3 4", "left_child=3 0", "back to the root"},
		{"labels", "left_child=3 4", "left_child=3 5", "out of range"},
		{"labels", "left_child=3 4", "left_child=3 -99", "lacks node 103"},
		{"labels", "left_child=3 4", "left_child=3 x", `left_child has "x"`},
		{"labels", "num_leaves=6", "num_leaves=2000000000", "leaf_value has 6 values, want 2000000000"},
		{"labels", "split_feature=2", "split_feature=3", "splits on feature 3"},
		{"labels", "cat_boundaries=0 1", "cat_boundaries=0 7", "categories do not fit"},
		{"labels", "threshold=0 1", "threshold=0 2", "categories do not fit"},
		{"labels", "tree_sizes=", "tree_sizes=1 ", "tree_sizes has 4 values, want 3"},
		{"labels", "num_tree_per_iteration=1", "num_tree_per_iteration=2", "3 trees for 2 outputs"},
		{"labels", "version=v4", "version=v5", `version is "v5"`},
		{"labels", "objective=regression", "objective=novel", `the objective is "novel"`},
		{"labels", "objective=regression", "objective=regression cube", `the setting "cube"`},
		{"labels", "[categorical_feature: 0,2]", "[categorical_feature: 0,3]", "coding of feature 3"},
		{"labels", "tree\n", "{", "not the text"},
		{"binary", "sigmoid:1", "sigmoid:0", "want a number above 0"},
		{"linear", "num_features=0", "num_features=1", "leaf_features has 0 values, want 1"},
	} {
		t.Run(c.want, func(t *testing.T) {
			changed := strings.Replace(boostertest.Named(cases, c.name).Text, c.old, c.new, 1)
			check.Error(t, check.Err(lightgbmio.Read(strings.NewReader(changed))), c.want)
		})
	}
}

func TestACutFileIsRefused(t *testing.T) {
	whole := strings.TrimSpace(boostertest.Named(cases, "labels").Text)
	for end := len("tree\nv"); end < len(whole); end++ {
		// LightGBM's own program ends its files there, so that cut cannot be seen.
		if !strings.HasSuffix(strings.TrimSpace(whole[:end]), "end of parameters") {
			check.Error(t, check.Err(lightgbmio.Read(strings.NewReader(whole[:end]))), "cut short")
		}
	}
}

func FuzzText(f *testing.F) {
	for _, name := range []string{"multiclassova", "linear", "labels", "zero is missing", "forest"} {
		// Most of a file is parameters that are not read, where mutations would be wasted.
		model, rest, _ := strings.Cut(boostertest.Named(cases, name).Text, "end of trees")
		_, last, _ := strings.Cut(rest, "end of parameters")
		f.Add(model + "end of trees\n[categorical_feature: 0,2]\nend of parameters" + last)
	}
	f.Fuzz(func(t *testing.T, text string) {
		stage, err := lightgbmio.Read(strings.NewReader(text))
		if err == nil {
			boostertest.Exercise(t, stage)
		}
	})
}
