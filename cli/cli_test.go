package cli_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/stagecraft/stagecraft/cli"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/registry"
	"github.com/stagecraft/stagecraft/types"
	"github.com/stagecraft/stagecraft/unary"
)

var (
	_ = registry.Register("shop.half", unary.New(types.Double, func(x float64) float64 { return x / 2 }))
	_ = registry.Register("shop.region", unary.New(types.String, func(zip string) string { return zip[:1] }))
)

func ExampleRun() {
	status := cli.Run(context.Background(), []string{"shop", "stages", "shop.half"}, os.Stdin, os.Stdout, os.Stderr)
	fmt.Println(status)
	// Output:
	// shop.half: double -> double
	//   inputCol: input column name (string)
	//   outputCol: output column name (string; not empty)
	//   inputCols: input column names (list of string; at least one)
	//   outputCols: output column names (list of string; at least one, each not empty)
	// 0
}

const (
	orders      = "zip,price\n10115,4\n80331,NA\n"
	transformed = "zip,price,half,region\n10115,4,2.0,1\n80331,NA,,8\n"
)

// inShop moves to a folder with orders.csv, shop.json, and the fit of one on the other in model.json.
func inShop(t *testing.T) {
	t.Chdir(t.TempDir())
	put(t, "orders.csv", orders)
	put(t, "shop.json", `{"format": 1, "stages": [
		{"kind": "shop.half", "params": {"inputCol": "price", "outputCol": "half"}},
		{"kind": "shop.region", "params": {"inputCol": "zip", "outputCol": "region"}}]}`)
	succeeds(t, "", "fit shop.json orders.csv -o model.json")
}

func put(t *testing.T, name, content string) { check.OK(t, os.WriteFile(name, []byte(content), 0o600)) }
func get(name string) string                 { return string(check.Must(os.ReadFile(name))) }

func run(ctx context.Context, stdin io.Reader, line string) (status int, stdout, stderr string) {
	var out, messages strings.Builder
	status = cli.Run(ctx, strings.Fields("shop "+line), stdin, &out, &messages)
	return status, out.String(), messages.String()
}

func succeeds(t *testing.T, stdin, line string) string {
	t.Helper()
	status, stdout, stderr := run(t.Context(), strings.NewReader(stdin), line)
	if status != 0 || stderr != "" {
		t.Fatalf("%s: status %d: %s", line, status, stderr)
	}
	return stdout
}

func failsWith(t *testing.T, want int, stdin, line string, parts ...string) string {
	t.Helper()
	status, stdout, stderr := run(t.Context(), strings.NewReader(stdin), line)
	if status != want || strings.Count(stderr, "\n") > 2 {
		t.Errorf("%s: status %d, want %d with a line or two: %s", line, status, want, stderr)
	}
	check.Error(t, fmt.Errorf("%s: %s", line, stderr), parts...)
	return stdout
}

func TestEveryFormatGivesTheSameRows(t *testing.T) {
	inShop(t)
	put(t, "none.json", `{"format": 1, "stages": []}`)
	for _, name := range []string{"a.csv", "a.TSV", "a.csv.gz", "a.jsonl.zst", "a.json", "a.parquet", "a.arrow", "a.arrows"} {
		succeeds(t, "", "transform model.json orders.csv -o "+name)
		want := transformed
		if !strings.Contains(strings.ToLower(name), "sv") { // only the same kind of text keeps a null's spelling
			want = strings.Replace(want, "NA", "", 1)
		}
		check.Equal(t, succeeds(t, "", "transform none.json "+name+" --to csv"), want)
	}
}

func TestPipes(t *testing.T) {
	inShop(t)
	spools := t.TempDir()
	t.Setenv("TMPDIR", spools)
	check.Equal(t, succeeds(t, orders, "fit shop.json - -o -"), get("model.json"))
	check.Equal(t, succeeds(t, orders, "transform model.json - -o -"), transformed)
	check.Equal(t, succeeds(t, orders, "fit shop.json - -o /dev/stdout"), get("model.json"))
	check.Equal(t, succeeds(t, orders, "transform model.json - -o /dev/stdout"), transformed)
	parquet := succeeds(t, `{"zip": "0417", "price": 1}`, "transform model.json - --from jsonl --to parquet --select zip,price")
	check.Equal(t, succeeds(t, parquet, "transform model.json - --from parquet --to jsonl --select region"), `{"region":"0"}`+"\n")
	failsWith(t, 1, "zip,price\n1,2\n3,x\n", "transform model.json -", "stdin", "line 3")
	check.Equal(t, len(check.Must(os.ReadDir(spools))), 0)
}

