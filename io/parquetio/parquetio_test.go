package parquetio_test

import (
	"bytes"
	"context"
	"encoding/json/v2"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/google/go-cmp/cmp"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/io/internal/parquet"
	tt "github.com/stagecraft/stagecraft/io/internal/tabletest"
	"github.com/stagecraft/stagecraft/io/parquetio"
	"github.com/stagecraft/stagecraft/types"
)

var format = tt.Format{
	Extension: ".parquet", Write: parquetio.Write, Encode: parquetio.Encode,
	Open: func(ctx context.Context, path string, progress func(done, total int64)) (frame.Source, error) {
		return parquetio.Open(ctx, path, parquetio.WithProgress(progress))
	},
}

func TestFormat(t *testing.T)      { format.Test(t) }
func BenchmarkFormat(b *testing.B) { format.Benchmark(b) }

func read(tb testing.TB, name string) *frame.Frame {
	tb.Helper()
	return tt.Must(parquetio.Read(tb.Context(), filepath.Join("testdata", name)))(tb)
}

// checkFiles holds every file that matches a pattern to the values, also after we write it again.
func checkFiles(t *testing.T, pattern string, files int, want tt.Columns) {
	paths := tt.Must(filepath.Glob(filepath.Join("testdata", pattern)))(t)
	if len(paths) != files {
		t.Fatalf("found %d files, want %d", len(paths), files)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			got := read(t, filepath.Base(path))
			want.Check(t, got)
			want.Check(t, format.RoundTrip(t, got))
		})
	}
}

// Spark's times are INT96, and one is past the range of nanoseconds. Its decimals are integers or bytes.
func TestEveryWriterGivesTheSameValues(t *testing.T) {
	checkFiles(t, "everyday-*", 5, tt.Columns{
		"id":    {"1", "null", "-9223372036854775808"},
		"x":     {"1.5", "null", "-0.25"},
		"name":  {`"Zoë"`, "null", `""`},
		"flag":  {"true", "null", "false"},
		"day":   {"2024-02-29", "null", "1600-01-01"},
		"at":    {"2024-02-29T01:02:03.000004Z", "null", "9999-12-31T00:00:00Z"},
		"price": {"1.25", "null", "-99999.99"},
		"huge":  {"10000000000000000000000000", "null", "-1"},
		"tags":  {`["a" null]`, "null", "[]"},
		"point": {"{1 [[1 2] []]}", "null", "{null [null]}"},
	})
}

func TestEveryCodecEncodingAndPageVersion(t *testing.T) {
	want := tt.Columns{}
	for i := range 200 {
		for name, value := range map[string]any{
			"n": i, "half": float64(i) / 2, "even": i%2 == 0, "word": strconv.Quote(fmt.Sprint("w", i/3)),
			"label": strconv.Quote(fmt.Sprint("a rather long label ", i%4)), "upto": []int{0, 1, 2, 3}[:i%5],
		} {
			if i%7 == 3 {
				value = "null"
			}
			want[name] = append(want[name], fmt.Sprint(value))
		}
		want["u"] = append(want["u"], strconv.Itoa(1<<32-1-i*1e7))
	}
	checkFiles(t, "counting-*", 10, want)
}

// These are the shapes in Spark's saved models. The legacy file has lists of two levels.
func TestSparksNesting(t *testing.T) {
	checkFiles(t, "nested-*", 2, tt.Columns{
		"vector":  {"{0 5 [1] [2]}", "null", "{1 null null [1 2]}"},
		"matrix":  {"{1 1 2 null null [3 4] false}", "null", "null"},
		"maps":    {"[{0 [{1.5 7}]} {1 []}]", "null", "[]"},
		"lists":   {"[[1] []]", "null", "[]"},
		"records": {"[{1}]", "null", "[]"},
	})
}

func TestPandasKeepsItsZonesAndDurations(t *testing.T) {
	f := read(t, "types-pandas.parquet")
	for _, test := range []struct {
		f    *frame.Frame
		unit string
	}{{f, "ns"}, {format.RoundTrip(t, f), "us"}} { // Spark refuses nanoseconds
		var got []string
		for _, field := range test.f.Schema().Fields() {
			got = append(got, field.Type.Arrow().String())
		}
		want := []string{"timestamp[" + test.unit + ", tz=Europe/Paris]", "timestamp[ms]", "duration[ms]", "dictionary<values=utf8, indices=int32, ordered=false>", "null"}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
		tt.Columns{
			"paris": {"2024-07-01T10:00:00Z"}, "naive": {"2024-07-01T12:00:00Z"}, "wait": {"90000ms"}, "kind": {`"cat"`}, "nothing": {"null"},
		}.Check(t, test.f)
	}
}

