package tabletest

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/google/go-cmp/cmp"

	"github.com/stagecraft/stagecraft/feature"
	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// Categories returns the table whose one column, "x", has a batch for each pair of JSON arrays: the
// categories, and then the indices of the rows.
func Categories(tb testing.TB, ordered bool, pairs ...string) *frame.Frame {
	tb.Helper()
	t := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String, Ordered: ordered}
	var batches []frame.Batch
	for i := 0; i < len(pairs); i += 2 {
		values, _, err := array.FromJSON(memory.NewGoAllocator(), t.ValueType, strings.NewReader(pairs[i]))
		indices := FromJSON(tb, t.IndexType, pairs[i+1]).Batches()[0].Columns[0]
		column := array.NewDictionaryArray(t, indices, Must(values, err)(tb))
		batches = append(batches, frame.Batch{Len: column.Len(), Columns: []arrow.Array{column}})
	}
	return Must(frame.FromBatches(Must(types.NewSchema(types.Field{Name: "x", Type: types.FromArrow(t)}))(tb), batches...))(tb)
}

// CategoriesOf returns the dictionary of column k in the first batch of f.
func CategoriesOf(tb testing.TB, f *frame.Frame, k int) []string {
	tb.Helper()
	return Values(FromArray(tb, array.MakeFromData(f.Batches()[0].Columns[k].Data().Dictionary())))["x"]
}

func (f Format) testCategories(t *testing.T) {
	for _, test := range []struct {
		reason string
		table  *frame.Frame
		want   string
	}{
		{"unused ones keep their place", Categories(t, true, `["lo", "mid", "hi"]`, "[2, null, 0]"), `"lo" "mid" "hi"`},
		{"none is used", Categories(t, true, `["b", "a"]`, "[null]"), `"b" "a"`},
		{"there is none", Categories(t, false, `[]`, "[null]"), ``},
		{"batches differ", Categories(t, false, `["b", "a"]`, "[1]", `["c", null, "b", "c"]`, "[0, 1, 2, 3]"), `"b" "a" "c"`},
		{"a later batch has more", Categories(t, true, `["b"]`, "[0]", `["b", "a"]`, "[1, 0]"), `"b" "a"`},
	} {
		got := f.RoundTrip(t, test.table)
		Values(test.table).Check(t, got)
		ordered := func(f *frame.Frame) bool { return f.Schema().Field(0).Type.Arrow().(*arrow.DictionaryType).Ordered }
		if categories := strings.Join(CategoriesOf(t, got, 0), " "); categories != test.want || ordered(got) != ordered(test.table) {
			t.Errorf("%s: got %s in %s, want %s", test.reason, categories, got.Schema().Field(0).Type.Arrow(), test.want)
		}
	}
	WantError(t, f.Encode(t.Context(), io.Discard, Categories(t, true, `["a", "c"]`, "[0]", `["a", "b", "c"]`, "[1]")), `column "x"`, "not alike")

	// Each of these batches is longer than a row group.
	long := "[" + strings.Repeat("0,", 270_000) + "1]"
	table := Categories(t, false, `["a", "b"]`, long, `["c", "a"]`, long)
	Values(table).Check(t, f.RoundTrip(t, table))
}

func (f Format) testMetadata(t *testing.T) {
	extension := func(name string) arrow.Metadata {
		return arrow.MetadataFrom(map[string]string{"ARROW:extension:name": name, "ARROW:extension:metadata": "", "PARQUET:field_id": "7"})
	}
	id := arrow.Field{Name: "id", Type: &arrow.FixedSizeBinaryType{ByteWidth: 16}, Nullable: true, Metadata: extension("arrow.uuid")}
	element := arrow.Field{Name: "element", Type: arrow.PrimitiveTypes.Float32, Nullable: true}
	fields := []arrow.Field{
		id,
		{Name: "json", Type: arrow.BinaryTypes.String, Nullable: true, Metadata: extension("arrow.json")},
		{Name: "tensor", Type: arrow.FixedSizeListOfField(2, element), Nullable: true, Metadata: extension("arrow.fixed_shape_tensor")},
		{Name: "nested", Type: arrow.StructOf(id), Nullable: true},
		{Name: "wide", Type: &arrow.Decimal256Type{Precision: 5, Scale: 1}, Nullable: true},
	}
	metadata := map[string]string{"owner": "sales", "bytes": "\xff"}
	want := arrow.NewSchema(fields, new(arrow.MetadataFrom(metadata)))
	record, _, err := array.RecordFromJSON(memory.NewGoAllocator(), want, strings.NewReader(`[{"json": "{}", "tensor": [1, null], "wide": "1.5"}]`))
	metadata["parquet.avro.schema"] = "which Avro's readers would believe"
	table := Must(frame.FromArrow(arrow.NewSchema(fields, new(arrow.MetadataFrom(metadata))), Must(record, err)(t)))(t)

	got := f.RoundTrip(t, table)
	Values(table).Check(t, got)
	if schema := got.Schema().Arrow(); !schema.Equal(want) || !schema.Metadata().Equal(want.Metadata()) {
		t.Errorf("got %v, want %v", schema, want)
	}
}

