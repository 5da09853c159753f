package conformance

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/io/arrowio"
	"github.com/stagecraft/stagecraft/io/csvio"
	"github.com/stagecraft/stagecraft/io/jsonio"
	"github.com/stagecraft/stagecraft/io/parquetio"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// A format writes a file, and opens it with the given types if it has none of its own.
type format struct {
	write func(context.Context, string, frame.Source) error
	open  func(context.Context, string, *types.Schema) (frame.Source, error)
}

var (
	csvFormat = format{
		func(ctx context.Context, path string, s frame.Source) error { return csvio.Write(ctx, path, s) },
		func(ctx context.Context, path string, s *types.Schema) (frame.Source, error) {
			return csvio.Open(ctx, path, csvio.WithTypes(s))
		}}
	jsonFormat = format{
		func(ctx context.Context, path string, s frame.Source) error { return jsonio.Write(ctx, path, s) },
		func(ctx context.Context, path string, s *types.Schema) (frame.Source, error) {
			return jsonio.Open(ctx, path, jsonio.WithTypes(s))
		}}
	parquetFormat = format{parquetio.Write,
		func(ctx context.Context, path string, _ *types.Schema) (frame.Source, error) {
			return parquetio.Open(ctx, path)
		}}
	arrowFormat = format{arrowio.Write,
		func(ctx context.Context, path string, _ *types.Schema) (frame.Source, error) {
			return arrowio.Open(ctx, path)
		}}

	// formats has every kind of file that is written, by a name for it.
	formats = map[string]format{
		"a.csv": csvFormat, "a.tsv.gz": csvFormat, "a.jsonl.zst": jsonFormat, "a.json": jsonFormat,
		"a.parquet": parquetFormat, "a.arrow": arrowFormat, "a.arrows": arrowFormat,
	}
)

// serve opens a file as the command does for a model, of whose result only some columns are wanted.
func (f format) serve(ctx context.Context, path string, model *pipeline.Model, selection []string) (frame.Source, error) {
	if strings.Contains(filepath.Base(path), "sv") {
		return csvio.Open(ctx, path, csvio.ForModel(model, selection...))
	}
	return f.open(ctx, path, model.Inputs())
}
