package gostruct

import (
	"cmp"
	"reflect"
	"time"
)

// Format1Fields is [Fields] as the models of format 1 were saved with: every embedded struct but
// a time is promoted, and no pointer is.
func Format1Fields(t reflect.Type) []Field {
	var fields []Field
	for member := range t.Fields() {
		tag := member.Tag.Get("col")
		switch {
		case tag == "-":
		case tag == "" && member.Anonymous && member.Type.Kind() == reflect.Struct && member.Type != reflect.TypeFor[time.Time]():
			for _, field := range Format1Fields(member.Type) {
				field.Offset += member.Offset
				fields = append(fields, field)
			}
		case member.IsExported():
			fields = append(fields, Field{
				Name: cmp.Or(tag, member.Name), ColumnType: member.Tag.Get("coltype"), Type: member.Type, Offset: member.Offset,
			})
		}
	}
	return fields
}
