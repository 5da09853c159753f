package feature

import (
	"fmt"
	"maps"

	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/types"
	"github.com/stagecraft/stagecraft/unary"
)

// Functions that learn how often each text occurs.
var (
	// GroupRare replaces by otherLabel each text that the fit saw in fewer than minCount rows, or in less
	// than minShare of the rows that are not null, or never. Null stays null. It learns a [FrequentLabels].
	GroupRare = stock.Register("groupRare", unary.Configure(rareGrouper, MinLabelCount, MinLabelShare, OtherLabel))
	// ImputeMode replaces null by the text that the fit saw most often, and of several by the first in
	// the order of bytes. It learns a [TextMode]. For numbers, see [Imputer].
	ImputeMode = stock.Register("imputeMode", unary.NewStreamFit(types.String, newTextMode, (*TextMode).fill))
)

// Params of [GroupRare].
var (
	MinLabelCount = params.New("minCount", "fewest rows that a label needs to be kept", 1, params.AtLeast(1))
	MinLabelShare = params.New("minShare", "least share of the rows that a label needs to be kept", 0.01, params.Between(0.0, 1.0))
	OtherLabel    = params.New("otherLabel", "what replaces a rare or unseen label", "other")
)

func rareGrouper(p params.Set) (*unary.Learner[*FrequentLabels], error) {
	minCount, minShare := MinLabelCount.Get(p), MinLabelShare.Get(p)
	other := OtherLabel.Get(p)
	return unary.NewStreamFit(types.String,
		func() *FrequentLabels { return &FrequentLabels{map[string]int64{}, minCount, minShare} },
		func(frequent *FrequentLabels, label string) string {
			if frequent.Counts[label] == 0 {
				return other
			}
			return label
		}), nil
}

// FrequentLabels is what [GroupRare] learns of a column: the rows of each label that passed its limits.
type FrequentLabels struct {
	Counts   map[string]int64 `json:"counts"`
	MinCount int              `json:"minCount"`
	MinShare float64          `json:"minShare"`
}

// Add implements [unary.Summary].
func (f *FrequentLabels) Add(label string) { f.Counts[label]++ }

// Merge implements [unary.Summary].
func (f *FrequentLabels) Merge(other *FrequentLabels) { addCounts(f.Counts, other.Counts) }

// Finish forgets the rare labels.
func (f *FrequentLabels) Finish() error {
	var rows int64
	for _, count := range f.Counts {
		rows += count
	}
	if rows == 0 {
		return errOnlyNulls
	}
	maps.DeleteFunc(f.Counts, func(_ string, count int64) bool {
		return count < int64(f.MinCount) || float64(count)/float64(rows) < f.MinShare
	})
	return nil
}

// A TextMode is what [ImputeMode] learns of a column.
type TextMode struct {
	Mode   string           `json:"mode"`
	Counts map[string]int64 `json:"counts,omitzero"` // only during a fit
}

func newTextMode() *TextMode { return &TextMode{Counts: map[string]int64{}} }

// Add implements [unary.Summary].
func (m *TextMode) Add(text string) { m.Counts[text]++ }

// Merge implements [unary.Summary].
func (m *TextMode) Merge(other *TextMode) { addCounts(m.Counts, other.Counts) }

// Finish chooses the mode, and forgets the counts.
func (m *TextMode) Finish() error {
	var most int64
	for text, count := range m.Counts {
		if count > most || count == most && text < m.Mode {
			m.Mode, most = text, count
		}
	}
	if most == 0 {
		return errOnlyNulls
	}
	m.Counts = nil
	return nil
}

func (m *TextMode) fill(text *string) string {
	if text == nil {
		return m.Mode
	}
	return *text
}

var errOnlyNulls = fmt.Errorf("%w: the column has no value that is not null", ErrNoRows)

func addCounts(totals, counts map[string]int64) {
	for text, count := range counts {
		totals[text] += count
	}
}
