package jsonio_test

import (
	"bytes"
	"encoding/json/jsontext"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/io/internal/texttest"
	"github.com/stagecraft/stagecraft/io/jsonio"
)

func encode(t testing.TB, f *frame.Frame, options ...jsonio.WriteOption) string {
	t.Helper()
	var text strings.Builder
	if err := jsonio.Encode(t.Context(), &text, f, options...); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func checkRoundTrip(t *testing.T, want *frame.Frame, text string) {
	t.Helper()
	got, err := jsonio.Decode(t.Context(), strings.NewReader(text), jsonio.WithTypes(want.Schema()))
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	if diff := cmp.Diff(texttest.Columns(want), texttest.Columns(got)); diff != "" || got.Len() != want.Len() {
		t.Fatalf("got %d rows of %d:\n%s\n%s", got.Len(), want.Len(), diff, text)
	}
}

func TestRandomFramesRoundTrip(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		want, options := texttest.Random(r, r.IntN(40)), []jsonio.WriteOption{jsonio.AsArray()}[:seed%2]
		text := encode(t, want, options...)
		if diff := cmp.Diff(text, encode(t, texttest.Rebatch(r, want), options...)); diff != "" {
			t.Fatalf("seed %d: the bytes depend on the batches:\n%s", seed, diff)
		}
		checkRoundTrip(t, want, text)
	}
}

func TestExtensions(t *testing.T) {
	f := check.Must(frame.New(frame.Col("a", []int{1, 2})))
	for name, want := range map[string]string{"a.jsonl": "{\"a\":1}\n{\"a\":2}\n", "a.JSON": "[\n{\"a\":1},\n{\"a\":2}\n]\n", "a.json.gz": "\x1f\x8b"} {
		path := filepath.Join(t.TempDir(), name)
		check.OK(t, jsonio.Write(t.Context(), path, f))
		if got := string(check.Must(os.ReadFile(path))); !strings.HasPrefix(got, want) {
			t.Errorf("%s has %q, want %q", name, got, want)
		}
		got, err := jsonio.Read(t.Context(), path)
		texttest.Expect(t, got, err, "a:int64 1 2")
	}
}

func TestInvalidTextIsNotWritten(t *testing.T) {
	bad := check.Must(frame.New(frame.Col("s", [][]string{{"x"}, {"\xff"}})))
	texttest.Expect(t, bad, jsonio.Encode(t.Context(), &bytes.Buffer{}, bad), `error: row 2, column "s": text is not valid UTF-8`)
}

// FuzzDecode holds that the reader agrees with a strict parser on what is JSON, that an inferred
// type holds every value, and that whatever is read can be written and read again unchanged.
func FuzzDecode(f *testing.F) {
	f.Add(`{"a":1,"b":"x\u00e9\n","c":[1.5e3,null,"NaN"]}`+"\n"+`{"a":{"z":true}}`, false)
	f.Add(`[{"v":{"type":0,"size":3,"indices":[1],"values":[-0.5]},"s":{"x":[{}],"y":false}},{}]`, false)
	f.Add(`{"a":"2024-01-02 10:11","m":{"1":"AQ=="},"v":[1,2]}`, true)
	given := jsonio.WithTypes(texttest.Schema("a:timestamp,m:map<int8,bytes>,v:vector"))
	f.Fuzz(func(t *testing.T, text string, typed bool) {
		var options []jsonio.Option
		if typed {
			options = append(options, given)
		}
		want, err := jsonio.Decode(t.Context(), strings.NewReader(text), options...)
		isJSON := jsontext.Value("[" + text + "]").IsValid(jsontext.AllowDuplicateNames(true))
		if err != nil {
			syntax := strings.Contains(err.Error(), "invalid JSON") && !strings.Contains(err.Error(), "each row")
			if jsontext.Value(text).IsValid() && syntax || !typed && strings.Contains(err.Error(), ", want ") && !strings.Contains(text, ", want ") {
				t.Fatal(err)
			}
			return
		}
		if want.Len() == 1 && !isJSON && strings.HasPrefix(text, "{") && !strings.Contains(text, "NaN") && !strings.Contains(text, "Infinity") {
			t.Fatal("invalid JSON was read")
		}
		checkRoundTrip(t, want, encode(t, want))
	})
}
