package feature_test

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/io/modelio"
)

// The release of model format 1 saved this model, and gave the answers in the test.
const format1Model = `{
  "format": 1,
  "inputs": [{"name": "in", "type": "string"}, {"name": "n", "type": "int64"}],
  "stages": [
    {
      "kind": "parseTimestamp",
      "uid": "parseTimestamp_a988df402385",
      "params": {
        "handleInvalid": "error",
        "inputCol": "in",
        "layout": "2006-01-02 15:04",
        "outputCol": "out",
        "timeZone": "Europe/Paris"
      },
      "inputTypes": ["string"],
      "outputTypes": ["timestamp"]
    },
    {
      "kind": "Imputer",
      "uid": "Imputer_15e98b731cee",
      "params": {
        "inputCol": "n",
        "missingValue": "NaN",
        "outputCol": "filled",
        "relativeError": 0.001,
        "strategy": "mean"
      },
      "inputTypes": ["int64"],
      "outputTypes": ["int64"],
      "state": {"surrogates": {"n": 2.5}}
    }
  ]
}
`

func TestAFormat1ModelKeepsItsClockChangesAndTruncatedMeans(t *testing.T) {
	in := tableOf(frame.Col("in", []string{"2025-10-26 02:15"}), frame.Col("n", []*int64{nil}))
	saved := format1Model
	for range 2 { // as it was saved, and after saving it again
		model := check.Must(modelio.Read(strings.NewReader(saved)))
		out := check.Must(model.Transform(t.Context(), in))
		check.Equal(t, outValues[time.Time](out), []time.Time{time.Date(2025, 10, 26, 1, 15, 0, 0, time.UTC)})
		check.Equal(t, check.Must(frame.Values[int64](out, "filled")), []int64{2})
		var again bytes.Buffer
		check.OK(t, modelio.Write(&again, model))
		saved = again.String()
	}
}
