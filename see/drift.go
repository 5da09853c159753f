package see

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/stagecraft/stagecraft/internal/names"
	"github.com/stagecraft/stagecraft/see/internal/profile"
	"github.com/stagecraft/stagecraft/types"
)

// A Drift is how a table differs from the one that a model was trained on.
type Drift struct {
	Rows         int64 `json:"rows"`
	TrainingRows int64 `json:"trainingRows"`
	// Columns begins with those that are missing or cannot be compared, goes on by falling PSI, and
	// ends with the new ones.
	Columns []ColumnDrift `json:"columns"`
}

// A Change says what has become of a column.
type Change string

// The changes. A column that has kept its type has none.
const (
	Missing Change = "missing" // only the training data has it
	Added   Change = "added"   // only the data has it
	Retyped Change = "retyped" // it still has a PSI if both types are numbers, or both are times
)

// A ColumnDrift is how one column differs.
type ColumnDrift struct {
	Name         string `json:"name"`
	Change       Change `json:"change,omitzero"`
	Type         string `json:"type,omitzero"`
	TrainingType string `json:"trainingType,omitzero"`
	// PSI is the population stability index over Bins, or nil if the two cannot be compared.
	// By custom, less than 0.1 is stable and more than 0.25 is a large shift.
	PSI               *float64 `json:"psi,omitzero"`
	Approximate       bool     `json:"approximate"`
	NullShare         float64  `json:"nullShare"`
	TrainingNullShare float64  `json:"trainingNullShare"`
	// NewLabels has the commonest of the labels that the training data lacks, and NewLabelRows counts
	// the rows of them all. Neither is known if the training column's description is approximate.
	NewLabels    []Label `json:"newLabels,omitempty"`
	NewLabelRows int64   `json:"newLabelRows,omitzero"`
	Bins         []Bin   `json:"bins,omitempty"`
}

// A Bin is a label or a range of values, and the shares of the rows that it has. A range begins
// where the one before it ends.
type Bin struct {
	Name          string  `json:"name"`
	Share         float64 `json:"share"`
	TrainingShare float64 `json:"trainingShare"`
}

// Compare measures the drift of each column. Both descriptions must come from [Describe].
func Compare(data, training *Description) (*Drift, error) {
	switch {
	case len(data.profiles) != len(data.Columns) || len(training.profiles) != len(training.Columns):
		return nil, errors.New("only descriptions that Describe returned can be compared")
	case data.Rows == 0:
		return nil, errors.New("the data has no rows to compare")
	case training.Rows == 0:
		return nil, errors.New("the training data has no rows to compare with")
	}
	d := &Drift{Rows: data.Rows, TrainingRows: training.Rows}
	have, had := indexOf(data), indexOf(training)
	isPaired := make([]bool, len(data.profiles))
	for _, then := range training.profiles {
		position, ok := partner(then.Field.Name, had, have)
		if !ok {
			d.Columns = append(d.Columns, ColumnDrift{
				Name: then.Field.Name, Change: Missing, TrainingType: then.Field.Type.String(), TrainingNullShare: nullShare(then),
			})
			continue
		}
		isPaired[position] = true
		d.Columns = append(d.Columns, compareColumn(data.profiles[position], then))
	}
	slices.SortStableFunc(d.Columns, func(a, b ColumnDrift) int { return cmp.Compare(b.severity(), a.severity()) })
	for i, now := range data.profiles {
		if !isPaired[i] {
			d.Columns = append(d.Columns, ColumnDrift{Name: now.Field.Name, Change: Added, Type: now.Field.Type.String(), NullShare: nullShare(now)})
		}
	}
	return d, nil
}

// Over returns the columns whose PSI is above threshold, or that are missing or cannot be compared.
func (d *Drift) Over(threshold float64) (columns []string) {
	for _, c := range d.Columns {
		if c.Change != Added && (c.PSI == nil || *c.PSI > threshold) {
			columns = append(columns, c.Name)
		}
	}
	return columns
}

func (c *ColumnDrift) severity() float64 {
	if c.PSI == nil {
		return math.Inf(1)
	}
	return *c.PSI
}

func indexOf(d *Description) *names.Index {
	index := names.NewIndex(len(d.profiles))
	for _, p := range d.profiles {
		index.Add(p.Field.Name)
	}
	return &index
}

// partner returns the position in to of a name of from. As for a model, it matches in another case
// if that leaves no doubt.
func partner(name string, from, to *names.Index) (position int, ok bool) {
	matches := to.Matches(name)
	if len(matches) != 1 {
		return 0, false
	}
	back := from.Matches(to.Names()[matches[0]])
	return matches[0], len(back) == 1 && from.Names()[back[0]] == name
}

func nullShare(p *profile.Column) float64 { return float64(p.Nulls) / float64(p.Rows) }

func compareColumn(now, then *profile.Column) ColumnDrift {
	c := ColumnDrift{
		Name: then.Field.Name, Type: typeName(now.Field.Type), TrainingType: typeName(then.Field.Type),
		NullShare: nullShare(now), TrainingNullShare: nullShare(then), Approximate: isApproximate(now) || isApproximate(then),
	}
	// A column of nothing but nulls shows no type, least of all in text.
	isEmpty := now.Nulls == now.Rows || then.Nulls == then.Rows
	if c.Type != c.TrainingType && !isEmpty {
		c.Change = Retyped
		if family(now.Field.Type) != family(then.Field.Type) {
			return c
		}
	}
	var bins []counts
	switch {
	case isEmpty || then.Labels == nil && then.Numbers == nil:
		bins = []counts{{"(not null)", now.Rows - now.Nulls, then.Rows - then.Nulls}}
	case then.Labels != nil:
		var unseen []profile.Label
		unseen, c.NewLabelRows = newLabels(now, then)
		c.NewLabels = firstLabels(unseen)
		bins = labelBins(now, then, c.NewLabelRows)
	default:
		bins = rangeBins(now.Numbers, then.Numbers)
	}
	bins = append(bins, counts{"(null)", now.Nulls, then.Nulls})
	c.Bins = shares(bins, now.Rows, then.Rows)
	c.PSI = new(stabilityIndex(c.Bins, now.Rows, then.Rows))
	return c
}

func typeName(t types.DataType) string {
	if types.IsClockTime(t) {
		return "timestamp_ntz"
	}
	return t.String()
}

// family returns a name that types share if their values can be compared.
func family(t types.DataType) string {
	switch kind := t.Kind(); {
	case kind.IsNumeric():
		return "number"
	case kind == types.KindDate || types.IsClockTime(t):
		return "clock time"
	}
	return t.String()
}