// Ranged returns one row, whose "x" is 1, and for which pandas claims the index "id" from start to below stop.
func Ranged(tb testing.TB, start, stop int) *frame.Frame {
	tb.Helper()
	table := FromJSON(tb, arrow.PrimitiveTypes.Int64, "[1]")
	pandas := fmt.Sprintf(`{"index_columns":[{"kind":"range","name":"id","start":%d,"stop":%d,"step":1}]}`, start, stop)
	return Must(frame.FromBatches(table.Schema().WithMetadata(map[string]string{"pandas": pandas}), table.Batches()...))(tb)
}

// testRangeIndex passes tables from pandas through a model that drops their second row.
func (f Format) testRangeIndex(t *testing.T) {
	table := Must(frame.New(frame.Col("x", []*string{new("a"), nil, new("a")})))(t)
	model := Must(pipeline.New(feature.StringIndexer.WithInputCol("x").WithOutputCol("i").With(feature.HandleInvalid.To("skip"))).Fit(t.Context(), table))(t)
	for _, test := range []struct {
		reason, index string
		column        string
		want          []string
	}{
		{"the default", `"name":null,"start":0,"stop":3,"step":1`, "", nil},
		{"a name", `"name":"id","start":0,"stop":3,"step":1`, "id", []string{"0", "2"}},
		{"a name that is taken", `"name":"x","start":9,"stop":4,"step":-2`, "__index_level_0__", []string{"9", "5"}},
		{"a slice", `"name":null,"start":5,"stop":8,"step":1`, "__index_level_0__", []string{"5", "7"}},
		{"one that is stale already", `"name":"id","start":5,"stop":7,"step":1`, "", nil},
	} {
		schema := table.Schema().WithMetadata(map[string]string{"pandas": `{"index_columns":[{"kind":"range",` + test.index + `}],"columns":[]}`})
		source := f.open(t, f.save(t, Must(frame.FromBatches(schema, table.Batches()...))(t)))
		got := f.RoundTrip(t, Must(model.Stream(source))(t))
		want, index := Columns{"x": {`"a"`, `"a"`}, "i": {"0", "0"}}, `{"index_columns":[],`
		if test.column != "" {
			want[test.column] = test.want
			index = `{"index_columns":["` + test.column + `"],`
			alone := Values(First(t, source, test.column))[test.column]
			if diff := cmp.Diff(test.want, []string{alone[0], alone[2]}); diff != "" {
				t.Errorf("%s, alone: %s", test.reason, diff)
			}
		}
		want.Check(t, got)
		if text := got.Schema().Metadata()["pandas"]; !strings.HasPrefix(text, index) {
			t.Errorf("%s: got %s, want it to start with %s", test.reason, text, index)
		}
	}
}

func (f Format) testDeepNesting(t *testing.T) {
	nested := arrow.PrimitiveTypes.Int8
	for range 70 {
		nested = arrow.StructOf(arrow.Field{Name: "a", Type: nested})
	}
	WantError(t, f.Encode(t.Context(), io.Discard, FromJSON(t, nested, "[]")), "nests more than 64")
}

func (f Format) testHugeAttributes(t *testing.T) {
	labels := slices.Repeat([]string{strings.Repeat("a", 1<<20)}, 256)
	schema := Must(types.NewSchema(types.Field{Name: "x", Type: types.Double, Attribute: types.Attribute{Labels: labels}}))(t)
	WantError(t, f.Encode(t.Context(), io.Discard, Must(frame.FromBatches(schema))(t)), "labels and metadata pass the limit")
}

// CheckInt128 reads a file from Polars whose column "big" holds Int128, beside a column "n" of 1 and 2.
func (f Format) CheckInt128(t *testing.T, path string) {
	source := f.open(t, path)
	_, err := frame.Collect(t.Context(), source)
	WantError(t, err, path, `column "big" holds Polars' Int128`)
	Columns{"n": {"1", "2"}}.Check(t, First(t, source, "n"))
}

// First returns the first frame of a scan of the columns.
func First(tb testing.TB, source frame.Source, columns ...string) *frame.Frame {
	tb.Helper()
	for f, err := range source.Scan(tb.Context(), columns...) {
		return Must(f, err)(tb)
	}
	tb.Fatal("the scan gave no frame")
	return nil
}
