package csvio_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/io/csvio"
	"github.com/stagecraft/stagecraft/io/internal/textfile"
	"github.com/stagecraft/stagecraft/io/internal/texttest"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
	"github.com/stagecraft/stagecraft/unary"
)

// readLike returns the options that read column a as the training text was read.
func readLike(t *testing.T, training string, options ...csvio.Option) []csvio.Option {
	fitted := check.Must(csvio.Decode(t.Context(), strings.NewReader(training), options...)).Schema()
	return with(csvio.WithTypes(fitted), csvio.WithColumns("a"))
}

func TestTypesCarryTheirNotation(t *testing.T) {
	run(t, []readCase{
		{"thousands", "a,b\n4.750,0.5\n", "a:double 4750.0", readLike(t, "a\tb\n3.200,5\tx\n")},
		{"a date order", "a,b\n03/09/2025,11/30/2025\n", "a:date 2025-09-03", readLike(t, "a\n28/02/2025\n")},
		{"null markers", "a\n-1\n-1.0\n2\n", "a:int64 NULL NULL 2", readLike(t, "a\n1\n", csvio.WithNulls("-1"))},
		{"an option wins", "a\n03/09/2025\n", "a:date 2025-03-09", append(readLike(t, "a\n28/02/2025\n"), csvio.WithDateOrder("mdy"))},
		{"a late contradiction", "a;b\n1.250;x\n" + strings.Repeat("1;x\n", many) + "2,5;x\n", `error: line 300003 ... contradicts ... "1.250"`, readLike(t, "a\n0.5\n")},
	})
}

func TestAModelOfFormat1ReadsAsItDid(t *testing.T) {
	format1 := func(t types.DataType) []csvio.Option {
		return with(csvio.WithTypes(check.Must(types.NewSchema(types.Field{Name: "a", Type: t, Format1: true}))), csvio.WithColumns("a"))
	}
	run(t, []readCase{
		{"its own cells settle a column", "a\n03/09/2025\n28/02/2025\n", "a:date 2025-09-03 2025-02-28", format1(types.Date)},
		{"another column settles a date", "a,b\n03/09/2025,28/02/2025\n", "a:date 2025-09-03", format1(types.Date)},
		{"and a mark", "a;b\n1.234;2,5\n", "a:double 1234.0", format1(types.Double)},
		{"but does not overrule the usual one", "a\tb\n2.125\t4,9\n", "error: line 2 ... --decimal", format1(types.Double)},
	})
}

func TestAStreamIsCopiedHoweverItArrives(t *testing.T) {
	twice := unary.New(types.Double, func(x float64) float64 { return 2 * x }).WithInputCol("x").WithOutputCol("y")
	model := pipeline.NewModel(twice).WithInputs(texttest.Schema("x:double"))
	cells := []string{"", "4.20", `"a,""b"""`, "\"two\r\nlines\"", `""`, "é", `5" pipe`}
	r := rand.New(rand.NewPCG(1, 2))
	for range 30 {
		lineEnd := []string{"\n", "\r\n", "\r"}[r.IntN(3)]
		text, want := "a,x,b"+lineEnd, "a,x,b,y\n"
		for x := range r.IntN(20) {
			row := fmt.Sprintf("%s,%d,%s", cells[r.IntN(len(cells))], x, cells[r.IntN(len(cells))])
			text += row + lineEnd
			want += fmt.Sprintf("%s,%d.0\n", row, 2*x)
		}
		for _, in := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
			rows := check.Must(csvio.OpenStream(t.Context(), "in", in, csvio.ForModel(model), csvio.ForCopying()))
			var got strings.Builder
			check.OK(t, csvio.Encode(t.Context(), &got, check.Must(model.Stream(rows))))
			check.Equal(t, got.String(), want)
			check.Error(t, check.Err(frame.Collect(t.Context(), rows)), "in: a stream can be scanned only once")
		}
	}
}

func TestNoFileIsWrittenThatCannotBeRead(t *testing.T) {
	longest := check.Must(frame.New(frame.Col("s", []string{"a", strings.Repeat("x", textfile.MaxRecord-1)})))
	check.Equal(t, check.Must(csvio.Decode(t.Context(), strings.NewReader(encode(t, longest)))).Len(), 2)
	tooLong := check.Must(frame.New(frame.Col("s", []string{"a", strings.Repeat(`"`, textfile.MaxRecord/2)})))
	check.Error(t, csvio.Encode(t.Context(), io.Discard, tooLong), "row 2 is longer than the limit")

	fields := make([]types.Field, textfile.MaxColumns+1)
	for i := range fields {
		fields[i] = types.Field{Name: fmt.Sprint(i), Type: types.Bool}
	}
	tooWide := check.Must(frame.FromBatches(check.Must(types.NewSchema(fields...))))
	check.Error(t, csvio.Encode(t.Context(), io.Discard, tooWide), "100001 columns, above the limit")
}
