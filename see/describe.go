package see

import (
	"context"
	"math"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/see/internal/profile"
)

const (
	histogramBins = 16
	listedLabels  = 10
)

// A Description summarises a table.
type Description struct {
	Rows    int64    `json:"rows"`
	Columns []Column `json:"columns"`

	profiles []*profile.Column // for [Compare]
}

// A Column summarises one column. Text and booleans have Commonest, and numbers and times have
// a Distribution. Arrays, maps, vectors and bytes have Lengths.
type Column struct {
	Name  string `json:"name"`
	Type  string `json:"type"`
	Count int64  `json:"count"` // of the values that are not null
	Nulls int64  `json:"nulls"`
	// NotFinite counts NaN and the infinities, which the Distribution leaves out.
	NotFinite int64 `json:"notFinite,omitzero"`
	// Distinct is 0 for a column that has Lengths, or holds structs.
	Distinct int64 `json:"distinct,omitzero"`
	// Approximate says that the column has too many distinct values to count each. Distinct,
	// the quartiles, the histogram and the counts of Commonest are then estimates.
	Approximate  bool          `json:"approximate"`
	Commonest    []Label       `json:"commonest,omitempty"`
	Distribution *Distribution `json:"distribution,omitzero"`
	Lengths      *Distribution `json:"lengths,omitzero"`
}

// A Label is a value as text, and the number of rows that have it.
type Label struct {
	Value string `json:"value"`
	Count int64  `json:"count"`
}

// A Distribution is the range and the shape of some values. Each of the five from Min to Max is
// one of them: an int64, a uint64 or a float64, or the text of a date, a time or a duration.
type Distribution struct {
	Min    any `json:"min"`
	Q1     any `json:"q1"`
	Median any `json:"median"`
	Q3     any `json:"q3"`
	Max    any `json:"max"`
	// Mean and StdDev, which is the sample's, are nil for times, and where a double cannot hold them.
	Mean   *float64 `json:"mean,omitzero"`
	StdDev *float64 `json:"stdDev,omitzero"`
	// Histogram counts the values in bins of one width, from Min to Max. A bin includes its upper end.
	Histogram []int64 `json:"histogram"`
}

// Describe summarises the named columns of source, or all if none is named. It scans source once,
// in memory that does not grow with the rows.
func Describe(ctx context.Context, source frame.Source, columns ...string) (*Description, error) {
	schema := source.Schema()
	if len(columns) > 0 {
		selected, _, err := schema.Select(columns...)
		if err != nil {
			return nil, err
		}
		schema = selected
	}
	profiles, rows, err := profile.Scan(ctx, source, schema)
	if err != nil {
		return nil, err
	}
	d := &Description{Rows: rows, profiles: profiles}
	for _, p := range profiles {
		d.Columns = append(d.Columns, describeColumn(p))
	}
	return d, nil
}

func describeColumn(p *profile.Column) Column {
	c := Column{Name: p.Field.Name, Type: typeName(p.Field.Type), Count: p.Rows - p.Nulls, Nulls: p.Nulls, Approximate: isApproximate(p)}
	switch {
	case p.Labels != nil:
		c.Distinct = min(p.Labels.Distinct(), c.Count)
		c.Commonest = firstLabels(p.Labels.Sorted())
	case p.OfLengths:
		c.Lengths = distributionOf(p.Numbers)
	case p.Numbers != nil:
		c.Distinct = min(p.Numbers.Distinct(), c.Count)
		c.NotFinite = p.Numbers.NotFinite()
		c.Distribution = distributionOf(p.Numbers)
	}
	return c
}

func isApproximate(p *profile.Column) bool {
	return p.Labels != nil && !p.Labels.IsExact() || p.Numbers != nil && !p.Numbers.IsExact()
}

func firstLabels(sorted []profile.Label) (first []Label) {
	for _, label := range sorted[:min(len(sorted), listedLabels)] {
		first = append(first, Label{label.Text, label.Count})
	}
	return first
}

func distributionOf(n profile.Numbers) *Distribution {
	if n.Count() == 0 {
		return nil
	}
	at := func(p float64) any { return n.Quantile(p).Value }
	d := &Distribution{Min: at(0), Q1: at(0.25), Median: at(0.5), Q3: at(0.75), Max: at(1), Histogram: histogram(n)}
	if _, isTime := d.Min.(string); !isTime {
		d.Mean = ifFinite(n.Moments().Mean())
		if d.Mean != nil && n.Count() > 1 {
			d.StdDev = ifFinite(math.Sqrt(n.Moments().Variance()))
		}
	}
	return d
}

func ifFinite(x float64) *float64 {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return nil
	}
	return &x
}

// histogram gives each whole number of a short range its own bin, as more bins would leave false gaps.
func histogram(n profile.Numbers) []int64 {
	low, high := n.Quantile(0), n.Quantile(1)
	bins := histogramBins
	_, isWhole := low.Value.(int64)
	if span := high.Position - low.Position; span == 0 || isWhole && span < 2*histogramBins {
		bins = int(span) + 1
	}
	counts := make([]int64, bins)
	var before int64
	for i := range counts {
		share := float64(i+1) / float64(bins)
		through := max(before, n.Rank(float64(low.Position*(1-share))+float64(high.Position*share)))
		counts[i] = through - before
		before = through
	}
	return counts
}
