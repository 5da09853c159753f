package jsonx

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
)

// typeKey is the first member of the object that stands for a value in an `any`, where plain JSON
// would bring it back as another type: {"$type": "int", "value": 3}.
const typeKey = "$type"

type typedValue struct {
	Type  string         `json:"$type"`
	Value jsontext.Value `json:"value"`
}

// dynamicTypes are the types that an `any` may hold, with slices and maps of them.
var dynamicTypes = func() map[string]reflect.Type {
	byName := map[string]reflect.Type{"interface {}": reflect.TypeFor[any](), timeType.String(): timeType, durationType.String(): durationType}
	for _, zero := range []any{
		false, "", 0, int8(0), int16(0), int32(0), int64(0), uint(0), uint8(0), uint16(0), uint32(0), uint64(0), float32(0), 0.0,
	} {
		byName[reflect.TypeOf(zero).String()] = reflect.TypeOf(zero)
	}
	return byName
}()

// typeNamed returns the type that Go spells as name, or nil if an `any` may not hold it.
func typeNamed(name string) reflect.Type {
	const maxLength = 200 // bounds the nesting
	if len(name) > maxLength {
		return nil
	}
	if rest, isSlice := strings.CutPrefix(name, "[]"); isSlice {
		if element := typeNamed(rest); element != nil {
			return reflect.SliceOf(element)
		}
	}
	if rest, isMap := strings.CutPrefix(name, "map["); isMap {
		keyName, valueName, _ := strings.Cut(rest, "]")
		key, value := dynamicTypes[keyName], typeNamed(valueName)
		if key != nil && value != nil {
			return reflect.MapOf(key, value)
		}
	}
	return dynamicTypes[name]
}

// isNative reports whether plain JSON brings value back as its own type.
func isNative(value any) bool {
	switch value := value.(type) {
	case nil, bool, string, []any:
		return true
	case float64:
		return !math.IsNaN(value) && !math.IsInf(value, 0)
	case map[string]any:
		_, looksTyped := value[typeKey]
		return !looksTyped
	}
	return false
}

func encodeDynamic(e *jsontext.Encoder, v reflect.Value) error {
	if v.IsNil() || isNative(v.Interface()) {
		return errors.ErrUnsupported
	}
	t := v.Elem().Type()
	if v.NumMethod() > 0 || typeNamed(t.String()) != t {
		return fmt.Errorf("a %s in a value of type %s could not be loaded again; give the field that type", t, v.Type())
	}
	value, err := json.Marshal(v.Interface(), e.Options())
	if err != nil {
		return reword(err)
	}
	return json.MarshalEncode(e, typedValue{t.String(), value})
}

func decodeDynamic(d *jsontext.Decoder, v reflect.Value) error {
	if d.PeekKind() != jsontext.KindBeginObject || v.NumMethod() > 0 {
		return errors.ErrUnsupported
	}
	object, err := d.ReadValue()
	if err != nil {
		return err
	}
	t := reflect.TypeFor[map[string]any]()
	var typed typedValue
	if json.Unmarshal(object, &typed, json.RejectUnknownMembers(true)) == nil && typeNamed(typed.Type) != nil {
		t, object = typeNamed(typed.Type), typed.Value
	}
	value := reflect.New(t)
	if err := json.Unmarshal(object, value.Interface(), d.Options()); err != nil {
		return reword(err)
	}
	v.Set(value.Elem())
	return nil
}

// Untyped returns the JSON of a value in an `any`, without the object that may state its type.
func Untyped(data jsontext.Value) jsontext.Value {
	var typed typedValue
	if json.Unmarshal(data, &typed) == nil && typed.Value != nil {
		return typed.Value
	}
	return bytes.TrimSpace(data)
}
