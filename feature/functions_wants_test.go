package feature_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stagecraft/stagecraft/feature"
	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/io/csvio"
	"github.com/stagecraft/stagecraft/io/jsonio"
	"github.com/stagecraft/stagecraft/pipeline"
)

func TestAPatternSettlesTheTypesOfTheTextThatItMatches(t *testing.T) {
	p := pipeline.New(
		feature.DropColumns.WithInputCol("cost"),
		feature.RenameColumns.WithInputCol("count").WithOutputCol("n"),
		feature.Trim.WithInputCols("c*").WithOutputCols("{}"))
	const want = "code: string\nclass: string\ncost: double\ncount: int64\n"
	const table = "code,class,cost,count\n17,2.10,1.5,3\n"
	for _, option := range []csvio.Option{csvio.ForFit(p), csvio.ForModel(pipeline.NewModel(p.Stages()...))} {
		df := check.Must(csvio.Decode(t.Context(), strings.NewReader(table), option))
		check.Equal(t, df.Schema().String(), want)
		check.Equal(t, linesAfter(t, check.Must(frame.FromBatches(df.Schema(), slices.Repeat(df.Batches(), 2)...)), p),
			`{"code":"17","class":"2.10","n":3}`+"\n"+`{"code":"17","class":"2.10","n":3}`)
	}
	const lines = `{"code":17,"class":"a","cost":1.5,"count":3}` + "\n" + `{"code":"x"}`
	check.Equal(t, check.Must(jsonio.Decode(t.Context(), strings.NewReader(lines), jsonio.ForFit(p))).Schema().String(), want)
}
