// Package probe tells whether a stage's code still gives the answers that it gave when its model
// was saved. It calls the stage on made-up inputs, and keeps one byte of each answer.
//
// The inputs and the digest of an answer are part of the model file's format. Never change what
// they are for a version: add a version.
package probe

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/stagecraft/stagecraft/pipeline"
)

const version = 1

// A Fingerprint is what a stage answered.
type Fingerprint struct {
	Version int `json:"version"`
	// Scale is the power of two, at most 0, that is typical of the fractions among the answers.
	Scale int `json:"scale"`
	// Answers has the digest of each input's answer, or 0 where the stage failed or was not asked.
	Answers []byte `json:"answers"`
}

// ErrVaries is wrapped by the error for a stage that answers one input in two ways.
var ErrVaries = errors.New("its answers vary")

// ErrReloaded is wrapped by the error for a stage that would not have its answers after a load.
var ErrReloaded = errors.New("it would give other answers after a load")

// Record returns the fingerprint of a bound stage. It checks it against reloaded, which is the same
// stage as loading would give it.
func Record(stage, reloaded pipeline.Wiring, hints Hints) (Fingerprint, error) {
	inputs := makeInputs(stage.Inputs, hints)
	rows, scale := survey(stage, inputs)
	first, err := measureAll(stage, inputs, rows, scale)
	if err != nil {
		return Fingerprint{}, fmt.Errorf("%w: %w", ErrVaries, err)
	}
	if err := repeats(stage, inputs, rows, scale, first); err != nil {
		return Fingerprint{}, fmt.Errorf("%w: %w", ErrVaries, err)
	}
	if reloaded.Kernel != nil {
		if err := repeats(reloaded, inputs, rows, scale, first); err != nil {
			return Fingerprint{}, fmt.Errorf("%w: %w", ErrReloaded, err)
		}
	}
	f := Fingerprint{Version: version, Scale: scale, Answers: []byte{}}
	for i, row := range rows {
		f.Answers = append(f.Answers, make([]byte, row-len(f.Answers))...)
		f.Answers = append(f.Answers, first[i].digest(0))
	}
	return f, nil
}

func measureAll(stage pipeline.Wiring, inputs *table, rows []int, scale int) ([]measure, error) {
	var measures []measure
	err := newRunner(stage, inputs).replay(rows, scale, func(_ int, m measure) bool {
		measures = append(measures, m)
		return true
	})
	return measures, err
}

// repeats returns an error unless the stage gives the measures first again. Last bits may differ,
// as they do for a sum in map order. If any does, it waits and asks again, which shows a clock.
func repeats(stage pipeline.Wiring, inputs *table, rows []int, scale int, first []measure) error {
	const noise, pause = 5e-12, 50 * time.Millisecond
	again, err := measureAll(stage, inputs, rows, scale)
	if err != nil || slices.Equal(again, first) {
		return err
	}
	time.Sleep(pause)
	i := -1
	return newRunner(stage, inputs).replay(rows, scale, func(_ int, m measure) bool {
		i++
		return m.exact == first[i].exact && math.Abs(m.sum-first[i].sum) <= noise
	})
}

// A Change is the error for an input that a stage now answers in another way.
type Change struct {
	Input, Now string // Now is empty if it fails
	Err        error
}

func (c *Change) Error() string {
	if c.Err != nil {
		return fmt.Sprintf("for %s it gave an answer and now fails: %v", c.Input, c.Err)
	}
	return fmt.Sprintf("for %s it now gives %s, which it did not give when it was saved", c.Input, c.Now)
}

// Check returns a [Change] unless the stage gives the answers of f. It asks only the inputs that
// were answered then, and waits for each however long it takes.
func (f Fingerprint) Check(stage pipeline.Wiring, hints Hints) error {
	if f.Version != version {
		return fmt.Errorf("its fingerprint has version %d, and this program knows version %d; upgrade Stagecraft", f.Version, version)
	}
	inputs := makeInputs(stage.Inputs, hints)
	if len(f.Answers) > inputs.Len() || f.Scale > 0 || f.Scale < minScale {
		return errors.New("its fingerprint is damaged, or is for other columns, params or state")
	}
	var rows []int
	for row, digest := range f.Answers {
		if digest != 0 {
			rows = append(rows, row)
		}
	}
	return newRunner(stage, inputs).replay(rows, f.Scale, func(row int, m measure) bool { return m.matches(f.Answers[row]) })
}
