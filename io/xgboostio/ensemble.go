package xgboostio

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/stagecraft/stagecraft/internal/jsonx"
	"github.com/stagecraft/stagecraft/io/internal/booster"
	"github.com/stagecraft/stagecraft/predict"
)

// ensemble translates the file. It asks for a choice only once the file is known to be supported.
func (f *file) ensemble(chosen choices) (predict.Ensemble, error) {
	e := predict.Ensemble{
		Features:      f.Learner.Params.Features,
		Float32Inputs: true,
		Float32Sums:   true,
		ZeroIsMissing: chosen.zeroIsMissing,
		MissingValue:  chosen.missingValue,
	}
	m, err := f.Learner.Booster.model()
	if err != nil {
		return e, err
	}
	e.Head, e.Base, err = f.objective()
	if err != nil {
		return e, err
	}
	e.FeatureNames = f.Learner.FeatureNames
	e.Codings, err = m.codings(f.isAtLeast(3, 4))
	if err != nil {
		return e, err
	}
	for i := range m.Trees {
		if err := m.appendTree(&e, i); err != nil {
			return e, fmt.Errorf("tree %d: %w", i, err)
		}
	}
	best, err := f.treesToBest(m, len(e.Base))
	if err != nil {
		return e, err
	}

	var unknown []error
	isFromDataFrame := len(f.Learner.FeatureNames) > 0 && len(f.Learner.FeatureTypes) > 0
	isDense := chosen.trustsDataFrame && isFromDataFrame
	if !chosen.knowsMissing && !isDense {
		unknown = append(unknown, fmt.Errorf("%w; choose Dense, Sparse or Missing", ErrMissingUnknown))
	}
	if best < len(e.Trees) && !chosen.knowsIterations {
		unknown = append(unknown, fmt.Errorf("%w; choose BestIteration or AllIterations", ErrIterationsUnknown))
	}
	hasCategories := slices.ContainsFunc(e.Trees, func(t predict.EnsembleTree) bool { return len(t.Categories) > 0 })
	if hasCategories && m.Categories == nil && !chosen.slotsAreCodes {
		unknown = append(unknown, fmt.Errorf("%w; choose CategoryCodes if the slots hold those numbers", ErrCategoriesUnknown))
	}
	if chosen.stopsAtBest {
		e.Trees = e.Trees[:best]
	}
	return e, errors.Join(unknown...)
}

// treesToBest returns how many trees there are up to the best iteration, or all if none is recorded.
func (f *file) treesToBest(m *savedModel, outputs int) (int, error) {
	best := f.Learner.Attributes.BestIteration
	if best == nil || len(m.Trees) == 0 {
		return len(m.Trees), nil
	}
	starts := m.Iterations
	if len(starts) == 0 { // before 2.0 every iteration has as many trees
		each := outputs * max(1, min(m.Params.Parallel, len(m.Trees)))
		for start := 0; start <= len(m.Trees); start += each {
			starts = append(starts, start)
		}
	}
	if *best < 0 || *best >= len(starts)-1 || starts[*best+1] < 0 || starts[*best+1] > len(m.Trees) {
		return 0, fmt.Errorf("the best iteration is %d, which the trees do not reach", *best)
	}
	return starts[*best+1], nil
}

// codings returns the categories that XGBoost recorded from a data frame. Older versions count
// a label's characters as its bytes, which garbles the labels unless they are all ASCII.
func (m *savedModel) codings(countsBytes bool) (codings []predict.Coding, err error) {
	if m.Categories == nil {
		return nil, nil
	}
	for feature, saved := range m.Categories.Features {
		coding := predict.Coding{Feature: feature, RefuseUnseen: true}
		switch {
		case len(saved.Offsets) > 0 && !countsBytes && slices.ContainsFunc(saved.Values, isBeyondASCII):
			err = booster.Unsupported("XGBoost before 3.4 garbles labels that are not ASCII; train with a later version")
		case len(saved.Offsets) > 0:
			coding.Labels, err = saved.labels()
		case len(saved.Values) > 0:
			coding.Values = saved.Values
		default:
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("the categories of feature %d: %w", feature, err)
		}
		codings = append(codings, coding)
	}
	return codings, nil
}

func isBeyondASCII(b float64) bool { return b < 0 || b >= utf8.RuneSelf }

func (c savedCategories) labels() (labels []string, err error) {
	text := make([]byte, len(c.Values))
	for i, signed := range c.Values {
		text[i] = byte(int(signed))
	}
	if c.Offsets[0] != 0 || !slices.IsSorted(c.Offsets) || c.Offsets[len(c.Offsets)-1] != len(text) {
		return nil, errBrokenLabels
	}
	for i, end := range c.Offsets[1:] {
		label := text[c.Offsets[i]:end]
		if !utf8.Valid(label) {
			return nil, errBrokenLabels
		}
		labels = append(labels, string(label))
	}
	return labels, nil
}

