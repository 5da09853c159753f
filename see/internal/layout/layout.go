// Package layout sets text for a terminal of some width. Whatever it is given is escaped.
package layout

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/stagecraft/stagecraft/internal/display"
)

const (
	// DefaultWidth is the width of a page that nobody has measured.
	DefaultWidth = 80
	minWidth     = 24
	gap          = "  "
)

// A Page is lines of text, none of which is wider than the page.
type Page struct {
	width int
	text  strings.Builder
}

// New returns an empty page of so many terminal cells, or of the least width that is of use.
func New(width int) *Page { return &Page{width: max(width, minWidth)} }

func (p *Page) String() string { return p.text.String() }

// Blank adds an empty line.
func (p *Page) Blank() { p.text.WriteByte('\n') }

// Items adds items side by side, after an indent, and on further lines where they do not fit.
// An item that is too wide for a line is cut.
func (p *Page) Items(indent int, items ...string) { p.flow(indent, max(indent, len(gap)), gap, items) }

// Words adds a sentence, broken at its spaces.
func (p *Page) Words(indent int, sentence string) {
	p.flow(indent, indent, " ", strings.Split(sentence, " "))
}

func (p *Page) flow(indent, laterIndent int, separator string, items []string) {
	line := strings.Repeat(" ", indent)
	for i, item := range items {
		if i == 0 {
			line += display.Fit(item, p.width-indent)
			continue
		}
		item = display.Fit(item, p.width-laterIndent)
		if display.Width(line)+len(separator)+display.Width(item) <= p.width {
			line += separator + item
			continue
		}
		p.line(line)
		line = strings.Repeat(" ", laterIndent) + item
	}
	p.line(line)
}

func (p *Page) line(text string) { p.text.WriteString(strings.TrimRight(text, " ") + "\n") }

// Table adds rows of equal length, in columns. The first column gives way if they do not fit, down
// to a third of the page, and then the ends of the lines do.
func (p *Page) Table(indent int, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for k, cell := range row {
			widths[k] = max(widths[k], display.Width(display.Fit(cell, p.width)))
		}
	}
	room := p.width - indent
	for _, width := range widths[1:] {
		room -= len(gap) + width
	}
	widths[0] = min(widths[0], max(room, p.width/3))
	for _, row := range rows {
		cells := make([]string, len(row))
		for k, cell := range row {
			cell = display.Fit(cell, widths[k])
			cells[k] = cell + strings.Repeat(" ", max(0, widths[k]-display.Width(cell)))
		}
		line := strings.Repeat(" ", indent) + strings.Join(cells, gap)
		p.line(display.Fit(strings.TrimRight(line, " "), p.width))
	}
}

// Pairs adds rows of a name and a value. A value that does not fit beside its name goes below it.
func (p *Page) Pairs(indent int, rows [][]string) {
	nameWidth := 0
	for _, row := range rows {
		if width := display.Width(display.Fit(row[0], p.width)); width <= p.width/2 {
			nameWidth = max(nameWidth, width)
		}
	}
	for _, row := range rows {
		name := display.Fit(row[0], p.width-indent)
		name += strings.Repeat(" ", max(0, nameWidth-display.Width(name)))
		p.flow(indent, indent+2*len(gap), gap, []string{name, row[1]})
	}
}

// Bar returns a bar that has the given share of an eighth of the page, and at most ten cells.
func (p *Page) Bar(share float64) string {
	eighths := int(math.Ceil(share * float64(8*min(p.width/8, 10))))
	bar := strings.Repeat("█", eighths/8)
	if part := eighths % 8; part > 0 {
		bar += string([]rune("▏▎▍▌▋▊▉")[part-1])
	}
	return bar
}

// Spark returns a histogram with a character for each count. Only 0 is blank.
func Spark(counts []int64) string {
	heights := []rune(" ▁▂▃▄▅▆▇█")
	most := float64(max(slices.Max(counts), 1))
	var out strings.Builder
	for _, count := range counts {
		out.WriteRune(heights[int(math.Ceil(8*float64(count)/most))])
	}
	return out.String()
}

// Count spells a count with its thousands set apart.
func Count(n int64) string {
	text := strconv.FormatInt(n, 10)
	for at := len(text) - 3; at > 0; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}

// Counted spells a count and its noun.
func Counted(n int64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Count(n) + " " + noun + "s"
}

// Percent spells a share in four cells. It says 0% and 100% only of none and all.
func Percent(share float64) string {
	switch {
	case share > 0 && share < 0.005:
		return " <1%"
	case share < 1 && share >= 0.995:
		return ">99%"
	}
	return fmt.Sprintf("%3.0f%%", 100*share)
}

// Value spells a value. A double is rounded to six digits, but keeps all those before its point.
func Value(value any) string {
	x, isDouble := value.(float64)
	switch {
	case !isDouble:
		return fmt.Sprint(value)
	case math.Abs(x) >= 1e5 && math.Abs(x) < 1e15:
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'g', 6, 64)
}

// Label spells a text, in quotes if it is empty or has spaces at its ends.
func Label(text string) string {
	if text == "" || strings.TrimSpace(text) != text {
		return `"` + text + `"`
	}
	return text
}
