package parquetio_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/google/go-cmp/cmp"

	"github.com/stagecraft/stagecraft/frame"
	tt "github.com/stagecraft/stagecraft/io/internal/tabletest"
	"github.com/stagecraft/stagecraft/io/parquetio"
	"github.com/stagecraft/stagecraft/types"
)

func readFS(tb testing.TB, fsys fs.FS, name string) (*frame.Frame, error) {
	source, err := parquetio.OpenFS(tb.Context(), fsys, name)
	if err != nil {
		return nil, err
	}
	return frame.Collect(tb.Context(), source)
}

func file(tb testing.TB, series ...frame.Series) *fstest.MapFile {
	return &fstest.MapFile{Data: format.Bytes(tb, tt.Must(frame.New(series...))(tb))}
}

func TestSparksPartitionFolders(t *testing.T) {
	want := tt.Columns{"id": {"1", "2"}, "year": {"2023", "2024"}, "shop": {`"a/b c"`, "null"}}
	want.Check(t, read(t, "partitioned"))

	var archive bytes.Buffer // whose files cannot seek
	w := zip.NewWriter(&archive)
	if err := errors.Join(w.AddFS(os.DirFS("testdata/partitioned")), w.Close()); err != nil {
		t.Fatal(err)
	}
	want.Check(t, tt.Must(readFS(t, tt.Must(zip.NewReader(bytes.NewReader(archive.Bytes()), int64(archive.Len())))(t), "."))(t))

	var years []string // a scan that needs no column of the files still has their rows
	for f, err := range tt.Must(parquetio.Open(t.Context(), "testdata/partitioned/"))(t).Scan(t.Context(), "year") {
		years = append(years, tt.Values(tt.Must(f, err)(t))["year"]...)
	}
	if diff := cmp.Diff(want["year"], years); diff != "" {
		t.Error(diff)
	}
}

func TestPartitionValuesAreNeverRetypedWithLoss(t *testing.T) {
	for _, test := range []struct{ reason, folders, want string }{
		{"integers", "-1 2", "int64 -1 2"},
		{"a leading zero is part of a code", "00417 2", `string "00417" "2"`},
		{"an id past int64", "92233720368547758070", `string "92233720368547758070"`},
		{"doubles as Spark spells them", "0.5 1.0 1.0E10 2", "double 0.5 1 1e+10 2"},
		{"a version", "1.10 1.9", `string "1.10" "1.9"`},
		{"booleans", "false true", "boolean false true"},
		{"dates and a null", "2024-02-29 __HIVE_DEFAULT_PARTITION__", "date 2024-02-29 null"},
		{"text that is not escaped, or only looks like a number", "100% NaN", `string "100%" "NaN"`},
	} {
		fsys := fstest.MapFS{}
		for value := range strings.FieldsSeq(test.folders) {
			fsys["t/_k="+value+"/part"] = file(t, frame.Col("x", []int{1}))
		}
		f := tt.Must(readFS(t, fsys, "t"))(t)
		if got := f.Schema().Field(1).Type.String() + " " + strings.Join(tt.Values(f)["_k"], " "); got != test.want {
			t.Errorf("%s: got %s, want %s", test.reason, got, test.want)
		}
	}
}

