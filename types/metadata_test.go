package types_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stagecraft/stagecraft/types"
)

func TestDerivedMetadataIsNeverStale(t *testing.T) {
	id, n := types.Field{Name: "id", Type: types.String}, types.Field{Name: "n", Type: types.Int64}
	whole := map[string]string{
		"owner":  "sales",
		"pandas": `{"index_columns":["id"],"columns":[{"field_name":"id"},{"field_name":"n","numpy_type":"Int64"}],"column_indexes":[{"pandas_type":"int64"}],"v":1}`,
		"geo":    `{"primary_column":"id","columns":{"id":{}}}`,
	}
	schema, err := types.NewSchema(id, n)
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		reason string
		fields []types.Field
		want   map[string]string
	}{
		{"another order", []types.Field{n, id}, whole},
		{"the index is left out", []types.Field{n}, map[string]string{
			"owner":  "sales",
			"pandas": `{"index_columns":[],"columns":[{"field_name":"n","numpy_type":"Int64"}],"column_indexes":[{"pandas_type":"int64"}],"v":1}`,
		}},
		{"a column is replaced", []types.Field{id, {Name: "n", Type: types.Double}}, map[string]string{
			"owner":  "sales",
			"pandas": `{"index_columns":["id"],"columns":[{"field_name":"id"}],"column_indexes":[],"v":1}`,
			"geo":    whole["geo"],
		}},
	} {
		derived, err := schema.WithMetadata(whole).Derive(test.fields...)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(test.want, derived.Metadata()); diff != "" {
			t.Errorf("%s:\n%s", test.reason, diff)
		}
	}
}
