package main

import (
	"strings"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/io/csvio"
	"github.com/stagecraft/stagecraft/io/parquetio"
	"github.com/stagecraft/stagecraft/see"
)

// descriptions lists the files that time_describe.py makes. In tabular every column is counted
// exactly; in scalars most have too many distinct values, and in labels the one column of text has.
func descriptions() (all []workload) {
	for _, table := range []string{"tabular", "scalars", "labels"} {
		all = append(all, workload{Name: "describe-" + table + ".csv"}, workload{Name: "describe-" + table + ".parquet"})
	}
	return grouped("describe", all...)
}

func (w workload) isDescription() bool { return w.group == "describe" }

// measureDescription times the library and the command, from the opening of the file on.
func (r *run) measureDescription(w workload) {
	path := r.path(w.Name)
	open := func() (frame.Source, error) { return parquetio.Open(ctx, path) }
	if strings.HasSuffix(path, ".csv") {
		open = func() (frame.Source, error) { return csvio.Open(ctx, path) }
	}
	describe := func() *see.Description { return must(see.Describe(ctx, must(open()))) }
	description := describe()
	var values, means float64
	for _, c := range description.Columns {
		values += float64(c.Count)
		if c.Type == "double" {
			means += *c.Distribution.Mean
		}
	}
	r.agree(w, []float64{means, values})
	rows := float64(description.Rows)
	r.add(w.group, w.Name, median(func() { describe() })/rows)
	r.record(w.Name, viaCommand, median(func() { command("describe", path) })/rows)
	r.others["memory of "+w.Name] = figure(peakMegabytes("describe", path), " MB")
}
