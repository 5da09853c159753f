// Package sparkio loads what Spark ML 2.x to 4.x saves, from Scala or Python, with no JVM.
//
// [Load] opens the directory of a PipelineModel, a bare model, a CrossValidatorModel or a
// TrainValidationSplitModel. The result is an ordinary [pipeline.Model] made of the stages in
// packages feature and predict, which can be extended, saved with package modelio and served by row.
//
// Spark saves no code, so a custom stage must be supplied with [WithStage].
package sparkio

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/registry"
)

// An Option adjusts loading.
type Option func(*loader)

// WithStage puts the stage that is registered under key in the place of each saved stage that has
// this uid or class. A class may be given without its package. A uid outranks a class.
//
// The Go stage receives the saved params, and must declare each that was set, but for
// a SQLTransformer's statement. It does not receive any data that the stage saved.
func WithStage(classOrUID, key string) Option {
	return func(l *loader) { l.keys[classOrUID] = key }
}

// WithRegistry looks the keys of [WithStage], and the calls of a SQLTransformer, up in r instead of [registry.Default].
func WithRegistry(r *registry.Registry) Option { return func(l *loader) { l.registry = r } }

// Load reads the model that Spark saved in the directory dir. If it has stages that are neither
// supported nor supplied, the error lists them all in an [UnsupportedError].
func Load(dir string, options ...Option) (*pipeline.Model, error) {
	return inDirectory(dir, func(fsys fs.FS) (*pipeline.Model, error) { return LoadFS(fsys, ".", options...) })
}

// LoadFS is [Load] for a directory of fsys, such as an embedded one or a zip file's.
func LoadFS(fsys fs.FS, dir string, options ...Option) (*pipeline.Model, error) {
	p, err := LoadPipelineFS(fsys, dir, options...)
	if err != nil {
		return nil, err
	}
	for i, stage := range p.Stages() {
		if _, ok := stage.(pipeline.Estimator); ok {
			return nil, &pipeline.StageError{Position: i + 1, Stage: stage.Params().Kind(),
				Err: errors.New("it is not fitted, so this is a pipeline and not a model; fit it first")}
		}
	}
	return pipeline.NewModel(p), nil
}

// LoadPipeline is [Load] for a Pipeline or an estimator that is still to be fitted. A stage that
// was saved fitted stays so.
func LoadPipeline(dir string, options ...Option) (*pipeline.Pipeline, error) {
	return inDirectory(dir, func(fsys fs.FS) (*pipeline.Pipeline, error) { return LoadPipelineFS(fsys, ".", options...) })
}

// LoadPipelineFS is [LoadPipeline] for a directory of fsys.
func LoadPipelineFS(fsys fs.FS, dir string, options ...Option) (*pipeline.Pipeline, error) {
	l := &loader{keys: map[string]string{}, registry: registry.Default, data: newData(fsys)}
	for _, option := range options {
		option(l)
	}
	saved, err := readStages(fsys, dir)
	if err != nil {
		return nil, err
	}
	stages, err := l.translateAll(saved)
	if err != nil {
		return nil, err
	}
	return pipeline.New(stages...), nil
}

// inDirectory calls read with a file system that reaches nothing outside dir.
func inDirectory[T any](dir string, read func(fs.FS) (*T, error)) (*T, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	loaded, err := read(root.FS())
	if err != nil {
		return nil, fmt.Errorf("load %s: %w", dir, err)
	}
	return loaded, nil
}