func TestTheModelDecidesTypes(t *testing.T) {
	inShop(t)
	check.Equal(t, succeeds(t, "ZIP;price\n00417;2,5\n", "transform model.json - -o -"), "ZIP,price,half,region\n00417,\"2,5\",1.25,0\n")
	put(t, "bad.csv", "zip,price\n1,2\n3,ten\n")
	failsWith(t, 1, "", "transform model.json bad.csv", "bad.csv", "line 3", `"price"`, `"ten"`)
	put(t, "bins.json", `{"format": 1, "stages": [{"kind": "QuantileDiscretizer", "params": {"inputCol": "price"}}]}`)
	failsWith(t, 1, "", "fit bins.json bad.csv -o other.json", "bad.csv", "line 3", `"price"`, `"ten"`)
	check.Equal(t, succeeds(t, "zip,price\n1,?\n", "transform model.json - -o - --null ? --select half,zip"), "half,zip\n,1\n")
	failsWith(t, 1, "zip,prize\n1,2\n", "transform model.json - --select half", `no column "price"`, `did you mean "prize"`)
}

func TestAnAssembledColumnIsOfNumbers(t *testing.T) {
	t.Chdir(t.TempDir())
	put(t, "join.json", `{"format": 1, "stages": [
		{"kind": "VectorAssembler", "params": {"inputCols": ["n", "flag"], "outputCol": "v"}},
		{"kind": "MaxAbsScaler", "params": {"inputCol": "v", "outputCol": "scaled"}}]}`)
	failsWith(t, 1, "n,flag\n1,true\n#DIV/0!,false\n", "fit join.json - -o model.json", "line 3", "#DIV/0!")
	succeeds(t, "n,flag\n1,true\n5,false\n", "fit join.json - -o model.json")
	check.Equal(t, succeeds(t, "n,flag\n2.5,true\n", "transform model.json - --select scaled --to jsonl"), `{"scaled":{"type":1,"values":[0.5,1]}}`+"\n")
}

func TestTheOutputMayBeTheInput(t *testing.T) {
	inShop(t)
	succeeds(t, "", "transform model.json orders.csv -o orders.csv")
	check.Equal(t, get("orders.csv"), transformed)

	late := "zip,price\n" + strings.Repeat("1,2\n", 300_000) + "\"\",3\n"
	put(t, "late.csv", late)
	failsWith(t, 1, "", "transform model.json late.csv -o late.csv", "shop.region", "row 300001", "panicked")
	check.Equal(t, get("late.csv") == late, true)
	check.Equal(t, len(check.Must(os.ReadDir("."))), 4)
}

func TestTables(t *testing.T) {
	inShop(t)
	check.Equal(t, succeeds(t, "", "transform model.json orders.csv --select half -n 1"), "+----+\n|half|\n+----+\n|2.0 |\n+----+\nshowing 1 of 2 rows\n")
	put(t, "escape.json", `[{"format": "\u001b[2J"}]`)
	check.Equal(t, succeeds(t, "", "inspect escape.json"), "format: string\n\n+-------+\n|format |\n+-------+\n|\\x1b[2J|\n+-------+\n")
}

func TestInspectShowsAModelThatItCannotLoad(t *testing.T) {
	inShop(t)
	const described = `Needs columns
  zip: string
  price: int64
Stages
  1. shop.half: double -> double
       inputCol = "price"
       outputCol = "half"
  2. shop.region: string -> string
       inputCol = "zip"
       outputCol = "region"
`
	check.Equal(t, succeeds(t, "", "inspect model.json"), described)
	put(t, "other.json", strings.ReplaceAll(get("model.json"), "shop.", "bank."))
	check.Equal(t, failsWith(t, 1, "", "inspect other.json", `"bank.half"`, `"bank.region"`), strings.ReplaceAll(described, "shop.", "bank."))
	put(t, "cut.json", get("model.json")[:100])
	failsWith(t, 1, "", "inspect cut.json", "cut short")
}

