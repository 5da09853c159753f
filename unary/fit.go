package unary

import (
	"fmt"
	"reflect"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/jsoncol"
	"github.com/stagecraft/stagecraft/internal/jsonx"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/types"
)

// NewFit returns the stage that learns an S from all rows, and then applies it to each. The S is
// saved with the model as JSON, so its fields must be exported.
//
// Learn gets the rows in order, less those with a null that an L cannot hold, and may keep or change
// them. They are held in memory, up to 2 GiB; [NewStreamFit] has no such limit. An L that is a struct
// reads the columns that its fields name, which may include a label that I, and so serving, lacks.
// A field with the tag `col:"{}"` reads the stage's input column.
func NewFit[L, S, I, O any](output types.Type[O], learn func([]L) (S, error), apply func(S, I) O) *Learner[S] {
	start := func(r *rows[L]) gatherer[S] { return &holder[L, S]{rows: r, learn: learn} }
	return newLearner(func(params.Set) (method[S], error) { return newMethod(output, start, apply), nil }, nil)
}

// maxHeldBytes is the limit of [NewFit] for all the columns of a stage.
var maxHeldBytes = int64(2 << 30)

// A holder gathers the rows themselves. It keeps them as columns, which the garbage collector need
// not look into, and makes Go values of them only at the end.
type holder[L, S any] struct {
	*rows[L]
	learn  func([]L) (S, error)
	blocks []*colbuf.Column
	bytes  int // of the blocks, and of the Go values to come
}

func (h *holder[L, S]) add(inputs []*colbuf.Column) error {
	block := colbuf.New(h.t)
	if err := h.eachRun(inputs, block.AppendRows); err != nil {
		return err
	}
	if h.mayMisfit { // find a value that does not fit an L now, while the engine can tell its row
		if _, err := h.codec.ReadAll(block, 0, make([]L, block.Len()), nil); err != nil {
			return err
		}
	}
	h.hold(block)
	return nil
}

func (h *holder[L, S]) hold(block *colbuf.Column) {
	h.blocks = append(h.blocks, block)
	h.bytes += block.Footprint() + block.Len()*int(reflect.TypeFor[L]().Size())
}

func (h *holder[L, S]) merge(later gatherer[S]) {
	other := later.(*holder[L, S])
	h.blocks = append(h.blocks, other.blocks...)
	h.bytes += other.bytes
}

func (h *holder[L, S]) finish() (none S, _ error) {
	count := 0
	for _, block := range h.blocks {
		count += block.Len()
	}
	all := make([]L, count)
	rest := all
	for _, block := range h.blocks {
		done, err := h.codec.ReadAll(block, 0, rest[:block.Len()], nil)
		if err != nil {
			return none, err
		}
		rest = rest[done:]
	}
	h.blocks = nil
	return h.learn(all)
}

func (h *holder[L, S]) heldBytes() int { return h.bytes }

// marshal writes the rows as one JSON array, in the form that they have in a file.
func (h *holder[L, S]) marshal() ([]byte, error) {
	list := colbuf.New(types.ArrayOf(h.t))
	for _, block := range h.blocks {
		if err := list.Child(0).AppendRows(block, 0, block.Len()); err != nil {
			return nil, err
		}
	}
	list.EndRow()
	return jsoncol.Append(nil, list, 0)
}

func (h *holder[L, S]) unmarshal(data []byte) error {
	list := colbuf.New(types.ArrayOf(h.t))
	if err := jsoncol.NewReader(list).ReadAll(data); err != nil {
		return err
	}
	h.hold(list.Child(0))
	return nil
}

// A Summary of type A takes in rows one at a time. It is a pointer or a map, and is saved as JSON.
// If it has a method Finish() error, that is called after the last row, to refuse the fit or to let
// go of what need not be saved.
type Summary[A, L any] interface {
	// Add takes in a row, which it may keep.
	Add(L)
	// Merge takes in another summary, whose rows follow its own. It may take its memory.
	Merge(A)
}

// NewStreamFit is [NewFit] for what can be learned a row at a time: the summary is the state. It
// fits on all cores, on files larger than memory and on a cluster. Empty returns a new summary of
// no rows.
func NewStreamFit[A Summary[A, L], L, I, O any](output types.Type[O], empty func() A, apply func(A, I) O) *Learner[A] {
	start := func(r *rows[L]) gatherer[A] { return &streamer[A, L]{rows: r, summary: empty()} }
	return newLearner(func(params.Set) (method[A], error) {
		return newMethod(output, start, apply), checkChangesItself(reflect.TypeFor[A]())
	}, nil)
}

// checkChangesItself refuses a summary whose methods would change a copy of it.
func checkChangesItself(summary reflect.Type) error {
	if summary.Kind() == reflect.Pointer {
		summary = summary.Elem()
	}
	for _, name := range []string{"Add", "Merge"} {
		if _, byValue := summary.MethodByName(name); byValue && summary.Kind() != reflect.Map {
			return fmt.Errorf("the %s method of %s would change only a copy; give it a pointer receiver", name, summary)
		}
	}
	return nil
}

// A streamer gathers a summary.
type streamer[A Summary[A, L], L any] struct {
	*rows[L]
	summary A
	window  *colbuf.Column
	values  []L
}

// windowRows is how many rows share the memory of their strings. It is small, so that a key that
// the summary keeps does not keep much of the file alive with it.
const windowRows = 32

func (s *streamer[A, L]) add(inputs []*colbuf.Column) error {
	return s.eachRun(inputs, func(c *colbuf.Column, start, end int) error {
		if numbers, ok := s.codec.Values(c); ok {
			s.addAll(numbers[start:end])
			return nil
		}
		if s.window == nil {
			s.window = colbuf.New(s.t)
		}
		for ; start < end; start += windowRows {
			s.window.Reset()
			if err := s.window.AppendRows(c, start, min(start+windowRows, end)); err != nil {
				return err
			}
			values := room(&s.values, s.window.Len())
			clear(values) // the summary may have kept their slices
			if _, err := s.codec.ReadAll(s.window, 0, values, nil); err != nil {
				return err
			}
			s.addAll(values)
		}
		return nil
	})
}

func (s *streamer[A, L]) addAll(values []L) {
	for _, value := range values {
		s.summary.Add(value)
	}
}

func (s *streamer[A, L]) merge(later gatherer[A]) { s.summary.Merge(later.(*streamer[A, L]).summary) }

func (s *streamer[A, L]) finish() (A, error) {
	if finisher, ok := any(s.summary).(interface{ Finish() error }); ok {
		return s.summary, finisher.Finish()
	}
	return s.summary, nil
}

func (s *streamer[A, L]) heldBytes() int { return 0 }

func (s *streamer[A, L]) marshal() ([]byte, error) { return jsonx.MarshalState(s.summary) }

func (s *streamer[A, L]) unmarshal(data []byte) error { return jsonx.Unmarshal(data, &s.summary) }
