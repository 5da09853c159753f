package category

import (
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/pipeline"
)

// FoldTotals has the [TargetTotals] of all rows and of each fold. The fold is the input after the label.
type FoldTotals struct {
	All   *TargetTotals
	folds []*TargetTotals
}

// NewFoldTotals returns empty totals.
func NewFoldTotals(folds, columns int, binary bool) *FoldTotals {
	totals := &FoldTotals{All: NewTargetTotals(columns, binary)}
	for range folds {
		totals.folds = append(totals.folds, NewTargetTotals(columns, binary))
	}
	return totals
}

// Add takes in the rows of a chunk.
func (a *FoldTotals) Add(c *pipeline.Chunk) error {
	folds := colbuf.Values[int32](colbuf.Of(c.In[len(c.In)-1]))
	if err := a.All.Add(c); err != nil {
		return err
	}
	return a.All.addTo(c, a.folds, folds)
}

// Merge takes in what other has gathered from later rows.
func (a *FoldTotals) Merge(other *FoldTotals) error {
	for fold, totals := range a.folds {
		if err := totals.Merge(other.folds[fold]); err != nil {
			return err
		}
	}
	return a.All.Merge(other.All)
}

// Without returns the totals of the rows outside a fold. They are summed anew, as subtracting the fold
// would leave a trace of its labels in the rounding.
func (a *FoldTotals) Without(fold int) (*TargetTotals, error) {
	rest := NewTargetTotals(len(a.All.columns), a.All.binary)
	for other, totals := range a.folds {
		if other == fold {
			continue
		}
		if err := rest.Merge(totals); err != nil {
			return nil, err
		}
	}
	return rest, nil
}

// EncodeTargetsByFold returns the kernel that encodes column k by encodings[fold][k], where the fold
// is the last input. An unseen category gets the prior.
func EncodeTargetsByFold(encodings [][]TargetEncoding) pipeline.Kernel {
	return func(c *pipeline.Chunk) error {
		folds := colbuf.Values[int32](colbuf.Of(c.In[len(c.Out)]))
		for k := range c.Out {
			in := colbuf.Of(c.In[k])
			codes := colbuf.Grow[float64](colbuf.Of(c.Out[k]), c.Len)
			for row, value := range colbuf.Values[float64](in) {
				codes[row], _ = encodings[folds[row]][k].code(value, in.IsNull(row))
			}
		}
		return nil
	}
}
