package feature_test

import (
	"bytes"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stagecraft/stagecraft/feature"
	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/io/jsonio"
	"github.com/stagecraft/stagecraft/io/modelio"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/pipeline/pipelinetest"
	"github.com/stagecraft/stagecraft/registry"
	"github.com/stagecraft/stagecraft/types"
	"github.com/stagecraft/stagecraft/unary"
)

func asLines(t *testing.T, df *frame.Frame) string {
	var text bytes.Buffer
	check.OK(t, jsonio.Encode(t.Context(), &text, df))
	return strings.TrimSpace(text.String())
}

// linesAfter passes stages through the conformance kit, and returns their result as JSON Lines.
func linesAfter(t *testing.T, df *frame.Frame, stages ...pipeline.Stage) string {
	t.Helper()
	check.OK(t, pipelinetest.Check(pipeline.New(stages...), df))
	return asLines(t, check.Must(check.Must(pipeline.New(stages...).Fit(t.Context(), df)).Transform(t.Context(), df)))
}

// A functionCase is a stock function, a value that it takes, and its result as JSON.
type functionCase struct {
	stage  pipeline.Stage
	column func(name string, inArray bool) frame.Series
	want   string
}

func caseOf[T any](stage pipeline.Stage, value T, want string, settings ...params.Setting) functionCase {
	return functionCase{stage.WithParams(stage.Params().With(settings...)), func(name string, inArray bool) frame.Series {
		if inArray {
			return frame.Col(name, [][]T{{value, value}, {}})
		}
		return frame.Col(name, []T{value, value})
	}, want}
}

func TestFunctionsApplyToPatternsInPlaceAndToElements(t *testing.T) {
	digit := feature.Pattern.To(`\d`)
	ofWholeValues := []functionCase{
		caseOf(feature.Length, "abc", "3"),
		caseOf(feature.IsNull, "a", "false"),
		caseOf(feature.Element, []int{4, 5}, "5", feature.ElementIndex.To(-1)),
		caseOf(feature.GroupRare, "a", `"other"`, feature.MinLabelCount.To(3)),
		caseOf(feature.ImputeMode, "a", `"a"`),
	}
	for i, c := range append(ofWholeValues,
		caseOf(feature.Expm1, 1e-300, "1e-300"),
		caseOf(feature.Round, 2.5, "3.0"),
		caseOf(feature.Clip, 7, "1.0", feature.Max.To(1)),
		caseOf(feature.Cast, " 7", "7", feature.CastTo.To("int8")),
		caseOf(feature.Cast, 7, `"7"`, feature.CastTo.To("string")),
		caseOf(feature.Cast, 7, "7.0", feature.CastTo.To("double")),
		caseOf(feature.FillNull, (*string)(nil), `"none"`, feature.FillValue.To("none")),
		caseOf(feature.FillNull, (*int)(nil), "4", feature.FillValue.To(4)),
		caseOf(feature.Lookup, "a", `"b"`, feature.TextTable.To(map[string]string{"a": "b"})),
		caseOf(feature.Split, "a;b", `["a","b"]`, feature.Separator.To(";")),
		caseOf(feature.Split, "a;;b", `["a","b"]`, feature.Separator.To(";;")),
		caseOf(feature.RegexExtract, "a1", `"1"`, digit),
		caseOf(feature.RegexExtract, "a1", `"1"`, digit, params.HandleInvalid.To("skip")),
		caseOf(feature.RegexMatch, "a1", "true", digit),
		caseOf(feature.RegexReplace, "a1", `"a"`, digit),
		caseOf(feature.ParseDate, "2024-02-29", `"2024-02-29"`),
		caseOf(feature.ParseTimestamp, "2024-02-29T01:00:00+01:00", `"2024-02-29T00:00:00Z"`),
		caseOf(feature.Month, leapDay.Add(time.Hour), "2"),
		caseOf(feature.NormalizeUnicode, "ﬁ２e\u0301", `"fi2é"`, feature.UnicodeForm.To("NFKC")),
		caseOf(feature.FoldAccents, "Tromsø, São Tomé, Łódź, Việt, Ελλάδα; ß ≠ が हिंदी 한", `"Tromso, Sao Tome, Lodz, Viet, Ελλαδα; ß ≠ が हिंदी 한"`),
	) {
		t.Run(c.stage.Params().Kind(), func(t *testing.T) {
			inPlace := c.stage.WithParams(c.stage.Params().With(params.InputCols.To([]string{"c?"}), params.OutputCols.To([]string{"{}"})))
			df := check.Must(frame.New(c.column("c1", false), c.column("c2", false)))
			check.Equal(t, linesAfter(t, df, inPlace), strings.ReplaceAll(`{"c1":@,"c2":@}`+"\n"+`{"c1":@,"c2":@}`, "@", c.want))
			if i >= len(ofWholeValues) {
				arrays := check.Must(frame.New(c.column("c1", true)))
				check.Equal(t, linesAfter(t, arrays, inPlace), strings.ReplaceAll(`{"c1":[@,@]}`+"\n"+`{"c1":[]}`, "@", c.want))
			}
		})
	}
	textGives(t, onText(feature.Round), textInput(types.Dense(1.5, 0.2)), types.Dense(2, 0))
}

