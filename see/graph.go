package see

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"github.com/stagecraft/stagecraft/internal/display"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// A Chart is the columns and the stages of a model, and which leads to which.
type Chart struct {
	// Columns has a name once more each time that a stage replaces its column.
	Columns []ChartColumn `json:"columns"`
	Stages  []ChartStage  `json:"stages"`
}

// A ChartColumn is an input of the model, or an output of a stage.
type ChartColumn struct {
	Name string `json:"name"`
	Type string `json:"type,omitzero"` // empty for an input of a model that recorded none
}

// A ChartStage is a stage, with its inputs and outputs as indices of [Chart.Columns].
type ChartStage struct {
	Stage   string `json:"stage"`
	Inputs  []int  `json:"inputs"`
	Outputs []int  `json:"outputs"`
}

// Graph returns the chart of a model.
func Graph(model *pipeline.Model) (*Chart, error) {
	nothing, _ := types.NewSchema() // cannot fail
	flows, err := flowsOf(model, nothing)
	if err != nil {
		return nil, err
	}
	chart := new(Chart)
	latest := map[string]int{}
	fitted := cmp.Or(model.Inputs(), nothing)
	add := func(name, typeName string) {
		latest[name] = len(chart.Columns)
		chart.Columns = append(chart.Columns, ChartColumn{name, typeName})
	}
	for _, f := range flows {
		stage := ChartStage{Stage: f.name}
		for _, field := range f.reads {
			if _, isKnown := latest[field.Name]; !isKnown {
				add(field.Name, typeIn(fitted, field.Name))
			}
			stage.Inputs = append(stage.Inputs, latest[field.Name])
		}
		for _, field := range f.writes {
			add(field.Name, typeAndSize(field))
			stage.Outputs = append(stage.Outputs, latest[field.Name])
		}
		chart.Stages = append(chart.Stages, stage)
	}
	return chart, nil
}

func typeIn(schema *types.Schema, name string) string {
	field, ok := schema.Lookup(name)
	if !ok {
		return ""
	}
	return typeAndSize(field)
}

func typeAndSize(field types.Field) string {
	if field.Type.Kind() == types.KindVector && field.Size > 0 {
		return fmt.Sprintf("vector of %d", field.Size)
	}
	return typeName(field.Type)
}

// String returns the chart as a Mermaid flowchart.
func (c *Chart) String() string {
	var out strings.Builder
	fmt.Fprintln(&out, "flowchart TD")
	for id, column := range c.Columns {
		label := mermaidText(column.Name)
		if column.Type != "" {
			label += "<br>" + mermaidText(column.Type)
		}
		fmt.Fprintf(&out, "  c%d([\"%s\"])\n", id, label)
	}
	for i, stage := range c.Stages {
		fmt.Fprintf(&out, "  s%d[\"%s (stage %[1]d)\"]\n", i+1, mermaidText(stage.Stage))
		for _, id := range stage.Inputs {
			fmt.Fprintf(&out, "  c%d --> s%d\n", id, i+1)
		}
		for _, id := range stage.Outputs {
			fmt.Fprintf(&out, "  s%d --> c%d\n", i+1, id)
		}
	}
	return out.String()
}

// mermaidText spells each character as an entity unless it means nothing to Mermaid, Markdown or
// HTML.
func mermaidText(text string) string {
	var out strings.Builder
	runes := []rune(display.Escape(text))
	isWordAt := func(i int) bool { return i >= 0 && i < len(runes) && unicode.In(runes[i], unicode.L, unicode.N) }
	for i, r := range runes {
		var isPlain bool
		switch r {
		case '(', ')':
			isPlain = true
		case '_':
			isPlain = isWordAt(i-1) && isWordAt(i+1)
		case ' ': // Mermaid finds "direction LR" anywhere in a line
			isPlain = isWordAt(i-1) && !strings.HasSuffix(out.String(), "direction")
		default: // Mermaid marks its own entities with this ligature
			isPlain = isWordAt(i) && r != 'ﬂ'
		}
		if isPlain {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	return out.String()
}
