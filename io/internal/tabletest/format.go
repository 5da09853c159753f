package tabletest

import (
	"bytes"
	"context"
	"errors"
	"io"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/google/go-cmp/cmp"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/types"
)

// A Format is the verbs of a columnar format.
type Format struct {
	Extension string
	Open      func(ctx context.Context, path string, progress func(done, total int64)) (frame.Source, error)
	Write     func(ctx context.Context, path string, source frame.Source) error
	Encode    func(ctx context.Context, w io.Writer, source frame.Source) error
}

// Test runs the checks that every format passes.
func (f Format) Test(t *testing.T) {
	t.Run("random tables round-trip", f.testRandom)
	t.Run("attributes round-trip", f.testAttributes)
	t.Run("a null vector is not an empty one", f.testNullVector)
	t.Run("categories round-trip", f.testCategories)
	t.Run("metadata and extension types round-trip", f.testMetadata)
	t.Run("a range index is never stale", f.testRangeIndex)
	t.Run("nesting that could not be read back is refused", f.testDeepNesting)
	t.Run("labels that could not be read back are refused", f.testHugeAttributes)
	t.Run("a long table", f.testLong)
	t.Run("bytes depend on the rows alone", f.testDeterminism)
	t.Run("a failed write leaves the old file", f.testFailedWrite)
	t.Run("a replaced file is noticed", f.testReplaced)
	t.Run("a cut file is an error", f.testCut)
}

func (f Format) save(tb testing.TB, source frame.Source) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), "table"+f.Extension)
	if err := f.Write(tb.Context(), path, source); err != nil {
		tb.Fatal(err)
	}
	return path
}

func (f Format) open(tb testing.TB, path string) frame.Source {
	tb.Helper()
	return Must(f.Open(tb.Context(), path, func(_, _ int64) {}))(tb)
}

// RoundTrip returns source after a write and a read.
func (f Format) RoundTrip(tb testing.TB, source frame.Source) *frame.Frame {
	tb.Helper()
	return Must(frame.Collect(tb.Context(), f.open(tb, f.save(tb, source))))(tb)
}

// Bytes returns what Encode writes.
func (f Format) Bytes(tb testing.TB, source frame.Source) []byte {
	tb.Helper()
	var out bytes.Buffer
	if err := f.Encode(tb.Context(), &out, source); err != nil {
		tb.Fatal(err)
	}
	return out.Bytes()
}

func (f Format) testRandom(t *testing.T) {
	for seed := range uint64(24) {
		table := Random(t, seed, 12, []int{0, 1, 70, 600}[seed%4])
		got := f.RoundTrip(t, table)
		Values(table).Check(t, got)
		for _, record := range got.Arrow() {
			if err := array.ValidateRecordFull(record); err != nil {
				t.Errorf("seed %d: %v", seed, err)
			}
		}
	}
}

func (f Format) testAttributes(t *testing.T) {
	vectors := []*types.Vector{new(types.Dense(1, 2)), nil, new(types.Sparse(2, []int32{1}, []float64{3}))}
	table := Must(frame.New(frame.Col("features", vectors), frame.Col("index", []float64{0, 1, 0})))(t)
	fields := table.Schema().Fields()
	fields[0].Size = 2
	fields[0].Slots = func(i int) types.Attribute { return types.Attribute{Name: "slot \"" + strconv.Itoa(i)} }
	fields[1].Attribute = types.Attribute{Level: types.Nominal, Labels: []string{"Oslo", "Tromsø"}}
	fields[1].Metadata = map[string]string{"comment": "a city"}
	table = Must(frame.FromBatches(Must(types.NewSchema(fields...))(t), table.Batches()...))(t)

	got := f.RoundTrip(t, table)
	if !got.Schema().Equal(table.Schema()) || got.Schema().Field(1).Metadata["comment"] != "a city" {
		t.Errorf("got schema %v, want %v", got.Schema().Arrow(), table.Schema().Arrow())
	}
	Values(table).Check(t, got)
}

