package see

import (
	"fmt"
	"strings"

	"github.com/stagecraft/stagecraft/see/internal/layout"
)

// String returns the text for 80 columns.
func (e *Explanation) String() string { return e.Text(layout.DefaultWidth) }

// Text returns the explanation in lines of at most width terminal cells. It cuts long values and
// long vectors short.
func (e *Explanation) Text(width int) string {
	page := layout.New(width)
	page.Items(0, fmt.Sprint("Row ", e.Row))
	writeCells(page, e.Inputs)
	for _, step := range e.Steps {
		page.Blank()
		page.Items(0, fmt.Sprintf("%d. %s", step.Position, step.Stage))
		switch step.Outcome {
		case Passed:
			writeCells(page, step.Outputs)
			if len(step.Outputs) == 0 {
				page.Words(2, "kept the row")
			}
		case Dropped:
			page.Words(2, "dropped the row, on reading "+strings.Join(step.Reads, ", "))
		case Failed:
			page.Words(2, "failed: "+step.Error)
		case NotRun:
			page.Words(2, "not run: the data lacks a column that it depends on")
		}
	}
	return page.String()
}

func writeCells(page *layout.Page, cells []Cell) {
	const shownSlots = 50
	var rows [][]string
	for _, cell := range cells {
		rows = append(rows, []string{layout.Label(cell.Column), labelled(cell.text, cell.Label)})
		for _, slot := range cell.Slots[:min(len(cell.Slots), shownSlots)] {
			rows = append(rows, []string{"  " + slot.Name, labelled(strings.Trim(string(slot.Value), `"`), slot.Label)})
		}
		if more := len(cell.Slots) - shownSlots; more > 0 {
			rows = append(rows, []string{"  ...", fmt.Sprint(more, " more")})
		}
	}
	page.Pairs(2, rows)
}

func labelled(value, label string) string {
	if label == "" {
		return value
	}
	return value + " (" + label + ")"
}