func TestSparksAttributesAreRead(t *testing.T) {
	schema := read(t, "attributes-spark.parquet").Schema()
	age, index, features := schema.Field(1), schema.Field(2), schema.Field(3)
	got := []any{age.Metadata, index.Attribute.Labels, features.Type.Kind(), features.SlotNames(), features.Slot(0).Labels}
	want := []any{map[string]string{"comment": "in years"}, []string{"Oslo", "Rome"}, types.KindVector, []string{"index", "age"}, []string{"Oslo", "Rome"}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// Spark believes its key over the file, so the key must describe the columns that are written now.
func TestSparksSchemaIsWrittenAsSparkWritesIt(t *testing.T) {
	fieldsOf := func(data []byte) []any {
		file := tt.Must(parquet.Open(bytes.NewReader(data), int64(len(data))))(t)
		var schema struct {
			Fields []any `json:"fields"`
		}
		if err := json.Unmarshal([]byte(file.Metadata["org.apache.spark.sql.parquet.row.metadata"]), &schema); err != nil {
			t.Fatal(err)
		}
		for _, field := range schema.Fields {
			delete(field.(map[string]any), "nullable") // which Spark ignores when it reads
		}
		return schema.Fields
	}
	for _, name := range []string{"attributes-spark.parquet", "everyday-spark.parquet"} {
		f := read(t, name)
		f = tt.Must(f.Drop(f.Schema().Field(0).Name))(t)
		if diff := cmp.Diff(fieldsOf(tt.Must(os.ReadFile("testdata/" + name))(t))[1:], fieldsOf(format.Bytes(t, f))); diff != "" {
			t.Errorf("%s (-Spark +ours):\n%s", name, diff)
		}
	}
}

func TestJulianDatesAreRefusedAndNotMisread(t *testing.T) {
	source := tt.Must(parquetio.Open(t.Context(), "testdata/julian-spark.parquet"))(t)
	_, err := frame.Collect(t.Context(), source)
	tt.WantError(t, err, `column "early"`, "1582-10-15")
	for f, err := range source.Scan(t.Context(), "late") {
		tt.Columns{"late": {"1582-10-15"}}.Check(t, tt.Must(f, err)(t))
	}
}

func TestWhatParquetCannotHoldIsRefused(t *testing.T) {
	for _, test := range []struct {
		reason string
		typ    arrow.DataType
		values string
		want   string
	}{
		{"nanoseconds would be lost", arrow.FixedWidthTypes.Timestamp_ns, "[1001]", "00:00:00.000001001Z would lose its nanoseconds"},
		{"milliseconds would overflow", arrow.FixedWidthTypes.Timestamp_s, "[9223372036854776]", "out of Parquet's range"},
		{"a null would become zero", types.VectorType.Arrow(), `[{"type": 1, "values": [null]}]`, "is null"},
		{"there is no such type", arrow.FixedWidthTypes.MonthInterval, "[]", "write an Arrow file"},
		{"there is no column for the levels", arrow.StructOf(), "[]", "without fields"},
	} {
		t.Run(test.reason, func(t *testing.T) {
			tt.WantError(t, parquetio.Encode(t.Context(), io.Discard, tt.FromJSON(t, test.typ, test.values)), `column "x"`, test.want)
		})
	}
}

func TestPolarsInt128IsRefusedOnlyIfRead(t *testing.T) {
	format.CheckInt128(t, "testdata/int128-polars.parquet")
}

func TestPandasCategoriesAndIndexAreRead(t *testing.T) {
	f := read(t, "index-pandas.parquet")
	for _, f := range []*frame.Frame{f, format.RoundTrip(t, f)} {
		tt.Columns{"size": {`"hi"`, "null", `"lo"`}, "id": {"1", "2", "3"}}.Check(t, f)
		if diff := cmp.Diff([]string{`"lo"`, `"mid"`, `"hi"`}, tt.CategoriesOf(t, f, 0)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestCategoriesMayOutgrowTheirDictionaryPage(t *testing.T) {
	f := read(t, "outgrown-categories.parquet")
	want := tt.Columns{"x": {`"a"`, `"b"`, `"c"`, "null", `"a"`}}
	want.Check(t, f)
	want.Check(t, format.RoundTrip(t, f))
}

// pyarrow cannot read a null under the type of a fixed-size list, though it and Polars write one.
func TestAFixedSizeListWithANullIsReadButWrittenAsAList(t *testing.T) {
	f := read(t, "null-tensor.parquet")
	written := format.RoundTrip(t, f)
	for _, f := range []*frame.Frame{f, written} {
		tt.Columns{"x": {"[1 2]", "null", "[3 null]"}}.Check(t, f)
	}
	before, after := f.Schema().Field(0), written.Schema().Field(0)
	got := []any{before.Type.Arrow().ID(), before.Metadata["ARROW:extension:name"], after.Type.Arrow().ID(), len(after.Metadata)}
	if diff := cmp.Diff([]any{arrow.FIXED_SIZE_LIST, "arrow.fixed_shape_tensor", arrow.LIST, 0}, got); diff != "" {
		t.Error(diff)
	}
}

func TestOneRowMayBeLargerThanAPageAndARowGroup(t *testing.T) {
	long := slices.Repeat([]float64{1, 2, 3}, 1<<19)
	table := tt.Must(frame.New(
		frame.Col("vector", []types.Vector{types.Dense(1), types.Dense(long...), types.Dense()}),
		frame.Col("text", []string{"", strings.Repeat("é", 1<<20), "a"})))(t)
	tt.Same(t, table, format.RoundTrip(t, table))
}
