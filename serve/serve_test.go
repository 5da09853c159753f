package serve_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stagecraft/stagecraft/feature"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/io/csvio"
	"github.com/stagecraft/stagecraft/io/jsonio"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/serve"
	"github.com/stagecraft/stagecraft/types"
	"github.com/stagecraft/stagecraft/unary"
)

func fit(t testing.TB, csv string, stages ...pipeline.Stage) *pipeline.Model {
	p := pipeline.New(stages...)
	df := check.Must(csvio.Decode(t.Context(), strings.NewReader(csv), csvio.ForFit(p), csvio.WithNulls("?")))
	return check.Must(p.Fit(t.Context(), df))
}

func indexer(invalid string) pipeline.Stage {
	return feature.StringIndexer.WithInputCol("city").WithOutputCol("index").With(feature.HandleInvalid.To(invalid))
}

func people(t testing.TB, invalid string) *pipeline.Model {
	return fit(t, "city,height\nOslo,160.5\nOslo,?\nLima,179.5\n",
		feature.Imputer.WithInputCol("height").WithOutputCol("filled"), indexer(invalid),
		feature.VectorAssembler.WithInputCols("filled", "index").WithOutputCol("features"))
}

func answer(s *serve.Scorer, request string) string {
	out, err := s.AppendJSON(nil, []byte(request))
	if err != nil {
		return "error: " + err.Error()
	}
	return string(out)
}

func refusal(s *serve.Scorer, request string) error {
	return check.Err(s.AppendJSON(nil, []byte(request)))
}

// asFile returns what a JSON Lines file of one row gives.
func asFile(t *testing.T, model *pipeline.Model, row string, outputs []string) (string, error) {
	df, err := jsonio.Decode(t.Context(), strings.NewReader(row), jsonio.ForModel(model, outputs...))
	if err != nil {
		return "", err
	}
	df, err = model.Transform(t.Context(), df, pipeline.Select(outputs...))
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = jsonio.Encode(t.Context(), &out, df)
	return strings.TrimSpace(out.String()), err
}

// agreesWithFiles sends random rows, and wants the file's answer or, where that fails, an error.
func agreesWithFiles(t *testing.T, model *pipeline.Model, outputs []string, keys []string, values [][]string) {
	s := check.Must(serve.New(model, outputs...))
	random := rand.New(rand.NewPCG(1, 2))
	const rows = 400
	answered := 0
	for range rows {
		var members []string
		for _, k := range random.Perm(len(keys)) {
			members = append(members, fmt.Sprintf("%q:%s", keys[k], values[k][random.IntN(len(values[k]))]))
		}
		row := "{" + strings.Join(members, ", ") + "}"
		want, wantErr := asFile(t, model, row, outputs)
		got, err := s.AppendJSON(nil, []byte(row))
		if string(got) != want || (err == nil) != (wantErr == nil) {
			t.Fatalf("%s gives %s, %v; a file gives %s, %v", row, got, err, want, wantErr)
		}
		if err == nil {
			answered++
		}
	}
	if answered < rows/10 || answered == rows {
		t.Errorf("%d of %d rows were answered; want both answers and errors", answered, rows)
	}
}

var half = unary.New(types.Double, func(x float64) float64 { return x / 2 })

func TestRowsAreReadAsAFileIs(t *testing.T) {
	same := unary.New(types.Timestamp, func(at time.Time) time.Time { return at })
	model := fit(t, "price;count;zip;day;at\n1.234,5;1;01067;28/02/2025;2025-02-28 10:00:00\n?;2;10115;01/03/2025;2025-03-01 11:30:00\n",
		half.WithInputCols("price", "count").WithOutputCols("p", "c"),
		feature.StringIndexer.WithInputCols("zip", "day").WithOutputCols("z", "d").With(feature.HandleInvalid.To("keep")),
		same.WithInputCol("at").WithOutputCol("t"))
	keys := []string{"price", "count", "zip", "day", "at"}
	values := [][]string{
		{`1.234`, `"1.234"`, `"2,5"`, `"?"`, `null`, `NaN`, `"-Infinity"`, `1e-300`, `-0.0`, `"ten"`},
		{`7`, `7.0`, `2.5`, `9007199254740993`, `"3"`, `null`, `"NA"`},
		{`"01067"`, `10115`, `"?"`, `"\u00e9"`, `null`, `""`},
		{`"01/03/2025"`, `"2025-02-28"`, `"02/28/2025"`, `null`, `"soon"`},
		{`"2025-02-28T10:00:00.25"`, `"2025-02-28 10:00"`, `null`, `"2025-02-28T10:00:00Z"`},
	}
	agreesWithFiles(t, model, []string{"p", "c", "z", "d", "t"}, keys, values)
	agreesWithFiles(t, model, []string{"c", "count", "price", "zip", "day", "at", "t"}, keys, values)
	check.Equal(t, answer(check.Must(serve.New(model, "p", "c")), `{"price": "1.234", "count": 2.5}`), `{"p":617.0,"c":1.25}`)
}

