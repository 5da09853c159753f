package see

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"reflect"
	"strings"

	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/registry"
)

type object = map[string]any

// PipelineSchema returns a JSON Schema of the pipeline files that name the stages of r. With it,
// an editor completes kinds and params, and shows their docs.
func PipelineSchema(r *registry.Registry) ([]byte, error) {
	stages := object{"type": "array", "items": object{"$ref": "#/definitions/stage"}}
	kinds := []string{"Pipeline"}
	cases := []object{whenKind("Pipeline", closed(object{"stages": stages}, "stages"))}
	for _, entry := range r.Entries() {
		kinds = append(kinds, entry.Key)
		cases = append(cases, whenKind(entry.Key, paramsSchema(entry.Stage.Params())))
	}
	stage := closed(object{"kind": object{"enum": kinds}, "params": object{"type": "object"}}, "kind")
	stage["allOf"] = cases

	schema := closed(object{"$schema": object{"type": "string"}, "format": object{"type": "integer"}, "stages": stages}, "stages")
	schema["$schema"] = "http://json-schema.org/draft-07/schema#" // the latest that all editors know
	schema["title"] = "Stagecraft pipeline"
	schema["definitions"] = object{"stage": stage}
	return json.Marshal(schema, json.Deterministic(true), jsontext.WithIndent("  "))
}

// closed returns the schema of an object that has no other properties than these.
func closed(properties object, required ...string) object {
	return object{"type": "object", "properties": properties, "required": required, "additionalProperties": false}
}

func whenKind(kind string, ofParams object) object {
	return object{
		"if":   object{"properties": object{"kind": object{"const": kind}}, "required": []string{"kind"}},
		"then": object{"properties": object{"params": ofParams}},
	}
}

func paramsSchema(set params.Set) object {
	properties := object{}
	var required []string
	for _, decl := range set.Decls() {
		info := decl.Info()
		schema := valueSchema(info.Type)
		if decodesFreely(info.GoType) {
			schema = object{}
		}
		schema["description"] = info.Doc
		if info.Rule != "" {
			schema["description"] = info.Doc + " (" + info.Rule + ")"
		}
		if choices := choicesOf(info.Rule); choices != nil {
			schema["enum"] = choices
		}
		if info.Default != "" {
			schema["default"] = jsontext.Value(info.Default)
		}
		if info.Required && set.JSON(info.Name) == nil { // a stage may be registered with it set
			required = append(required, info.Name)
		}
		properties[info.Name] = schema
	}
	return closed(properties, required...)
}

// decodesFreely reports whether the JSON of a Go type may be of another kind than its name in
// [params.Info] says.
func decodesFreely(t reflect.Type) bool {
	pointer := reflect.PointerTo(t)
	switch {
	case pointer.Implements(reflect.TypeFor[json.Unmarshaler]()), pointer.Implements(reflect.TypeFor[json.UnmarshalerFrom]()):
		return true
	case t.Kind() == reflect.Map:
		return t.Key().Kind() != reflect.String // it may be a list of pairs
	case t.Kind() == reflect.Slice, t.Kind() == reflect.Array:
		return t.Elem() == t || t.Elem().Kind() == reflect.Uint8 || decodesFreely(t.Elem())
	}
	return t.Kind() == reflect.Interface || t.Kind() == reflect.Pointer
}

// valueSchema returns the schema of a type as [params.Info] names it.
func valueSchema(name string) object {
	if element, isList := strings.CutPrefix(name, "list of "); isList {
		return object{"type": "array", "items": valueSchema(element)}
	}
	if name == "number" {
		return object{"anyOf": []object{{"type": name}, {"enum": []string{"NaN", "Infinity", "-Infinity"}}}}
	}
	return object{"type": name}
}

// choicesOf returns the choices of a rule that [params.OneOf] worded, or nil.
func choicesOf(rule string) (choices []string) {
	list, isChoice := strings.CutPrefix(rule, "one of ")
	if !isChoice || json.Unmarshal([]byte("["+list+"]"), &choices) != nil {
		return nil
	}
	return choices
}
