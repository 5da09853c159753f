package sparkio

import (
	"encoding/json/jsontext"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/stagecraft/stagecraft/internal/display"
	"github.com/stagecraft/stagecraft/internal/jsonx"
)

// Describe returns the stages in dir, their params and the columns that those name as input, as
// text for people. It reads only metadata, so it works on a model that cannot be loaded.
func Describe(dir string) (string, error) {
	text, err := inDirectory(dir, func(fsys fs.FS) (*string, error) {
		stages, err := readStages(fsys, ".")
		return new(describe(stages)), err
	})
	if err != nil {
		return "", err
	}
	return *text, nil
}

func describe(stages []*savedStage) string {
	const valueWidth = 100
	var out strings.Builder
	fmt.Fprintln(&out, "Needs columns")
	for _, name := range neededColumns(stages) {
		fmt.Fprintf(&out, "  %s\n", display.Escape(name))
	}
	fmt.Fprintln(&out, "Stages")
	for i, s := range stages {
		class := s.Class
		if s.stockClass() != "" {
			class = s.simpleClass()
		}
		fmt.Fprintf(&out, "  %d. %s\n", i+1, display.Escape(fmt.Sprintf("%s (uid %s, Spark %s)", class, s.UID, s.Version)))
		values := s.effectiveParams()
		for _, name := range slices.Sorted(maps.Keys(values)) {
			fmt.Fprintf(&out, "       %s = %s\n", display.Escape(name), display.Fit(string(values[name]), valueWidth))
		}
	}
	return out.String()
}

// neededColumns returns the columns that a stage reads and no earlier one writes.
func neededColumns(stages []*savedStage) (needed []string) {
	stages = withOwnStages(stages)
	labels, known := map[string]bool{}, map[string]bool{}
	for _, s := range stages {
		for _, name := range columnsIn(s.effectiveParams(), "labelCol") {
			labels[name] = true
		}
	}
	for _, s := range stages {
		values := s.effectiveParams()
		outputs := columnsIn(values, "outputCol", "outputCols", "predictionCol", "rawPredictionCol", "probabilityCol", "leafCol", "varianceCol",
			"linkPredictionCol")
		for i, name := range columnsIn(values, "inputCol", "inputCols", "featuresCol", "offsetCol", "userCol", "itemCol") {
			if known[name] || name == "" {
				continue
			}
			known[name] = true
			if i < len(outputs) && labels[outputs[i]] {
				name += " (only to make the label)"
			}
			needed = append(needed, name)
		}
		for _, name := range outputs {
			known[name] = true
		}
	}
	return needed
}

// columnsIn returns the names that the given params hold, alone or in lists.
func columnsIn(values map[string]jsontext.Value, params ...string) (columns []string) {
	for _, param := range params {
		var one string
		var many []string
		if jsonx.Unmarshal(values[param], &one) == nil {
			columns = append(columns, one)
		} else if jsonx.Unmarshal(values[param], &many) == nil {
			columns = append(columns, many...)
		}
	}
	return columns
}
