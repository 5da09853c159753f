package see

import (
	"fmt"
	"strings"

	"github.com/stagecraft/stagecraft/see/internal/layout"
)

// The customary limits of the population stability index.
const stableBelow, largeAbove = 0.1, 0.25

// String returns the text for 80 columns.
func (d *Drift) String() string { return d.Text(layout.DefaultWidth) }

// Text returns the drift in lines of at most width terminal cells. It draws the bins of each column
// that is not stable.
func (d *Drift) Text(width int) string {
	page := layout.New(width)
	page.Words(0, fmt.Sprintf("%s against %s of training data", layout.Counted(d.Rows, "row"), layout.Count(d.TrainingRows)))
	page.Words(0, fmt.Sprintf("PSI, the population stability index: under %v is stable, over %v a large shift", stableBelow, largeAbove))
	isApart := true // the last column took several lines
	for _, c := range d.Columns {
		isDrawn := c.PSI != nil && *c.PSI >= stableBelow
		if isApart || isDrawn {
			page.Blank()
		}
		isApart = isDrawn
		page.Items(0, c.facts()...)
		c.writeNewLabels(page)
		if isDrawn {
			c.writeBins(page)
		}
	}
	return page.String()
}

func (c *ColumnDrift) facts() []string {
	facts := []string{layout.Label(c.Name)}
	if c.PSI != nil {
		facts = append(facts, fmt.Sprintf("PSI %s%.3f", estimateMark(c.Approximate), *c.PSI))
	}
	switch c.Change {
	case Missing:
		return append(facts, "missing", "was "+c.TrainingType)
	case Added:
		return append(facts, "new column", c.Type)
	case Retyped:
		facts = append(facts, "retyped "+c.TrainingType+" -> "+c.Type)
	}
	then, now := strings.TrimSpace(layout.Percent(c.TrainingNullShare)), strings.TrimSpace(layout.Percent(c.NullShare))
	if then != now {
		facts = append(facts, "nulls "+then+" -> "+now)
	}
	return facts
}

func (c *ColumnDrift) writeNewLabels(page *layout.Page) {
	const shownLabels = 3
	if c.NewLabelRows == 0 {
		return
	}
	items := []string{"new labels in " + estimateMark(c.Approximate) + layout.Counted(c.NewLabelRows, "row") + ":"}
	for _, label := range c.NewLabels[:min(len(c.NewLabels), shownLabels)] {
		items = append(items, `"`+label.Value+`"`)
	}
	if len(c.NewLabels) > shownLabels {
		items = append(items, "...")
	}
	page.Items(2, items...)
}

func (c *ColumnDrift) writeBins(page *layout.Page) {
	most := 0.0
	for _, bin := range c.Bins {
		most = max(most, bin.Share, bin.TrainingShare)
	}
	cell := func(share float64) string { return layout.Percent(share) + " " + page.Bar(share/most) }
	rows := [][]string{{"", "training", "data"}}
	for _, bin := range c.Bins {
		rows = append(rows, []string{bin.Name, cell(bin.TrainingShare), cell(bin.Share)})
	}
	page.Table(2, rows)
}