func (f Format) testNullVector(t *testing.T) {
	table := Must(frame.New(frame.Col("v", []*types.Vector{nil, new(types.Dense()), new(types.Sparse(3, nil, nil))})))(t)
	Columns{"v": {"null", "{1 null null []}", "{0 3 [] []}"}}.Check(t, f.RoundTrip(t, table))
}

// Long returns a table of numbers, nulls, labels, distinct text and lists.
func Long(tb testing.TB, rows int) *frame.Frame {
	tb.Helper()
	r := rand.New(rand.NewPCG(1, 2))
	numbers, labels, texts, lists := make([]*float64, rows), make([]string, rows), make([]*string, rows), make([][]int32, rows)
	for i := range rows {
		if r.IntN(20) > 0 {
			numbers[i] = new(r.Float64())
			texts[i] = new(strconv.FormatUint(r.Uint64(), 5))
		}
		labels[i] = "label " + strconv.Itoa(r.IntN(50))
		lists[i] = slices.Repeat([]int32{int32(i)}, r.IntN(4))
	}
	return Must(frame.New(frame.Col("number", numbers), frame.Col("label", labels), frame.Col("text", texts), frame.Col("list", lists)))(tb)
}

// InBatches returns the rows of f in batches of the given size, as a model yields them.
func InBatches(tb testing.TB, f *frame.Frame, size int) *frame.Frame {
	tb.Helper()
	var batches []frame.Batch
	for start := 0; start < f.Len(); start += size {
		batches = append(batches, f.Slice(start, start+size).Batches()...)
	}
	return Must(frame.FromBatches(f.Schema(), batches...))(tb)
}

// Same fails the test unless two tables have the same storage and values. It suits long ones.
func Same(tb testing.TB, want, got *frame.Frame) {
	tb.Helper()
	if !array.TableEqual(array.NewTableFromRecords(want.Schema().Arrow(), want.Arrow()), array.NewTableFromRecords(got.Schema().Arrow(), got.Arrow())) {
		tb.Errorf("got %d rows of\n%v, which differ from the %d of\n%v", got.Len(), got, want.Len(), want)
	}
}

// testLong uses enough rows for several row groups or record batches.
func (f Format) testLong(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2)) // which the size of batches follows
	table := Long(t, 220_000)
	path, goroutines := f.save(t, InBatches(t, table, 1024)), runtime.NumGoroutine()
	var reports [][2]int64
	source := Must(f.Open(t.Context(), path, func(done, total int64) { reports = append(reports, [2]int64{done, total}) }))(t)

	got := Must(frame.Collect(t.Context(), source))(t)
	Same(t, table, got)
	if len(got.Batches()) < 2 || len(got.Batches()) > 20 {
		t.Errorf("got %d batches, want a few large ones", len(got.Batches()))
	}
	size := Must(os.Stat(path))(t).Size()
	if first := reports[0][0]; first <= 0 || first >= size || reports[len(reports)-1] != [2]int64{size, size} ||
		!slices.IsSortedFunc(reports, func(a, b [2]int64) int { return int(a[0] - b[0]) }) {
		t.Errorf("got progress %v, want it to climb to %d", reports, size)
	}

	for first, err := range source.Scan(t.Context(), "LIST", "number", "list") {
		Same(t, Must(table.Head(Must(first, err)(t).Len()).Select("number", "list"))(t), first)
		break
	}
	for _, err := range source.Scan(t.Context(), "lable") {
		WantError(t, err, `"lable"`, `"label"`)
	}
	CheckCancel(t, source)
	for tries := 0; runtime.NumGoroutine() > goroutines; tries++ { // one that has signalled its end may still be leaving
		time.Sleep(10 * time.Millisecond)
		if tries == 1000 {
			t.Fatalf("%d goroutines are left of scans that ended early", runtime.NumGoroutine()-goroutines)
		}
	}
}

// CheckCancel cancels a scan after its first frame, and fails the test unless the scan then ends with that error.
func CheckCancel(tb testing.TB, source frame.Source) {
	tb.Helper()
	ctx, cancel := context.WithCancel(tb.Context())
	defer cancel()
	var last error
	for _, last = range source.Scan(ctx) {
		cancel()
	}
	if !errors.Is(last, context.Canceled) {
		tb.Errorf("a cancelled scan ended with %v", last)
	}
}

