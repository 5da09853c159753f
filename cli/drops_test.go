package cli_test

import (
	"strings"
	"testing"

	"github.com/stagecraft/stagecraft/internal/check"
)

func TestDroppedRowsAreReported(t *testing.T) {
	t.Chdir(t.TempDir())
	put(t, "a.csv", "x,y\n1,2\n,3\n4,5\n")
	put(t, "p.json", `{"format": 1, "stages": [
		{"kind": "VectorAssembler", "params": {"inputCols": ["x", "y"], "outputCol": "v", "handleInvalid": "skip"}},
		{"kind": "StandardScaler", "params": {"inputCol": "v", "outputCol": "s"}}]}`)
	for _, line := range []string{
		"fit p.json a.csv -o m.json", "transform m.json a.csv", "transform m.json a.csv -o b.csv",
		"transform m.json a.csv -o b.parquet", "transform m.json - --to jsonl --select y",
	} {
		status, _, stderr := run(t.Context(), strings.NewReader(get("a.csv")), line)
		check.Equal(t, status, 0)
		check.Equal(t, stderr, "shop: dropped 1 of 3 rows: 1 by stage 1 (VectorAssembler)\n")
	}
}
