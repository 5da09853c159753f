package csvio_test

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/google/go-cmp/cmp"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/io/csvio"
	"github.com/stagecraft/stagecraft/io/internal/texttest"
)

func encode(t testing.TB, f *frame.Frame, options ...csvio.WriteOption) string {
	t.Helper()
	var text strings.Builder
	if err := csvio.Encode(t.Context(), &text, f, options...); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestRandomFramesRoundTrip(t *testing.T) {
	for seed := range uint64(400) {
		r := rand.New(rand.NewPCG(seed, 0))
		want, separator := texttest.Random(r, r.IntN(40)), csvio.WithOutputSeparator(rune(",;\t|"[seed%4]))
		text := encode(t, want, separator)
		if diff := cmp.Diff(text, encode(t, texttest.Rebatch(r, want), separator)); diff != "" {
			t.Fatalf("seed %d: the bytes depend on the batches:\n%s", seed, diff)
		}
		got, err := csvio.Decode(t.Context(), strings.NewReader(text), csvio.WithTypes(want.Schema()), csvio.WithDecimal('.'))
		if err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, text)
		}
		if diff := cmp.Diff(texttest.Columns(want), texttest.Columns(got)); diff != "" {
			t.Fatalf("seed %d:\n%s\n%s", seed, diff, text)
		}
	}
}

func TestTextComesOutAsItWentIn(t *testing.T) {
	for reason, text := range map[string]string{
		"values of every inferred type":   "zip,id,x,ok,day,none\n00417,12345678901234567890,0.1,true,2024-01-02,\n",
		"a time without a zone":           "at\n2024-01-02T10:11:12.5\n",
		"a time with one":                 "at\n2024-01-02T10:11:12Z\n",
		"empty text and null":             "a,b\n\"\",\n",
		"spaces that a reader could trim": "a,b\n\" x\",\"y \"\n",
		"a last row of nulls":             "a,b\nx,y\n,\n,",
		"names that need quotes":          "\" a\",\"b;c\"\n1,2\n",
		"one column like a table":         "words\n\"a;b\"\n\"1;2\"\n",
	} {
		if diff := cmp.Diff(text, encode(t, check.Must(csvio.Decode(t.Context(), strings.NewReader(text))))); diff != "" {
			t.Errorf("%s:\n%s", reason, diff)
		}
	}
}

func TestEveryStorageIsWritten(t *testing.T) {
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "dict", Type: &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}},
		{Name: "view", Type: arrow.BinaryTypes.StringView},
		{Name: "list", Type: arrow.LargeListOf(arrow.BinaryTypes.LargeString)},
		{Name: "price", Type: &arrow.Decimal128Type{Precision: 9, Scale: 2}},
		{Name: "clock", Type: arrow.FixedWidthTypes.Time32s},
		{Name: "half", Type: arrow.FixedWidthTypes.Float16},
	}, nil)
	record, _, err := array.RecordFromJSON(memory.NewGoAllocator(), schema,
		strings.NewReader(`[{"dict":"a","view":"b","list":["c"],"price":"1.50","clock":"10:11:12","half":0.5}]`))
	if err != nil {
		t.Fatal(err)
	}
	want := "dict:view:list:price:clock:half\n" + `a:b:"[""c""]":1.50:"10:11:12":0.5` + "\n"
	if diff := cmp.Diff(want, encode(t, check.Must(frame.FromArrow(schema, record)), csvio.WithOutputSeparator(':'))); diff != "" {
		t.Error(diff)
	}
}

func TestExtensions(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	want := texttest.Shapes(10_000)["tabular"]
	for name, start := range map[string]string{"a.csv": "a,b", "a.TSV": "a\tb", "a.tsv.gz": "\x1f\x8b", "a.csv.zst": "\x28\xb5\x2f\xfd"} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), name)
			check.OK(t, csvio.Write(t.Context(), path, want))
			data := check.Must(os.ReadFile(path))
			check.OK(t, csvio.Write(t.Context(), path, texttest.Rebatch(r, want)))
			if !bytes.HasPrefix(data, []byte(start)) || !bytes.Equal(data, check.Must(os.ReadFile(path))) {
				t.Errorf("got a file that starts with %q or depends on the batches, want %q", data[:4], start)
			}
			got, err := csvio.Read(t.Context(), texttest.File(t, "no-extension", string(data)))
			texttest.Expect(t, got, err, strings.Join(texttest.Columns(want), " | "))
			if start[0] != 'a' {
				got, err = csvio.Decode(t.Context(), bytes.NewReader(data[:len(data)-3]))
				texttest.Expect(t, got, err, "error: cut short or damaged")
			}
		})
	}
}

func TestFailedWriteKeepsTheOldFile(t *testing.T) {
	path := texttest.File(t, "out.csv.gz", "old")
	bad := check.Must(frame.New(frame.Col("s", append(make([]string, 100), "\xc3", "\xa9")))) // valid only end to end
	texttest.Expect(t, bad, csvio.Write(t.Context(), path, bad), `error: row 101, column "s": text is not valid UTF-8`)
	if got := string(check.Must(os.ReadFile(path))); got != "old" {
		t.Errorf("got %q, want the old file", got)
	}
}