// FailAfter returns a source that yields table and then err.
func FailAfter(table *frame.Frame, err error) frame.Source {
	return frame.NewSource(table.Schema(), func(context.Context) iter.Seq2[*frame.Frame, error] {
		return func(yield func(*frame.Frame, error) bool) {
			if yield(table, nil) {
				yield(nil, err)
			}
		}
	})
}

func (f Format) testDeterminism(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	texts := make([]string, 3000) // long enough that bytes, not rows, end a group
	for i := range texts {
		texts[i] = strings.Repeat(strconv.Itoa(i), i%2000)
	}
	for _, table := range []*frame.Frame{Must(frame.New(frame.Col("text", texts)))(t), Random(t, 1, 40, 300)} {
		runtime.GOMAXPROCS(1)
		want := f.Bytes(t, table)
		runtime.GOMAXPROCS(5)
		if !bytes.Equal(want, f.Bytes(t, InBatches(t, table, 37))) {
			t.Errorf("other batches and more cores gave other bytes for\n%s", table.Schema())
		}
	}
}

type fullDisk struct{}

var errFault = errors.New("a fault")

func (fullDisk) Write([]byte) (int, error) { return 0, errFault }

func (f Format) testFailedWrite(t *testing.T) {
	table := Long(t, 10)
	path := f.save(t, table)
	old := Must(os.ReadFile(path))(t)
	if err := f.Write(t.Context(), path, FailAfter(table, errFault)); !errors.Is(err, errFault) {
		t.Errorf("a failing source gave %v", err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if err := f.Write(cancelled, path, table); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled write gave %v", err)
	}
	for _, texts := range [][]string{{"\xff"}, {"é"[:1], "é"[1:]}} { // the second is valid when joined
		b := array.NewStringBuilder(memory.NewGoAllocator())
		b.AppendValues(texts, nil)
		WantError(t, f.Write(t.Context(), path, FromArray(t, b.NewArray())), `column "x"`, "UTF-8")
	}
	if diff := cmp.Diff(old, Must(os.ReadFile(path))(t)); diff != "" {
		t.Errorf("the old file changed:\n%s", diff)
	}
	if err := f.Encode(t.Context(), fullDisk{}, table); !errors.Is(err, errFault) {
		t.Errorf("a full disk gave %v", err)
	}
}

func (f Format) testReplaced(t *testing.T) {
	path := f.save(t, FromJSON(t, arrow.PrimitiveTypes.Int64, "[1]"))
	source := f.open(t, path)
	if err := f.Write(t.Context(), path, source); err != nil { // the output may be the input
		t.Fatal(err)
	}
	source = f.open(t, path)
	Columns{"x": {"1"}}.Check(t, Must(frame.Collect(t.Context(), source))(t))
	if err := f.Write(t.Context(), path, FromJSON(t, arrow.PrimitiveTypes.Float64, "[1]")); err != nil {
		t.Fatal(err)
	}
	_, err := frame.Collect(t.Context(), source)
	WantError(t, err, path, "has changed")
}

// saysCut matches the error for a cut file. One with less than its magic number is taken for another format.
var saysCut = regexp.MustCompile("cut short|is empty|not a Parquet file|not Arrow")

func (f Format) testCut(t *testing.T) {
	path := f.save(t, Long(t, 3))
	for size := Must(os.Stat(path))(t).Size() - 1; size >= 0; size-- {
		if err := os.Truncate(path, size); err != nil {
			t.Fatal(err)
		}
		source, err := f.Open(t.Context(), path, func(_, _ int64) {})
		if err == nil {
			_, err = frame.Collect(t.Context(), source)
		}
		if err == nil || !strings.Contains(err.Error(), path) || !saysCut.MatchString(err.Error()) {
			t.Fatalf("the first %d bytes gave error %v, want one that names the file and the cut", size, err)
		}
	}
}