func TestExitStatuses(t *testing.T) {
	inShop(t)
	for line, want := range map[string]string{
		"fti":                                               "Did you mean this? fit",
		"fit shop.json":                                     "want PIPELINE and DATA",
		"fit shop.json orders.csv":                          "-o",
		"fit shop.json orders.csv -o shop.json":             "would replace the pipeline",
		"fit shop.json orders.csv -o .":                     "is a directory",
		"fit shop.json orders.csv -o orders.csv":            "would replace the data",
		"transform model.json orders.csv -o model.json":     "would replace the model",
		"transform model.json orders.csv -o out.xlsx":       "give --to",
		"transform model.json orders.csv -o out.parquet.gz": "give --to",
		"transform model.json orders.csv --from xml":        "want one of arrow, csv",
		"transform model.json orders.csv --bogus":           "unknown flag",
		"inspect orders.csv --type zip":                     "want name=type",
		"inspect orders.csv --type zap=string":              `did you mean "zip"`,
		"inspect orders.csv --separator ;;":                 "one ASCII character",
		"inspect orders.parquet --decimal ,":                "for CSV and TSV",
	} {
		failsWith(t, 2, "", line, want, "--help")
	}
	failsWith(t, 1, "", "transform absent.json orders.csv", "absent.json")
	failsWith(t, 1, "", "transform model.json absent.csv", "absent.csv")
	failsWith(t, 1, "", "transform orders.csv orders.csv", "not valid JSON")
	failsWith(t, 1, "", "fit shop.json orders.csv -o absent/model.json", "absent")
	failsWith(t, 1, "", "stages shop.halve", `did you mean "shop.half"`)
	check.Equal(t, get("orders.csv"), orders)
}

func TestAnInterruptEndsAWaitForStdin(t *testing.T) {
	inShop(t)
	ctx, cancel := context.WithCancel(t.Context())
	stdin, feed := io.Pipe()
	defer feed.Close()
	go func() {
		_, _ = io.WriteString(feed, orders)
		cancel()
	}()
	status, _, stderr := run(ctx, stdin, "transform model.json - -o orders.csv")
	check.Equal(t, []any{status, stderr, get("orders.csv")}, []any{130, "shop: interrupted\n", orders})
}

func TestCompletion(t *testing.T) {
	for line, want := range map[string]string{"completion bash": "__start_shop", "__complete stages shop": "shop.half", "__complete fit --from p": "parquet"} {
		if _, stdout, _ := run(t.Context(), nil, line); !strings.Contains(stdout, want) {
			t.Errorf("%s does not give %s: %s", line, want, stdout)
		}
	}
}

func TestASelectionBlamesTheRightName(t *testing.T) {
	inShop(t)
	// A misspelled --type would leave 1.50 to be read as a number.
	failsWith(t, 2, "zip,price,code\n1,2,1.50\n", "transform model.json - --select code --type coed=string", `--type: no column "coed"`, `"code"`)
	// The selection does not need zip, and no --type was given.
	failsWith(t, 1, "price\n2\n", "transform model.json - --select halve", `no column "halve"`)
	failsWith(t, 1, "price\n2\n", "transform model.json - --select region", "shop.region", `no column "zip"`)
}

func TestToOverridesTheExtension(t *testing.T) {
	inShop(t)
	succeeds(t, "", "transform model.json orders.csv --select region --to jsonl -o lines.json") // as Spark names them
	check.Equal(t, get("lines.json"), `{"region":"1"}`+"\n"+`{"region":"8"}`+"\n")
}

// A brokenPipe is an output whose reader has gone.
type brokenPipe struct{}

func (brokenPipe) Write([]byte) (int, error) { return 0, syscall.EPIPE }

var _ = registry.Register("shop.send", unary.NewErr(types.Double, func(float64) (float64, error) { return 0, syscall.EPIPE }))

func TestOnlyAClosedStdoutEndsQuietly(t *testing.T) {
	inShop(t)
	var stderr strings.Builder
	status := cli.Run(t.Context(), strings.Fields("shop transform model.json orders.csv -o -"), nil, brokenPipe{}, &stderr)
	check.Equal(t, []any{status, stderr.String()}, []any{0, ""})

	put(t, "send.json", `{"format": 1, "stages": [{"kind": "shop.send", "params": {"inputCol": "price", "outputCol": "sent"}}]}`)
	failsWith(t, 1, "", "transform send.json orders.csv -o -", "shop.send", "broken pipe")
}
