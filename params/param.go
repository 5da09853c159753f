// Package params declares the settings of a stage and holds their values.
//
// A [Param] is declared once, with its name, doc, default and rules; its validation, its JSON form
// and its line in [Set.Explain] all follow from that. A [Set] is the immutable settings of one
// stage, together with the stage's kind and uid.
package params

import (
	"bytes"
	"fmt"
	"reflect"
	"strings"

	"github.com/stagecraft/stagecraft/internal/jsonx"
)

// The params that name a stage's columns, as in Spark. OutputCol defaults to "<uid>__output".
var (
	InputCol   = Required[string]("inputCol", "input column name")
	OutputCol  = Required[string](outputColName, "output column name", NotEmpty()).Optional()
	InputCols  = Required[[]string]("inputCols", "input column names", notEmptyList)
	OutputCols = Required[[]string]("outputCols", "output column names", notEmptyList, Each(NotEmpty()))
)

// HandleInvalid says what becomes of a row that a function fails on. It is unset unless asked for,
// so that it changes no uid.
var HandleInvalid = Required("handleInvalid",
	"what to do with a row that the function fails on: stop (the default), drop the row, or give null",
	OneOf("error", "skip", "keep")).Optional()

const outputColName = "outputCol"

var notEmptyList = Rule[[]string]{"at least one", func(columns []string) bool { return len(columns) > 0 }}

// A Param is a named setting of type T, which must survive a round trip through JSON.
//
// A Set finds a param by its name. So stages may declare the same name with different defaults and
// rules, and any one of those declarations can set and get it.
type Param[T any] struct {
	info     Info
	rules    []Rule[T]
	fallback Setting // the default, if it has data or an error
}

// New declares a param with a default.
func New[T any](name, doc string, value T, rules ...Rule[T]) Param[T] {
	return Required(name, doc, rules...).WithDefault(value)
}

// Required declares a param that must be set before its stage is used.
func Required[T any](name, doc string, rules ...Rule[T]) Param[T] {
	var allowed []string
	for _, rule := range rules {
		allowed = append(allowed, rule.Text)
	}
	goType := reflect.TypeFor[T]()
	info := Info{Name: name, Doc: doc, Type: jsonx.Describe(goType), GoType: goType, Rule: strings.Join(allowed, ", "), Required: true}
	return Param[T]{info: info, rules: rules}
}

// Optional returns p as a param that may be left unset. [Param.Lookup] tells whether it was.
func (p Param[T]) Optional() Param[T] {
	p.info.Required = false
	return p
}

// WithDefault returns p with another default.
func (p Param[T]) WithDefault(value T) Param[T] {
	p.fallback = p.To(value)
	p.fallback.isDefault = true
	p.info.Default = string(p.fallback.data)
	return p.Optional()
}

// To returns the setting of p to value. The value is copied.
func (p Param[T]) To(value T) Setting {
	if err := jsonx.CheckRoundTrip(value); err != nil {
		return Setting{name: p.info.Name, err: err}
	}
	data, err := jsonx.Marshal(value)
	return Setting{name: p.info.Name, data: data, err: err}
}

// Get returns p's value in s: the one that was set, or else the default, or else T's zero value.
// Call it when binding, not for each row.
func (p Param[T]) Get(s Set) T {
	value, _ := p.Lookup(s)
	return value
}

// Lookup is like Get, and also reports whether there is a value or a default.
func (p Param[T]) Lookup(s Set) (value T, ok bool) {
	data := s.JSON(p.info.Name)
	if !s.declares(p.info.Name) {
		data = p.fallback.data
	}
	if data == nil {
		return value, false
	}
	err := jsonx.Unmarshal(data, &value)
	return value, err == nil
}

// Info describes p.
func (p Param[T]) Info() Info { return p.info }

func (p Param[T]) defaultSetting() Setting { return p.fallback }

func (p Param[T]) normalise(data []byte) ([]byte, error) {
	if bytes.Equal(bytes.TrimSpace(data), []byte("null")) && reflect.TypeFor[T]().Kind() != reflect.Pointer {
		return nil, fmt.Errorf("got null, want %s", p.info.Type)
	}
	var value T
	if err := jsonx.Unmarshal(data, &value); err != nil {
		return nil, err
	}
	for _, rule := range p.rules {
		if !rule.Allows(value) {
			return nil, fmt.Errorf("got %s, want %s", brief(data), rule.Text)
		}
	}
	return jsonx.Marshal(value)
}

// A Decl is a [Param] of any type.
type Decl interface {
	Info() Info

	defaultSetting() Setting
	// normalise validates a value and returns its one JSON form.
	normalise(data []byte) ([]byte, error)
}

// Info is a param's declaration in words, for help texts and reference pages.
type Info struct {
	Name, Doc string
	Type      string // such as "list of string"
	GoType    reflect.Type
	Rule      string // empty if any value of the type will do
	Default   string // as JSON; empty if there is none
	Required  bool
}

// A Setting gives a param a value. See [Param.To] and [Set.With].
type Setting struct {
	name      string
	data      []byte
	err       error
	isDefault bool
}

// FromJSON returns the setting of the named param to a JSON value.
func FromJSON(name string, value []byte) Setting {
	return Setting{name: name, data: append([]byte{}, value...)}
}
