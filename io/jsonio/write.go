package jsonio

import (
	"context"
	"encoding/json/jsontext"
	"fmt"
	"io"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/jsoncol"
	"github.com/stagecraft/stagecraft/io/internal/textfile"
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

// Encode writes the rows of src to w as JSON Lines. Every object has every key.
func Encode(ctx context.Context, w io.Writer, src frame.Source, options ...WriteOption) error {
	var o writeOptions
	for _, option := range options {
		option(&o)
	}
	opening, closing := "{", "}\n"
	if o.array {
		opening, closing = ",\n{", "}"
	}
	layout := textfile.Layout{Cell: jsoncol.Appender}
	for _, name := range src.Schema().Names() {
		key, err := jsontext.AppendQuote([]byte(opening), name)
		if err != nil {
			return fmt.Errorf("the name of column %q is not valid UTF-8", name)
		}
		layout.Before, opening = append(layout.Before, string(key)+":"), ","
	}
	if layout.After = closing; len(layout.Before) == 0 {
		layout.After = opening + closing
	}

	end := "[]\n"
	for text, err := range textfile.Format(ctx, src, layout) {
		if err != nil {
			return err
		}
		if o.array && end == "[]\n" {
			text[0], end = '[', "\n]\n" // in place of the first row's comma
		}
		if _, err := w.Write(text); err != nil {
			return err
		}
	}
	if !o.array {
		return nil
	}
	_, err := io.WriteString(w, end)
	return err
}
