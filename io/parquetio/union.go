package parquetio

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/stagecraft/stagecraft/io/internal/flat"
	"github.com/stagecraft/stagecraft/types"
)

// A union gathers the columns of several files.
type union struct {
	first     *types.Schema // whose metadata the table has, as in pyarrow
	fields    []types.Field
	sources   []string // the file that gave each its type
	positions map[string]int
}

func (u *union) add(schema *types.Schema, file string) error {
	if u.first == nil {
		u.first = schema
	}
	for _, field := range schema.Fields() {
		k, known := u.positions[field.Name]
		switch {
		case !known:
			u.positions[field.Name] = len(u.fields)
			u.fields = append(u.fields, field)
			u.sources = append(u.sources, file)
		case field.Type.Kind() == types.KindNull: // as pandas types a column that is empty in one part
		case u.fields[k].Type.Kind() == types.KindNull:
			u.fields[k] = field
			u.sources[k] = file
		default:
			if err := u.merge(k, field, file); err != nil {
				return err
			}
		}
	}
	return nil
}

// merge makes column k hold the values of field too. Files may differ in whether they call it
// categories or lists of a fixed size, and it is then neither.
func (u *union) merge(k int, field types.Field, file string) error {
	known := &u.fields[k]
	if !arrow.TypeEqual(field.Type.Arrow(), known.Type.Arrow()) {
		field = loosen(field)
		*known = loosen(*known)
	}
	switch {
	case !arrow.TypeEqual(field.Type.Arrow(), known.Type.Arrow()):
		var was, is fmt.Stringer = known.Type, field.Type
		if field.Type.Equal(known.Type) { // only the storage tells units apart
			was, is = known.Type.Arrow(), field.Type.Arrow()
		}
		return fmt.Errorf("column %q is %s in %s, but %s in %s; write the files with one type", field.Name, was, u.sources[k], is, file)
	case !field.Equal(*known):
		return fmt.Errorf("column %q has other labels or slots in %s than in %s; write the files with one model", field.Name, file, u.sources[k])
	}
	return nil
}

func loosen(field types.Field) types.Field {
	loose := flat.Loosen(arrow.Field{Type: field.Type.Arrow(), Metadata: arrow.MetadataFrom(field.Metadata)})
	field.Type = types.FromArrow(loose.Type)
	field.Metadata = loose.Metadata.ToMap()
	return field
}
