package yamlfile

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"reflect"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/stagecraft/stagecraft/internal/jsonx"
)

type pair struct{ key, value *yaml.Node }

// pairs returns the members of a mapping, and then those that it merges in with << and does not override.
func (c *converter) pairs(n *yaml.Node, want string) ([]pair, error) {
	n, err := c.enter(n)
	if err != nil {
		return nil, err
	}
	defer c.leave()
	if n.Kind != yaml.MappingNode {
		return nil, errorAt(n, "want %s", want)
	}
	var pairs []pair
	var merged []*yaml.Node
	lines := map[string]int{}
	for i := 0; i < len(n.Content); i += 2 {
		key, err := c.text(n.Content[i], "a name")
		if err != nil {
			return nil, err
		}
		switch value := n.Content[i+1]; {
		case key.ShortTag() == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		case key.ShortTag() == "!!merge":
			merged = append(merged, value)
		case lines[key.Value] > 0:
			return nil, errorAt(key, "%.100q was given on line %d already", key.Value, lines[key.Value])
		default:
			lines[key.Value] = key.Line
			pairs = append(pairs, pair{key, value})
		}
	}
	for _, other := range merged {
		more, err := c.pairs(other, "a mapping to merge")
		if err != nil {
			return nil, err
		}
		for _, p := range more {
			c.work += workOfValue
			if lines[p.key.Value] == 0 {
				lines[p.key.Value] = p.key.Line
				pairs = append(pairs, p)
			}
		}
	}
	return pairs, nil
}

// text returns the scalar that n stands for.
func (c *converter) text(n *yaml.Node, want string) (*yaml.Node, error) {
	n, err := c.enter(n)
	if err != nil {
		return nil, err
	}
	defer c.leave()
	if n.Kind != yaml.ScalarNode {
		return nil, errorAt(n, "want %s; put text that begins with { or [ in quotes", want)
	}
	return n, nil
}

// object appends a mapping, each of whose values has the Go type that typeOf gives, or any if that is nil.
func (c *converter) object(n *yaml.Node, want string, typeOf func(key string) reflect.Type) error {
	pairs, err := c.pairs(n, want)
	if err != nil {
		return err
	}
	c.json = append(c.json, '{')
	for i, p := range pairs {
		if i > 0 {
			c.json = append(c.json, ',')
		}
		c.note(p.key)
		c.json = append(appendText(c.json, p.key.Value), ':')
		if err := c.value(p.value, typeOf(p.key.Value)); err != nil {
			return err
		}
	}
	c.json = append(c.json, '}')
	return nil
}

// value appends n as a value of type t, which may be nil. If the two do not suit each other, it
// leaves the complaint to the param.
func (c *converter) value(n *yaml.Node, t reflect.Type) error {
	n, err := c.enter(n)
	if err != nil {
		return err
	}
	defer c.leave()
	t = cmp.Or(t, anyType)
	isNullable := t.Kind() == reflect.Pointer
	if isNullable {
		t = t.Elem()
	}
	switch n.Kind {
	case yaml.MappingNode:
		return c.object(n, "a mapping", func(key string) reflect.Type { return memberType(t, key) })
	case yaml.SequenceNode:
		return c.list(n, t)
	}
	c.note(n)
	form := formOf(t)
	switch {
	case !isPlain(n):
		c.json = appendText(c.json, n.Value)
	case nullWord.MatchString(n.Value) && (isNullable || form == ""):
		c.json = append(c.json, "null"...)
	case n.Value == "":
		return errorAt(n, "a value is missing; put text that is empty or begins with # in quotes")
	case nullWord.MatchString(n.Value):
		return errorAt(n, "%s means no value in YAML; if it is text, put it in quotes", n.Value)
	default:
		c.json = appendPlain(c.json, n.Value, form)
	}
	return nil
}

func (c *converter) list(n *yaml.Node, t reflect.Type) error {
	element := anyType
	if t.Kind() == reflect.Slice || t.Kind() == reflect.Array {
		element = t.Elem()
	}
	c.json = append(c.json, '[')
	for i, item := range n.Content {
		if i > 0 {
			c.json = append(c.json, ',')
		}
		if err := c.value(item, element); err != nil {
			return err
		}
	}
	c.json = append(c.json, ']')
	return nil
}

var anyType = reflect.TypeFor[any]()

// formOf returns what [jsonx.Describe] does, or "" for a type that takes several forms of JSON.
func formOf(t reflect.Type) string {
	pointer := reflect.PointerTo(t)
	if t.Kind() == reflect.Interface || pointer.Implements(reflect.TypeFor[json.Unmarshaler]()) || pointer.Implements(reflect.TypeFor[json.UnmarshalerFrom]()) {
		return ""
	}
	return jsonx.Describe(t)
}

// memberType returns the type of a map's values or of a struct's field, or nil.
func memberType(t reflect.Type, key string) reflect.Type {
	if t.Kind() == reflect.Map {
		return t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return nil
	}
	for _, field := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if cmp.Or(name, field.Name) == key {
			return field.Type
		}
	}
	return nil
}

func isPlain(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Style == 0 }
func isEmpty(n *yaml.Node) bool { return isPlain(n) && n.Value == "" }

var (
	nullWord = regexp.MustCompile(`^(|~|null|Null|NULL)$`)
	// decimal has the minus sign, the digits before and after the point, and the exponent.
	decimal = regexp.MustCompile(`^(?:\+|(-))?(\d*)(?:\.(\d*))?([eE][-+]?\d+)?$`)

	booleans  = map[string]string{"true": "true", "yes": "true", "on": "true", "false": "false", "no": "false", "off": "false"}
	nonFinite = map[string]string{".inf": `"Infinity"`, "+.inf": `"Infinity"`, "-.inf": `"-Infinity"`, ".nan": `"NaN"`}
)

// appendPlain appends an unquoted value in the form that is wanted, or as text if it has no such
// reading. Where any form will do, only what is spelled as in JSON is a number.
func appendPlain(dst []byte, text, form string) []byte {
	word := strings.ToLower(text)
	switch {
	case form == "boolean" && booleans[word] != "":
		return append(dst, booleans[word]...)
	case form == "" && (word == "true" || word == "false"):
		return append(dst, word...)
	case (form == "" || form == "number") && nonFinite[word] != "":
		return append(dst, nonFinite[word]...)
	case form == "" && decimal.MatchString(text) && jsontext.Value(text).IsValid():
		return append(dst, text...)
	case form != "number" && form != "integer":
		return appendText(dst, text)
	}
	parts := decimal.FindStringSubmatch(text)
	if parts == nil || parts[2]+parts[3] == "" {
		return appendText(dst, text)
	}
	number := parts[1] + cmp.Or(strings.TrimLeft(parts[2], "0"), "0") // 010 is ten, and never octal
	if parts[3] != "" {
		number += "." + parts[3]
	}
	return append(dst, number+parts[4]...)
}
