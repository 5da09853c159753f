package modelio_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/io/modelio"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/registry"
	"github.com/stagecraft/stagecraft/types"
	"github.com/stagecraft/stagecraft/unary"
)

var (
	offset = params.New("offset", "what to add", 5.0)
	plus   = registry.Register("demo.plus", unary.NewParam(types.Double, func(p params.Set) func(float64) float64 {
		by := offset.Get(p)
		return func(x float64) float64 { return x + by }
	}, offset).WithExamples(0, 1.5))

	numbers = check.Must(frame.New(frame.Col("x", []float64{1, 2})))
)

func ExampleWrite() {
	err := modelio.Write(os.Stdout, pipeline.New(plus.WithInputCol("x").WithOutputCol("y").WithoutProbes()))
	fmt.Println(err)
	// Output:
	// {
	//   "format": 2,
	//   "stages": [
	//     {
	//       "kind": "demo.plus",
	//       "uid": "demo.plus_de80a4fa328d",
	//       "params": {"inputCol": "x", "offset": 5, "outputCol": "y"},
	//       "signature": "double -> double",
	//       "examples": [{"in": [0.0], "out": [5.0]}, {"in": [1.5], "out": [6.5]}]
	//     }
	//   ]
	// }
	// <nil>
}

func saved(t testing.TB, stages ...pipeline.Stage) string {
	var file strings.Builder
	check.OK(t, modelio.Write(&file, check.Must(pipeline.New(stages...).Fit(t.Context(), numbers))))
	return file.String()
}

func readWith(file string, stage pipeline.Stage) error {
	isolated := new(registry.Registry)
	registry.RegisterIn(isolated, "demo.plus", stage)
	return check.Err(modelio.Read(strings.NewReader(file), modelio.WithRegistry(isolated)))
}

func TestSaveReplacesAFileAndLeavesNoOther(t *testing.T) {
	dir := t.TempDir()
	path, stage := filepath.Join(dir, "model.json"), plus.WithInputCol("x")
	check.OK(t, modelio.Save(path, stage))
	check.OK(t, modelio.Save(path, stage.With(offset.To(math.Inf(1))).WithOutputCol("y")))

	keyless := unary.New(types.Double, math.Sqrt).WithInputCol("x")
	err := modelio.Save(path, pipeline.New(stage, keyless))
	check.Error(t, err, "stage 2", "registry.Register")
	check.Equal(t, errors.Is(err, modelio.ErrNoKey), true)
	check.Error(t, modelio.Save(path, stage.WithOutputCol("\xff")), "invalid UTF-8")

	check.Equal(t, len(check.Must(os.ReadDir(dir))), 1)
	out := check.Must(check.Must(modelio.Load(path)).Transform(t.Context(), numbers))
	check.Equal(t, check.Must(frame.Values[float64](out, "y")), []float64{math.Inf(1), math.Inf(1)})
}

func TestALaterDefaultDoesNotChangeASavedModel(t *testing.T) {
	stage, later := plus.WithInputCol("x"), new(registry.Registry)
	registry.RegisterIn(later, "demo.plus", plus.With(offset.To(100)))
	model := check.Must(modelio.Read(strings.NewReader(saved(t, stage)), modelio.WithRegistry(later)))
	out := check.Must(model.Transform(t.Context(), numbers))
	check.Equal(t, check.Must(frame.Values[float64](out, stage.Params().UID()+"__output")), []float64{6, 7})
}

func TestLoadListsEveryMissingKey(t *testing.T) {
	err := check.Err(modelio.Read(strings.NewReader(
		`{"format": 1, "stages": [{"kind": "b"}, {"kind": "demo.plus"}, {"kind": "Pipeline", "params": {"stages": [{"kind": "a"}, {"kind": "b"}]}}]}`)))
	missing, _ := errors.AsType[*registry.MissingError](err)
	check.Equal(t, missing.Keys, []string{"a", "b"})
}

func plusLike[I, O any](output types.Type[O], f func(I) O) pipeline.Stage {
	return unary.NewParam(output, func(params.Set) func(I) O { return f }, offset)
}

func TestLoadRefusesAChangedFunction(t *testing.T) {
	file := saved(t, plus.WithInputCol("x"))
	for want, stage := range map[string]pipeline.Stage{
		`is now "double -> float"`:                plusLike(types.Float, func(x float64) float32 { return float32(x + 5) }),
		`is now "double? -> double"`:              plusLike(types.Double, func(x *float64) float64 { return *x + 5 }),
		"for 1.5 it gave 6.5 and now gives 6.0":   plusLike(types.Double, func(x float64) float64 { return math.Floor(x) + 5 }),
		"for 0.0 it fails: the function panicked": plusLike(types.Double, func(x float64) float64 { return float64(1 / int(x)) }),
	} {
		err := readWith(file, stage)
		check.Error(t, err, want)
		check.Equal(t, errors.Is(err, modelio.ErrChanged), true)
	}
	check.OK(t, readWith(file, plusLike(types.Double, func(x float64) float64 { return math.Nextafter(x+5, 0) })))
	check.Error(t, readWith(strings.Replace(file, `"outputTypes": ["double"]`, `"outputTypes": ["string"]`, 1), plus), "[double] -> [string]")
}

