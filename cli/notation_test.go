package cli_test

import (
	"strings"
	"testing"

	"github.com/stagecraft/stagecraft/internal/check"
)

var (
	month   = stage("month", "")
	indexer = stage("StringIndexer", `,"handleInvalid":"keep"`)
	lenient = stage("cast", `,"to":"double","handleInvalid":"keep"`)
)

// A served text gives the same y from a file and from stdin, to either kind of text, with and without a selection.
func TestFeaturesDependOnTheRowAndTheModelAlone(t *testing.T) {
	for _, c := range []struct{ reason, stages, train, flags, served, want string }{
		{"a null marker", imputer, "k,x\na,-1\nb,4.0\nc,8.0\n", "--null=-1", "k,x\na,-1\nb, -1.0\n", "6.0 6.0"},
		{"a null marker in JSON", imputer, "k,x\na,-1\nb,4\nc,8\n", "--null=-1", `{"x":-1}`, "6.0"},
		{"a marker after a space", stage("isNull", ""), "k,x\n1, clerk\n2, ?\n", "--null=?", "k,x\n1, a\n2, ?\n", "false true"},
		{"a date order", month, "k,x\na,28/02/2025\n", "", "x,z\n03/09/2025,11/30/2025\n", "9"},
		{"a stated date order", month, "k,x\na,01/02/25\n", "--date-order=mdy", "k,x\na,03/09/25\n", "3"},
		{"a date order in JSON", month, "k,x\na,28/02/2025\n", "", `{"x":"03/09/2025"}`, "9"},
		{"a date order from JSON", month, `{"x":"01/02/2025"}{"x":"28/02/2025"}`, "", `{"x":"03/09/2025"}`, "9"},
		{"a thousands mark from JSON", abs, `{"x":"3.200,5"}{"x":"n/a"}{"x":1.5}`, "", "k,x\na,4.750\n", "4750.0"},
		{"a date with one reading", month, "k,x\na,28/02/2025\n", "", "k,x\na,11/30/2025\n", "11"},
		{"dates that contradict", month, "k,x\na,28/02/2025\n", "", "k,x\na,03/09/2025\nb,11/30/2025\n", `error: line 3 ... contradicts ... "03/09/2025"`},
		{"another row settles no date", month, "k,x\na,2025-02-28\n", "", "k,x\na,28/02/2025\nb,03/09/2025\n", "error: line 3 ... --date-order"},
		{"a thousands mark", abs, "k\tx\na\t3.200,5\n", "", "k\tx\na\t4.750\n", "4750.0"},
		{"a mark that the fit met late", abs, "k\tx\n" + strings.Repeat("a\t1\n", 40_000) + "a\t3.200,5\n", "--type=x=double", "k\tx\na\t4.750\n", "4750.0"},
		{"a clean fit takes a decimal comma", abs, "k,x\na,0.5\n", "", "k;x\na;2,5\n", "2.5"},
		{"but no doubt", abs, "k,x\na,0.5\n", "", "k;x\na;1,250\n", "error: line 2 ... --decimal"},
		{"marks that contradict", abs, "k,x\na,0.5\n", "", "k;x\na;1.250\nb;2,5\n", `error: line 3 ... "2,5" contradicts`},
		{"marks that contradict in JSON", abs, "k,x\na,0.5\n", "", "{\"x\":\"1.250\"}\n{\"x\":\"2,5\"}\n", `error: line 2 ... contradicts`},
		{"another column's commas", abs, "x\tt\n0.5\ta\n", "", "x\tt\n2.125\t4,9\n", "2.125"},
		{"whole numbers may have fractions", abs, "x\n1\n", "", "x\n1\n2.5\n", "1.0 2.5"},
		{"times with and without a zone", stage("hour", ""), "x\n2025-04-01 10:00\n", "", "x\n2025-04-01 10:00\n2025-04-01 10:00+02:00\n", "error: line 3 ... without a zone"},
		{"a key that the first row lacks", imputer, `{"k":1,"x":2.5}`, "", "{\"k\":1}\n{\"x\":1}\n", "2.5 1.0"},
		{"a key that no row has", imputer, `{"k":1,"x":2.5}`, "", "{\"k\":1}\n", `error: no column "x"`},
		{"a key in another case", imputer, `{"x":2.5}`, "", "{\"x\":1.5}\n{\"X\":9.5}\n", `error: line 2 ... has "X"`},
		{"a key that the fit saw in both cases", imputer, `{"x":2.5,"X":1}`, "", "{\"x\":1.5}\n{\"X\":9.5}\n", "1.5 2.5"},
		{"stray text", lenient, "x\n2.5\n", "", "x\n1.5\nsee note\n", "1.5 null"},
		{"stray text in JSON", lenient, `{"x":2.5}{"x":"none"}`, "", `{"x":1.5}{"x":"see note"}`, "1.5 null"},
		{"a cast of decimal commas", lenient, "k;x\na;2,5\n", "", "k;x\na;1,5\n", "1.5"},
		{"the length of a list", stage("length", ""), `{"x":[4,5,6]}`, "", `{"x":[4,5]}`, "2"},
		{"the length of a code", stage("length", ""), "x\n75011\n", "", "x\n0121\n", "4"},
		{"filling an empty column", stage("fillNull", `,"value":"none"`), "k,x\na,\n", "", "k,x\na,\nb,5\n", `"none" "5"`},
		{"the mean of whole numbers", imputer, "k,x\na,2\nb,3\n", "", "k,x\na,\nb,5.0\n", "2.5 5.0"},
		{"codes that look like one number", indexer, "x\n2.1\n2.1\n2.10\n", "", "x\n2.10\n2.1\n", "1.0 0.0"},
		{"labels that are numbers", indexer, "x\n3\n3\n4\n", "", "x\n4.0\n", "1.0"},
	} {
		t.Run(c.reason, func(t *testing.T) {
			fitOn(t, c.stages, c.train, c.flags)
			put(t, "served", c.served)
			for _, route := range []string{"served --to jsonl", "served --to jsonl --select y", "- --to jsonl", "- --to jsonl --select y", "- --to csv --select y"} {
				line := "transform model.json " + route + from(c.served)
				if parts, fails := strings.CutPrefix(c.want, "error: "); fails {
					failsWith(t, 1, c.served, line, strings.Split(parts, " ... ")...)
					continue
				}
				var got []string
				for row := range strings.Lines(strings.TrimPrefix(succeeds(t, c.served, line), "y\n")) {
					_, y, isJSON := strings.Cut(strings.TrimSuffix(row, "}\n"), `"y":`)
					if !isJSON {
						y = strings.TrimSuffix(row, "\n")
					}
					got = append(got, y)
				}
				want := c.want
				if strings.Contains(route, "csv") {
					want = strings.NewReplacer("null", "", `"`, "").Replace(want)
				}
				check.Equal(t, route+": "+strings.Join(got, " "), route+": "+want)
			}
		})
	}
}

func TestAModelOfFormat1KeepsItsAnswersOnText(t *testing.T) {
	t.Chdir(t.TempDir())
	put(t, "model.json", `{"format": 1, "inputs": [{"name": "x", "type": "int64"}], "stages": [
		{"kind": "Imputer", "params": {"inputCol": "x", "outputCol": "y"}, "state": {"surrogates": {"x": 2.5}}}]}`)
	check.Equal(t, succeeds(t, "k,x\na,\nb,3\n", "transform model.json - -o - --select y"), "y\n2\n3\n")
	check.Equal(t, succeeds(t, "k,x\na,\nb,3.5\n", "transform model.json - -o - --select y"), "y\n2.5\n3.5\n")
}