func TestDirectories(t *testing.T) {
	one, junk := file(t, frame.Col("x", []int{1})), &fstest.MapFile{Data: []byte("not Parquet")}
	indexed := func(label string) *fstest.MapFile {
		field := types.Field{Name: "x", Type: types.Double, Attribute: types.Attribute{Level: types.Nominal, Labels: []string{label}}}
		return &fstest.MapFile{Data: format.Bytes(t, tt.Must(frame.FromBatches(tt.Must(types.NewSchema(field))(t)))(t))}
	}
	for _, test := range []struct {
		reason string
		fsys   fstest.MapFS
		want   tt.Columns
		errors []string
	}{
		{
			reason: "markers, checksums and unfinished work are skipped",
			fsys:   fstest.MapFS{"t/a": one, "t/_SUCCESS": junk, "t/.a.crc": junk, "t/_temporary/a": one, "t/_committed_1": junk},
			want:   tt.Columns{"x": {"1"}},
		},
		{
			reason: "no column is lost where parts differ",
			fsys:   fstest.MapFS{"t/a": one, "t/b": file(t, frame.Col("y", [][]string{{"b"}}), frame.Col("x", []int{2})), "t/c": file(t, frame.Col("z", []int{}))},
			want:   tt.Columns{"x": {"1", "2"}, "y": {"null", `["b"]`}, "z": {"null", "null"}},
		},
		{
			reason: "a column without a type takes that of another part",
			fsys:   fstest.MapFS{"t/a": {Data: format.Bytes(t, tt.FromJSON(t, arrow.Null, "[null]"))}, "t/b": one},
			want:   tt.Columns{"x": {"null", "1"}},
		},
		{
			reason: "only some parts call a column categories",
			fsys:   fstest.MapFS{"t/a": {Data: format.Bytes(t, tt.Categories(t, true, `["a", "b"]`, "[1]"))}, "t/b": file(t, frame.Col("x", []string{"c"}))},
			want:   tt.Columns{"x": {`"b"`, `"c"`}},
		},
		{
			reason: "each part has its own range from pandas",
			fsys:   fstest.MapFS{"t/a": {Data: format.Bytes(t, tt.Ranged(t, 7, 8))}, "t/b": {Data: format.Bytes(t, tt.Ranged(t, 3, 4))}},
			want:   tt.Columns{"x": {"1", "1"}, "id": {"7", "3"}},
		},
		{reason: "Polars stores a partition's column too", fsys: fstest.MapFS{"t/x=1/a": one}, want: tt.Columns{"x": {"1"}}},
		{reason: "types disagree", fsys: fstest.MapFS{"t/a": one, "t/b": file(t, frame.Col("x", []string{"1"}))}, errors: []string{"int64 in t/a", "string in t/b"}},
		{reason: "labels disagree", fsys: fstest.MapFS{"t/a": indexed("Oslo"), "t/b": indexed("Rome")}, errors: []string{"other labels or slots in t/b than in t/a"}},
		{reason: "partitions disagree", fsys: fstest.MapFS{"t/a": one, "t/k=1/a": one}, errors: []string{"t/a", "t/k=1/a", "partitioned"}},
		{reason: "a stray file may be a damaged part", fsys: fstest.MapFS{"t/a": one, "t/b": junk}, errors: []string{"t/b: not a Parquet file"}},
		{reason: "an empty part has lost its rows", fsys: fstest.MapFS{"t/a": one, "t/b": {}}, errors: []string{"t/b: the file is empty"}},
		{reason: "there is no schema", fsys: fstest.MapFS{"t/_SUCCESS": {}}, errors: []string{"t holds no Parquet file"}},
		{reason: "a Delta table keeps deleted rows", fsys: fstest.MapFS{"t/a": one, "t/_delta_log/0.json": junk}, errors: []string{"Delta"}},
		{reason: "a pipe has no end to read from", fsys: fstest.MapFS{"t": {Mode: fs.ModeNamedPipe}}, errors: []string{"not a regular file"}},
		{reason: "links may loop", fsys: fstest.MapFS{"t" + strings.Repeat("/a", 40): one}, errors: []string{"folders deep"}},
	} {
		t.Run(test.reason, func(t *testing.T) {
			f, err := readFS(t, test.fsys, "t")
			tt.WantError(t, err, test.errors...)
			if test.want != nil {
				test.want.Check(t, tt.Must(f, err)(t))
			}
		})
	}
}

// A meter counts the bytes that are read of a file system, and its open files.
type meter struct {
	fs.FS
	bytes, open atomic.Int64
}

type meteredFile struct {
	fs.File
	*meter
}

func (m *meter) Open(name string) (fs.File, error) {
	f, err := m.FS.Open(name)
	m.open.Add(1)
	return meteredFile{f, m}, err
}

func (f meteredFile) ReadAt(data []byte, offset int64) (int, error) {
	f.bytes.Add(int64(len(data)))
	return f.File.(io.ReaderAt).ReadAt(data, offset)
}

func (f meteredFile) Close() error {
	f.open.Add(-1)
	return f.File.Close()
}

func TestAScanReadsOnlyItsColumnsAndClosesItsFile(t *testing.T) {
	data := format.Bytes(t, tt.Long(t, 20_000))
	m := &meter{FS: fstest.MapFS{"a": {Data: data}}}
	for _, err := range tt.Must(parquetio.OpenFS(t.Context(), m, "a"))(t).Scan(t.Context(), "label") {
		if err != nil {
			t.Fatal(err)
		}
		break
	}
	if m.bytes.Load() > int64(len(data))/20 || m.open.Load() != 0 {
		t.Errorf("read %d of %d bytes, and left %d files open", m.bytes.Load(), len(data), m.open.Load())
	}
}