var errBrokenLabels = errors.New("their offsets do not fit their text")

// appendTree translates tree i and appends it to e.
func (m *savedModel) appendTree(e *predict.Ensemble, i int) error {
	var saved savedTree
	if err := jsonx.Unmarshal(m.Trees[i], &saved); err != nil {
		return err
	}
	count := saved.Params.Nodes
	lengths := []int{len(saved.Left), len(saved.Right), len(saved.Feature), len(saved.Conditions), len(saved.DefaultLeft), len(saved.SplitTypes)}
	if count == 0 || slices.Min(lengths) != count || slices.Max(lengths) != count {
		return fmt.Errorf("its lists do not all have an entry for each of its %d nodes", count)
	}
	if saved.ID != i {
		return fmt.Errorf("it is out of order, with the id %d", saved.ID)
	}
	hasVectors := saved.Params.LeafWidth > 1
	if i > 0 && hasVectors != e.VectorLeaves {
		return booster.Unsupported("some trees have vector leaves and others do not")
	}
	e.VectorLeaves = hasVectors

	values, err := saved.leafValues(len(e.Base))
	if err != nil {
		return err
	}
	tree := saved.splits()
	tree.Output = m.Outputs[i]
	tree.Value = make([]float64, len(values))
	for at, value := range values {
		if len(m.Weights) > 0 {
			value *= m.Weights[i]
		}
		tree.Value[at] = float64(value)
	}
	if err := saved.setCategories(&tree); err != nil {
		return err
	}
	e.Trees = append(e.Trees, tree)
	return nil
}

// splits returns the tree without its values and categories.
func (t *savedTree) splits() predict.EnsembleTree {
	count := len(t.Left)
	tree := predict.EnsembleTree{
		Left:        t.Left,
		Right:       slices.Repeat([]int{-1}, count),
		Feature:     make([]int, count),
		Threshold:   make([]float64, count),
		MissingLeft: make([]bool, count),
	}
	for id, left := range t.Left {
		if left == -1 {
			continue
		}
		tree.Right[id] = t.Right[id]
		tree.Feature[id] = t.Feature[id]
		tree.MissingLeft[id] = t.DefaultLeft[id] != 0
		// XGBoost sends left what is less than its threshold, which is what is at most the float32 before.
		lowest := float32(math.Inf(-1))
		tree.Threshold[id] = float64(math.Nextafter32(t.Conditions[id], lowest))
		if t.Conditions[id] == lowest {
			tree.Threshold[id] = math.NaN() // nothing goes left
		}
	}
	return tree
}

// leafValues returns, node after node, the value or values of each leaf, and zeros for each split.
func (t *savedTree) leafValues(outputs int) ([]float32, error) {
	width := max(1, t.Params.LeafWidth)
	saved := t.Conditions
	if width > 1 {
		saved = t.BaseWeights
	}
	// Later versions list vector leaves apart, and keep a leaf's position there as its right child.
	isApart := width > 1 && len(t.LeafWeights) > 0
	if isApart {
		saved = t.LeafWeights
	}
	errShort := errors.New("its leaves do not have a value for each output")
	if width > 1 && width != outputs || len(t.Left)*width > 2*len(saved) {
		return nil, errShort
	}
	values := make([]float32, len(t.Left)*width)
	for id, left := range t.Left {
		if left != -1 {
			continue
		}
		at := id
		if isApart {
			at = t.Right[id]
		}
		if at < 0 || at >= len(saved)/width {
			return nil, errShort
		}
		copy(values[id*width:], saved[at*width:][:width])
	}
	return values, nil
}

// setCategories adds the splits on categories. XGBoost sends the listed ones right and an ensemble
// sends them left, so those splits change sides.
func (t *savedTree) setCategories(tree *predict.EnsembleTree) error {
	errMismatch := errors.New("its categories do not fit its splits")
	if len(t.CategoryFirst) != len(t.CategoryNodes) || len(t.CategoryCount) != len(t.CategoryNodes) {
		return errMismatch
	}
	sets := map[int][]int{}
	next := 0
	for i, id := range t.CategoryNodes {
		count := t.CategoryCount[i]
		if t.CategoryFirst[i] != next || count < 0 || count > len(t.Categories)-next {
			return errMismatch
		}
		sets[id] = t.Categories[next:][:count]
		next += count
	}
	for id, splitType := range t.SplitTypes {
		if splitType == 0 || tree.Left[id] == -1 {
			continue
		}
		set, ok := sets[id]
		if !ok || splitType != 1 || tree.Right[id] == -1 {
			return errMismatch
		}
		if tree.Categories == nil {
			tree.Categories = map[int][]int{}
		}
		tree.Categories[id] = set
		tree.Threshold[id] = 0
		tree.Left[id], tree.Right[id] = tree.Right[id], tree.Left[id]
		tree.MissingLeft[id] = !tree.MissingLeft[id]
	}
	return nil
}
