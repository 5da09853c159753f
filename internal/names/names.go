// Package names resolves the names that users type, and words the error when one is wrong.
package names

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
)

const (
	maxListed   = 20  // names shown by List
	maxCompared = 256 // bytes; longer names get no suggestion, as comparing them is quadratic
)

// An Index finds names by position. The zero value is empty.
type Index struct {
	names  []string
	exact  map[string]int
	folded map[string][]int // by their lower case, the names that differ from it
}

// NewIndex returns an empty index with room for so many names.
func NewIndex(room int) Index {
	return Index{names: make([]string, 0, room), exact: make(map[string]int, room)}
}

// Add appends a name, which must be new.
func (x *Index) Add(name string) {
	if x.exact == nil {
		x.exact = map[string]int{}
	}
	position := len(x.names)
	x.names = append(x.names, name)
	x.exact[name] = position
	if key := strings.ToLower(name); key != name {
		if x.folded == nil {
			x.folded = map[string][]int{}
		}
		x.folded[key] = append(x.folded[key], position)
	}
}

// Names returns the names in order. The caller must not change them.
func (x *Index) Names() []string { return x.names }

// Exact returns the position of name.
func (x *Index) Exact(name string) (int, bool) {
	position, ok := x.exact[name]
	return position, ok
}

// Matches returns the position of name, or else those of the names that differ from it only in case.
func (x *Index) Matches(name string) []int {
	if position, ok := x.exact[name]; ok {
		return []int{position}
	}
	key := strings.ToLower(name)
	if position, ok := x.exact[key]; ok {
		return slices.Sorted(slices.Values(append([]int{position}, x.folded[key]...)))
	}
	return x.folded[key]
}

// Resolve returns the position of the one match for name. Otherwise its error wraps unknown.
func (x *Index) Resolve(name string, unknown error) (int, error) {
	matches := x.Matches(name)
	switch len(matches) {
	case 1:
		return matches[0], nil
	case 0:
		return 0, &unknownName{unknown, name, x.names}
	}
	return 0, fmt.Errorf("%w %q; it could be %q or %q, so give the exact case",
		unknown, name, x.names[matches[0]], x.names[matches[1]])
}

// An unknownName looks for a suggestion only if it is read, as that compares it with every name.
type unknownName struct {
	kind       error
	name       string
	candidates []string
}

func (e *unknownName) Error() string {
	return fmt.Sprintf("%v %q; %s", e.kind, e.name, Suggest(e.name, e.candidates))
}

func (e *unknownName) Unwrap() error { return e.kind }

// Unknown returns the name that matched nothing, if that is what err reports.
func Unknown(err error) (name string, ok bool) {
	unknown, ok := errors.AsType[*unknownName](err)
	if !ok {
		return "", false
	}
	return unknown.name, true
}

// Suggest names the candidate that name is a likely typo of, or else lists the candidates.
func Suggest(name string, candidates []string) string {
	if nearest, ok := Nearest(name, candidates); ok {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	if len(candidates) == 0 {
		return "there are none"
	}
	return "the choices are " + List(candidates)
}

// Nearest returns the candidate that name is a likely typo of.
func Nearest(name string, candidates []string) (nearest string, ok bool) {
	best := max(2, len(name)/3+2)
	for _, candidate := range candidates {
		if len(name) > maxCompared || len(candidate) > maxCompared {
			continue
		}
		distance := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate))
		if distance < best && distance < len(name) {
			nearest, best, ok = candidate, distance, true
		}
	}
	return nearest, ok
}

// List quotes and joins names, and cuts a long list short.
func List(names []string) string {
	var quoted []string
	for _, name := range names[:min(len(names), maxListed)] {
		quoted = append(quoted, strconv.Quote(name))
	}
	if len(names) > maxListed {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), len(names)-maxListed)
	}
	return strings.Join(quoted, ", ")
}
