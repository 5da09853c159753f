package jsonx

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"
)

var timeType, durationType = reflect.TypeFor[time.Time](), reflect.TypeFor[time.Duration]()

// encodeSpecial writes *pointer if JSON's own rules would refuse or change it. For any other value
// it returns [errors.ErrUnsupported], which asks for those rules.
func encodeSpecial(e *jsontext.Encoder, pointer any) error {
	v := reflect.ValueOf(pointer).Elem()
	switch t := v.Type(); {
	case t == timeType:
		text, err := formatTime(v.Interface().(time.Time))
		if err != nil {
			return err
		}
		return e.WriteToken(jsontext.String(text))
	case t == durationType:
		return e.WriteToken(jsontext.String(time.Duration(v.Int()).String()))
	case t.Kind() == reflect.Interface:
		return encodeDynamic(e, v)
	case encodesItself(t):
	case t.Kind() == reflect.Float32:
		return e.WriteToken(jsontext.Float32(float32(v.Float())))
	case t.Kind() == reflect.Float64:
		return e.WriteToken(jsontext.Float(v.Float()))
	case t.Kind() == reflect.Map && !isName(t.Key()) && !v.IsNil():
		return encodePairs(e, v)
	}
	return errors.ErrUnsupported
}

// decodeSpecial is the inverse of [encodeSpecial].
func decodeSpecial(d *jsontext.Decoder, pointer any) error {
	v := reflect.ValueOf(pointer).Elem()
	switch t := v.Type(); {
	case d.PeekKind() == jsontext.KindNull:
	case t == timeType:
		return decodeText(d, v, parseTime)
	case t == durationType:
		return decodeText(d, v, time.ParseDuration)
	case t.Kind() == reflect.Interface:
		return decodeDynamic(d, v)
	case encodesItself(t):
	case v.CanFloat():
		var value float64
		if err := decodeFloat(d, &value); err != nil {
			return err
		}
		v.SetFloat(value)
		return nil
	case t.Kind() == reflect.Map && !isName(t.Key()):
		return decodePairs(d, v)
	}
	return errors.ErrUnsupported
}

func decodeText[T any](d *jsontext.Decoder, v reflect.Value, parse func(string) (T, error)) error {
	var text string
	if err := json.UnmarshalDecode(d, &text); err != nil {
		return err
	}
	value, err := parse(text)
	v.Set(reflect.ValueOf(value))
	return err
}

// isName reports whether a map with keys of type t can be a JSON object.
func isName(t reflect.Type) bool {
	zero := reflect.Zero(t)
	return t.Kind() == reflect.String || zero.CanInt() || zero.CanUint() || encodesAsText(t)
}

// encodePairs writes a map as a list of [key, value], in the order of their JSON.
func encodePairs(e *jsontext.Encoder, entries reflect.Value) error {
	pairs := []jsontext.Value{}
	for key, value := range entries.Seq2() {
		var pair [2]jsontext.Value
		for i, part := range []reflect.Value{key, value} {
			addressable := reflect.New(part.Type())
			addressable.Elem().Set(part)
			var err error
			pair[i], err = json.Marshal(addressable.Interface(), e.Options())
			if err != nil {
				return reword(err)
			}
		}
		pairs = append(pairs, fmt.Appendf(nil, "[%s,%s]", []byte(pair[0]), []byte(pair[1])))
	}
	slices.SortFunc(pairs, func(a, b jsontext.Value) int { return bytes.Compare(a, b) })
	return json.MarshalEncode(e, pairs)
}

// decodePairs reads what encodePairs wrote. It also takes an object whose names are the keys' JSON,
// such as {"0.5": 1}, which is how a person would type it.
func decodePairs(d *jsontext.Decoder, entries reflect.Value) error {
	var pairs [][2]jsontext.Value
	var object map[string]jsontext.Value
	var target any = &pairs
	if d.PeekKind() == jsontext.KindBeginObject {
		target = &object
	}
	if err := json.UnmarshalDecode(d, target); err != nil {
		return err
	}
	for name, value := range object {
		pairs = append(pairs, [2]jsontext.Value{jsontext.Value(name), value})
	}
	entries.Set(reflect.MakeMapWithSize(entries.Type(), len(pairs)))
	for i, pair := range pairs {
		key, value := reflect.New(entries.Type().Key()), reflect.New(entries.Type().Elem())
		keyErr := json.Unmarshal(pair[0], key.Interface(), d.Options())
		valueErr := json.Unmarshal(pair[1], value.Interface(), d.Options())
		if err := errors.Join(reword(keyErr), reword(valueErr)); err != nil {
			return fmt.Errorf("entry %d: %w", i+1, err)
		}
		if !key.Elem().Comparable() {
			return fmt.Errorf("entry %d: a list or an object cannot be its key", i+1)
		}
		entries.SetMapIndex(key.Elem(), value.Elem())
		if entries.Len() <= i {
			return fmt.Errorf("entry %d repeats an earlier key", i+1)
		}
	}
	return nil
}
