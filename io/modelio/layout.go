package modelio

import (
	"bytes"
	"encoding/json/jsontext"
)

// appendLaidOut appends compact JSON in a form that reads well in a diff: a short value on one
// line, and a long one with a line for each member.
func appendLaidOut(dst []byte, value jsontext.Value, depth int) ([]byte, error) {
	const shortBytes = 80
	kind := value.Kind()
	if kind != jsontext.KindBeginObject && kind != jsontext.KindBeginArray {
		return append(dst, value...), nil
	}
	if len(value) <= shortBytes && depth > 0 {
		return jsontext.AppendFormat(dst, value, jsontext.SpaceAfterColon(true), jsontext.SpaceAfterComma(true))
	}
	d := jsontext.NewDecoder(bytes.NewBuffer(value), jsontext.AllowDuplicateNames(true))
	if _, err := d.ReadToken(); err != nil {
		return nil, err
	}
	dst = append(dst, value[0])
	for n := 0; d.PeekKind() != jsontext.KindEndObject && d.PeekKind() != jsontext.KindEndArray; n++ {
		switch {
		case kind == jsontext.KindBeginObject && n%2 == 1:
			dst = append(dst, ": "...)
		case n > 0:
			dst = appendLine(append(dst, ','), depth+1)
		default:
			dst = appendLine(dst, depth+1)
		}
		member, err := d.ReadValue()
		if err != nil {
			return nil, err
		}
		dst, err = appendLaidOut(dst, member, depth+1)
		if err != nil {
			return nil, err
		}
	}
	return append(appendLine(dst, depth), value[len(value)-1]), nil
}

func appendLine(dst []byte, depth int) []byte {
	dst = append(dst, '\n')
	for range depth {
		dst = append(dst, "  "...)
	}
	return dst
}
