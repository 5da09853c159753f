package lightgbmio

import (
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/stagecraft/stagecraft/internal/display"
	"github.com/stagecraft/stagecraft/io/internal/booster"
	"github.com/stagecraft/stagecraft/predict"
)

// A file is the part of LightGBM's text that prediction needs.
type file struct {
	header      *section
	trees       []predict.EnsembleTree
	categorical string // the numbers of the features that training took as categories, with commas
	pandas      string // JSON: the categories of each column that had pandas' type category
}

var errCut = errors.New("the file is cut short or damaged")

// parse reads the text, which is a header, the trees, the training's parameters and, from Python, a last line.
func parse(text string) (*file, error) {
	text = strings.ReplaceAll(strings.TrimSpace(text), "\r\n", "\n")
	if !strings.HasPrefix(text, "tree\n") {
		return nil, errors.New(`this is not the text that LightGBM's save_model writes, which starts with the line "tree"`)
	}
	model, rest, _ := strings.Cut(text, "\nend of trees")
	parameters, last, isWhole := strings.Cut(rest, "\nend of parameters")
	if !isWhole {
		return nil, fmt.Errorf(`%w: it lacks the line "end of trees" or "end of parameters"`, errCut)
	}

	f := new(file)
	_, f.categorical, _ = strings.Cut(parameters, "\n[categorical_feature:")
	f.categorical, _, _ = strings.Cut(f.categorical, "]")
	last = strings.TrimSpace(last)
	if last != "" {
		pandas, ok := strings.CutPrefix(last, "pandas_categorical:")
		if !ok || pandas == "" {
			return nil, fmt.Errorf("%w: it ends with %q", errCut, display.Fit(last, 40))
		}
		f.pandas = pandas
	}

	for part := range strings.SplitSeq(model, "\nTree=") {
		if f.header == nil {
			f.header = newSection(part)
			continue
		}
		tree, err := readTree(newSection(part))
		if err != nil {
			return nil, fmt.Errorf("tree %d: %w", len(f.trees), err)
		}
		f.trees = append(f.trees, tree)
	}
	return f, nil
}

// codings returns the categories that pandas numbered for training. The file lists them in the order of
// their columns but does not name those, so they are matched with the categorical features.
func (f *file) codings() (codings []predict.Coding, err error) {
	if f.pandas == "" {
		return nil, nil
	}
	var columns [][]any
	if json.Unmarshal([]byte(f.pandas), &columns) != nil {
		return nil, fmt.Errorf("%w: pandas_categorical is not a JSON list of lists", errCut)
	}
	if len(columns) == 0 {
		return nil, nil
	}
	var features []int
	for word := range strings.FieldsSeq(strings.ReplaceAll(f.categorical, ",", " ")) {
		feature, err := strconv.Atoi(word)
		if err != nil {
			return nil, fmt.Errorf("categorical_feature has %q; want a number", display.Fit(word, 40))
		}
		features = append(features, feature)
	}
	if len(features) != len(columns) {
		return nil, booster.Unsupported("%d columns had pandas' type category and %d features are categorical, so the file does not "+
			"say which column has which categories; make them the same columns, and none of them ordered", len(columns), len(features))
	}
	slices.Sort(features)
	for i, categories := range columns {
		coding := predict.Coding{Feature: features[i]}
		for _, category := range categories {
			switch category := category.(type) {
			case string:
				coding.Labels = append(coding.Labels, category)
			case float64:
				coding.Values = append(coding.Values, category)
			case bool:
				coding.Values = append(coding.Values, map[bool]float64{false: 0, true: 1}[category])
			default:
				return nil, booster.Unsupported("feature %d has a category that is not text, a number or a boolean", features[i])
			}
		}
		codings = append(codings, coding)
	}
	return codings, nil
}

// A section is lines of key=value. It keeps the first error of its methods, which then return nothing.
type section struct {
	values map[string]string
	err    error
}

func newSection(text string) *section {
	s := &section{values: map[string]string{}}
	for line := range strings.Lines(text) {
		key, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		s.values[strings.TrimSpace(key)] = strings.Trim(value, " \t")
	}
	return s
}

// words returns the list under key, which must have count entries.
func (s *section) words(key string, count int) []string {
	words := strings.FieldsFunc(s.values[key], func(r rune) bool { return r == ' ' })
	if s.err == nil && len(words) != count {
		s.err = fmt.Errorf("%s has %d values, want %d", key, len(words), count)
	}
	if s.err != nil {
		return nil
	}
	return words
}

func numbers[T any](s *section, key string, count int, read func(string) (T, error)) []T {
	words := s.words(key, count)
	values := make([]T, len(words))
	for i, word := range words {
		value, err := read(word)
		if err != nil {
			s.err = fmt.Errorf("%s has %q, which is not a number that it can hold", key, display.Fit(word, 40))
			return nil
		}
		values[i] = value
	}
	return values
}

func (s *section) floats(key string, count int) []float64 {
	return numbers(s, key, count, func(word string) (float64, error) { return strconv.ParseFloat(word, 64) })
}

// integers reads numbers of 32 bits, so that their sums cannot overflow.
func (s *section) integers(key string, count int) []int {
	return numbers(s, key, count, func(word string) (int, error) {
		value, err := strconv.ParseInt(word, 10, 32)
		return int(value), err
	})
}

func (s *section) integer(key string) int {
	values := s.integers(key, 1)
	if len(values) == 0 {
		return 0
	}
	return values[0]
}
