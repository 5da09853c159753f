package conformance

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/io/modelio"
	"github.com/stagecraft/stagecraft/pipeline"
)

// A servedRow has the cells of a randomRow in other types and another order, beside columns in
// notations of their own.
type servedRow struct {
	Text   string
	Price  string
	Label  *string
	Count  float64
	Day    string
	Number *float64
	ID     uint8
}

func served(rows []randomRow) *frame.Frame {
	others := make([]servedRow, len(rows))
	for i, row := range rows {
		others[i] = servedRow{row.Text, "4,9", row.Label, float64(row.Count), "28/02/2025", row.Number, uint8(row.ID)}
	}
	return check.Must(frame.FromStructs(others))
}

func TestARowsFeaturesDependOnItsOwnCellsAlone(t *testing.T) {
	for seed := range uint64(16) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 2))
			rows := randomRows(random)
			df := check.Must(frame.FromStructs(rows))
			p := check.Must(modelio.ReadPipeline(strings.NewReader(randomPipeline(random))))
			var file bytes.Buffer
			check.OK(t, modelio.Write(&file, check.Must(p.Fit(t.Context(), df))))
			model := check.Must(modelio.Read(&file))

			computed := check.Must(model.Plan(df.Schema())).Writes
			random.Shuffle(len(computed), func(i, j int) { computed[i], computed[j] = computed[j], computed[i] })
			selection := computed[:1+random.IntN(len(computed))]
			want := asJSON(t, check.Must(check.Must(model.Transform(t.Context(), df)).Select(selection...)))
			features := func(source frame.Source) string {
				return asJSON(t, check.Must(frame.Collect(t.Context(), check.Must(model.Stream(source, pipeline.Select(selection...))))))
			}

			check.Equal(t, features(served(rows)), want)
			for name, f := range formats {
				// The first rows come alone, each in a file of its own.
				const alone = 3
				var got string
				for _, part := range append(slices.Collect(slices.Chunk(rows[:alone], 1)), rows[alone:]) {
					path := filepath.Join(t.TempDir(), name)
					check.OK(t, f.write(t.Context(), path, served(part)))
					got += features(check.Must(f.serve(t.Context(), path, model, selection)))
				}
				check.Equal(t, got, want)
			}
		})
	}
}