func TestEveryTruncationIsAClearError(t *testing.T) {
	file := saved(t, plus.WithInputCol("x"))
	for size := 1; size < len(file)-1; size++ {
		check.Error(t, readWith(file[:size], plus), "cut short")
	}
}

func TestMistypedFiles(t *testing.T) {
	const plusX = `{"kind": "demo.plus", "params": {"inputCol": "x"`
	for file, want := range map[string]string{
		" \n":        "empty",
		"id,words\n": "line 1 is not valid JSON",
		`{"format": 1, "stages": [` + strings.Repeat("{},", 100_000) + "{}]}": "there are more than 100000",
		"[]":                            "not a model or a pipeline",
		`{"format": 1}`:                 "not a model or a pipeline",
		`{"format": "1", "stages": []}`: "not a model or a pipeline",
		`{"format": 3, "graph": {}}`:    "format 3, and this program reads up to format 2",
		"{\"format\": 1,\n\"stages\": [\n" + plusX + "}},\n]}":                                                                         "line 3 is not valid JSON",
		`{"format": 1, "stages": [{"kind": "demo.plus", "parms": {}}]}`:                                                                "at /stages/0/parms: unknown field",
		`{"format": 1, "stages": [{"kind": 5}]}`:                                                                                       "at /stages/0/kind: got number, want string",
		`{"format": 1, "stages": [{"params": {}}]}`:                                                                                    `stage 1 has no "kind"`,
		`{"format": 1, "stages": [` + plusX + `, "offset": "5"}}]}`:                                                                    `stage 1 (demo.plus): invalid param "offset"`,
		`{"format": 1, "stages": [` + plusX + `, "ofset": 5}}]}`:                                                                       `the params are "inputCol", "outputCol", "inputCols", "outputCols", "offset"`,
		`{"format": 1, "stages": [` + plusX + `, "inputCol": "y"}}]}`:                                                                  "duplicate",
		`{"format": 1, "stages": [` + plusX + ", \"outputCol\": \"\xff\"}}]}":                                                          "invalid UTF-8",
		`{"format": 1, "stages": [` + plusX + `}, "state": 1}]}`:                                                                       "not an estimator",
		`{"format": 1, "inputs": [], "stages": [` + plusX + `}, "inputTypes": ["double"]}]}`:                                           `no column "x"`,
		`{"format": 1, "stages": [` + strings.Repeat(`{"kind":"Pipeline","params":{"stages":[`, 99) + strings.Repeat("]}}", 99) + "]}": "nested more than 64 deep",
	} {
		check.Error(t, readWith(file, plus), want)
	}
}

func TestATypedPipelineAsEditorsSaveIt(t *testing.T) {
	const typed = "{\"format\": 1, \"stages\": [\r\n\t{\"kind\": \"demo.plus\", \"params\": {\"inputCol\": \"x\", \"outputCol\": \"é\"}}]}\r\n"
	utf16 := check.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(typed))
	for _, file := range []string{typed, "\ufeff" + typed, utf16} {
		model := check.Must(modelio.LoadFS(fstest.MapFS{"p.json": {Data: []byte(file)}}, "p.json"))
		check.Equal(t, check.Must(frame.Values[float64](check.Must(model.Transform(t.Context(), numbers)), "é")), []float64{6, 7})
		check.Equal(t, len(check.Must(modelio.ReadPipeline(strings.NewReader(file))).Stages()), 1)
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(saved(f, plus.WithInputCol("x"))))
	f.Fuzz(func(t *testing.T, file []byte) {
		model, err := modelio.Read(bytes.NewReader(file))
		if err != nil {
			return
		}
		var again bytes.Buffer
		check.OK(t, modelio.Write(&again, model))
		check.OK(t, check.Err(modelio.Read(&again)))
	})
}

// hugeFile is a file of 3 GiB, such as data given in place of a model, that fails if it is read.
type hugeFile struct {
	fs.File
	fs.FileInfo
}

func (h hugeFile) Stat() (fs.FileInfo, error) { return h, nil }
func (hugeFile) Size() int64                  { return 3 << 30 }
func (hugeFile) Read([]byte) (int, error)     { return 0, errors.New("it was read") }

func TestAFileOverTheLimitIsRefusedUnread(t *testing.T) {
	_, err := modelio.Read(hugeFile{})
	check.Error(t, err, "larger than 1 GiB")
}
