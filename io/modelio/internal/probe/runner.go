package probe

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/stagecraft/stagecraft/column"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/display"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// A runner passes rows of the made-up inputs through a stage's kernel.
type runner struct {
	stage   pipeline.Wiring
	inputs  *table
	in, out []*colbuf.Column
	chunk   pipeline.Chunk
}

func newRunner(stage pipeline.Wiring, inputs *table) *runner {
	return &runner{stage: stage, inputs: inputs, in: newColumns(stage.Inputs), out: newColumns(stage.Outputs)}
}

func newColumns(fields []types.Field) []*colbuf.Column {
	columns := make([]*colbuf.Column, len(fields))
	for i, field := range fields {
		columns[i] = colbuf.New(field.Type)
	}
	return columns
}

// run leaves the answers to the given rows in r.out. A panic is an error.
func (r *runner) run(rows []int) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = &pipeline.PanicError{Value: value}
		}
	}()
	for k, c := range r.in {
		c.Reset()
		for _, row := range rows {
			if err := c.AppendRows(r.inputs.Child(k), row, row+1); err != nil {
				return err
			}
		}
	}
	for _, c := range r.out {
		c.Reset()
	}
	// Each chunk is new, so that a call that has failed leaves nothing in its scratch memory.
	r.chunk = pipeline.Chunk{Len: len(rows), In: colbuf.Public[column.Column](r.in), Out: colbuf.Public[column.Column](r.out)}
	if err := r.stage.Kernel(&r.chunk); err != nil {
		return err
	}
	for _, c := range r.out {
		if c.Len() != len(rows) {
			return fmt.Errorf("its kernel gave %d rows for a chunk of %d", c.Len(), len(rows))
		}
	}
	return nil
}

// measure returns the measure of row i of the last run. Fractions below floor count as almost zero.
func (r *runner) measure(i int, floor float64) measure {
	m := measurer{floor: floor}
	if r.chunk.IsDropped(i) {
		return m.measure
	}
	m.exact = 1
	for k, c := range r.out {
		m.add(c, i, uint64(k))
	}
	return m.measure
}

// replay measures the answer to each of rows, and returns a [Change] for the first that fails or
// that accept refuses.
func (r *runner) replay(rows []int, scale int, accept func(row int, m measure) bool) error {
	const batchRows = 64
	for batch := range slices.Chunk(rows, batchRows) {
		if err := r.run(batch); err != nil {
			return r.locate(batch, err)
		}
		for i, row := range batch {
			// Rounding errors grow with the input, so what counts as almost zero does too.
			floor := math.Ldexp(max(1, r.inputs.magnitude(row)/10)/100, scale)
			if !accept(row, r.measure(i, floor)) {
				return &Change{Input: r.spellInput(row), Now: r.spellAnswer(i)}
			}
		}
	}
	return nil
}

// locate returns the Change for the row that made a batch fail with err.
func (r *runner) locate(batch []int, err error) error {
	for _, row := range batch {
		if err := r.run([]int{row}); err != nil {
			return &Change{Input: r.spellInput(row), Err: err}
		}
	}
	return &Change{Input: "several rows at once", Err: err}
}

func (r *runner) spellInput(row int) string {
	var parts []string
	for k, field := range r.stage.Inputs {
		value := spell(r.inputs.Child(k), row)
		if len(r.stage.Inputs) > 1 {
			value = field.Name + " = " + value
		}
		parts = append(parts, value)
	}
	return display.Fit(strings.Join(parts, ", "), 300)
}

func (r *runner) spellAnswer(i int) string {
	if r.chunk.IsDropped(i) {
		return "to drop the row"
	}
	parts := make([]string, len(r.out))
	for k, c := range r.out {
		parts[k] = spell(c, i)
	}
	return display.Fit(strings.Join(parts, ", "), 200)
}

func spell(c *colbuf.Column, row int) string {
	text := string(c.AppendFormat(nil, row, 400))
	if c.Type().Kind() == types.KindString && !c.IsNull(row) {
		return strconv.Quote(text)
	}
	return text
}