func TestAModelWithoutTypesReadsEachRowAsAFile(t *testing.T) {
	count := unary.New(types.Int64, func(words []string) int64 { return int64(len(words)) })
	model := pipeline.NewModel(half.WithInputCol("x").WithOutputCol("half"), count.WithInputCol("words").WithOutputCol("n"),
		feature.VectorAssembler.WithInputCols("v").WithOutputCol("features"),
		check.Must(feature.StringIndexer.WithInputCol("k").WithOutputCol("index").With(feature.HandleInvalid.To("keep")).
			FromState(feature.StringIndexerState{Labels: [][]string{{"a", "1", "2.5"}}})))
	agreesWithFiles(t, model, []string{"half", "n", "features", "index"}, []string{"x", "words", "v", "k"}, [][]string{
		{`1`, `2.5`, `"3"`, `null`, `"x"`},
		{`["a","b"]`, `[]`, `null`, `3`},
		{`1`, `0.5`, `true`, `{"type":1,"values":[1,2]}`, `{"type":0,"size":9,"indices":[3],"values":[2]}`, `"a"`},
		{`"a"`, `1`, `2.5`, `null`, `false`},
	})
}

func TestNaNAloneIsANumber(t *testing.T) {
	s := check.Must(serve.New(people(t, "keep").WithInputs(nil), "filled"))
	check.Equal(t, answer(s, `[{"height": "NaN"}, {}, {"height": 1.5}]`), `[{"filled":170.0},{"filled":170.0},{"filled":1.5}]`)
}

func TestMistakesAreRefusedByName(t *testing.T) {
	s := check.Must(serve.New(people(t, "error"), "filled"))
	for request, want := range map[string]string{
		`{"heigth": 1}`:                          `unknown key "heigth"; did you mean "height"?`,
		`{"Height": 1}`:                          `did you mean "height"?`,
		`{"\u001b[2J": 1}`:                       `unknown key "\x1b[2J"`,
		`{"height": [1]}`:                        `"height": got [1], want double`,
		`{"height": 1, "height": 2}`:             `"height": the object has this key twice`,
		`{"city": "a", "city": "b"}`:             `"city": the object has this key twice`,
		`{"height": `:                            `"height": the JSON is cut short`,
		`{"city": "Os`:                           `"city": invalid JSON`,
		`{"height": 1} {}`:                       "only one object",
		``:                                       "cut short",
		"{\"city\": \"\xff\"}":                   "not valid UTF-8",
		`[{}, {"height": "x"}]`:                  `row 2: field "height"`,
		`[{},]`:                                  "row 2: invalid JSON",
		`[{}`:                                    "after row 1: the JSON is cut short",
		`[{}] 1`:                                 "nothing after the array",
		`[[170]]`:                                "want an object for each row",
		`[{"height": "2,5"}, {"height": "2.5"}]`: `row 2: field "height": "2.5" contradicts`,
		`{"city": ` + strings.Repeat("[", 100):   "nested deeper than the limit",
	} {
		out, err := s.AppendJSON([]byte("kept"), []byte(request))
		check.Error(t, err, want)
		check.Equal(t, string(out), "kept")
		check.Equal(t, answer(s, `{"city": "Atlantis", "height": "2,5"}`), `{"filled":2.5}`)
	}
	check.Error(t, check.Err(serve.New(people(t, "error"), "featurs")), `did you mean "features"?`)
}

func TestExtraKeys(t *testing.T) {
	strict := check.Must(serve.New(people(t, "error"), "filled"))
	s := strict.WithExtraKeys()
	check.Equal(t, answer(s, "\ufeff"+`{"id": {"a": [1]}}`), `{"filled":170.0}`)
	check.Error(t, refusal(s, `{"Height": 1}`), `has "Height"`)
	check.Error(t, refusal(strict, `{"id": 1}`), "unknown key")
}

func TestADroppedRowKeepsItsPlace(t *testing.T) {
	s := check.Must(serve.New(people(t, "skip"), "filled"))
	check.Equal(t, answer(s, `[{"city": "Oslo"}, {"city": "Rome"}, {"city": "Lima", "height": 1}]`), `[{"filled":170.0},null,{"filled":1.0}]`)
	check.Equal(t, answer(s, ` [ ] `), `[]`)
	check.Equal(t, answer(s, `{"city": "Oslo"}`), `{"filled":170.0}`)
	check.Equal(t, errors.Is(refusal(s, `{"city": "Rome"}`), pipeline.ErrSkipped), true)
}

func TestARequestNeedsNoLabel(t *testing.T) {
	trained := pipeline.NewTransformer(func(b *pipeline.Binder) (pipeline.Kernel, error) {
		b.TrainingOnly("y")
		return func(*pipeline.Chunk) error { return nil }, nil
	})
	for _, invalid := range []string{"error", "skip"} {
		both := feature.StringIndexer.WithInputCols("label", "city").WithOutputCols("y", "index").With(feature.HandleInvalid.To(invalid))
		s := check.Must(serve.New(fit(t, "label,city\nno,Oslo\nyes,Rome\n", both, trained)))
		check.Equal(t, s.Inputs().Names(), []string{"city"})
		check.Equal(t, answer(s, `[{"city": "Rome"}, {"city": "Oslo", "label": "yes"}]`), `[{"index":1.0},{"index":0.0}]`)
	}
}

