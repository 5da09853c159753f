package pipeline

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/stagecraft/stagecraft/column"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/display"
	"github.com/stagecraft/stagecraft/types"
)

// A worker passes one chunk at a time through a program, on buffers of its own.
type worker struct {
	program *program
	columns []*colbuf.Column // by slot
	spares  []*colbuf.Column // by slot, for removing dropped rows
	calls   []call           // by step
	outputs *colbuf.Column   // a struct of what all steps write, to reset that at once

	rows    int
	kept    []int        // which of the chunk's rows are left; nil if all are
	current int          // the step that is running, or has failed
	drops   *dropCounter // of the scan that it is working for
}

// A call is a step's kernel and the chunk that it is given.
type call struct {
	Chunk
	kernel   Kernel
	shortcut *shortcut // of the fusion that starts here, or nil
}

// newWorker returns a worker for p. Its first slots are the given columns, if any.
func newWorker(p *program, inputs []*colbuf.Column) *worker {
	w := &worker{program: p, columns: make([]*colbuf.Column, len(p.slots)), calls: make([]call, len(p.needed))}
	copy(w.columns, inputs)
	isSkipped := w.addShortcuts()
	var outputs []*colbuf.Column
	for i, s := range p.needed {
		in, out := w.columnsOf(s.inputs), w.columnsOf(s.outputs)
		w.calls[i].Chunk = Chunk{In: colbuf.Public[column.Column](in), Out: colbuf.Public[column.Column](out)}
		w.calls[i].kernel = s.kernel
		for _, id := range s.outputs {
			w.calls[i].unread = append(w.calls[i].unread, p.lastUse[id] < 0)
			if !isSkipped[id] {
				outputs = append(outputs, w.columns[id])
			}
		}
	}
	w.outputs = zipped(outputs)
	return w
}

// columnsOf returns the buffers of slots, and makes those that do not exist yet.
func (w *worker) columnsOf(ids []int) []*colbuf.Column {
	columns := make([]*colbuf.Column, len(ids))
	for i, id := range ids {
		if w.columns[id] == nil {
			w.columns[id] = colbuf.New(w.program.slots[id].field.Type)
		}
		columns[i] = w.columns[id]
	}
	return columns
}

// run passes the loaded rows through the steps, and stops early if none is left.
func (w *worker) run(rows int) (err error) {
	defer catch(&err)
	w.rows = rows
	w.kept = nil
	w.outputs.Reset()
	for i := 0; i < len(w.calls); i++ {
		c := &w.calls[i]
		if c.shortcut != nil && c.shortcut.take(w.rows) {
			i = c.shortcut.last
			continue
		}
		w.current = i
		c.Len = w.rows
		if err := c.kernel(&c.Chunk); err != nil {
			return err
		}
		if !c.isFilled() || len(c.dropped) > 0 {
			if err := w.review(c); err != nil || w.rows == 0 {
				return err
			}
		}
	}
	return nil
}

// isFilled reports whether every output has a row for each of the chunk's.
func (c *Chunk) isFilled() bool {
	rows := c.Len
	for _, out := range c.Out {
		if out.Len() != rows {
			return false
		}
	}
	return true
}

// review refuses an output of the wrong length, and removes the rows that the call dropped.
func (w *worker) review(c *call) error {
	for k, out := range c.Out {
		if out.Len() != w.rows && (out.Len() > 0 || c.Needs(k)) {
			name := w.program.slots[w.program.needed[w.current].outputs[k]].field.Name
			return fmt.Errorf("its kernel gave column %q %d rows for a chunk of %d", name, out.Len(), w.rows)
		}
	}
	dropped := c.dropped
	c.dropped = dropped[:0]
	if len(dropped) == 0 {
		return nil
	}
	return w.drop(dropped)
}

// drop removes rows from every column that is filled and still to be used.
func (w *worker) drop(dropped []bool) error {
	p := w.program
	if !p.needed[w.current].mayDrop {
		return errors.New("its kernel dropped a row, but Bind did not call MayDrop")
	}
	if len(dropped) == 1 {
		w.drops.addDropped(p.needed[w.current], 1)
		w.rows = 0
		return nil
	}
	left := make([]int, 0, w.rows)
	for row, isDropped := range dropped {
		if !isDropped {
			left = append(left, row)
		}
	}
	w.drops.addDropped(p.needed[w.current], w.rows-len(left))
	err := w.keep(p.loads, left)
	for _, s := range p.needed[:w.current+1] {
		err = errors.Join(err, w.keep(s.outputs, left))
	}
	for i := 0; w.kept != nil && i < len(left); i++ {
		left[i] = w.kept[left[i]]
	}
	w.rows = len(left)
	w.kept = left
	return err
}

// keep leaves only the given rows in those of the slots that are still to be used.
func (w *worker) keep(ids, rows []int) error {
	if w.spares == nil {
		w.spares = make([]*colbuf.Column, len(w.columns))
	}
	for _, id := range ids {
		if w.program.lastUse[id] <= w.current {
			continue
		}
		if w.spares[id] == nil {
			w.spares[id] = colbuf.New(w.columns[id].Type())
		}
		all, left := w.columns[id], w.spares[id]
		left.Reset()
		for start, end := range colbuf.Runs(rows) {
			if err := left.AppendRows(all, start, end); err != nil {
				return err
			}
		}
		*all, *left = *left, *all
	}
	return nil
}

// explain returns the error for a failed run of one row, with the values that the step was given.
func (w *worker) explain(err error, row int64) *StageError {
	const valueWidth, maxColumns = 60, 6
	s := w.program.needed[w.current]
	inputs := s.inputs
	if blame, ok := errors.AsType[*blamed](err); ok && uint(blame.input) < uint(len(inputs)) {
		inputs = inputs[blame.input : blame.input+1]
	}
	var columns, values []string
	for _, id := range inputs[:min(len(inputs), maxColumns)] {
		c := w.columns[id]
		value := display.Fit(string(c.AppendFormat(nil, 0, 8*valueWidth)), valueWidth)
		if c.Type().Kind() == types.KindString && !c.IsNull(0) {
			value = `"` + value + `"`
		}
		columns = append(columns, w.program.slots[id].field.Name)
		values = append(values, value)
	}
	if more := len(inputs) - maxColumns; more > 0 {
		columns = append(columns, strconv.Itoa(more)+" more")
		values = append(values, "...")
	}
	failure := s.fail(err)
	failure.Row = row
	failure.Column = strings.Join(columns, ", ")
	failure.Value = strings.Join(values, ", ")
	return failure
}
