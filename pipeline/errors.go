package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/stagecraft/stagecraft/internal/display"
)

var (
	// ErrSkipped is the result of [RowFunc.Apply] for a row that a stage drops.
	ErrSkipped = errors.New("a stage dropped the row")
	// ErrType is wrapped by the error for a column whose type a stage cannot take.
	ErrType = errors.New("wrong type")
)

// A StageError is the failure of one stage, in binding, fitting or transforming.
type StageError struct {
	Position int    // of the stage, from 1, with nested pipelines flattened
	Stage    string // its kind, or its uid if it is not registered
	Row      int64  // in the input, from 1; 0 if no one row of a table is at fault
	Column   string // the input at fault, or all the stage's inputs; empty if no value is at fault
	Value    string // of Column, cut short and escaped
	Err      error
}

func (e *StageError) Error() string {
	var text strings.Builder
	fmt.Fprintf(&text, "stage %d (%s)", e.Position, display.Escape(e.Stage))
	if e.Row > 0 {
		fmt.Fprintf(&text, ", row %d", e.Row)
	}
	if e.Column != "" {
		fmt.Fprintf(&text, ", column %q, value %s", e.Column, e.Value)
	}
	return text.String() + ": " + display.Escape(e.Err.Error())
}

func (e *StageError) Unwrap() error { return e.Err }

func stageError(position int, stage Stage, err error) *StageError {
	return &StageError{Position: position + 1, Stage: stageName(stage), Err: err}
}

func stageName(stage Stage) string { return cmp.Or(stage.Params().Kind(), stage.Params().UID()) }

// A PanicError is a panic in a user's function or stage. It is the Err of a [StageError].
type PanicError struct {
	Value any
	Stack []byte
}

func (e *PanicError) Error() string { return fmt.Sprint("the function panicked: ", e.Value) }

// Unwrap returns the panic's value if that is an error.
func (e *PanicError) Unwrap() error {
	err, _ := e.Value.(error)
	return err
}

// catch, when deferred, turns a panic into *err.
func catch(err *error) {
	if value := recover(); value != nil {
		*err = &PanicError{value, debug.Stack()}
	}
}

// guarded calls a user's code.
func guarded(call func() error) (err error) {
	defer catch(&err)
	return call()
}
