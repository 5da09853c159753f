package main

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A line is a row of the report's table.
type line struct{ group, name string }

var peers = []string{"spark", "sklearn", "polars", "duckdb", "pandas-udf", "c-api"}

// lead returns how many times faster we are than the fastest of some peers, or 0 if none ran.
func (r *run) lead(name string, among ...string) float64 {
	best := math.Inf(1)
	for _, peer := range among {
		if value, ok := r.figures[name][peer]; ok {
			best = min(best, value)
		}
	}
	if own, ok := r.figures[name][ours]; ok && !math.IsInf(best, 1) {
		return best / own
	}
	return 0
}

// figure spells a value to three digits, or nothing for 0.
func figure(value float64, unit string) string {
	if value == 0 {
		return ""
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 3, 64), 64) // strconv wrote it
	text := strconv.FormatFloat(rounded, 'f', -1, 64)
	for at := len(text) - 3; rounded >= 1000 && at > 0; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text + unit
}

// report returns the tables of docs/performance.md.
func (r *run) report() string {
	var out strings.Builder
	row := func(cells ...string) { fmt.Fprintf(&out, "| %s |\n", strings.Join(cells, " | ")) }

	row("workload", "frame", "lead", "Spark", "scikit-learn", "Polars", "others", "stream", "command", "one row", "100 rows, µs", "lead")
	row(append([]string{"---"}, slices.Repeat([]string{"--:"}, 11)...)...)
	for i, l := range r.lines {
		if i == 0 || l.group != r.lines[i-1].group {
			row(append([]string{"**" + l.group + "**"}, make([]string, 11)...)...)
		}
		of := r.figures[l.name]
		one := r.figures[l.name+rowSuffix]
		var others []string
		for _, who := range slices.Sorted(maps.Keys(of)) {
			if !slices.Contains([]string{ours, viaStream, viaCommand, "spark", "sklearn", "polars"}, who) {
				others = append(others, who+" "+figure(of[who], ""))
			}
		}
		perRow := figure(one[ours], "")
		if one[allocs] >= 0.01 {
			perRow += "†"
		}
		row(l.name, figure(of[ours], ""), figure(r.lead(l.name, peers...), "x"),
			figure(of["spark"], ""), figure(of["sklearn"], ""), figure(of["polars"], ""), strings.Join(others, ", "),
			figure(of[viaStream], ""), figure(of[viaCommand], ""), perRow,
			figure(r.figures[l.name+smallSuffix][ours]/1e3, ""), figure(r.lead(l.name+smallSuffix, peers...), "x"))
	}

	fmt.Fprintln(&out)
	row("measure", "figure")
	row("---", "--:")
	for _, name := range slices.Sorted(maps.Keys(r.others)) {
		row(name, r.others[name])
	}
	return out.String()
}
