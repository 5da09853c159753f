package csvio_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/gzip"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/io/csvio"
	"github.com/stagecraft/stagecraft/io/internal/textfile"
	"github.com/stagecraft/stagecraft/io/internal/texttest"
)

// many is enough rows of a few bytes to fill several chunks.
const many = 300_000

func TestLateCellsDecide(t *testing.T) {
	for _, c := range []struct {
		reason, early, late, want string
		options                   []csvio.Option
	}{
		{"a fraction", "1", "2.5", "a:double 1.0 2.5", nil},
		{"a code", "1", "007", `a:string "1" "007"`, nil},
		{"a first value", "", "7", `a:int64 NULL 7`, nil},
		{"a decimal comma", "1.234", "2,5", "a:double 1234.0 2.5", nil},
		{"a day, for a typed column too", "1/2/2024", "13/2/2024", "a:date 2024-02-01 2024-02-13", typed("a:date")},
		{"a doubt after typed integers", "1", "1.234", `error: data.csv, line 300002, column "a" ... --decimal`, typed("a:double")},
		{"a misfit", "1", "x", `error: data.csv, line 300002, column "a": got "x", want int64`, typed("a:int64")},
		{"a bad byte", "x", "\xff", `error: data.csv, line 300002: byte 0xFF`, nil},
	} {
		t.Run(c.reason, func(t *testing.T) {
			path := texttest.File(t, "data.csv", "a;b\r\n"+strings.Repeat(c.early+";x\r\n", many)+c.late+";x\r\n")
			f, err := csvio.Read(t.Context(), path, append(c.options, csvio.WithColumns("a"))...)
			if err == nil {
				f = f.Slice(many-1, many+2)
			}
			texttest.Expect(t, f, err, c.want)
		})
	}
}

func TestQuotesSurviveCutting(t *testing.T) {
	var text strings.Builder
	var want []string
	text.WriteString("size,note\n")
	for i := range many / 5 {
		note := fmt.Sprintf("%d\n1,\"x\r\n", i) + strings.Repeat("y,\n", i%7)
		if i == 1000 {
			note = strings.Repeat("longer than a chunk\n", 60_000)
		}
		fmt.Fprintf(&text, "5\" pipe,\"%s\"\r\n", strings.ReplaceAll(note, `"`, `""`))
		want = append(want, note)
	}
	f := check.Must(csvio.Decode(t.Context(), strings.NewReader(text.String())))
	if diff := cmp.Diff(want, check.Must(frame.Values[string](f, "note"))); diff != "" {
		t.Error(diff)
	}
}

func TestBareRowsAcrossChunks(t *testing.T) {
	bare := strings.Repeat(",\n", 2*many)
	text := "a,b\n1,2\n" + bare + "3,4\n"
	f := check.Must(csvio.Decode(t.Context(), strings.NewReader(text)))
	texttest.Expect(t, f.Slice(2*many, 4*many), nil, "a:int64 NULL 3 | b:int64 NULL 4")

	padding := 0
	f = check.Must(csvio.Decode(t.Context(), strings.NewReader(text+bare), csvio.OnPadding(func(rows int) { padding = rows })))
	check.Equal(t, []int{f.Len(), padding}, []int{2*many + 2, 2 * many})
	for choice, rows := range map[string]int{"keep": 4*many + 2, "skip": 2} {
		check.Equal(t, check.Must(csvio.Decode(t.Context(), strings.NewReader(text+bare), csvio.WithEmptyRows(choice))).Len(), rows)
	}
}

func TestOpenReadsNoMoreThanItMust(t *testing.T) {
	path := texttest.File(t, "data.csv", "a,b,c\n"+strings.Repeat("1,2,x\n", many)+"1,oops,x\n")
	var done, total int64
	source := check.Must(csvio.Open(t.Context(), path, csvio.WithTypes(texttest.Schema("a:int64,b:int64")),
		csvio.WithProgress(func(d, t int64) { done, total = d, t })))
	if done != 0 {
		t.Errorf("Open scanned %d bytes of a file whose types are known", done)
	}
	for range 2 {
		rows := 0
		for f, err := range source.Scan(t.Context(), "c", "A") {
			if err != nil {
				t.Fatalf("a column that was not asked for was parsed: %v", err)
			}
			rows += f.Len()
		}
		if size := check.Must(os.Stat(path)).Size(); rows != many+1 || done != size || total != size {
			t.Errorf("got %d rows and progress %d of %d, want %d rows and %d bytes", rows, done, total, many+1, size)
		}
	}
}

func TestScanStops(t *testing.T) {
	path := texttest.File(t, "data.csv", "a\n"+strings.Repeat("xxxxxxxx\n", many))
	source := check.Must(csvio.Open(t.Context(), path))
	handles := func() int { open, _ := os.ReadDir("/proc/self/fd"); return len(open) }
	before := handles()
	for f, err := range source.Scan(t.Context()) {
		check.Must(f, err)
		break
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var last error
	for _, last = range source.Scan(ctx) {
		cancel()
	}
	if !errors.Is(last, context.Canceled) || handles() != before {
		t.Errorf("got %v and %d more open files, want cancellation and none", last, handles()-before)
	}
	check.OK(t, os.WriteFile(path, []byte("b\n1\n"), 0o600))
	f, err := frame.Collect(t.Context(), source)
	texttest.Expect(t, f, err, "error: data.csv: the file has changed since it was opened")
}

func TestLimits(t *testing.T) {
	var bomb bytes.Buffer // members of a gzip file follow each other
	compress := func(text string, times int) {
		var member bytes.Buffer
		w := gzip.NewWriter(&member)
		check.Must(w.Write([]byte(text)))
		check.OK(t, w.Close())
		bomb.Write(bytes.Repeat(member.Bytes(), times))
	}
	compress("a,b\n1,2\n3,\"", 1)
	compress(strings.Repeat("x", 1<<20), 10_000)
	run(t, []readCase{
		{"a row that inflates to 10 GB", bomb.String(), "error: line 3 ... limit of 8 MiB", nil},
		{"columns", strings.Repeat("a,", textfile.MaxColumns) + "a\n", "error: line 1 ... limit of 100000", nil},
		{"blank lines above the header", strings.Repeat("\n", 1<<20) + "a\n", "error: lines are blank ... --header-row", nil},
	})
}

// A doubt must stop Open, not a scan that has already produced rows.
func TestInferredTypesHoldEveryCell(t *testing.T) {
	spellings := [][]string{
		{"1", "NA", "1.5", "1,5", "1.234", "1,234", "1.234,5", "1,234.5", "1 234", "1.234e3", "NaN", "9007199254740993", "1.234.567"},
		{"", "2024-01-02", "1/2/2024", "13/2/2024", "2/13/2024", "01/02/03", "2024-01-02 10:00Z", "0001-01-01 00:00:00.000000001"},
	}
	settings := with(csvio.WithNulls(), csvio.WithDecimal(','), csvio.WithDateOrder("mdy"))
	r := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		separator, left := string(",;\t"[r.IntN(3)]), spellings[r.IntN(2)]
		text := "a" + separator + "b\n"
		for range 1 + r.IntN(3) {
			text += fmt.Sprintf("%q%s%q\n", left[r.IntN(len(left))], separator, spellings[0][r.IntN(len(spellings[0]))])
		}
		if _, err := csvio.Decode(t.Context(), strings.NewReader(text), settings[r.IntN(len(settings))]); err != nil {
			check.Error(t, err, "keep the column as text")
			if t.Failed() {
				t.Fatal(text)
			}
		}
	}
}