func TestLimits(t *testing.T) {
	s := check.Must(serve.New(people(t, "keep"), "filled"))
	vectors := check.Must(serve.New(pipeline.NewModel(feature.DCT.WithInputCol("v").WithOutputCol("out"))))
	check.Equal(t, answer(s.WithLimits(2, 0), `[{},{}]`), `[{"filled":170.0},{"filled":170.0}]`)
	for want, err := range map[string]error{
		"limit of 2":        refusal(s.WithLimits(2, 0), `[{"never read": 1},{},{}]`),
		"limit of 20 bytes": refusal(s.WithLimits(0, 20), `[{},{}]`),
		"2000000000 slots":  refusal(vectors, `{"v": {"type":0,"size":2000000000,"indices":[],"values":[]}}`),
	} {
		check.Error(t, err, want)
		check.Equal(t, errors.Is(err, serve.ErrTooLarge), true)
	}
}

func TestScoreTakesAndGivesGoValues(t *testing.T) {
	s := check.Must(serve.New(people(t, "skip")))
	first := check.Must(s.Score(map[string]any{"city": "Lima", "height": 182}))
	check.Equal(t, check.Must(s.Score(map[string]any{"city": "Lima", "height": math.NaN()}))["filled"], any(170.0))
	check.Equal(t, first, map[string]any{"filled": 182.0, "index": 1.0, "features": types.Dense(182, 1)})
	check.Equal(t, errors.Is(check.Err(s.Score(nil)), pipeline.ErrSkipped), true)
	check.Error(t, check.Err(s.Score(map[string]any{"cty": "Lima"})), `did you mean "city"?`)
	check.Error(t, check.Err(s.Score(map[string]any{"city": make(chan int)})), `"city"`, "chan int")

	type parts struct {
		Size   int32            `col:"size"`
		Stored []float32        `col:"stored"`
		Notes  map[string]*bool `col:"notes"`
	}
	split := unary.New(types.Of[parts](), func(v types.Vector) parts {
		return parts{int32(v.Size), []float32{float32(v.Values[0])}, map[string]*bool{"a": new(true), "b": nil}}
	})
	s = check.Must(serve.New(pipeline.NewModel(split.WithInputCol("v").WithOutputCol("out"))))
	check.Equal(t, check.Must(s.Score(map[string]any{"v": types.Sparse(9, []int32{3}, []float64{0.5})}))["out"],
		any(map[string]any{"size": int64(9), "stored": []any{0.5}, "notes": map[string]any{"a": true, "b": nil}}))

	days := fit(t, "city\n2025-02-28\n", indexer("error"))
	evening := time.Date(2025, 2, 28, 23, 0, 0, 0, time.FixedZone("", -5*3600))
	check.Equal(t, check.Must(check.Must(serve.New(days)).Score(map[string]any{"city": evening})), map[string]any{"index": 0.0})
}

func TestCallersAtOnceGetTheirOwnAnswers(t *testing.T) {
	untyped := check.Must(serve.New(pipeline.NewModel(half.WithInputCol("height").WithOutputCol("half"))))
	fitted := check.Must(serve.New(people(t, "keep"), "filled"))
	var callers sync.WaitGroup
	for n := range 16 {
		callers.Go(func() {
			for range 50 {
				request := fmt.Sprintf(`{"height": %d}`, 2*n)
				check.Equal(t, answer(fitted, request), fmt.Sprintf(`{"filled":%d.0}`, 2*n))
				check.Equal(t, answer(untyped, request), fmt.Sprintf(`{"half":%d.0}`, n))
			}
		})
	}
	callers.Wait()
}

func TestTheScorerLinksNoServer(t *testing.T) {
	for name := range strings.Lines(string(check.Must(exec.Command("go", "list", "-deps", ".").Output()))) {
		if strings.HasPrefix(name, "net/http") || strings.Contains(name, "prometheus") {
			t.Error("it links", name)
		}
	}
}

func TestAModelWhoseAnswersDependOnUnrecordedTypesIsRefused(t *testing.T) {
	imputer := check.Must(feature.Imputer.WithInputCol("x").WithOutputCol("y").FromState(feature.ImputerState{Surrogates: map[string]float64{"x": 2.75}}))
	check.Error(t, check.Err(serve.New(pipeline.NewModel(imputer))), `whether column "x" had whole numbers`, "Model.WithInputs")

	indexer := check.Must(feature.StringIndexer.WithInputCol("x").WithOutputCol("y").FromState(feature.StringIndexerState{Labels: [][]string{{"2", "1"}}}))
	answer := check.Must(check.Must(serve.New(pipeline.NewModel(indexer))).AppendJSON(nil, []byte(`{"x": 1.0}`)))
	check.Equal(t, string(answer), `{"y":1.0}`)
}
