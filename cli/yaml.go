package cli

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/stagecraft/stagecraft/cli/internal/yamlfile"
	"github.com/stagecraft/stagecraft/io/modelio"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/registry"
)

// isYAML reports whether path is named as YAML. A model that was saved under such a name is JSON.
func isYAML(path string) bool {
	if extension := strings.ToLower(filepath.Ext(path)); extension != ".yaml" && extension != ".yml" {
		return false
	}
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return true
	}
	file, err := os.Open(path)
	if err != nil {
		return true
	}
	defer file.Close()
	decoder := jsontext.NewDecoder(file)
	return decoder.PeekKind() != jsontext.KindBeginObject || decoder.SkipValue() != nil
}

func readYAML(path string) (*yamlfile.File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, yamlfile.MaxBytes+1))
	if err != nil {
		return nil, err
	}
	converted, err := yamlfile.Convert(text, registry.Default)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return converted, nil
}

// loadYAML returns what fromJSON makes of a YAML file.
func loadYAML[T any](l *modelLoader, path string, fromJSON func(io.Reader, ...modelio.Option) (*T, error), options []modelio.Option) (*T, error) {
	file, err := readYAML(path)
	if err != nil {
		return nil, err
	}
	l.yaml.Store(file)
	loaded, err := fromJSON(bytes.NewReader(file.JSON), options...)
	if _, isOfStage := errors.AsType[*pipeline.StageError](err); err != nil && !isOfStage {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return loaded, l.blame(path, err)
}

// openAsJSON opens a model or a pipeline file, and converts it if it is YAML.
func openAsJSON(path string) (io.ReadCloser, error) {
	if !isYAML(path) {
		return os.Open(path)
	}
	file, err := readYAML(path)
	if err != nil {
		return nil, err
	}
	return io.NopCloser(bytes.NewReader(file.JSON)), nil
}
