package arrowio_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/io/arrowio"
	tt "github.com/stagecraft/stagecraft/io/internal/tabletest"
)

func formatOf(extension string) tt.Format {
	return tt.Format{
		Extension: extension, Write: arrowio.Write, Encode: arrowio.Encode,
		Open: func(ctx context.Context, path string, progress func(done, total int64)) (frame.Source, error) {
			return arrowio.Open(ctx, path, arrowio.WithProgress(progress))
		},
	}
}

var file, stream = formatOf(".arrow"), formatOf(".arrows")

func TestFile(t *testing.T)        { file.Test(t) }
func TestStream(t *testing.T)      { stream.Test(t) }
func BenchmarkFormat(b *testing.B) { file.Benchmark(b) }

func pipe(tb testing.TB, data []byte) (*frame.Frame, error) {
	source, err := arrowio.NewStream(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return frame.Collect(tb.Context(), source)
}

func onDisk(tb testing.TB, data []byte) string {
	path := filepath.Join(tb.TempDir(), "table")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		tb.Fatal(err)
	}
	return path
}

// verbatim returns a stream of f's own batches and storage, as arrow-go writes it.
func verbatim(tb testing.TB, f *frame.Frame, options ...ipc.Option) []byte {
	var out bytes.Buffer
	w := ipc.NewWriter(&out, append(options, ipc.WithSchema(f.Schema().Arrow()))...)
	for _, record := range f.Arrow() {
		if err := w.Write(record); err != nil {
			tb.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		tb.Fatal(err)
	}
	return out.Bytes()
}

func TestOtherWritersFiles(t *testing.T) {
	everyday := tt.Columns{
		"id":    {"1", "null", "3"},
		"text":  {`"longer than a view can hold"`, "null", `"Zoë"`},
		"kind":  {`"cat"`, "null", `"dog"`},
		"flag":  {"true", "null", "false"},
		"day":   {"2024-02-29", "null", "9999-12-31"},
		"price": {"1.25", "null", "-0.5"},
		"tags":  {`["a" null]`, "null", "[]"},
		"point": {"{1.5}", "null", "{null}"},
	}
	for name, want := range map[string]tt.Columns{
		"everyday-polars.arrow":       everyday,
		"everyday-polars-zstd.arrows": everyday,
		"everyday-pandas-lz4.arrow":   everyday,
		"everyday-legacy.arrows":      everyday,
		"deltas.arrows":               {"kind": {`"a"`, `"b"`, `"c"`}},
		"rare.arrow":                  {"sparse": {"[0,1]", `[1,"b"]`}, "dense": {`[1,"b"]`, "[0,1]"}, "runs": {"z", "z"}, "view": {"[1 2]", "null"}},
	} {
		t.Run(name, func(t *testing.T) {
			got := tt.Must(arrowio.Read(t.Context(), "testdata/"+name))(t)
			want.Check(t, got)
			want.Check(t, tt.Must(pipe(t, tt.Must(os.ReadFile("testdata/"+name))(t)))(t))
			if name == "rare.arrow" {
				tt.WantError(t, arrowio.Encode(t.Context(), io.Discard, got), `column "sparse"`, "leave the column out")
				got = tt.Must(got.Select("view"))(t)
				want = tt.Columns{"view": want["view"]}
			}
			want.Check(t, file.RoundTrip(t, got))
		})
	}
}

func TestEveryStorageIsReadAndWrittenAsArrowGoDoes(t *testing.T) {
	for seed := range uint64(12) {
		table := tt.Random(t, seed, 12, 150)
		want := tt.Values(table)
		compression := [][]ipc.Option{nil, {ipc.WithLZ4()}, {ipc.WithZstd(), ipc.WithMinSpaceSavings(0.1)}}[seed%3]
		want.Check(t, tt.Must(arrowio.Read(t.Context(), onDisk(t, verbatim(t, table, compression...))))(t))

		r := tt.Must(ipc.NewReader(bytes.NewReader(stream.Bytes(t, table))))(t)
		want.Check(t, tt.Must(frame.FromArrow(r.Schema(), tt.Must(r.Read())(t)))(t))
	}
}

func TestPolarsInt128IsRefusedOnlyIfRead(t *testing.T) {
	file.CheckInt128(t, "testdata/int128-polars.arrow")
}

// Its dictionaries follow its batches, which only the footer allows.
func TestArrowGoReadsAFileOfCategories(t *testing.T) {
	table, path := tt.Categories(t, false, `["a"]`, "[0]", `["b", "a"]`, "[0, 1]"), filepath.Join(t.TempDir(), "a.arrow")
	if err := arrowio.Write(t.Context(), path, table); err != nil {
		t.Fatal(err)
	}
	r := tt.Must(ipc.NewFileReader(bytes.NewReader(tt.Must(os.ReadFile(path))(t))))(t)
	tt.Values(table).Check(t, tt.Must(frame.FromArrow(r.Schema(), tt.Must(r.Read())(t)))(t))
}

func TestAPipesRangeIndexIsCheckedAtItsEnd(t *testing.T) {
	tt.Columns{"x": {"1"}, "id": {"7"}}.Check(t, tt.Must(pipe(t, stream.Bytes(t, tt.Ranged(t, 7, 8))))(t))
	_, err := pipe(t, stream.Bytes(t, tt.Ranged(t, 7, 9)))
	tt.WantError(t, err, "has 1 rows, but pandas' index in its metadata is for 2")
}

func TestTheExtensionChoosesFileOrStream(t *testing.T) {
	for name, start := range map[string]string{"a.arrow": "ARROW1", "a.feather": "ARROW1", "a.ARROWS": "\xff\xff\xff\xff"} {
		path := filepath.Join(t.TempDir(), name)
		if err := arrowio.Write(t.Context(), path, tt.Long(t, 1)); err != nil {
			t.Fatal(err)
		}
		if data := tt.Must(os.ReadFile(path))(t); !bytes.HasPrefix(data, []byte(start)) {
			t.Errorf("%s starts with %q, want %q", name, data[:8], start)
		}
	}
}

// pyarrow writes a whole table as one batch.
func TestALargeBatchIsReadInPieces(t *testing.T) {
	table := tt.Long(t, 170_001)
	data := verbatim(t, table)
	for _, got := range []*frame.Frame{tt.Must(arrowio.Read(t.Context(), onDisk(t, data)))(t), tt.Must(pipe(t, data))(t)} {
		tt.Same(t, table, got)
		if len(got.Batches()) < 3 {
			t.Errorf("got %d bytes in %d batches, want pieces", len(data), len(got.Batches()))
		}
	}
}

func TestAColumnThatIsNotNamedIsNotRead(t *testing.T) {
	data := stream.Bytes(t, tt.Must(frame.New(frame.Col("bad", []string{"spoil"}), frame.Col("good", []int{1})))(t))
	source := tt.Must(arrowio.Open(t.Context(), onDisk(t, bytes.Replace(data, []byte("spoil"), []byte("spoi\xff"), 1))))(t)
	for f, err := range source.Scan(t.Context(), "good") {
		tt.Columns{"good": {"1"}}.Check(t, tt.Must(f, err)(t))
	}
	_, err := frame.Collect(t.Context(), source)
	tt.WantError(t, err, `column "bad"`, "UTF-8")
}

func TestAPipeIsReadOnceAndOnlyToItsEndMarker(t *testing.T) {
	table := tt.Long(t, 5)
	input := bytes.NewBuffer(append(stream.Bytes(t, table), "more"...))
	source := tt.Must(arrowio.NewStream(iotest.OneByteReader(input)))(t)
	tt.Same(t, table, tt.Must(frame.Collect(t.Context(), source))(t))
	if input.String() != "more" {
		t.Errorf("%q is left in the pipe", input)
	}
	_, err := frame.Collect(t.Context(), source)
	tt.WantError(t, err, "only once")
}

func TestASilentPipeDoesNotOutliveTheContext(t *testing.T) {
	data := stream.Bytes(t, tt.Long(t, 5))
	silence, w := io.Pipe()
	defer w.Close()
	source := tt.Must(arrowio.NewStream(io.MultiReader(bytes.NewReader(data[:len(data)-8]), silence)))(t)
	tt.CheckCancel(t, source)
}

// Otherwise a worker that fails between batches would look like one that had no more rows.
func TestAFailedStreamDoesNotReadAsAWholeOne(t *testing.T) {
	table := tt.Must(frame.New(frame.Col("x", make([]int8, 100_000))))(t)
	var out bytes.Buffer
	err := arrowio.Encode(t.Context(), &out, tt.FailAfter(table, errors.New("a fault")))
	tt.WantError(t, err, "a fault")
	if _, err := pipe(t, out.Bytes()); !errors.Is(err, io.ErrUnexpectedEOF) || out.Len() < 60_000 {
		t.Errorf("%d bytes gave %v, want a batch and then a cut", out.Len(), err)
	}
}

func TestBadInputIsNamed(t *testing.T) {
	// spoil returns a stream of one column in which the last place of some bytes is changed.
	spoil := func(typ arrow.DataType, values, from, to string) []byte {
		data := verbatim(t, tt.FromJSON(t, typ, values))
		copy(data[bytes.LastIndex(data, []byte(from)):], to)
		return data
	}
	whole, nested := stream.Bytes(t, tt.Long(t, 1)), arrow.PrimitiveTypes.Int8
	for range 70 {
		nested = arrow.ListOf(nested)
	}
	bomb := verbatim(t, tt.FromJSON(t, arrow.PrimitiveTypes.Int64, "[1]"), ipc.WithZstd())
	bomb[bytes.Index(bomb, []byte("\x28\xb5\x2f\xfd"))-3] = 1 // in the size ahead of zstd's magic number
	labels := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}
	for _, test := range []struct {
		reason string
		data   []byte
		want   string
	}{
		{"another format", []byte("id,words\n1,a\n"), "not Arrow"},
		{"nothing", nil, "cut short"},
		{"the second stream would be lost", slices.Concat(whole, whole), "follow the end"},
		{"metadata past the limit", []byte("\xff\xff\xff\xff\x00\x00\x00\x70"), "limit"},
		{"nesting past the limit", verbatim(t, tt.FromJSON(t, nested, "[]")), "nests more than 64"},
		{"a buffer past the limit", bomb, "smaller record batches"},
		{"a null is missing from the bitmap", spoil(arrow.PrimitiveTypes.Int8, "[1, null, 1, null, 1, 1, 1, 1]", "\xf5", "\xf7"), "has 1 nulls, but claims 2"},
		{"offsets go back", spoil(arrow.BinaryTypes.String, `["abc", "de"]`, "\x03\x00\x00\x00\x05", "\x06"), "do not ascend"},
		{"an offset is past the text", spoil(arrow.BinaryTypes.String, `["abc", "de"]`, "\x05\x00\x00\x00", "\x7f"), "too short"},
		{"an offset is past the elements", spoil(arrow.ListOf(arrow.PrimitiveTypes.Int8), `[[1, 1, 1]]`, "\x03\x00\x00\x00", "\x04"), "an array of 3"},
		{"an index is past the dictionary", spoil(labels, `["a", "b", "c"]`, "\x00\x01\x02", "\x03"), "outside its dictionary"},
		{"a view is past its buffer", spoil(arrow.BinaryTypes.StringView, `["`+strings.Repeat("a", 20)+`"]`, "\x14\x00\x00\x00aaaa", "\x7f"), "damaged"},
	} {
		t.Run(test.reason, func(t *testing.T) {
			path := onDisk(t, test.data)
			_, err := arrowio.Read(t.Context(), path)
			tt.WantError(t, err, path, test.want)
		})
	}
	_, err := arrowio.Open(t.Context(), "testdata")
	tt.WantError(t, err, "not a regular file")
}

func samples(tb testing.TB) (files [][]byte) {
	for _, path := range tt.Must(filepath.Glob("testdata/*.arrow*"))(tb) {
		files = append(files, tt.Must(os.ReadFile(path))(tb))
	}
	return append(files, verbatim(tb, tt.Random(tb, 1, 6, 5)))
}

// survive also writes what it read, which visits every value.
func survive(tb testing.TB, data []byte) {
	if f := tt.Survive(tb, func() (frame.Source, error) { return arrowio.NewStream(bytes.NewReader(data)) }); f != nil {
		_ = arrowio.Encode(tb.Context(), io.Discard, f) // an error is fine, but not a panic
	}
}

func TestDamageIsSurvived(t *testing.T) {
	for _, data := range samples(t) {
		for _, damaged := range tt.Damage(data, 300) {
			survive(t, damaged)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, data := range samples(f) {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) { survive(t, data) })
}
