package feature_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stagecraft/stagecraft/feature"
	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/io/modelio"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/registry"
	"github.com/stagecraft/stagecraft/types"
	"github.com/stagecraft/stagecraft/unary"
)

func exprOf(text string) *feature.SQLStage {
	return feature.Expr.With(feature.Expression.To(text)).WithOutputCol("y")
}

func selectOf(text string) *feature.SQLStage {
	return feature.SQLTransformer.With(feature.Statement.To(text))
}

type ride struct {
	Name string
	Fare float64
	Km   int64
}

var rides = []ride{{"Dr. Ode", 30, 3}, {"Mr. Lund", 8, 0}, {"Ms. Ray", 5, 2}, {"Mr. Ash", -1, 0}}

func rideTable() *frame.Frame { return check.Must(frame.FromStructs(rides)) }

var (
	_ = registry.Register("exprtest.share", unary.New(types.Int64, func(km int64) int64 { return 12 / km })) // panics for 0
	_ = registry.Register("exprtest.label", unary.New(types.String, func(r struct {
		Text  string
		Count int64
	}) string {
		return fmt.Sprint(r.Text, "#", r.Count)
	}))
)

func TestABranchThatIsNotTakenNeverFails(t *testing.T) {
	for text, want := range map[string]string{
		"CASE WHEN km = 0 THEN -1 ELSE exprtest.share(km) END":               "4 -1 6 -1",
		"if(km > 0, exprtest.share(km) + 12 DIV km, 0)":                      "8 0 12 0",
		"coalesce(if(km = 0, 7, NULL), exprtest.share(km))":                  "4 7 6 7",
		"km <> 0 AND exprtest.share(km) > 5":                                 "false false true false",
		"km = 0 OR exprtest.share(km) > 5":                                   "false true true true",
		"if(fare > 0, if(km > 0, exprtest.share(km), 1), 2)":                 "4 1 6 2",
		"if(fare > 99, exprtest.share(0) + int(name) + 1 / 0, km)":           "3.0 0.0 2.0 0.0",
		"if(km > 2, array(string(km), '4'), array(name))::string":            "[3, 4] [Mr. Lund] [Ms. Ray] [Mr. Ash]",
		"if(km > 2, array(if(km > 2, '1', name))::array<int>[0], 0)":         "1 0 0 0",
		"exprtest.label(acme.title(name), km + 1)":                           "Dr#4 Mr#1 Ms#3 Mr#1",
		"clip(fare, min => 0, max => 9) || regexMatch(name, pattern => 'R')": "9.0false 8.0false 5.0true 0.0false",
	} {
		out, err := exprOf("string("+text+")").Transform(t.Context(), rideTable())
		if err != nil {
			t.Errorf("%s: %v", text, err)
			continue
		}
		check.Equal(t, strings.Join(check.Must(frame.Values[string](out, "y")), " "), want)
		check.Equal(t, out.Schema().Len(), 4)
	}
}

func TestFaultsInAnExpressionAreLocated(t *testing.T) {
	for text, want := range map[string]string{
		"fare +":                            "at character 7, the end: syntax error: want a value",
		"1 +\n 'a":                          `at line 2, character 2, "'a": syntax error: the quote is not closed`,
		"1 + fair":                          `no column "fair"`,
		"1 + acme.titel(name)":              `at character 5, "acme.titel(name)": not registered: "acme.titel" (did you mean "acme.title"?)`,
		"2 * (fare > 1)":                    "* takes numbers, not int32 and boolean",
		"acme.title(km + 1)":                `acme.title: wrong type: column "km + 1" is int64, want string`,
		"substring(name)":                   "substring takes (string, int, int?), but got 1",
		"name RLIKE '('":                    "at character 1",
		"StandardScaler(fare)":              "must be a stage of its own",
		"date_format(name, 'YYYY')":         `"YYYY" is not supported`,
		"1 + fare / km":                     `row 2, column "Fare, Km", value 8.0, 0.0: at character 5, "fare / km": division by zero`,
		"1 + exprtest.share(km)":            `row 2, column "Km", value 0: at character 5, "exprtest.share(km)": exprtest.share: the function panicked`,
		"repeat(name, 2000000000)":          "the limit of 64 MiB",
		strings.Repeat("(", 300):            "the limit of 200",
		strings.Repeat("- ", 300):           "the limit of 200",
		strings.Repeat(" ", 1<<18) + "1":    "the limit is 262144",
		strings.Repeat("km+", 60_000) + "1": "the limit of 50000",
	} {
		check.Error(t, check.Err(exprOf(text).Transform(t.Context(), rideTable())), want)
	}
}

