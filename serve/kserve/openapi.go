package kserve

import (
	"net/url"

	"github.com/stagecraft/stagecraft/types"
)

// describe returns the OpenAPI 3.1 description of the models that are serving now.
func (h *Handler) describe() object {
	text := object{"type": "string"}
	paths := object{"/v1/models": object{"get": operation("listModels", "List the models", record("models", list(text)))}}
	for _, name := range h.names() {
		scorer := h.model(name).scorer
		instances := list(object{"type": "object", "properties": properties(scorer.Inputs().Fields()),
			"description": "A missing key is null."})
		instances["maxItems"] = h.options.MaxRows
		predictions := list(object{"type": orNull("object"), "properties": properties(scorer.Outputs().Fields()),
			"description": "It is null for a row that a stage dropped."})
		predict := operation("predict_"+name, "Apply "+name+" to rows", record("predictions", predictions))
		predict["requestBody"] = object{"required": true, "content": content(record("instances", instances))}

		ready := object{"type": "object", "properties": object{"name": text, "ready": object{"type": "boolean"}}}
		path := "/v1/models/" + url.PathEscape(name)
		paths[path] = object{"get": operation("ready_"+name, "Tell whether "+name+" is ready", ready)}
		paths[path+":predict"] = object{"post": predict}
	}
	return object{"openapi": "3.1.0", "info": object{"title": "Stagecraft models", "version": "v1"}, "paths": paths}
}

func operation(id, summary string, answer object) object {
	return object{"operationId": id, "summary": summary, "responses": object{
		"200":     object{"description": "The answer", "content": content(answer)},
		"default": object{"description": "A failure", "content": content(record("error", object{"type": "string"}))},
	}}
}

func content(schema object) object { return object{"application/json": object{"schema": schema}} }

func record(key string, value object) object {
	return object{"type": "object", "required": []string{key}, "properties": object{key: value}}
}

func list(item object) object { return object{"type": "array", "items": item} }

func orNull(names ...string) []string { return append(names, "null") }

func properties(fields []types.Field) object {
	all := object{}
	for _, field := range fields {
		all[field.Name] = schemaOf(field.Type)
	}
	return all
}

// schemaOf returns the JSON Schema of a column's values, any of which may be null.
func schemaOf(t types.DataType) object {
	// A number that is not finite is a string. The pattern does not apply to the others.
	number := object{"type": orNull("number", "string"), "pattern": "^(NaN|-?Infinity)$"}
	switch kind := t.Kind(); {
	case kind == types.KindNull:
		return object{"description": "The model has not recorded this column's type."}
	case kind == types.KindBool:
		return object{"type": orNull("boolean")}
	case kind.IsInteger():
		return object{"type": orNull("integer")}
	case kind.IsNumeric():
		return number
	case kind == types.KindBytes:
		return object{"type": orNull("string"), "contentEncoding": "base64"}
	case kind == types.KindDate:
		return object{"type": orNull("string"), "format": "date"}
	case kind == types.KindTimestamp && types.IsClockTime(t):
		return object{"type": orNull("string"), "format": "date-time-local"}
	case kind == types.KindTimestamp:
		return object{"type": orNull("string"), "format": "date-time"}
	case kind == types.KindVector:
		integer := object{"type": "integer"}
		return object{
			"type": orNull("object", "array"), "items": number, "required": []string{"type", "values"},
			"properties":  object{"type": object{"enum": []int{0, 1}}, "size": integer, "indices": list(integer), "values": list(number)},
			"description": "A vector: type 1 is dense, and type 0 is sparse, with a size and indices. A request may give an array.",
		}
	case kind == types.KindArray:
		return object{"type": orNull("array"), "items": schemaOf(t.Children()[0].Type)}
	case kind == types.KindMap:
		return object{"type": orNull("object"), "additionalProperties": schemaOf(t.Children()[1].Type)}
	case kind == types.KindStruct:
		return object{"type": orNull("object"), "properties": properties(t.Children())}
	}
	return object{"type": orNull("string")}
}
