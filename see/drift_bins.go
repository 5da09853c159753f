package see

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/stagecraft/stagecraft/see/internal/layout"
	"github.com/stagecraft/stagecraft/see/internal/profile"
)

// counts is the rows of one bin, in the data and in the training data.
type counts struct {
	name      string
	now, then int64
}

// shares returns the bins that have any rows.
func shares(all []counts, rows, trainingRows int64) (bins []Bin) {
	for _, c := range all {
		if c.now > 0 || c.then > 0 {
			bins = append(bins, Bin{c.name, float64(c.now) / float64(rows), float64(c.then) / float64(trainingRows)})
		}
	}
	return bins
}

// stabilityIndex sums (p-q)·ln(p/q). A bin that is empty on one side counts there as half a row,
// or as the other side's share if that is less.
func stabilityIndex(bins []Bin, rows, trainingRows int64) (psi float64) {
	for _, bin := range bins {
		p := cmp.Or(bin.Share, min(0.5/float64(rows), bin.TrainingShare))
		q := cmp.Or(bin.TrainingShare, min(0.5/float64(trainingRows), bin.Share))
		psi += float64((p - q) * math.Log(p/q))
	}
	return psi
}

// A cut ends a bin: at a value, or just before it.
type cut struct {
	profile.Point
	before bool
}

func (c cut) rankIn(n profile.Numbers) int64 {
	if c.before {
		return n.Rank(math.Nextafter(c.Position, math.Inf(-1)))
	}
	return n.Rank(c.Position)
}

func (c cut) String() string {
	if c.before {
		return fmt.Sprint("< ", layout.Value(c.Value))
	}
	return fmt.Sprint("<= ", layout.Value(c.Value))
}

// cutsOf returns the deciles, and the ends of the range. A value that has a tenth of the rows gets
// a bin of its own, so that rare zeros among many ones are not lost.
func cutsOf(n profile.Numbers) []cut {
	const parts = 10
	var points []profile.Point
	for i := range parts + 1 {
		points = append(points, n.Quantile(float64(i)/parts))
	}
	cuts := []cut{{points[0], true}}
	isSame := func(a, b profile.Point) bool { return a.Position == b.Position }
	for _, point := range slices.CompactFunc(points[1:], isSame) {
		before, at := cut{point, true}, cut{point, false}
		isHeavy := parts*(at.rankIn(n)-before.rankIn(n)) >= n.Count()
		if isHeavy && !isSame(point, cuts[0].Point) {
			cuts = append(cuts, before)
		}
		cuts = append(cuts, at)
	}
	return cuts
}

func rangeBins(now, then profile.Numbers) []counts {
	var bins []counts
	var before counts
	rest := "(finite)"
	if then.Count() > 0 {
		for _, c := range cutsOf(then) {
			through := counts{now: max(before.now, c.rankIn(now)), then: max(before.then, c.rankIn(then))}
			bins = append(bins, counts{c.String(), through.now - before.now, through.then - before.then})
			before = through
		}
		rest = "> " + layout.Value(then.Quantile(1).Value)
	}
	return append(bins, counts{rest, now.Count() - before.now, 0}, counts{"(NaN or infinite)", now.NotFinite(), then.NotFinite()})
}

// newLabels returns the labels that training did not see, and their rows, as far as that is known.
func newLabels(now, then *profile.Column) (labels []profile.Label, rows int64) {
	if !then.Labels.IsExact() {
		return nil, 0
	}
	uncounted := now.Rows - now.Nulls
	for _, label := range now.Labels.Sorted() {
		uncounted -= label.Count
		if then.Labels.Count(label.Text) == 0 {
			labels = append(labels, label)
			rows += label.Count
		}
	}
	if !now.Labels.IsExact() { // each new label that was not counted has at least one row
		rows += min(max(now.Labels.DistinctNotIn(then.Labels)-int64(len(labels)), 0), uncounted)
	}
	return labels, rows
}

// labelBins gives the common labels of the training data a bin each, and the others one together.
//
// Some new labels are to be expected: by Good and Turing, as large a share as the labels that
// training saw once. Only the rows beyond that get a bin, so a column of ids shows no drift.
func labelBins(now, then *profile.Column, newRows int64) []counts {
	const maxBins, leastShare = 20, 0.01
	var bins []counts
	other := counts{"(other)", now.Rows - now.Nulls, then.Rows - then.Nulls}
	var seenOnce float64
	for _, label := range then.Labels.Sorted() {
		switch {
		case label.Count == 1:
			seenOnce++
		case len(bins) < maxBins && float64(label.Count) >= leastShare*float64(then.Rows):
			bin := counts{layout.Label(label.Text), now.Labels.Count(label.Text), label.Count}
			bins = append(bins, bin)
			other.now -= bin.now
			other.then -= bin.then
		}
	}
	expected := seenOnce / float64(then.Rows) * float64(now.Rows)
	excess := max(0, newRows-int64(math.Round(expected)))
	other.now -= excess
	return append(bins, other, counts{"(new)", excess, 0})
}