func TestALongExpressionRunsInPieces(t *testing.T) {
	table := check.Must(frame.FromStructs(slices.Repeat(rides, 300)))
	out := check.Must(exprOf(strings.Repeat("km + ", 2000)+"1").Transform(t.Context(), table))
	check.Equal(t, check.Must(frame.Values[int64](out, "y")), slices.Repeat([]int64{6001, 1, 4001, 1}, 300))
}

func TestStatementsAcrossRowsAreRefusedByName(t *testing.T) {
	for text, want := range map[string]string{
		"SELECT * FROM __THIS__ a LEFT JOIN b ON a.km = b.km": "JOIN",
		"SELECT km FROM __THIS__ GROUP BY km":                 "GROUP BY",
		"SELECT lag(km) OVER (ORDER BY fare) FROM __THIS__":   "a window",
		"SELECT * FROM (SELECT * FROM __THIS__)":              "a subquery",
		"SELECT * FROM __THIS__ WHERE km IN (SELECT 1)":       "a subquery",
		"SELECT DISTINCT km FROM __THIS__":                    "DISTINCT",
		"SELECT sum(km) FROM __THIS__":                        "sum",
		"SELECT transform(a, x -> x) FROM __THIS__":           "a lambda",
	} {
		_, err := selectOf(text).Transform(t.Context(), rideTable())
		check.Error(t, err, want, "not supported")
		check.Equal(t, errors.Is(err, errors.ErrUnsupported), true)
	}
}

func TestAStatementLeavesTheColumnsThatItSelects(t *testing.T) {
	for text, want := range map[string][]string{
		"SELECT km, t.name, fare * 2, abs(km), km + 1 next FROM __THIS__ t": {"Km", "Name", "(fare * 2)", "abs(km)", "next"},
		"SELECT 1 AS one, * EXCEPT (fare), -fare AS fare FROM __THIS__;":    {"one", "Name", "Km", "fare"},
		"select __THIS__.* from __THIS__":                                   {"Name", "Fare", "Km"},
	} {
		check.Equal(t, check.Must(selectOf(text).Transform(t.Context(), rideTable())).Schema().Names(), want)
	}
	swapped := check.Must(selectOf("SELECT km AS fare, fare AS km FROM __THIS__").Transform(t.Context(), rideTable()))
	check.Equal(t, check.Must(frame.Values[float64](swapped, "km")), []float64{30, 8, 5, -1})
	check.Error(t, check.Err(selectOf("SELECT *, 1 AS km FROM __THIS__").Transform(t.Context(), rideTable())), `named "km"`)
	check.Error(t, check.Err(selectOf("SELECT kn FROM __THIS__").Transform(t.Context(), rideTable())), `no column "kn"`)

	unlabelled := selectOf("SELECT fare * 2 AS y, id, if(label = 'yes', 1, 0) AS target FROM __THIS__")
	check.Equal(t, check.Must(unlabelled.Transform(t.Context(), rideTable(), pipeline.Select("y"))).Len(), 4)
	check.Error(t, check.Err(unlabelled.Transform(t.Context(), rideTable(), pipeline.Select("target"))), `no column "label"`)
}

