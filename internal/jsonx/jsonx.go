// Package jsonx is the JSON dialect of params, learned state and the model file: strict about
// names and UTF-8, the same bytes for the same value, and non-finite floats spelled as strings.
package jsonx

import (
	"encoding"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"

	"github.com/stagecraft/stagecraft/internal/display"
)

var (
	floatMarshalers = json.JoinMarshalers(
		json.MarshalToFunc(func(e *jsontext.Encoder, v float64) error { return e.WriteToken(jsontext.Float(v)) }),
		json.MarshalToFunc(func(e *jsontext.Encoder, v float32) error { return e.WriteToken(jsontext.Float32(v)) }))
	floatUnmarshalers = json.JoinUnmarshalers(
		json.UnmarshalFromFunc(decodeFloat[float64]),
		json.UnmarshalFromFunc(decodeFloat[float32]))

	// plainOptions serve a plain type. They are much faster than generalOptions, which look at every value.
	plainOptions = json.JoinOptions(json.Deterministic(true), json.RejectUnknownMembers(true),
		json.WithMarshalers(floatMarshalers), json.WithUnmarshalers(floatUnmarshalers))
	generalOptions = json.JoinOptions(plainOptions,
		json.WithMarshalers(json.JoinMarshalers(floatMarshalers, json.MarshalToFunc(encodeSpecial))),
		json.WithUnmarshalers(json.JoinUnmarshalers(floatUnmarshalers, json.UnmarshalFromFunc(decodeSpecial))))
)

func optionsFor[T any]() json.Options {
	if isPlain(reflect.TypeFor[T]()) {
		return plainOptions
	}
	return generalOptions
}

// Marshal encodes v. A nil slice or map is written as an empty one.
func Marshal[T any](v T) ([]byte, error) {
	data, err := json.Marshal(&v, optionsFor[T]())
	return data, reword(err)
}

// MarshalState is [Marshal] for learned state, in which a nil slice or map stays nil.
func MarshalState[T any](v T) ([]byte, error) {
	data, err := json.Marshal(&v, optionsFor[T](), json.FormatNilSliceAsNull(true), json.FormatNilMapAsNull(true))
	return data, reword(err)
}

// Unmarshal decodes data into v.
func Unmarshal[T any](data []byte, v *T) error {
	return reword(json.Unmarshal(data, v, optionsFor[T]()))
}

// NonFinite returns the value of "NaN", "Infinity" or "-Infinity".
func NonFinite(text string) (float64, bool) {
	switch text {
	case "NaN":
		return math.NaN(), true
	case "Infinity":
		return math.Inf(1), true
	case "-Infinity":
		return math.Inf(-1), true
	}
	return 0, false
}

func decodeFloat[F float32 | float64](d *jsontext.Decoder, v *F) error {
	if d.PeekKind() == jsontext.KindNumber {
		return errors.ErrUnsupported // asks for the default decoding
	}
	token, err := d.ReadToken()
	if err != nil {
		return err
	}
	value, ok := NonFinite(token.String())
	if !ok {
		return fmt.Errorf(`got %s, want a number, "NaN", "Infinity" or "-Infinity"`, display.Fit(token.String(), 40))
	}
	*v = F(value)
	return nil
}

// reword replaces the JSON library's talk of Go types with the place and the problem.
func reword(err error) error {
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return err
	}
	switch {
	case errors.Is(err, json.ErrUnknownName):
		err = errors.New("unknown field")
	case semantic.Err != nil && len(semantic.JSONValue) == 0:
		err = semantic.Err
	case len(semantic.JSONValue) > 0:
		err = fmt.Errorf("got %s, want %s", display.Fit(string(semantic.JSONValue), 40), Describe(semantic.GoType))
	case semantic.GoType != nil && semantic.JSONKind != jsontext.KindInvalid:
		got := strings.NewReplacer("{", "object", "[", "list").Replace(semantic.JSONKind.String())
		err = fmt.Errorf("got %s, want %s", got, Describe(semantic.GoType))
	}
	if semantic.JSONPointer == "" {
		return err
	}
	return fmt.Errorf("at %s: %w", display.Fit(string(semantic.JSONPointer), 80), err)
}

// Describe names the JSON form of a Go type.
func Describe(t reflect.Type) string {
	switch zero := reflect.Zero(t); {
	case t == timeType || t == durationType || reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return "string"
	case zero.CanInt(), zero.CanUint():
		return "integer"
	case zero.CanFloat():
		return "number"
	}
	switch t.Kind() {
	case reflect.Bool:
		return "boolean"
	case reflect.String:
		return "string"
	case reflect.Pointer:
		return Describe(t.Elem())
	case reflect.Slice, reflect.Array:
		if t.Elem() != t {
			return "list of " + Describe(t.Elem())
		}
	}
	return "object"
}
