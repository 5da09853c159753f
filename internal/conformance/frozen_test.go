package conformance

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/io/modelio"
	"github.com/stagecraft/stagecraft/registry"
	"github.com/stagecraft/stagecraft/types"
	"github.com/stagecraft/stagecraft/unary"
)

func TestTheFrozenModelOfFunctions(t *testing.T) {
	keys := registry.Default.Clone()
	registry.RegisterIn(keys, "demo.plus5", unary.New(types.Double, func(x float64) float64 { return x + 5 }).WithExamples(0, -1.5))
	registry.RegisterIn(keys, "demo.split", unary.New(types.Array(types.String), func(s string) []string { return strings.Split(s, ";") }))
	model := check.Must(modelio.LoadFS(project, "testdata/format1/model.json", modelio.WithRegistry(keys)))
	df := check.Must(frame.New(
		frame.Col("id", []*float64{new(0.0), new(1.0), nil, new(3.0)}),
		frame.Col("words", []string{"a;c;e", "b;f;g", "c;c", "c;k;f;e;c"})))
	check.Equal(t, asJSON(t, check.Must(model.Transform(t.Context(), df))), read("testdata/format1/expected.jsonl"))

	var again bytes.Buffer
	check.OK(t, modelio.Write(&again, model))
	model = check.Must(modelio.Read(&again, modelio.WithRegistry(keys)))
	check.Equal(t, asJSON(t, check.Must(model.Transform(t.Context(), df))), read("testdata/format1/expected.jsonl"))
}

// The archive has, for each of Spark's cases, Spark's model as format 1 saved it.
func TestTheFrozenStockModelsGiveSparksAnswers(t *testing.T) {
	frozen, found := unpack("testdata/format1/stock.tar.gz"), 0
	for _, c := range sparkCases() {
		if saved, ok := frozen[c.name+".json"]; ok {
			found++
			t.Run(c.name, func(t *testing.T) {
				t.Parallel()
				model, data := filepath.Join(t.TempDir(), "model.json"), filepath.Join(t.TempDir(), "input.parquet")
				check.OK(t, os.WriteFile(model, saved.Data, 0o600))
				check.OK(t, os.WriteFile(data, c.files["input.parquet"].Data, 0o600))
				c.transform(t, model, data, nil)
			})
		}
	}
	check.Equal(t, found, len(frozen))
}
