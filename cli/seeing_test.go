package cli_test

import (
	"encoding/json/v2"
	"errors"
	"strings"
	"testing"

	"github.com/stagecraft/stagecraft/internal/check"
)

func says(t *testing.T, output string, parts ...string) {
	t.Helper()
	check.Error(t, errors.New(output), parts...)
}

const shopYAML = `# The same as shop.json.
stages:
  - kind: shop.half
    params:
      inputCol: price
      outputCol: half
  - kind: shop.region
    params: {inputCol: zip, outputCol: region}
`

func TestEachFormOfAPipelineGivesTheSameModel(t *testing.T) {
	inShop(t)
	put(t, "shop.yaml", shopYAML)
	put(t, "bare.json", strings.Replace(get("shop.json"), `"format": 1`, `"$schema": "stages.json"`, 1))
	for _, name := range []string{"shop.yaml", "bare.json"} {
		check.Equal(t, succeeds(t, "", "fit "+name+" orders.csv -o -"), get("model.json"))
		says(t, succeeds(t, "", "inspect "+name), "2. shop.region")
	}
	succeeds(t, "", "fit shop.yaml orders.csv -o model.yaml")
	check.Equal(t, succeeds(t, "", "transform model.yaml orders.csv -o -"), transformed)
	put(t, "lost.json", strings.Replace(get("model.json"), `"format": 2,`, "", 1))
	failsWith(t, 1, "", "transform lost.json orders.csv", `lost its "format"`)
}

func TestASlipInThePipelineNamesItsPlace(t *testing.T) {
	inShop(t)
	put(t, "towns.csv", "zip,price,town\n1,2,Oslo\n")
	succeeds(t, "", "transform model.json towns.csv --select zip,price,town -o towns.parquet")
	for _, c := range []struct{ slip, data, want string }{
		{"inputCol: prize", "towns.csv", `p.yml: line 5: stage 1 (shop.half): no column "prize"`},
		{"inputCol: town", "towns.csv", `p.yml: line 5: stage 1 (shop.half) takes column "town" as double: towns.csv, line 2`},
		{"inputCol: town", "towns.parquet", `p.yml: line 5: stage 1 (shop.half): wrong type: column "town" is string`},
		{"inputcol: price", "towns.csv", `p.yml: line 5: stage 1 (shop.half): invalid param "inputcol"`},
	} {
		put(t, "p.yml", strings.Replace(shopYAML, "inputCol: price", c.slip, 1))
		failsWith(t, 1, "", "fit p.yml "+c.data+" -o m.json", c.want)
	}
	failsWith(t, 1, "zip,price\n1,low\n", "transform model.json -", `model.json: stage 1 (shop.half) takes column "price" as double: stdin, line 2`)
	failsWith(t, 1, "zip\n1\n", "fit shop.json - -o m.json", `shop.json: stage 1 (shop.half): no column "price"`)
}

func TestTheSchemaHasTheProgramsOwnStages(t *testing.T) {
	var compact any
	check.OK(t, json.Unmarshal([]byte(succeeds(t, "", "stages --schema")), &compact))
	says(t, string(check.Must(json.Marshal(compact, json.Deterministic(true)))), `{"const":"shop.half"}`, `"enum":["mean","median","mode"]`)
}

