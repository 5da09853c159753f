package main

import (
	"strings"
	"testing"

	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/io/csvio"
	"github.com/stagecraft/stagecraft/pipeline/pipelinetest"
)

func TestThePipelineConforms(t *testing.T) {
	df := check.Must(csvio.Decode(t.Context(), strings.NewReader(listings), csvio.ForFit(cleaning)))
	check.OK(t, pipelinetest.Check(cleaning, df))
}

func Example() {
	main()
	// Output:
	// [townIndex size floor beds baths season_sin season_cos]
	// +----------------------------------+---+------+---------+
	// |features                          |id |town  |price    |
	// +----------------------------------+---+------+---------+
	// |[0.0,-23.7,0.8,2.0,1.0,0.2,0.98]  |1  |tromso|3200000.0|
	// |[0.0,-21.0,-1.2,1.0,1.0,1.0,0.04] |2  |tromso|2900000.0|
	// |[1.0,0.0,0.0,3.0,1.0,-0.29,-0.96] |4  |other |4100000.0|
	// |[0.0,-47.7,1.8,0.0,1.0,-1.0,0.07] |5  |tromso|950000.0 |
	// |[1.0,0.0,-1.2,2.0,1.0,-0.18,0.98] |6  |other |2450000.0|
	// |[0.0,92.3,-0.2,6.0,4.0,0.81,-0.59]|7  |tromso|9600000.0|
	// +----------------------------------+---+------+---------+
}
