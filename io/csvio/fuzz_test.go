package csvio

import (
	"bytes"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stagecraft/stagecraft/io/internal/texttest"
)

var seeds = []string{
	"a,b\n1,\"x\"\"\r\ny\"\n2.5,5\" pipe\r\n,\n", "Title;;\n\na;b;c;\n1.234,5;31.01.2024 10:11;NA;\n", "a, b\n \"x\" , 007\n",
	"sep=|\na|b\ntrue|2024-01-02T10:11:12.5+01:00", "\xff\xfea\x00\n\x001\x00", "a\tb\n[1]\t\"{\"\"type\"\":1,\"\"values\"\":[1]}\"\n",
}

// FuzzDecode holds that whatever is read can be written and read again unchanged, and that an
// inferred type holds every cell.
func FuzzDecode(f *testing.F) {
	for i, seed := range seeds {
		f.Add([]byte(seed), uint8(i))
	}
	settings := []Option{
		WithNulls(), WithDecimal(','), WithDateOrder("ymd"), WithHeaderRow(0), WithoutQuotes(),
		WithTypes(texttest.Schema("a:array<int8>,b:vector,c:date")), WithTypes(texttest.Schema("a:float,b:uint16,c:timestamp")),
	}
	f.Fuzz(func(t *testing.T, data []byte, setting uint8) {
		k := int(setting) % len(settings)
		want, err := Decode(t.Context(), bytes.NewReader(data), settings[k])
		if err != nil {
			if untyped := k < len(settings)-2; untyped && strings.Contains(err.Error(), ": got ") && !bytes.Contains(data, []byte("got")) {
				t.Fatalf("an inferred type does not hold a cell: %v", err)
			}
			return
		}
		var text bytes.Buffer
		if err := Encode(t.Context(), &text, want); err != nil {
			t.Fatal(err)
		}
		if bytes.Count(text.Bytes()[:min(text.Len(), 4)], []byte{0}) >= 2 {
			t.Skip("the header looks like UTF-16")
		}
		got, err := Decode(t.Context(), bytes.NewReader(text.Bytes()), WithTypes(want.Schema()), WithDecimal('.'))
		if err != nil {
			t.Fatalf("%v\n%q", err, &text)
		}
		if diff := cmp.Diff(texttest.Columns(want), texttest.Columns(got)); diff != "" {
			t.Fatalf("%s\n%q", diff, &text)
		}
	})
}

// FuzzCut holds that a text is cut only where the splitter ends a record.
func FuzzCut(f *testing.F) {
	for i, seed := range seeds {
		f.Add([]byte(seed), i%2 == 0)
	}
	f.Fuzz(func(t *testing.T, data []byte, padded bool) {
		rules := syntax{',', '"', padded}
		ends, s := map[int]bool{0: true}, newSplitter(rules, data, 0)
		for s.more() {
			if _, err := s.record(nil); err != nil {
				break
			}
			ends[s.at] = true
		}
		for size := range min(s.at, 200) + 1 {
			if end := rules.cut(data[:size]); !ends[end] {
				t.Fatalf("%q is cut at %d, within a record", data[:size], end)
			}
		}
	})
}
