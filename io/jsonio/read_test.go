package jsonio_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/io/internal/texttest"
	"github.com/stagecraft/stagecraft/io/jsonio"
)

type readCase struct {
	reason, text, want string
	options            []jsonio.Option
}

func typed(fields string) []jsonio.Option {
	return []jsonio.Option{jsonio.WithTypes(texttest.Schema(fields))}
}

func run(t *testing.T, cases []readCase) {
	for _, c := range cases {
		t.Run(c.reason, func(t *testing.T) {
			f, err := jsonio.Decode(t.Context(), strings.NewReader(c.text), c.options...)
			texttest.Expect(t, f, err, c.want)
		})
	}
}

func TestLayouts(t *testing.T) {
	const want = `a:int64 1 2 | b:string "é" NULL`
	run(t, []readCase{
		{"lines", `{"a":1,"b":"é"}` + "\n" + `{"a":2,"b":null}` + "\n", want, nil},
		{"a mark, blank lines and CRLF", "\uFEFF\r\n" + `{"a":1,"b":"é"}` + "\r\n \r\n" + `{"a":2}`, want, nil},
		{"an array", ` [ {"a":1,"b":"\u00e9"} , {"b":null,"\u0061":2} ] `, want, nil},
		{"indented objects", "{\n \"a\" : 1,\n \"b\": \"é\"\n}\n{\n \"a\": 2\n}", want, nil},
		{"Latin-1", "{\"a\":1,\"b\":\"\xe9\"}{\"a\":2}", want, []jsonio.Option{jsonio.WithEncoding("latin1")}},
		{"no rows", "[]", "", nil},
		{"no rows have the given columns", "", "a:double", typed("a:double")},
		{"chosen keys come in file order", `{"a":[1,"x"],"B":2,"c":3}`, "B:int64 2 | c:int64 3", []jsonio.Option{jsonio.WithColumns("c", "b", "absent")}},
	})
}

func TestInference(t *testing.T) {
	run(t, []readCase{
		{"integers widen", `{"a":1}{"a":2.5}`, "a:double 1.0 2.5", nil},
		{"64-bit integers are exact", `{"a":9007199254740993}`, "a:int64 9007199254740993", nil},
		{"longer ones stay text", `{"a":1}{"a":12345678901234567890}`, `a:string "1" "12345678901234567890"`, nil},
		{"strings stay text", `{"a":"1","b":"2024-01-02","c":"NaN"}`, `a:string "1" | b:string "2024-01-02" | c:string "NaN"`, nil},
		{"non-finite numbers, as we and Python write them", `{"a":"NaN"}{"a":1}{"a":-Infinity}`, "a:double NaN 1.0 -Infinity", nil},
		{"nothing but null", `{"a":null,"b":[]}`, "a:null NULL | b:array<null> []", nil},
		{"structs gather their keys", `{"a":[{"x":1},{"y":true},null]}`, "a:array<struct<x:int64,y:boolean>> [{1, NULL}, {NULL, true}, NULL]", nil},
		{"an empty object", `{"a":{}}`, "a:map<string,string> {}", nil},
		{"Spark's vectors", `{"v":{"type":1,"values":[1,"NaN"]}}{"v":null}{"v":{"type":0,"size":3,"indices":[2],"values":[5]}}`,
			"v:vector [1.0,NaN] NULL (3,[2],[5.0])", nil},
		{"pandas' copy of one", `{"v":{"type":1,"size":null,"indices":null,"values":[1]}}`, "v:vector [1.0]", nil},
		{"what only looks like one", `{"v":{"type":1,"values":[1]}}{"v":{"type":2,"values":[1]}}`, "v:struct<type:int64,values:array<int64>> {1, [1]} {2, [1]}", nil},
		{"mixed scalars", "{\"a\":1}\n{\"a\":\"x\"}", `error: line 2, column "a": got a string after a number ... --type (jsonio.WithTypes)`, nil},
		{"mixed nesting", "{\"a\":{\"b\":1}}\n{\"a\":{\"b\":[]}}", `error: line 2, column "a": field "b": got an array after a number`, nil},
	})
}

func TestGivenTypesDecide(t *testing.T) {
	run(t, []readCase{
		{"over inference", `{"A":1,"b":"2.5","c":"31 Jan 2024","d":12.0}{"A":"x","b":"NA"}`,
			`A:string "1" "x" | b:double 2.5 NULL | c:date 2024-01-31 NULL | d:int8 12 NULL`, typed("a:string,b:double,c:date,d:int8,absent:bytes")},
		{"maps and plain vectors", `{"m":{"1":true},"v":[1,2]}`, "m:map<int32,boolean> {1 -> true} | v:vector [1.0,2.0]", typed("m:map<int32,boolean>,v:vector")},
		{"a misfit", "{\"a\":1}\n{\"a\":2.5}", `error: line 2, column "a": got 2.5, want int64`, typed("a:int64")},
		{"an array is no string", `{"a":["x"]}`, `error: got ["x"], want string`, typed("a:string")},
		{"an ambiguous date", `{"a":"01/02/2024"}`, `error: got "01/02/2024", want date ... --date-order (jsonio.WithDateOrder)`, typed("a:date")},
		{"and its order", `{"a":"01/02/2024"}`, "a:date 2024-02-01", append(typed("a:date"), jsonio.WithDateOrder("dmy"))},
		{"a field would be lost", `{"a":{"x":1,"y":2}}`, `error: has no field "y"`, typed("a:struct<x:int64>")},
		{"a dense vector of another size", `{"v":{"type":1,"size":3,"values":[1]}}`, `error: column "v": a vector needs`, typed("v:vector")},
		{"a malformed vector", `{"v":{"type":0,"size":2,"indices":[2],"values":[1]}}`, `error: column "v": a sparse vector has index 2`, typed("v:vector")},
	})
}

