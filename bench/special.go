package main

import (
	"bytes"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/stagecraft/stagecraft/feature"
	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/io/arrowio"
	"github.com/stagecraft/stagecraft/io/csvio"
	"github.com/stagecraft/stagecraft/io/jsonio"
	"github.com/stagecraft/stagecraft/io/modelio"
	"github.com/stagecraft/stagecraft/io/parquetio"
)

// add records a figure of ours that has a line of its own in the report.
func (r *run) add(group, name string, value float64) {
	r.lines = append(r.lines, line{group, name})
	r.record(name, ours, value)
}

// measureExtras takes the figures that only some pipelines have.
func (r *run) measureExtras(w workload) {
	switch df := r.table(w.Table); w.Name {
	case "plus5":
		r.record(w.Name, byHand, handLoop(df, "x", plus5))
	case "split":
		r.record(w.Name, byHand, handLoop(df, "words", split))
	case "tabular":
		r.measurePlainRow(w, df)
	case "tabular-logistic":
		check(jsonio.Write(ctx, r.path("one.jsonl"), df.Head(1)))
		r.add(w.group, "first-prediction", median(func() {
			command("transform", r.path("models", w.Name), r.path("one.jsonl"), "--select", "out")
		}))
	}
}

func (r *run) measureFiles() {
	df := r.table("tabular")
	rows := float64(df.Len())
	for _, f := range []struct {
		name  string
		read  func(path string) (*frame.Frame, error)
		write func(path string) error
	}{
		{"csv", func(p string) (*frame.Frame, error) { return csvio.Read(ctx, p) }, func(p string) error { return csvio.Write(ctx, p, df) }},
		{"jsonl", func(p string) (*frame.Frame, error) { return jsonio.Read(ctx, p) }, func(p string) error { return jsonio.Write(ctx, p, df) }},
		{"parquet", func(p string) (*frame.Frame, error) { return parquetio.Read(ctx, p) }, func(p string) error { return parquetio.Write(ctx, p, df) }},
		{"arrow", func(p string) (*frame.Frame, error) { return arrowio.Read(ctx, p) }, func(p string) error { return arrowio.Write(ctx, p, df) }},
	} {
		in, out := r.path("tabular."+f.name), r.path("out."+f.name)
		read := workload{Name: "read-" + f.name, Tolerance: 1e-9}
		check(f.write(out))
		r.agree(read, digest(columnOf(must(f.read(in)), 0)))
		r.agree(workload{Name: "write-" + f.name, Tolerance: read.Tolerance}, digest(columnOf(must(f.read(out)), 0)))
		r.add("files", read.Name, median(func() { must(f.read(in)) })/rows)
		r.add("files", "write-"+f.name, median(func() { check(f.write(out)) })/rows)
	}

	check(modelio.Save(r.path("model.json"), must(pipelineOf([]stage{scaled(6, "")[0], indexLabels}).Fit(ctx, df))))
	selection := strings.Join(slices.Concat(numbered("n%di", 6), numbered("c%di", 4)), ",")
	convert := func() {
		command("transform", r.path("model.json"), r.path("tabular.csv"), "--select", selection, "-o", r.path("out.parquet"))
	}
	convert()
	r.agree(workload{Name: "file"}, digest(columnOf(must(parquetio.Read(ctx, r.path("out.parquet"))), 9)))
	r.add("files", "file", median(convert)/rows)
	r.others["the command's start"] = figure(median(func() { command("stages") })/1e6, " ms")
	r.measureMemory()
}

// measureMemory takes the command's peak memory on the tabular data, and on ten times as much.
func (r *run) measureMemory() {
	csv := must(os.ReadFile(r.path("tabular.csv")))
	large := r.path("large.csv")
	_, body, _ := bytes.Cut(csv, []byte("\n"))
	file := must(os.Create(large))
	for _, part := range append([][]byte{csv}, slices.Repeat([][]byte{body}, 9)...) {
		must(io.Copy(file, bytes.NewReader(part)))
	}
	check(file.Close())
	check(os.WriteFile(r.path("pipeline.json"), pipelineFile(tabular("out")), 0o600))
	for data, size := range map[string]string{r.path("tabular.csv"): "", large: ", ten times the rows"} {
		fit := peakMegabytes("fit", r.path("pipeline.json"), data, "-o", r.path("model.json"))
		transform := peakMegabytes("transform", r.path("model.json"), data, "-o", r.path("out.parquet"))
		r.others["memory of a streaming fit"+size] = figure(fit, " MB")
		r.others["memory of a streaming transform"+size] = figure(transform, " MB")
	}
	check(os.Remove(large))
	check(os.Remove(r.path("out.parquet")))
}

func (r *run) measureVocabulary() {
	const words = 1 << 18
	df := must(frame.New(frame.Col("words", [][]string{numbered("word%d", words)})))
	model := must(feature.CountVectorizer.WithInputCol("words").Fit(ctx, df))
	path := r.path("model.json")
	r.add("files", "save-vocabulary", median(func() { check(modelio.Save(path, model)) })/words)
	r.agree(workload{Name: "load-vocabulary"}, digest(columnOf(must(must(modelio.Load(path)).Transform(ctx, df)), 1)))
	r.add("files", "load-vocabulary", median(func() { must(modelio.Load(path)) })/words)
}

func (r *run) measureCluster() {
	binary := r.path("cluster-command")
	r.output("go", "build", "-o", binary, "./bench/cluster")
	r.readFigures(r.python("cluster/time_cluster.py", binary, r.data))
	for _, name := range []string{"cluster-split", "cluster-text", "cluster-tabular"} {
		r.lines = append(r.lines, line{"cluster", name})
	}
}
