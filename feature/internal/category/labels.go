package category

import (
	"errors"
	"slices"
	"sync"

	"github.com/stagecraft/stagecraft/feature/internal/kernel"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/fuse"
	"github.com/stagecraft/stagecraft/internal/index"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// A LabelTable holds the labels of one column. It is safe for concurrent use.
type LabelTable struct {
	byText  *index.Texts
	byValue func() *numberLabels // made when the first column that is not text is bound
}

// NewLabelTable numbers labels from 0, and reports whether they were all distinct.
func NewLabelTable(labels []string) (_ *LabelTable, distinct bool) {
	byText, distinct := index.OfTexts(labels)
	byValue := sync.OnceValue(func() *numberLabels { return newNumberLabels(byText) })
	return &LabelTable{byText, byValue}, distinct
}

// Lookup returns the way to find labels in a column of the given kind. Integers must reach the
// kernel as int64, and floats as doubles.
func (t *LabelTable) Lookup(kind types.Kind) (LabelLookup, error) {
	if kind == types.KindString {
		return LabelLookup{index: t.byText}, nil
	}
	find, err := t.byValue().finder(kind)
	return LabelLookup{t.byText, find}, err
}

// IndexLabels returns the kernel that replaces the labels of each column by their indices.
// Invalid says what it does with a null or an unseen label.
func IndexLabels(columns []LabelLookup, invalid string) pipeline.Kernel {
	return (&labelIndexer{columns, invalid == kernel.Keep, invalid == kernel.Skip}).run
}

// LookupRule returns the rule of [IndexLabels], which applies to columns of strings.
func LookupRule(columns []LabelLookup, invalid string) fuse.Rule {
	rules := make([]fuse.Rule, len(columns))
	for k, column := range columns {
		rules[k] = fuse.Lookup(column.index, invalid == kernel.Keep)
	}
	return fuse.Each(rules...)
}

type labelIndexer struct {
	columns    []LabelLookup
	keep, skip bool
}

// A LabelLookup finds the labels of a column of one kind.
type LabelLookup struct {
	index *index.Texts
	find  labelFinder // nil for strings
}

var (
	errNullLabel   = errors.New(`the label is null; fill it first, or set handleInvalid to "skip" or "keep"`)
	errUnseenLabel = errors.New(`the fit did not see this label; set handleInvalid to "skip" or "keep" to allow that`)
)

func (x *labelIndexer) run(c *pipeline.Chunk) error {
	for k := range x.columns {
		indices := colbuf.Grow[float64](colbuf.Of(c.Out[k]), c.Len)
		lookup := &x.columns[k]
		in := colbuf.Of(c.In[k])
		signs := lookup.findAll(indices, in, pipeline.Scratch[labelScratch](c))
		if signs < 0 || in.HasNulls() {
			if err := x.settleInvalid(c, k); err != nil {
				return c.Blame(k, err)
			}
		}
	}
	return nil
}

// findAll sets the index of each row that is not null, or -1 for an unseen label. It returns all
// the indices ORed together, which is negative if some label was unseen.
func (l *LabelLookup) findAll(indices []float64, in *colbuf.Column, s *labelScratch) (signs int) {
	s.numbers = slices.Grow(s.numbers[:0], len(indices))[:len(indices)]
	if l.find == nil {
		text, bounds := in.Texts()
		l.index.FindAll(s.numbers, text, bounds)
	} else {
		for row := range s.numbers {
			if !in.IsNull(row) {
				s.numbers[row] = int32(l.find(in, row, &s.text))
			}
		}
	}
	for row, number := range s.numbers[:len(indices)] {
		indices[row] = float64(number)
		signs |= int(number)
	}
	return signs
}

type labelScratch struct {
	numbers []int32
	text    []byte
}

// settleInvalid keeps, drops or refuses each row whose input k is null or has no index.
func (x *labelIndexer) settleInvalid(c *pipeline.Chunk, k int) error {
	in := colbuf.Of(c.In[k])
	indices := colbuf.Values[float64](colbuf.Of(c.Out[k]))
	for row, index := range indices {
		if index < 0 && !in.IsNull(row) {
			c.Unseen(k)
		}
		switch {
		case index >= 0 && !in.IsNull(row):
			continue
		case x.keep:
		case x.skip:
			c.Drop(row)
		case in.IsNull(row):
			return errNullLabel
		default:
			return errUnseenLabel
		}
		indices[row] = float64(x.columns[k].index.Len())
	}
	return nil
}