func TestFaults(t *testing.T) {
	var keys, sparse strings.Builder
	for i := range 100_001 {
		fmt.Fprintf(&keys, `{"k%d":1}`, i)
		if i < 20_000 {
			fmt.Fprintf(&sparse, `{"k%d":1}`, i)
		}
	}
	run(t, []readCase{
		{"an object cut short", "{\"a\":1}\n{\"a\":1\n", "error: line 2: the JSON is cut short", nil},
		{"an array cut short", `[{"a":1}`, "error: cut short; want a comma or ]", nil},
		{"text after the array", `[{"a":1}] x`, "error: want nothing after the array", nil},
		{"a trailing comma", `[{"a":1},]`, "error: want an object for each row", nil},
		{"not JSON", "a,b\n1,2\n", `error: line 1: invalid JSON at "a,b"`, nil},
		{"a leading zero", `{"a":007}`, `error: column "a": invalid JSON at "007}"`, nil},
		{"half a surrogate pair", `{"a":"\ud800"}`, "error: valid escapes", nil},
		{"a repeated key", `{"a":1,"a":2}`, `error: column "a": the object has this key twice`, nil},
		{"invalid UTF-8", "{}\n{\"a\":\"\xe9\"}", "error: line 2: byte 0xE9 ... --encoding (jsonio.WithEncoding)", nil},
		{"nesting", strings.Repeat(`{"a":`, 100_000), `error: line 1, column "a": values are nested deeper than the limit of 64`, nil},
		{"distinct keys", keys.String(), "error: limit of 100000", nil},
		{"a small file that is a huge table", sparse.String(), "error: share so few keys", nil},
	})
}

func TestRowsSurviveCutting(t *testing.T) {
	const rows, row = 30_000, "{\"n\": %d, \"s\": \"}\\n{\\\\\", \"in\": [\n{},\n{\"x\": \"],\\\"\"}\n]\n}"
	objects, want := make([]string, rows), make([]float64, rows+1)
	for i := range objects {
		objects[i], want[i] = fmt.Sprintf(row, i), float64(i)
	}
	objects, want[rows] = append(objects, `{"n":2.5,"late":true}`), 2.5
	for layout, text := range map[string]string{"lines": strings.Join(objects, "\n"), "array": "[" + strings.Join(objects, ",") + "]"} {
		f := check.Must(jsonio.Decode(t.Context(), strings.NewReader(text)))
		if diff := cmp.Diff(want, check.Must(frame.Values[float64](f, "n"))); diff != "" {
			t.Errorf("%s:\n%s", layout, diff)
		}
		texttest.Expect(t, check.Must(f.Slice(rows-1, rows+1).Select("s", "late")), nil, `s:string "}\n{\\" NULL | late:boolean NULL true`)
	}
}

func TestMissingKeysMakeSmallFrames(t *testing.T) {
	const rows, columns = 30_000, 100
	var text strings.Builder
	for i := range rows {
		fmt.Fprintf(&text, "{\"k%d\":%d}\n", i%columns, i)
	}
	seen := 0
	for f, err := range check.Must(jsonio.Open(t.Context(), texttest.File(t, "a.jsonl", text.String()))).Scan(t.Context()) {
		if check.Must(f, err).Len() > rows/2 {
			t.Errorf("a frame has %d rows of %d columns", f.Len(), columns)
		}
		key := fmt.Sprint("k", seen%columns)
		texttest.Expect(t, check.Must(f.Head(1).Select(key)), nil, fmt.Sprintf("%s:int64 %d", key, seen))
		seen += f.Len()
	}
	if seen != rows {
		t.Errorf("got %d rows, want %d", seen, rows)
	}
}

func TestOpenStopsOnceItHasSeenTypedKeys(t *testing.T) {
	path := texttest.File(t, "a.jsonl", strings.Repeat("{\"a\":1,\"b\":2}\n", 200_000)+"broken")
	source, err := jsonio.Open(t.Context(), path, jsonio.WithTypes(texttest.Schema("a:double")), jsonio.WithColumns("a"))
	if err != nil {
		t.Fatal(err)
	}
	f, err := frame.Collect(t.Context(), source)
	texttest.Expect(t, f, err, `error: a.jsonl, line 200001: invalid JSON at "broken"`)
}
