package frame

import (
	"fmt"
	"strings"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/display"
)

// String returns the table of the first 20 rows and 30 columns, with cells cut at 50 characters.
func (f *Frame) String() string { return f.Table(20, 30, 50) }

// Table draws the first rows and columns of the frame as Spark's show does, and says what it left
// out. Cells are cut to a width in terminal cells, and control characters are escaped.
func (f *Frame) Table(rows, columns, width int) string {
	const minWidth = 3
	head := f.Head(rows)
	cells := make([][]string, max(0, min(columns, f.schema.Len())))
	widths := make([]int, len(cells))
	dashes := make([]string, len(cells))
	for k := range cells {
		cells[k] = head.cells(k, max(width, minWidth))
		widths[k] = minWidth
		for _, cell := range cells[k] {
			widths[k] = max(widths[k], display.Width(cell))
		}
		dashes[k] = strings.Repeat("-", widths[k])
	}
	rule := "+" + strings.Join(dashes, "+") + "+"

	var table strings.Builder
	fmt.Fprintln(&table, rule)
	for line := range head.rows + 1 {
		for k := range cells {
			cell := cells[k][line]
			fmt.Fprint(&table, "|", cell, strings.Repeat(" ", widths[k]-display.Width(cell)))
		}
		fmt.Fprintln(&table, "|")
		if line == 0 {
			fmt.Fprintln(&table, rule)
		}
	}
	fmt.Fprintln(&table, rule)
	if head.rows < f.rows {
		fmt.Fprintf(&table, "showing %d of %d rows\n", head.rows, f.rows)
	}
	if len(cells) < f.schema.Len() {
		fmt.Fprintf(&table, "showing %d of %d columns\n", len(cells), f.schema.Len())
	}
	return table.String()
}

// cells returns the name and then each value of column k.
func (f *Frame) cells(k, width int) []string {
	const maxBytesPerCell, maxWidth = 64, 1 << 24
	width = min(width, maxWidth)
	field := f.schema.Field(k)
	cells, value := []string{display.Fit(field.Name, width)}, colbuf.New(field.Type)
	for _, batch := range f.batches {
		for i := range batch.Len {
			value.Reset()
			if err := value.AppendArrow(batch.Columns[k], i, i+1); err != nil {
				cells = append(cells, display.Fit("<"+err.Error()+">", width))
			} else {
				cells = append(cells, display.Fit(string(value.AppendFormat(nil, 0, (width+1)*maxBytesPerCell)), width))
			}
		}
	}
	return cells
}