func TestSeveralFilesAreOneTable(t *testing.T) {
	inShop(t)
	put(t, "p1.csv", "zip,price,tel\n10115,4,+33\n")
	put(t, "p2.csv", "tel,price,zip\nNA,2.5,80331\n")
	put(t, "p3.csv", "zip,price,tel\n")
	check.Equal(t, succeeds(t, "", "transform model.json p?.csv -o -"), "zip,price,tel,half,region\n10115,4.0,+33,2.0,1\n80331,2.5,NA,1.25,8\n")
	says(t, succeeds(t, "", "explain model.json p1.csv p2.csv --row 2"), "half  1.25")
	says(t, succeeds(t, "", "describe p?.csv --type tel=string"), "2 rows", "price  double  2 values")
	for _, extension := range []string{".parquet", ".arrow", ".jsonl"} {
		for _, name := range []string{"a", "b"} {
			succeeds(t, "", "transform model.json orders.csv --select zip,price -o "+name+extension)
		}
		check.Equal(t, succeeds(t, "", "transform model.json [ab]"+extension+" --select region --to csv"), "region\n1\n8\n1\n8\n")
	}

	put(t, "text.csv", "zip,price,tel\n1,low,2\n")
	put(t, "comma.csv", "zip;price;tel\n1;2,5;x\n")
	put(t, "long.csv", "zip,price,tel\n1,9007199254740993,x\n")
	failsWith(t, 1, "", "describe orders.csv p1.csv", `"tel" is in p1.csv, but not in orders.csv`)
	failsWith(t, 1, "", "describe p1.csv text.csv", `"price" is int64 in p1.csv, and string in text.csv`)
	failsWith(t, 1, "", "fit shop.json p2.csv comma.csv -o m.json", `"." in p2.csv, and "," in comma.csv`)
	failsWith(t, 1, "", "describe p2.csv long.csv", "long.csv", "would lose digits")
	failsWith(t, 1, "", "describe none*.csv", "no file matches")
	failsWith(t, 2, "", "describe p1.csv a.parquet", "p1.csv is csv and a.parquet is parquet")
	failsWith(t, 2, "", "transform model.json p?.csv -o p1.csv", "one of the files to read")
	failsWith(t, 2, "", "fit shop.json p?.csv -o p2.csv", "would replace the data")
}

func TestNamesForAFileWithoutAHeader(t *testing.T) {
	inShop(t)
	_, rows, _ := strings.Cut(orders, "\n")
	check.Equal(t, succeeds(t, rows, "transform model.json - --names zip,price -o -"), transformed)
	check.Equal(t, succeeds(t, "a,b\n"+rows, "transform model.json - --names zip,price --header-row 1 -o -"), transformed)
	check.Equal(t, succeeds(t, rows, "fit shop.json - --names zip,price -o -"), get("model.json"))
	failsWith(t, 1, rows, "describe - --names a,b,c", "there are 2 columns", "names 3")
	failsWith(t, 1, rows, "describe - --names a", "there are 2 columns", "names 1")
	failsWith(t, 1, rows, "describe - --names a,a", "repeated")
	failsWith(t, 1, orders, "describe - --names zip,price", "this is a header")
}

func TestDriftSetsTheExitStatus(t *testing.T) {
	t.Chdir(t.TempDir())
	put(t, "train.csv", "code,x,y\n"+strings.Repeat("12,1,0\n12,2,1\n", 50)+"A7,1,0\n")
	put(t, "same.csv", "code,x\n"+strings.Repeat("12,1\n12,2\n", 20))
	put(t, "moved.csv", "code,x\n"+strings.Repeat("12,7\n12,2\n", 20))
	says(t, succeeds(t, "", "describe same.csv --against train.csv"), "y  missing")
	succeeds(t, "", "describe same.csv --against train.csv --threshold 0.25 --ignore y")
	failsWith(t, 3, "", "describe same.csv --against train.csv --threshold 0.25", `: "y"`)
	says(t, failsWith(t, 3, "", "describe moved.csv --against train.csv --threshold 0.25 --select code,x --json", `: "x"`), `"psi"`)
	failsWith(t, 2, "", "describe same.csv --against train.csv moved.csv", "moved.csv would be read as DATA")
	failsWith(t, 2, "", "describe same.csv --threshold 1", "needs --against")
}

func TestControlCharactersNeverGetOut(t *testing.T) {
	const name = "a\x1b[2J\u009b\u202e"
	t.Chdir(t.TempDir())
	put(t, "a.csv", name+"\n"+name+"\n")
	put(t, "p.yaml", `stages: [{kind: StringIndexer, params: {inputCol: "a\e[2J\u009b\u202e", outputCol: i}}]`)
	succeeds(t, "", "fit p.yaml a.csv -o m.json")
	for _, line := range []string{"describe a.csv", "describe a.csv --against a.csv", "explain m.json a.csv", "inspect m.json --graph"} {
		if output := succeeds(t, "", line) + succeeds(t, "", line+" --json"); strings.ContainsAny(output, "\x1b\u009b\u202e") {
			t.Errorf("%s: %q", line, output)
		}
	}
}
