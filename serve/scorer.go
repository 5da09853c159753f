// Package serve applies a model to rows of JSON, for programs that learn its columns only at run time.
//
// A row is read as a line of a JSON Lines file is: in the types and the notation of the fit, with
// null for a missing key. It passes through the same kernels, and its result is written in the same
// form. Package [github.com/stagecraft/stagecraft/serve/kserve] puts that behind HTTP.
package serve

import (
	"errors"

	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// ErrTooLarge is wrapped by the error for a request that is past a limit.
var ErrTooLarge = errors.New("the request is too large")

// A Scorer computes some of a model's columns. It is immutable and safe for concurrent use.
type Scorer struct {
	*layout
	allowsExtra       bool
	maxRows, maxBytes int // 0 for no limit
	observer          Observer
}

// An Observer is told what a [Scorer] meets, from many goroutines at once. The names are the
// model's own, so it never sees a request's text.
type Observer interface {
	// Row is called for each row that got its answer, or that a stage dropped.
	Row(dropped bool)
	// Null is called for each input that a row lacks or has as null.
	Null(column string)
	// Unseen is called for each label that the fit did not see.
	Unseen(column string)
}

// New returns the scorer of the named outputs, which are columns that the model writes or reads.
// With no names, they are all that it can write without a label.
//
// If the model has not recorded the type of an input, as one that Spark saved has not, each row's
// own value gives it. That is slower, and is refused where a stage would treat 1 and 1.0 apart.
// [pipeline.Model.WithInputs] settles the types.
func New(model *pipeline.Model, outputs ...string) (*Scorer, error) {
	l, err := newLayout(model, outputs)
	if err != nil {
		return nil, err
	}
	return &Scorer{layout: l}, nil
}

// WithExtraKeys returns a scorer that ignores the keys that its model does not know. A misspelt key
// then passes for a missing value, unless it differs only in case.
func (s Scorer) WithExtraKeys() *Scorer {
	s.allowsExtra = true
	return &s
}

// WithLimits returns a scorer that refuses, with [ErrTooLarge], an array of more than so many rows,
// or one whose answer has more than so many bytes. Zero is no limit.
func (s Scorer) WithLimits(rows, answerBytes int) *Scorer {
	s.maxRows = rows
	s.maxBytes = answerBytes
	return &s
}

// WithObserver returns a scorer that reports to o.
func (s Scorer) WithObserver(o Observer) *Scorer {
	s.observer = o
	return &s
}

// Inputs returns the columns that the outputs need, as they are read. One whose type the model has
// not recorded has the type null.
func (s *Scorer) Inputs() *types.Schema { return s.needed }

// Outputs returns the columns of an answer. Where an input's type is not recorded, it is assumed.
func (s *Scorer) Outputs() *types.Schema { return s.usual.plan.Output }
