package tabletest

import (
	"fmt"
	"maps"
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
)

// Must takes a call's results, and gives its value to a test, or ends the test with its error.
func Must[T any](value T, err error) func(testing.TB) T {
	return func(tb testing.TB) T {
		tb.Helper()
		if err != nil {
			tb.Fatal(err)
		}
		return value
	}
}

// WantError fails the test unless err holds each of the texts.
func WantError(tb testing.TB, err error, texts ...string) {
	tb.Helper()
	for _, text := range texts {
		if err == nil || !strings.Contains(err.Error(), text) {
			tb.Errorf("got error %v, want one with %q", err, text)
		}
	}
}

// FromJSON returns the table whose one column, "x", has the values of a JSON array.
func FromJSON(tb testing.TB, t arrow.DataType, text string) *frame.Frame {
	tb.Helper()
	values, _, err := array.FromJSON(memory.NewGoAllocator(), t, strings.NewReader(text))
	return FromArray(tb, Must(values, err)(tb))
}

// FromArray returns the table whose one column, "x", is values.
func FromArray(tb testing.TB, values arrow.Array) *frame.Frame {
	tb.Helper()
	schema := arrow.NewSchema([]arrow.Field{{Name: "x", Type: values.DataType()}}, nil)
	return Must(frame.FromArrow(schema, array.NewRecordBatch(schema, []arrow.Array{values}, int64(values.Len()))))(tb)
}

// Columns is the text of each value of each column.
type Columns map[string][]string

// Values returns the values of f, read by arrow-go alone and spelled the same in any storage.
func Values(f *frame.Frame) Columns {
	columns := Columns{}
	for k, name := range f.Schema().Names() {
		columns[name] = []string{}
		for _, batch := range f.Batches() {
			for i := range batch.Len {
				columns[name] = append(columns[name], spell(batch.Columns[k], i))
			}
		}
	}
	return columns
}

// Check fails the test unless f has the values.
func (want Columns) Check(tb testing.TB, f *frame.Frame) {
	tb.Helper()
	got := Values(f)
	if !maps.EqualFunc(want, got, slices.Equal) { // which is far quicker than cmp on long columns
		tb.Errorf("values of\n%s(-want +got):\n%s", f.Schema(), cmp.Diff(want, got))
	}
}

func spell(values arrow.Array, i int) string {
	if values.DataType().ID() == arrow.NULL || values.IsNull(i) {
		return "null"
	}
	var parts []string
	switch values := values.(type) {
	case *array.Dictionary:
		return spell(values.Dictionary(), values.GetValueIndex(i))
	case array.ListLike:
		for k, end := values.ValueOffsets(i); k < end; k++ {
			parts = append(parts, spell(values.ListValues(), int(k)))
		}
		return "[" + strings.Join(parts, " ") + "]"
	case *array.Struct:
		for k := range values.NumField() {
			parts = append(parts, spell(values.Field(k), i))
		}
		return "{" + strings.Join(parts, " ") + "}"
	case *array.Timestamp:
		return values.Value(i).ToTime(values.DataType().(*arrow.TimestampType).Unit).Format(time.RFC3339Nano)
	case *array.Time32:
		return values.Value(i).ToTime(values.DataType().(*arrow.Time32Type).Unit).Format(time.StampMilli)
	case *array.Float16:
		return fmt.Sprint(values.Value(i).Float32())
	case array.StringLike:
		return strconv.Quote(values.Value(i))
	}
	return values.ValueStr(i)
}