func TestFunctionsThatCanFailSkipAndKeep(t *testing.T) {
	for _, c := range []struct {
		stage      pipeline.Stage
		good, want string
	}{
		{feature.Cast.With(feature.CastTo.To("int32")), "7", "7"},
		{feature.LookupNumber.With(feature.NumberTable.To(map[string]float64{"a": 1})), "a", "1.0"},
		{feature.ParseDate, "2024-02-29", `"2024-02-29"`},
		{feature.ParseTimestamp, "2024-02-29T00:00:00Z", `"2024-02-29T00:00:00Z"`},
	} {
		gives := func(df *frame.Frame, choice string, want ...string) {
			t.Helper()
			got := linesAfter(t, df, onText(c.stage, params.OutputCol.To("in"), params.HandleInvalid.To(choice)))
			check.Equal(t, got, `{"in":`+strings.Join(want, "}\n"+`{"in":`)+"}")
		}
		values, arrays := textInput(new("?"), nil, &c.good), textInput([]*string{&c.good, new("?")}, []*string{nil, &c.good})
		textFails(t, onText(c.stage), values, "row 1", `"keep"`, `"skip"`)
		gives(values, "keep", "null", "null", c.want)
		gives(values, "skip", "null", c.want)
		gives(arrays, "keep", "["+c.want+",null]", "[null,"+c.want+"]")
		gives(arrays, "skip", "[null,"+c.want+"]")
	}
}

// Format 1 saved this model, of every function that has changed its form since, and gave these answers.
func TestReleasedFunctionsKeepTheirNamesAndAnswers(t *testing.T) {
	df := check.Must(frame.New(frame.Col("text", []*string{new("2024-02-29"), new("7"), nil}), frame.Col("x", []float64{2.5, -7, 0})))
	want := check.Must(os.ReadFile("testdata/functions-format1.jsonl"))
	model := check.Must(modelio.Load("testdata/functions-format1.json"))
	check.Equal(t, asLines(t, check.Must(model.Transform(t.Context(), df))), strings.TrimSpace(string(want)))
	for _, saved := range model.Stages() {
		fresh := saved.Params().Without(params.OutputCol)
		if name := params.OutputCol.Get(saved.Params()); strings.HasSuffix(name, "__output") {
			check.Equal(t, params.OutputCol.Get(fresh), name)
		}
	}
}

func TestGroupRare(t *testing.T) {
	in := textInput(new("a"), new("b"), new("a"), nil, new("c"), new("c"), new("c"))
	textGives(t, onText(feature.GroupRare, feature.MinLabelCount.To(2)), in, new("a"), new("other"), new("a"), nil, new("c"), new("c"), new("c"))
	model := check.Must(pipeline.New(onText(feature.GroupRare, feature.MinLabelShare.To(0.5), feature.OtherLabel.To("?"))).Fit(t.Context(), in))
	check.Equal(t, check.Must(model.State[*feature.FrequentLabels]("out")).Counts, map[string]int64{"c": 3})
	out := check.Must(model.Transform(t.Context(), textInput("a", "c", "new")))
	check.Equal(t, check.Must(frame.Values[string](out, "out")), []string{"?", "c", "?"})
	textFails(t, onText(feature.GroupRare), textInput[*string](nil), "no value that is not null")
}

func TestImputeMode(t *testing.T) {
	in := textInput(new("z"), new("b"), nil, new("z"), new("b"), new(""))
	textGives(t, onText(feature.ImputeMode), in, "z", "b", "b", "z", "b", "")
	model := check.Must(pipeline.New(onText(feature.ImputeMode)).Fit(t.Context(), in))
	check.Equal(t, check.Must(model.State[*feature.TextMode]("out")), &feature.TextMode{Mode: "b"})
	textFails(t, onText(feature.ImputeMode), textInput[*string](nil), "no value that is not null")
}

