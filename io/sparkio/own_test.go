package sparkio_test

import (
	"bytes"
	"encoding/json/v2"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/io/modelio"
	"github.com/stagecraft/stagecraft/io/sparkio"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/registry"
)

func TestOurOwnModelNeedsOnlyItsFunctions(t *testing.T) {
	fitted := check.Must(pipeline.New(check.Must(registry.Default.New("test.twice"))).Fit(t.Context(), check.Must(frame.New(one("capped", 1.0)))))
	var content bytes.Buffer
	check.OK(t, modelio.Write(&content, fitted))
	f := folder{"metadata/part-00000": {Data: fmt.Appendf(nil,
		`{"class":"stagecraft_spark.StagecraftModel","sparkVersion":"4.1.2","uid":"u","paramMap":{},"stagecraft":%s}`,
		check.Must(json.Marshal(content.String())))}}

	model := check.Must(sparkio.LoadFS(f.fs(), "."))
	check.Equal(t, model.Inputs().Names(), []string{"capped"})
	out := check.Must(model.Transform(t.Context(), check.Must(frame.New(one("capped", 4)))))
	check.Equal(t, check.Must(frame.Values[float64](out, "twice")), []float64{8})
	check.Error(t, check.Err(sparkio.LoadFS(f.fs(), ".", sparkio.WithRegistry(new(registry.Registry)))), "test.twice", "not registered")

	dir := t.TempDir()
	check.OK(t, os.CopyFS(dir, f.fs()))
	needs, _, _ := strings.Cut(check.Must(sparkio.Describe(dir)), "Stages")
	check.Equal(t, needs, "Needs columns\n  capped\n")
}
