package cli_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stagecraft/stagecraft/cli"
	"github.com/stagecraft/stagecraft/internal/check"
)

// stage spells a stage that reads x and writes y, with more params such as `,"to":"double"`.
func stage(kind, more string) string {
	return fmt.Sprintf(`{"kind": %q, "params": {"inputCol": "x", "outputCol": "y"%s}}`, kind, more)
}

var abs, imputer = stage("abs", ""), stage("Imputer", "")

// from returns the flag for a text's format.
func from(text string) string {
	if strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[") {
		return " --from jsonl"
	}
	return " --from csv"
}

// fitOn moves to a folder where model.json is the fit of stages on a text.
func fitOn(t *testing.T, stages, text, flags string) {
	t.Helper()
	t.Chdir(t.TempDir())
	put(t, "pipeline.json", `{"format": 1, "stages": [`+stages+`]}`)
	succeeds(t, text, "fit pipeline.json - -o model.json "+flags+from(text))
}

func TestAHasherTakesWordsAndNumbersAsTheyAre(t *testing.T) {
	fitOn(t, `{"kind": "FeatureHasher", "params": {"inputCols": ["x", "n"], "outputCol": "y"}}`, "x,n\nLima,3\n", "")
	described := succeeds(t, "", "inspect model.json")
	check.Equal(t, strings.Contains(described, "x: string") && strings.Contains(described, "n: int64"), true)
}

func TestCellsAreCopiedAsTheyWereTyped(t *testing.T) {
	const (
		drops   = `{"kind": "StringIndexer", "params": {"inputCol": "x", "outputCol": "y", "handleInvalid": "skip"}}`
		inPlace = `{"kind": "Imputer", "params": {"inputCol": "x", "outputCol": "x"}}`
	)
	for _, c := range []struct{ reason, stages, served, flags, want string }{
		{"CSV", abs, "x,v,part,tel,n,at\n1,4.20,31E5,+33,NA,2025-06-01T00:15+02:00\n", "",
			"x,v,part,tel,n,at,y\n1,4.20,31E5,+33,NA,2025-06-01T00:15+02:00,1.0\n"},
		{"quotes", abs, "\"\",\"x\",t\r\n\"0\",01,\"a\"\"\nb\"\r\n", "", "\"\",\"x\",t,y\n\"0\",01,\"a\"\"\nb\",1.0\n"},
		{"cells in doubt", abs, "x,a,b\n1,\"1,234\",01/02/2024\n", "", "x,a,b,y\n1,\"1,234\",01/02/2024,1.0\n"},
		{"another separator", abs, "x;a;b;c\n1;4,20;\"\";\n", "", "x,a,b,c,y\n1,\"4,20\",\"\",,1.0\n"},
		{"quotes that are text", abs, "x\tt\n1\t\"so\n", "--no-quotes --to tsv", "x\tt\ty\n1\t\"\"\"so\"\t1.0\n"},
		{"a selection", abs, "x,a,b,c\n1,1.0,2.00,3.000\n", "--select c,y,a,b", "c,y,a,b\n3.000,1.0,1.0,2.00\n"},
		{"dropped rows", drops, "x,a\n7,1.0\n1,2.00\n", "", "x,a,y\n1,2.00,0.0\n"},
		{"a column in place", inPlace, "a,x,b\n1.0,NA,2.00\n", "", "a,x,b\n1.0,1.0,2.00\n"},
		{"JSON", abs, "{\"n\":98765432109876543210, \"x\":1,\"o\":{\"b\":2.50}}\n{\"x\":2,\"n\":[],\"o\":{\"c\":1}}\n{}\n", "",
			"{\"n\":98765432109876543210, \"x\":1,\"o\":{\"b\":2.50},\"y\":1.0}\n{\"x\":2,\"n\":[],\"o\":{\"c\":1},\"y\":2.0}\n{\"y\":null}\n"},
		{"an indented array", abs, "[\n {\n  \"x\": 1.50,\n  \"s\": \" a \"\n }\n]\n", "", "{\"x\": 1.50,\"s\": \" a \",\"y\":1.5}\n"},
		{"selected keys", abs, "{\"x\":1}\n{\"x\":2,\"n\":1.50}\n", "--select n,y", "{\"n\":null,\"y\":1.0}\n{\"n\":1.50,\"y\":2.0}\n"},
		{"dropped objects", drops, "{\"x\":7,\"n\":1.0}\n{\"x\":1,\"n\":2.00}\n", "", "{\"x\":1,\"n\":2.00,\"y\":0.0}\n"},
		{"a key in place", inPlace, "{\"a\":1.50,\"x\":null,\"b\":2}\n{}\n", "", "{\"a\":1.50,\"x\":1.0,\"b\":2}\n{\"x\":1.0}\n"},
	} {
		t.Run(c.reason, func(t *testing.T) {
			fitOn(t, c.stages, "x\n1\n", "")
			put(t, "served", c.served)
			for _, data := range []string{"served", "-"} {
				status, stdout, stderr := run(t.Context(), strings.NewReader(c.served), "transform model.json "+data+" -o - "+c.flags+from(c.served))
				check.Equal(t, status, 0)
				check.Equal(t, stdout, c.want)
				check.Equal(t, strings.Contains(stderr, "dropped 1 of 2 rows"), c.stages == drops)
			}
		})
	}
}

