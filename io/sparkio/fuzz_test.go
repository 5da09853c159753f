package sparkio_test

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"io"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/io/sparkio"
	"github.com/stagecraft/stagecraft/pipeline"
)

// A fuzzTarget is one file of a model, and rows that the model takes.
type fuzzTarget struct {
	model folder
	file  string
	rows  *frame.Frame
}

// parityCases returns the files of each of the project's Spark cases.
func parityCases() map[string]folder {
	file := check.Must(os.Open("../../testdata/spark/cases.tar.gz"))
	defer file.Close()
	cases, entries := map[string]folder{}, tar.NewReader(check.Must(gzip.NewReader(file)))
	for entry, err := entries.Next(); !errors.Is(err, io.EOF); entry, err = entries.Next() {
		name, inner, _ := strings.Cut(check.Must(entry, err).Name, "/")
		if cases[name] == nil {
			cases[name] = folder{}
		}
		cases[name][inner] = &fstest.MapFile{Data: check.Must(io.ReadAll(entries))}
	}
	return cases
}

// fuzzTargets returns each sort of file once for each class of stage.
func fuzzTargets() (targets []fuzzTarget) {
	seen, class := map[string]bool{}, regexp.MustCompile(`/\d+_([^_/]+)_[^/]*/[^/]+$`)
	add := func(model folder, rows *frame.Frame) {
		for _, file := range slices.Sorted(maps.Keys(model)) {
			sort := path.Base(path.Dir(file))
			if match := class.FindStringSubmatch(path.Dir(file)); match != nil {
				sort += match[1]
			}
			if !seen[sort] && strings.HasPrefix(path.Base(file), "part-") {
				seen[sort] = true
				targets = append(targets, fuzzTarget{model, file, rows})
			}
		}
	}
	for _, name := range []string{"perceptron", "formula", "custom"} {
		add(copyOf(archive(), name+"/model"), readTable(archive(), "rows"))
	}
	cases := parityCases()
	for _, name := range slices.Sorted(maps.Keys(cases)) {
		if files := cases[name]; files["expected.jsonl"] != nil {
			add(copyOf(files.fs(), "model"), readTable(files.fs(), "input.parquet"))
		}
	}
	return targets
}

// FuzzLoad replaces one file of a model. A table is given as JSON, so that most changes to it get
// past the Parquet reader. Whatever loads must then score, or fail, without a panic.
func FuzzLoad(f *testing.F) {
	targets := fuzzTargets()
	for i, target := range targets {
		f.Add(uint(i), target.model.text(target.file))
	}
	f.Fuzz(func(t *testing.T, which uint, text string) {
		target := targets[which%uint(len(targets))]
		changed := maps.Clone(target.model)
		if changed.setText(target.file, text) != nil {
			return
		}
		model, err := sparkio.LoadFS(changed.fs(), ".", supplied...)
		if err == nil {
			_, err = model.Transform(t.Context(), target.rows)
		}
		if panicked, ok := errors.AsType[*pipeline.PanicError](err); ok {
			t.Fatalf("%v\n%s", err, panicked.Stack)
		}
	})
}
