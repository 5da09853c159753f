// Package booster has what the readers of XGBoost's and LightGBM's files share.
package booster

import (
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/predict"
)

// The limits of both formats.
const (
	MaxBytes   = 1 << 30
	MaxOutputs = 1 << 16 // classes or targets
)

// A Stage is what a booster becomes.
type Stage = pipeline.Fitted[predict.Ensemble]

// Load reads the file at path with read, and names the file in any error.
func Load(path string, read func(io.Reader) (*Stage, error)) (*Stage, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	stage, err := read(file)
	if err != nil {
		return nil, fmt.Errorf("load %s: %w", path, err)
	}
	return stage, nil
}

// ReadAll returns the bytes of a model. Text that starts with a byte order mark is turned into UTF-8.
func ReadAll(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), MaxBytes+1))
	if len(data) > MaxBytes {
		return nil, errors.New("the file is larger than the limit of 1 GiB")
	}
	return data, err
}

// Unsupported returns the error for something that a library can save and the reader does not take.
func Unsupported(format string, args ...any) error {
	return fmt.Errorf("%w: %s", errors.ErrUnsupported, fmt.Sprintf(format, args...))
}