func TestObjectsThatAreMapsPassThrough(t *testing.T) {
	fitOn(t, abs, "x\n1\n", "")
	var served, want strings.Builder
	for i := range 120_000 { // more keys than a table may have
		fmt.Fprintf(&served, `{"x":1,"k%d":{"k%d":1}}`+"\n", i, i)
		fmt.Fprintf(&want, `{"x":1,"k%d":{"k%d":1},"y":1.0}`+"\n", i, i)
	}
	put(t, "served.jsonl", served.String())
	check.Equal(t, succeeds(t, "", "transform model.json served.jsonl -o -") == want.String(), true)
	put(t, "served.jsonl", served.String()+`{"x":1,"Y":2}`)
	failsWith(t, 1, "", "transform model.json served.jsonl -o -", "line 120001", `"y" is taken`)
}

func TestALineIsAnsweredBeforeTheNextArrives(t *testing.T) {
	fitOn(t, abs, "x\n1\n", "")
	t.Setenv("TMPDIR", "absent") // so that a temporary copy would fail
	for flags, exchange := range map[string][]string{
		"--from csv":                         {"id,x\n007,-1\n", "id,x,y\n007,-1,1.0\n", "b,2.5\n", "b,2.5,2.5\n", "c,ten\n", "line 4"},
		"--from csv --select x,y":            {"id,x\na,\n", "x,y\n,\"\"\n", "b,2\n", "2,2.0\n", "c\n", "line 4"},
		"--from csv --select y --to jsonl":   {"Title\n", "", "id,x\na,1\n", "{\"y\":1.0}\n", "c,\xff\n", "line 4"},
		"--from jsonl":                       {"{\"id\":1}\n", "{\"id\":1,\"y\":null}\n", "{\"x\":-2}\n", "{\"x\":-2,\"y\":2.0}\n", "{\"x\":[]}\n", "line 3"},
		"--from jsonl --select y --to jsonl": {"{\"x\":1,\n", "", "\"o\":{}\n", "", "}\n", "{\"y\":1.0}\n", "{\"x\":true}\n", "line 4"},
	} {
		stdin, feed := io.Pipe()
		answers, stdout := io.Pipe()
		var stderr strings.Builder
		status := make(chan int)
		go func() {
			code := cli.Run(t.Context(), strings.Fields("shop transform model.json - -o - "+flags), stdin, stdout, &stderr)
			_, _ = stdin.Close(), stdout.Close()
			status <- code
		}()
		lines := bufio.NewReader(answers)
		last := len(exchange) - 2
		for i := 0; i < last; i += 2 {
			check.Must(io.WriteString(feed, exchange[i]))
			for want := range strings.Lines(exchange[i+1]) {
				check.Equal(t, check.Must(lines.ReadString('\n')), want)
			}
		}
		// A bad line ends the command while stdin is still open.
		check.Must(io.WriteString(feed, exchange[last]))
		check.Equal(t, <-status, 1)
		check.Error(t, fmt.Errorf("%s", &stderr), "stdin", exchange[last+1])
	}
}

func TestAStreamNeedsNoLabel(t *testing.T) {
	fitOn(t, abs+`, {"kind": "StringIndexer", "params": {"inputCol": "label", "outputCol": "index"}}`, "x,label\n1,a\n", "")
	check.Equal(t, succeeds(t, "{\"x\":-1}\n", "transform model.json - --from jsonl -o - --select y"), "{\"y\":1.0}\n")
}

func TestPaddingIsPassedOverAndReported(t *testing.T) {
	fitOn(t, abs, "x\n1\n", "")
	const padded = "k,x\r\na,1\r\n,\r\n,\r\n"
	status, stdout, stderr := run(t.Context(), strings.NewReader(padded), "transform model.json - -o -")
	check.Equal(t, []any{status, stdout}, []any{0, "k,x,y\na,1,1.0\n"})
	check.Equal(t, stderr, "shop: passed over 2 empty rows at the end of stdin; to keep them, give --empty-rows keep\n")

	put(t, "padded.csv", padded)
	succeeds(t, "", "transform model.json padded.csv -o kept.csv --empty-rows keep")
	put(t, "none.json", `{"format": 1, "stages": []}`)
	check.Equal(t, succeeds(t, "", "transform none.json kept.csv --select x --to jsonl"), "{\"x\":1}\n{\"x\":null}\n{\"x\":null}\n")
}

func TestAFittedFileIsFittedAgainOnlyOnRequest(t *testing.T) {
	fitOn(t, imputer, "x\n1\n", "")
	failsWith(t, 1, "x\n5\n", "fit model.json - -o new.json", "fitted already", "--refit")
	_, err := os.Stat("new.json")
	check.Error(t, err, "new.json")
	succeeds(t, "x\n5\n", "fit model.json - -o new.json --refit")
	check.Equal(t, succeeds(t, "x\nNA\n", "transform new.json - -o - --select y"), "y\n5.0\n")
}
