package category

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/stagecraft/stagecraft/feature/internal/kernel"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/index"
	"github.com/stagecraft/stagecraft/pipeline"
)

// The categories that stand for null and for all rows, as in Spark.
const (
	nullCategory  = -1
	everyCategory = math.MaxInt32
)

// TargetSummary summarises a label by the categories of one column, in lists of equal length.
type TargetSummary struct {
	Categories []int
	Counts     []float64 // of rows
	Stats      []float64 // the sum of a binary label, or the mean of a continuous one
}

// index checks s and returns the position of each category.
func (s TargetSummary) index() (*index.Ints, error) {
	index, distinct := index.OfInts(s.Categories)
	switch {
	case len(s.Counts) != len(s.Categories) || len(s.Stats) != len(s.Categories):
		return nil, errors.New("its categories, counts and stats differ in length")
	case !distinct || slices.ContainsFunc(s.Categories, func(c int) bool { return c < nullCategory || c > everyCategory }):
		return nil, errors.New("a category is repeated or out of range")
	case slices.ContainsFunc(s.Counts, func(n float64) bool { return !(n > 0 && n <= math.MaxInt64) }):
		return nil, errors.New("a count is not a positive number of rows")
	}
	return index, nil
}

// A TargetEncoding has the number that replaces each category of one column.
type TargetEncoding struct {
	index *index.Ints
	codes []float64
	prior float64
}

// NewTargetEncoding checks stats, and draws each category's mean towards the prior by smoothing.
func NewTargetEncoding(stats TargetSummary, binary bool, smoothing float64) (TargetEncoding, error) {
	index, err := stats.index()
	if err != nil {
		return TargetEncoding{}, err
	}
	every := index.Find(everyCategory)
	if every < 0 {
		return TargetEncoding{}, fmt.Errorf("it lacks category %d, which stands for all rows", everyCategory)
	}
	codes := slices.Clone(stats.Stats)
	if binary {
		for i := range codes {
			codes[i] /= stats.Counts[i]
		}
	}
	prior := codes[every]
	for i, count := range stats.Counts {
		weight := count / (count + smoothing)
		codes[i] = float64(weight*codes[i]) + float64((1-weight)*prior)
	}
	return TargetEncoding{index, codes, prior}, nil
}

// code returns a category's number or, if it is unseen, the prior.
func (e *TargetEncoding) code(category float64, isNull bool) (code float64, seen bool) {
	i := -1
	if isNull {
		i = e.index.Find(nullCategory)
	} else if kernel.IsCategory(category, everyCategory) {
		i = e.index.Find(int(category))
	}
	if i < 0 {
		return e.prior, false
	}
	return e.codes[i], true
}

// encode reports false if it meets an unseen category that it may not keep.
func (e *TargetEncoding) encode(out, in *colbuf.Column, keep bool) bool {
	codes := colbuf.Grow[float64](out, in.Len())
	for row, value := range colbuf.Values[float64](in) {
		code, seen := e.code(value, in.IsNull(row))
		if !seen && !keep {
			return false
		}
		codes[row] = code
	}
	return true
}

// EncodeTargets returns the kernel that encodes column k by encodings[k]. With keep, an unseen
// category gets the prior.
func EncodeTargets(encodings []TargetEncoding, keep bool) pipeline.Kernel {
	return func(c *pipeline.Chunk) error {
		for k := range encodings {
			if !encodings[k].encode(colbuf.Of(c.Out[k]), colbuf.Of(c.In[k]), keep) {
				return c.Blame(k, errors.New(`the fit did not see this category; set handleInvalid to "keep" to give it the prior`))
			}
		}
		return nil
	}
}
