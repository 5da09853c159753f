package see

import (
	"slices"

	"github.com/stagecraft/stagecraft/see/internal/layout"
)

// String returns the text for 80 columns.
func (d *Description) String() string { return d.Text(layout.DefaultWidth) }

// Text returns the description in lines of at most width terminal cells. An estimate has a ~.
func (d *Description) Text(width int) string {
	page := layout.New(width)
	page.Words(0, layout.Counted(d.Rows, "row")+", "+layout.Counted(int64(len(d.Columns)), "column"))
	if slices.ContainsFunc(d.Columns, func(c Column) bool { return c.Approximate }) {
		page.Words(0, "~ marks an estimate")
	}
	for _, c := range d.Columns {
		page.Blank()
		c.write(page)
	}
	return page.String()
}

func (c *Column) write(page *layout.Page) {
	about := estimateMark(c.Approximate)
	facts := []string{layout.Label(c.Name), c.Type, layout.Counted(c.Count, "value")}
	if c.Nulls > 0 {
		facts = append(facts, layout.Counted(c.Nulls, "null"))
	}
	if c.NotFinite > 0 {
		facts = append(facts, layout.Count(c.NotFinite)+" NaN or infinite")
	}
	if c.Distinct > 0 {
		facts = append(facts, about+layout.Count(c.Distinct)+" distinct")
	}
	page.Items(0, facts...)
	c.Distribution.write(page, about)
	c.Lengths.write(page, about, "lengths:")

	const shownLabels = 5
	var rows [][]string
	for _, label := range c.Commonest[:min(len(c.Commonest), shownLabels)] {
		share := float64(label.Count) / float64(c.Count+c.Nulls)
		rows = append(rows, []string{layout.Label(label.Value), about + layout.Count(label.Count), layout.Percent(share) + " " + page.Bar(share)})
	}
	page.Table(2, rows)
}

func estimateMark(isApproximate bool) string {
	if isApproximate {
		return "~"
	}
	return ""
}

func (d *Distribution) write(page *layout.Page, about string, heading ...string) {
	if d == nil {
		return
	}
	if d.Min == d.Max {
		page.Items(2, append(heading, "always "+layout.Value(d.Min))...)
		return
	}
	page.Items(2, append(heading, "min "+layout.Value(d.Min), "25% "+about+layout.Value(d.Q1), "median "+about+layout.Value(d.Median),
		"75% "+about+layout.Value(d.Q3), "max "+layout.Value(d.Max))...)
	shape := []string{about + "|" + layout.Spark(d.Histogram) + "|"}
	if d.Mean != nil {
		shape = append(shape, "mean "+layout.Value(*d.Mean))
	}
	if d.StdDev != nil {
		shape = append(shape, "sd "+layout.Value(*d.StdDev))
	}
	page.Items(2, shape...)
}
