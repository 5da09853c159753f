package colbuf

import (
	"reflect"
	"slices"

	"github.com/stagecraft/stagecraft/internal/gostruct"
	"github.com/stagecraft/stagecraft/types"
)

// Format1Type returns the column type that a Go type has by its structure alone: an enum or
// a duration is its integer, and sql.NullString is a struct. Models of format 1 were fitted so.
// The result carries an error if there is no such type.
func Format1Type(goType reflect.Type) types.DataType { return format1Type(goType, nil) }

func format1Type(t reflect.Type, enclosing []reflect.Type) types.DataType {
	none := types.Of[struct{}]()
	if slices.Contains(enclosing, t) {
		return none
	}
	enclosing = append(enclosing, t)
	switch kind := t.Kind(); {
	case gostruct.FormOf(t) == gostruct.Time, t == reflect.TypeFor[types.Vector](), t == reflect.TypeFor[types.RawBytes]():
		return types.OfGo(t)
	case flatKind(t) != types.KindInvalid:
		return types.Plain(flatTypes[flatKind(t)])
	case kind == reflect.String:
		return types.Plain(types.String)
	case kind == reflect.Pointer:
		return format1Type(t.Elem(), enclosing)
	case kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return types.Plain(types.Bytes)
	case kind == reflect.Slice:
		return types.ArrayOf(format1Type(t.Elem(), enclosing))
	case kind == reflect.Map:
		return types.MapOf(format1Type(t.Key(), enclosing), format1Type(t.Elem(), enclosing))
	case kind != reflect.Struct:
		return none
	}
	var fields []types.Field
	for _, member := range gostruct.Format1Fields(t) {
		field := types.Field{Name: member.Name, Type: format1Type(member.Type, enclosing)}
		if tagged, err := types.Parse(member.ColumnType); err == nil {
			field.Type = tagged
		}
		fields = append(fields, field)
	}
	if len(fields) == 0 {
		return none
	}
	return types.StructOf(fields...)
}

var flatTypes = map[types.Kind]types.DataType{
	types.KindBool: types.Bool, types.KindFloat: types.Float, types.KindDouble: types.Double,
	types.KindInt8: types.Int8, types.KindInt16: types.Int16, types.KindInt32: types.Int32, types.KindInt64: types.Int64,
	types.KindUint8: types.Uint8, types.KindUint16: types.Uint16, types.KindUint32: types.Uint32, types.KindUint64: types.Uint64,
}

// HasOwnForm reports whether a Go type has a part that does not mean what its structure does.
func HasOwnForm(goType reflect.Type) bool {
	return gostruct.FormOf(gostruct.Deref(goType)) == gostruct.Text || !types.OfGo(goType).Equal(Format1Type(goType))
}

// ReadAs returns the type as which a column of type have is read into a Go value of type want.
// That is want itself or, if only that fits, its [Format1Type]: so an enum reads its integer too.
func ReadAs(have, want types.DataType) types.DataType {
	if want.GoType() == nil || Widens(have, want) {
		return want
	}
	if structural := Format1Type(want.GoType()); structural.Err() == nil && Widens(have, structural) {
		return structural
	}
	return want
}

// Recode appends the rows of from to c by way of their Go type, which both columns' types suit.
func (c *Column) Recode(from *Column, goType reflect.Type) error {
	reader, err := newCodec(goType, from.typ)
	if err != nil {
		return err
	}
	writer, err := newCodec(goType, c.typ)
	if err != nil {
		return err
	}
	for i := range from.rows {
		if from.IsNull(i) && reader.setNull == nil {
			c.AppendNull()
			continue
		}
		value := reflect.New(goType).UnsafePointer()
		if err := reader.get(from, i, value, nil); err != nil {
			return err
		}
		if err := writer.write(c, value); err != nil {
			return err
		}
	}
	return nil
}