func TestArraysAndVectors(t *testing.T) {
	textGives(t, onText(feature.ArrayToVector), textInput(&[]int{1, 2}, nil, &[]int{3}), new(types.Dense(1, 2)), nil, new(types.Dense(3)))
	textGives(t, onText(feature.VectorToArray), textInput(types.Sparse(3, []int32{1}, []float64{4}), types.Dense(5)), []float64{0, 4, 0}, []float64{5})
	textFails(t, onText(feature.VectorToArray), textInput(types.Sparse(1<<30, nil, nil)), "the limit for an array")

	two := feature.SlotNames.To([]string{"a", "b"})
	ragged := textInput([]*float64{new(1.0), nil}, []*float64{new(1.0)}, []*float64{new(1.0), new(2.0)})
	textFails(t, onText(feature.ArrayToVector), ragged, "row 1", "null")
	textFails(t, onText(feature.ArrayToVector, two), ragged.Slice(1, 3), "has 1 elements, but slotNames has 2")
	textGives(t, onText(feature.ArrayToVector, two, params.HandleInvalid.To("keep")), ragged, nil, nil, new(types.Dense(1, 2)))
}

func TestNamedSlotsReachTheAssembledVector(t *testing.T) {
	keys := registry.Default.Clone()
	cycle := registry.RegisterIn(keys, "acme.cycle",
		unary.New(types.VectorType, func(x float64) types.Vector { return types.Dense(x, -x) }).WithSlotNames("sin", "cos"))
	df := check.Must(frame.New(frame.Col("hour", []float64{1}), frame.Col("size", [][]float64{{2, 3}})))
	var file bytes.Buffer
	check.OK(t, modelio.Write(&file, check.Must(pipeline.New(
		cycle.WithInputCol("hour").WithOutputCol("clock"),
		feature.ArrayToVector.WithInputCol("size").WithOutputCol("size").With(feature.SlotNames.To([]string{"w", "h"})),
		feature.Log1p.WithInputCol("size").WithOutputCol("size"),
		feature.RenameColumns.WithInputCol("size").WithOutputCol("box"),
		feature.VectorAssembler.WithInputCols("hour", "clock", "box").WithOutputCol("features"),
	).Fit(t.Context(), df))))
	model := check.Must(modelio.Read(&file, modelio.WithRegistry(keys)))
	out := check.Must(model.Transform(t.Context(), df, pipeline.Select("features")))
	check.Equal(t, out.Schema().Field(0).SlotNames(), []string{"hour", "clock_sin", "clock_cos", "box_w", "box_h"})
}

func TestDropAndRename(t *testing.T) {
	df := check.Must(frame.New(frame.Col("Age", []int{1, 1}), frame.Col("id", []int{2, 2}), frame.Col("t1", []int{3, 3}), frame.Col("t2", []int{4, 4})))
	gives := func(want string, stages ...pipeline.Stage) {
		t.Helper()
		check.Equal(t, linesAfter(t, df, stages...), want+"\n"+want)
	}
	drop, rename := feature.DropColumns, feature.RenameColumns
	gives(`{"Age":1}`, drop.WithInputCols("t*", "ID"))
	gives(`{"t2":4,"age":1,"key":2,"id":3}`, rename.WithInputCols("Age", "id", "t1").WithOutputCols("age", "key", "id"))
	gives(`{"Age":1,"id":2,"old_t1":3,"old_t2":4}`, rename.WithInputCols("t?").WithOutputCols("old_{}"))
	gives(`{"Age":1,"t2":4.0,"id":3}`, drop.WithInputCol("id"), rename.WithInputCol("t1").WithOutputCol("id"), feature.Abs.WithInputCols("t*").WithOutputCols("{}"))

	fitFails := func(want string, stages ...pipeline.Stage) {
		t.Helper()
		check.Error(t, check.Err(pipeline.New(stages...).Fit(t.Context(), df)), want)
	}
	fitFails(`no column "idd"`, drop.WithInputCol("idd"))
	fitFails(`matches the pattern "z*"`, drop.WithInputCol("z*"))
	fitFails(`no column "id"`, drop.WithInputCol("id"), feature.Abs.WithInputCol("id"))
	fitFails(`no column "nil"`, rename.WithInputCol("nil").WithOutputCol("x"))
	fitFails(`"id" is taken`, rename.WithInputCol("t1").WithOutputCol("id"))

	model := check.Must(pipeline.New(drop.WithInputCol("id")).Fit(t.Context(), df))
	check.Equal(t, asLines(t, check.Must(model.Transform(t.Context(), check.Must(df.Select("t1")).Head(1)))), `{"t1":3}`)
}
