package cli

import (
	"io"
	"os"
	"strings"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/stagecraft/stagecraft/cli/internal/yamlfile"
	"github.com/stagecraft/stagecraft/io/modelio"
	"github.com/stagecraft/stagecraft/io/sparkio"
	"github.com/stagecraft/stagecraft/pipeline"
	_ "github.com/stagecraft/stagecraft/predict" // the stock predictors
)

// A modelLoader opens the MODEL and PIPELINE arguments: our files, or directories that Spark saved.
type modelLoader struct {
	mappings []string
	yaml     atomic.Pointer[yamlfile.File] // the last YAML file that it loaded, for the lines in errors
}

func addModelFlags(command *cobra.Command) *modelLoader {
	l := new(modelLoader)
	command.Flags().StringArrayVar(&l.mappings, "map", nil,
		"registered stage that replaces a custom one in a directory that Spark saved, as `CLASS_OR_UID=KEY`; may be repeated")
	return l
}

func (l *modelLoader) model(path string) (*pipeline.Model, error) {
	return loadEither(l, path, modelio.Load, modelio.Read, sparkio.Load)
}

func (l *modelLoader) pipeline(path string) (*pipeline.Pipeline, error) { return l.pipelineWith(path) }

func (l *modelLoader) pipelineWith(path string, options ...modelio.Option) (*pipeline.Pipeline, error) {
	return loadEither(l, path, modelio.LoadPipeline, modelio.ReadPipeline, sparkio.LoadPipeline, options...)
}

func loadEither[T any](l *modelLoader, path string,
	fromFile func(string, ...modelio.Option) (*T, error), fromJSON func(io.Reader, ...modelio.Option) (*T, error),
	fromSpark func(string, ...sparkio.Option) (*T, error),
	fileOptions ...modelio.Option,
) (*T, error) {
	var options []sparkio.Option
	for _, mapping := range l.mappings {
		saved, key, _ := strings.Cut(mapping, "=")
		if saved == "" || key == "" {
			return nil, usagef("--map %q: want CLASS_OR_UID=KEY", mapping)
		}
		options = append(options, sparkio.WithStage(saved, key))
	}
	if isDirectory(path) {
		return fromSpark(path, options...)
	}
	if isYAML(path) {
		fromFile = func(path string, options ...modelio.Option) (*T, error) { return loadYAML(l, path, fromJSON, options) }
	}
	loaded, err := fromFile(path, fileOptions...)
	if err == nil && options != nil {
		return nil, usagef("--map is for a directory that Spark saved, and %s is a file", path)
	}
	return loaded, err
}

func isDirectory(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
