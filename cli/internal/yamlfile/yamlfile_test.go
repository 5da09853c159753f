package yamlfile_test

import (
	"encoding/json/jsontext"
	"fmt"
	"strings"
	"testing"

	"github.com/stagecraft/stagecraft/cli/internal/yamlfile"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/registry"
)

type rule struct {
	Code  string `json:"code"`
	Limit int
}

var kinds = func() *registry.Registry {
	r := new(registry.Registry)
	registry.RegisterIn(r, "k", pipeline.NewTransformer(nil,
		params.New("texts", "", []string{}), params.New("numbers", "", []float64{}), params.New("flags", "", []bool{}),
		params.New("table", "", map[string]string{}), params.New("rule", "", rule{}), params.New("any", "", []any{})))
	return r
}()

const oneStage = "stages:\n  - kind: k # a comment\n    params:\n      "

func TestTheParamSettlesAValuesType(t *testing.T) {
	for given, want := range map[string]string{
		`texts: [NO, 007, 1.10, true, 2024-01-02, "null", 0x1F]`: `"texts":["NO","007","1.10","true","2024-01-02","null","0x1F"]`,
		`numbers: [010, +1, -.5, 2., 1e-3, -.inf, "1", 1_0, e5]`: `"numbers":[10,1,-0.5,2,1e-3,"-Infinity","1","1_0","e5"]`,
		`flags: [True, no, ON, 1]`:                               `"flags":[true,false,true,"1"]`,
		`table: {007: NO, no: 1}`:                                `"table":{"007":"NO","no":"1"}`,
		`rule: {code: 01, Limit: 01}`:                            `"rule":{"code":"01","Limit":1}`,
		`any: [NO, 007, 2.10, true, ~, !!str 5]`:                 `"any":["NO","007",2.10,true,null,"5"]`,
		"table: &t {a: 1, b: 2}\n      rule: {<<: *t, a: x}":     `"table":{"a":"1","b":"2"},"rule":{"a":"x","b":2}`,
	} {
		file := check.Must(yamlfile.Convert([]byte(oneStage+given), kinds))
		check.Equal(t, string(file.JSON), `{"stages":[{"kind":"k","params":{`+want+`}}]}`)
	}
}

func TestErrorsGiveTheLine(t *testing.T) {
	bomb := "any:\n        - &a0 [x, x]\n"
	for i := range 40 {
		bomb += fmt.Sprintf("        - &a%d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for text, want := range map[string]string{
		"# nothing\n":                            "empty",
		"- kind: k":                              `line 1: want a pipeline, which begins with "stages:"`,
		"stages:\n  - kind: k\n    texts: [a]":   `line 3: "texts" does not belong here`,
		"stages:\n  - kind: j":                   `line 2: not registered: "j"`,
		"stages:\n\t- kind: k":                   "not tabs",
		"```yaml\nstages: []\n```":               "delete the lines",
		oneStage + "any:\u00a0x\n      rule: {}": "no-break space",
		oneStage + "any: {}_x":                   "line 4 is not valid YAML",
		"stages: []\n---\nstages: []":            "line 3: a second document",
		"stages: []\n# caf\xe9\n":                "line 2: ",
		oneStage + "texts: [null]":               "line 4: null means no value",
		oneStage + "table: {a: }":                "line 4: a value is missing",
		oneStage + "texts: [!x y]":               `line 4: the tag "!x"`,
		oneStage + "any: []\n      any: []":      `line 5: "any" was given on line 4`,
		oneStage + "any: &a [*a]":                "contain",
		oneStage + bomb:                          "aliases repeat too much",
		strings.Repeat(" ", 8<<20+1):             "larger than 8 MiB",
	} {
		check.Error(t, check.Err(yamlfile.Convert([]byte(text), kinds)), want)
	}
}

func FuzzConvert(f *testing.F) {
	f.Add([]byte(oneStage + "numbers: &n [01, .5]\n      any: {<<: [{a: *n}], b: 'x'}\n  - {kind: Pipeline, params: {stages: []}}"))
	f.Fuzz(func(t *testing.T, text []byte) {
		if file, err := yamlfile.Convert(text, kinds); err == nil && !jsontext.Value(file.JSON).IsValid() {
			t.Errorf("invalid JSON: %s", file.JSON)
		}
	})
}
