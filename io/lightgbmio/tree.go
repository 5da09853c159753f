package lightgbmio

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/stagecraft/stagecraft/predict"
)

// The bits of a split's decision_type. With neither of the last two, NaN is read as 0.
const (
	isCategorical = 1 << iota
	defaultsLeft
	zeroIsMissing
	nanIsMissing
)

// nearZero is how far from 0 a value may be for LightGBM to read it as 0.
const nearZero = float64(float32(1e-35))

// readTree translates a tree. Its splits keep their numbers, and its leaves follow them.
func readTree(s *section) (tree predict.EnsembleTree, err error) {
	leaves := s.integer("num_leaves")
	splits := leaves - 1
	values := s.floats("leaf_value", leaves)
	left := s.integers("left_child", splits)
	right := s.integers("right_child", splits)
	features := s.integers("split_feature", splits)
	thresholds := s.floats("threshold", splits)
	decisions := s.integers("decision_type", splits)
	if s.err != nil {
		return tree, s.err
	}

	count := splits + leaves
	tree = predict.EnsembleTree{
		Left:        slices.Repeat([]int{-1}, count),
		Right:       slices.Repeat([]int{-1}, count),
		Feature:     append(features, make([]int, leaves)...),
		Threshold:   make([]float64, count),
		Value:       append(make([]float64, splits), values...),
		MissingLeft: make([]bool, count),
	}
	node := func(child int) int {
		if child < 0 {
			return splits + ^child
		}
		return child
	}
	for id, decision := range decisions {
		if max(left[id], right[id]) >= splits || decision < 0 || decision >= nanIsMissing|zeroIsMissing {
			return tree, fmt.Errorf("split %d has a child or a decision type that is out of range", id)
		}
		tree.Left[id] = node(left[id])
		tree.Right[id] = node(right[id])
		if decision&isCategorical == 0 {
			setThreshold(&tree, id, thresholds[id], decision)
		}
	}
	tree.Categories, err = readCategories(s, decisions, thresholds)
	if err != nil {
		return tree, err
	}
	if s.values["is_linear"] == "1" {
		tree.Lines, err = readLines(s, splits, leaves)
	}
	return tree, err
}

func setThreshold(tree *predict.EnsembleTree, id int, threshold float64, decision int) {
	// Every value near zero goes where 0 does.
	switch {
	case threshold >= 0 && threshold < nearZero:
		tree.Threshold[id] = nearZero
	case threshold < 0 && threshold >= -nearZero:
		tree.Threshold[id] = math.Nextafter(-nearZero, -1)
	default:
		tree.Threshold[id] = threshold
	}

	tree.MissingLeft[id] = decision&defaultsLeft != 0
	if decision&(zeroIsMissing|nanIsMissing) == 0 {
		tree.MissingLeft[id] = 0 <= threshold
	}
	if decision&zeroIsMissing != 0 {
		if tree.NearZeroIsMissing == nil {
			tree.NearZeroIsMissing = make([]bool, len(tree.Left))
		}
		tree.NearZeroIsMissing[id] = true
	}
}

// readCategories returns the categories that go left at each categorical split. The threshold of such a
// split is the number of its set, which is a run of 32-bit words with a bit for each category.
func readCategories(s *section, decisions []int, thresholds []float64) (map[int][]int, error) {
	errMismatch := errors.New("its categories do not fit its splits")
	count := s.integer("num_cat")
	var bounds []int
	var words []uint64
	if count > 0 {
		bounds = s.integers("cat_boundaries", count+1)
	}
	if len(bounds) > 0 {
		words = numbers(s, "cat_threshold", bounds[count], func(word string) (uint64, error) { return strconv.ParseUint(word, 10, 32) })
	}
	if s.err != nil {
		return nil, s.err
	}
	if len(bounds) > 0 && (bounds[0] != 0 || !slices.IsSorted(bounds)) {
		return nil, errMismatch
	}

	sets := map[int][]int{}
	for id, decision := range decisions {
		if decision&isCategorical == 0 {
			continue
		}
		set := len(sets) // LightGBM numbers the sets in the order of their splits
		if thresholds[id] != float64(set) || set >= count {
			return nil, errMismatch
		}
		categories := []int{}
		for i, word := range words[bounds[set]:bounds[set+1]] {
			for bit := range 32 {
				if word>>bit&1 == 1 {
					categories = append(categories, 32*i+bit)
				}
			}
		}
		sets[id] = categories
	}
	return sets, nil
}

// readLines returns the linear function of each leaf, by node.
func readLines(s *section, splits, leaves int) (map[int]predict.Line, error) {
	intercepts := s.floats("leaf_const", leaves)
	counts := s.integers("num_features", leaves)
	total := 0
	for _, count := range counts {
		if count < 0 {
			return nil, errors.New("num_features has a negative value")
		}
		total += count
	}
	features := s.integers("leaf_features", total)
	coefficients := s.floats("leaf_coeff", total)
	if s.err != nil {
		return nil, s.err
	}
	lines := map[int]predict.Line{}
	for leaf, count := range counts {
		lines[splits+leaf] = predict.Line{Intercept: intercepts[leaf], Features: features[:count], Coefficients: coefficients[:count]}
		features = features[count:]
		coefficients = coefficients[count:]
	}
	return lines, nil
}
