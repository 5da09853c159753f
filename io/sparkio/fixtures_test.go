package sparkio_test

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json/jsontext"
	"io/fs"
	"math"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/jsoncol"
	"github.com/stagecraft/stagecraft/io/parquetio"
	"github.com/stagecraft/stagecraft/io/sparkio"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/registry"
	"github.com/stagecraft/stagecraft/types"
	"github.com/stagecraft/stagecraft/unary"
)

// archive is what testdata/make_models.py had Spark write.
var archive = sync.OnceValue(func() fs.FS { return check.Must(zip.OpenReader("testdata/models.zip")) })

var (
	limit = params.Required[float64]("limit", "the largest value")
	_     = registry.Register("test.cap", unary.NewParam(types.Double, func(p params.Set) func(float64) float64 {
		limit := limit.Get(p)
		return func(x float64) float64 { return math.Min(x, limit) }
	}, limit))
	_ = registry.Register("test.twice",
		unary.New(types.Double, func(x float64) float64 { return 2 * x }).WithInputCol("capped").WithOutputCol("twice"))

	supplied = []sparkio.Option{sparkio.WithStage("Cap", "test.cap"), sparkio.WithStage("SQLTransformer", "test.twice")}
)

func readTable(fsys fs.FS, name string) *frame.Frame {
	ctx := context.Background()
	return check.Must(frame.Collect(ctx, check.Must(parquetio.OpenFS(ctx, fsys, name))))
}

// sameColumns compares each column of want with got's, numbers to within 1e-9.
func sameColumns(t *testing.T, got, want *frame.Frame) {
	t.Helper()
	dense := cmp.Transformer("dense", func(v types.Vector) []float64 { return v.AppendDense(nil) })
	for _, field := range want.Schema().Fields() {
		values := func(f *frame.Frame) any {
			switch field.Type.Kind() {
			case types.KindVector:
				return check.Must(frame.Values[types.Vector](f, field.Name))
			case types.KindString:
				return check.Must(frame.Values[string](f, field.Name))
			}
			return check.Must(frame.Values[float64](f, field.Name))
		}
		if diff := cmp.Diff(values(want), values(got), dense, cmpopts.EquateApprox(1e-9, 1e-12), cmpopts.EquateNaNs()); diff != "" {
			t.Errorf("column %s (-want +got):\n%s", field.Name, diff)
		}
	}
}

// A folder is a copy of one saved model, to be changed.
type folder fstest.MapFS

func copyOf(fsys fs.FS, dir string) folder {
	files := folder{}
	_ = fs.WalkDir(fsys, dir, func(name string, entry fs.DirEntry, err error) error {
		if !check.Must(entry, err).IsDir() {
			files[strings.TrimPrefix(name, dir+"/")] = &fstest.MapFile{Data: check.Must(fs.ReadFile(fsys, name))}
		}
		return nil
	})
	return files
}

func (f folder) fs() fs.FS { return fstest.MapFS(f) }

// find returns the one file that matches a pattern.
func (f folder) find(pattern string) string {
	matches := check.Must(fs.Glob(f.fs(), pattern))
	if len(matches) != 1 {
		panic(pattern + " matches " + strings.Join(matches, ", "))
	}
	return matches[0]
}

// text returns a file's content or, for a table, a line of JSON for each row.
func (f folder) text(name string) string {
	if path.Ext(name) != ".parquet" {
		return string(f[name].Data)
	}
	table := readTable(f.fs(), name)
	fields := make([]*colbuf.Column, table.Schema().Len())
	for k := range fields {
		fields[k] = colbuf.New(table.Schema().Field(k).Type)
		for _, batch := range table.Batches() {
			check.Must(0, fields[k].AppendArrow(batch.Columns[k], 0, batch.Len))
		}
	}
	rows := colbuf.New(types.StructOf(table.Schema().Fields()...))
	rows.Zip(fields)
	var text []byte
	for i := range table.Len() {
		text = append(check.Must(jsoncol.Append(text, rows, i)), '\n')
	}
	return string(text)
}

// setText is the inverse of text. A table keeps its schema.
func (f folder) setText(name, text string) error {
	if path.Ext(name) != ".parquet" {
		f[name] = &fstest.MapFile{Data: []byte(text)}
		return nil
	}
	schema := readTable(f.fs(), name).Schema()
	rows := colbuf.New(types.StructOf(schema.Fields()...))
	for line := range strings.Lines(text) {
		if err := jsoncol.Decode(jsontext.NewDecoder(strings.NewReader(line)), rows); err != nil {
			return err
		}
	}
	fields := make([]*colbuf.Column, schema.Len())
	for k := range fields {
		fields[k] = rows.Child(k)
	}
	table, err := frame.FromBatches(schema, check.Must(colbuf.Batches[frame.Batch](schema, fields...))...)
	if err == nil {
		f.setTable(name, table)
	}
	return err
}

func (f folder) setTable(name string, table *frame.Frame) {
	var file bytes.Buffer
	check.Must(0, parquetio.Encode(context.Background(), &file, table))
	f[name] = &fstest.MapFile{Data: file.Bytes()}
}

// replace changes the first old in the text of the file that matches pattern.
func (f folder) replace(pattern, old, new string) {
	name := f.find(pattern)
	text := f.text(name)
	if !strings.Contains(text, old) {
		panic(name + " has no " + old + " in " + text[:min(len(text), 500)])
	}
	check.Must(0, f.setText(name, strings.Replace(text, old, new, 1)))
}

// bare returns a model of one stage, with the given params and one row of data.
func bare(class, version, params string, data ...frame.Series) folder {
	f := folder{"metadata/part-00000": {Data: []byte(
		`{"class":"org.apache.spark.ml.` + class + `","sparkVersion":"` + version + `","uid":"u","paramMap":{` + params + `}}`)}}
	if len(data) > 0 {
		f.setTable("data/part-00000.parquet", check.Must(frame.New(data...)))
	}
	return f
}

func one[T any](name string, value T) frame.Series { return frame.Col(name, []T{value}) }

func without(f *frame.Frame, names ...string) *frame.Frame {
	return check.Must(f.Select(slices.DeleteFunc(f.Schema().Names(), func(name string) bool { return slices.Contains(names, name) })...))
}