func TestWhereDropsRowsByFrameStreamAndRow(t *testing.T) {
	table := check.Must(frame.FromStructs(slices.Repeat(rides, 5000)))
	model := check.Must(pipeline.New(selectOf("SELECT name, fare / km AS y FROM __THIS__ WHERE nullif(km, 0) > 0")).Fit(t.Context(), table))
	for _, out := range []*frame.Frame{
		check.Must(model.Transform(t.Context(), table)),
		check.Must(frame.Collect(t.Context(), check.Must(model.Stream(table)))),
	} {
		check.Equal(t, check.Must(frame.Values[float64](out, "y")), slices.Repeat([]float64{10, 2.5}, 5000))
		check.Equal(t, check.Must(frame.Values[string](out, "name")), slices.Repeat([]string{"Dr. Ode", "Ms. Ray"}, 5000))
	}
	var result struct{ Y float64 }
	f := check.Must(pipeline.NewRowFunc[ride, struct{ Y float64 }](model))
	check.Equal(t, errors.Is(f.Apply(&rides[1], &result), pipeline.ErrSkipped), true)
	check.OK(t, f.Apply(&rides[2], &result))
	check.Equal(t, result.Y, 2.5)
}

func TestLoadingChecksTheFunctionsInsideAnExpression(t *testing.T) {
	with := func(fee pipeline.Stage) *registry.Registry {
		r := registry.Default.Clone()
		registry.RegisterIn(r, "own.fee", fee)
		return r
	}
	original := with(unary.New(types.Double, func(x float64) float64 { return x * 0.1 }))
	for _, stage := range []pipeline.Stage{
		check.Must(original.New("expr", feature.Expression.To("if(km > 0, own.fee(fare), 0)"))).(*feature.SQLStage).WithOutputCol("y"),
		check.Must(original.New("SQLTransformer", feature.Statement.To("SELECT own.fee(fare) AS y FROM __THIS__"))),
	} {
		for _, model := range []*pipeline.Model{check.Must(pipeline.New(stage).Fit(t.Context(), rideTable())), pipeline.NewModel(stage)} {
			var file bytes.Buffer
			check.OK(t, modelio.Write(&file, model))
			load := func(r *registry.Registry) (*pipeline.Model, error) {
				return modelio.Read(bytes.NewReader(file.Bytes()), modelio.WithRegistry(r))
			}
			out := check.Must(check.Must(load(original)).Transform(t.Context(), rideTable()))
			check.Equal(t, check.Must(frame.Values[float64](out, "y"))[0], 3)

			_, err := load(with(unary.New(types.Double, func(x float64) float64 { return x * 0.11 })))
			check.Error(t, err, modelio.ErrChanged.Error(), `in "own.fee"`)
			_, err = load(with(unary.New(types.Int64, func(x float64) int64 { return int64(x) })))
			check.Error(t, err, modelio.ErrChanged.Error())
		}
	}
	_, err := modelio.ReadPipeline(strings.NewReader(
		`{"stages": [{"kind": "own.a"}, {"kind": "expr", "params": {"expr": "own.b(LOWER(x)) + own.c(1)"}}]}`))
	missing, _ := errors.AsType[*registry.MissingError](err)
	check.Equal(t, missing.Keys, []string{"own.a", "own.b", "own.c"})
}

func TestAFunctionOfSQLsIsAStage(t *testing.T) {
	stage := check.Must(registry.Default.New("sql.substring", feature.Arguments.To("1, 2"))).(*feature.SQLStage)
	out := check.Must(pipeline.NewModel(stage.WithInputCol("name").WithOutputCol("y"), title.WithInputCol("name").WithOutputCol("z")).
		Transform(t.Context(), rideTable()))
	check.Equal(t, check.Must(frame.Values[string](out, "y")), check.Must(frame.Values[string](out, "z")))

	page := string(check.Must(os.ReadFile("../docs/expressions.md")))
	for _, entry := range registry.Default.Entries() {
		if name, ok := strings.CutPrefix(entry.Key, "sql."); ok && !strings.Contains(page, "`"+name+"`") {
			t.Errorf("docs/expressions.md does not list %s", name)
		}
	}
}

func FuzzExpression(f *testing.F) {
	for i, c := range readSQLCases(f) {
		if i%20 == 0 {
			f.Add(c.Expr, c.ANSI)
		}
	}
	table := readSQLTable(f)
	f.Fuzz(func(t *testing.T, text string, isANSI bool) {
		_, err := selectOf("SELECT "+text+" FROM __THIS__").With(feature.ANSI.To(isANSI)).Transform(t.Context(), table)
		if panicked, ok := errors.AsType[*pipeline.PanicError](err); ok {
			t.Fatalf("%v\n%s", err, panicked.Stack)
		}
	})
}
