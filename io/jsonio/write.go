package jsonio

import (
	"context"
	"encoding/json/jsontext"
	"fmt"
	"io"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/jsoncol"
	"github.com/stagecraft/stagecraft/io/internal/textfile"
	"github.com/stagecraft/stagecraft/types"
)

// A WriteOption changes how JSON is written.
type WriteOption func(*writeOptions)

type writeOptions struct{ array bool }

// AsArray writes one array of objects instead of JSON Lines.
func AsArray() WriteOption { return func(o *writeOptions) { o.array = true } }

// AsLines writes JSON Lines, also to a file whose name ends in .json.
func AsLines() WriteOption { return func(o *writeOptions) { o.array = false } }

// Write replaces the file at path with the rows of src, or leaves it as it was. It writes an array
// of objects if path ends in .json, and else JSON Lines. A further .gz or .zst compresses it.
func Write(ctx context.Context, path string, src frame.Source, options ...WriteOption) error {
	if textfile.Extension(path) == ".json" {
		options = append([]WriteOption{AsArray()}, options...)
	}
	return textfile.Create(path, func(w io.Writer) error { return Encode(ctx, w, src, options...) })
}

// Encode writes the rows of src to w as JSON Lines. Every object has every key. But if src is a
// model's Stream of a source that this package opened, the input is copied as it was typed, with
// the keys that each object had, in its order.
func Encode(ctx context.Context, w io.Writer, src frame.Source, options ...WriteOption) error {
	var o writeOptions
	for _, option := range options {
		option(&o)
	}
	opening, closing := "{", "}\n"
	if o.array {
		opening, closing = ",\n{", "}"
	}
	layout, err := layoutOf(src.Schema(), opening, closing)
	if c := textfile.CopyOf[*file](src); c != nil {
		src, layout, err = copyValues(c, opening, closing)
	}
	if err != nil {
		return err
	}

	end := "[]\n"
	for text, err := range textfile.Format(ctx, src, layout) {
		if err != nil {
			return err
		}
		if o.array && end == "[]\n" {
			text[0] = '[' // in place of the first row's comma
			end = "\n]\n"
		}
		if _, err := w.Write(text); err != nil {
			return err
		}
	}
	if !o.array {
		return nil
	}
	_, err = io.WriteString(w, end)
	return err
}

// layoutOf returns the layout of objects with the schema's keys, between opening and closing.
func layoutOf(schema *types.Schema, opening, closing string) (textfile.Layout, error) {
	layout := textfile.Layout{After: closing}
	layout.Cell = func(columns []*colbuf.Column, k int) textfile.Appender { return jsoncol.Appender(columns[k]) }
	if schema.Len() == 0 {
		layout.After = opening + closing
	}
	before := opening
	for _, name := range schema.Names() {
		key, err := jsontext.AppendQuote([]byte(before), name)
		if err != nil {
			return layout, fmt.Errorf("the name of column %q is not valid UTF-8", name)
		}
		layout.Before = append(layout.Before, string(key)+":")
		before = ","
	}
	return layout, textfile.CheckWidth(countKeys(types.StructOf(schema.Fields()...)))
}

// countKeys returns how many fields a type's structs have, at all depths.
func countKeys(t types.DataType) int {
	keys := 0
	for _, child := range t.Children() {
		if t.Kind() == types.KindStruct {
			keys++
		}
		keys += countKeys(child.Type)
	}
	return keys
}
