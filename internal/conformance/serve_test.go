package conformance

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/io/jsonio"
	"github.com/stagecraft/stagecraft/io/parquetio"
	"github.com/stagecraft/stagecraft/io/sparkio"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/serve"
)

// Each of Spark's models records the types of its case's table, and is then sent its rows as JSON.
func TestRequestsGetTheAnswersOfAFrame(t *testing.T) {
	for _, c := range sparkCases() {
		if !slices.Contains(c.Modes, "load") || c.files["expected.jsonl"] == nil {
			continue
		}
		t.Run(c.name, func(t *testing.T) {
			ctx, folder := t.Context(), t.TempDir()
			check.OK(t, os.CopyFS(folder, c.files))
			df := check.Must(parquetio.Read(ctx, filepath.Join(folder, "input.parquet")))
			model := check.Must(pipeline.New(check.Must(sparkio.Load(filepath.Join(folder, "model")))).Fit(ctx, df))
			scorer := check.Must(serve.New(model)).WithExtraKeys()

			var rows, want strings.Builder
			check.OK(t, jsonio.Encode(ctx, &rows, df))
			check.OK(t, jsonio.Encode(ctx, &want, check.Must(model.Transform(ctx, df, pipeline.Select(scorer.Outputs().Names()...)))))
			var got bytes.Buffer
			for row := range strings.Lines(rows.String()) {
				answer, err := scorer.AppendJSON(nil, []byte(row))
				if !errors.Is(err, pipeline.ErrSkipped) {
					check.OK(t, err)
					got.Write(append(answer, '\n'))
				}
			}
			check.Equal(t, got.String(), want.String())
		})
	}
}
