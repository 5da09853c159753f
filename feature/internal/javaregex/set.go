package javaregex

import (
	"cmp"
	"slices"
	"unicode"

	"github.com/stagecraft/stagecraft/feature/internal/unicode15"
)

// A set holds code points, as ascending intervals that do not touch.
type set []interval

type interval struct{ low, high rune }

// between returns the set of the intervals that consecutive bounds make.
func between(bounds ...rune) (s set) {
	for pair := range slices.Chunk(bounds, 2) {
		s = append(s, interval{pair[0], pair[1]})
	}
	return union(s)
}

func anyOf(characters string) (s set) {
	for _, r := range characters {
		s = append(s, interval{r, r})
	}
	return union(s)
}

// fromClasses returns the characters of some of Unicode's categories and properties.
func fromClasses(names ...string) set {
	sets := make([]set, len(names))
	for i, name := range names {
		sets[i] = fromTable(unicode15.Class(name))
	}
	return union(sets...)
}

func fromTable(table *unicode.RangeTable) (s set) {
	add := func(low, high, stride rune) {
		if stride == 1 {
			s = append(s, interval{low, high})
			return
		}
		for r := low; r <= high; r += stride {
			s = append(s, interval{r, r})
		}
	}
	for _, r := range table.R16 {
		add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
	}
	for _, r := range table.R32 {
		add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
	}
	return union(s)
}

// union also takes intervals that are out of order or overlap.
func union(sets ...set) set {
	all := slices.Concat(sets...)
	slices.SortFunc(all, func(a, b interval) int { return cmp.Compare(a.low, b.low) })
	merged := all[:0]
	for _, next := range all {
		if last := len(merged) - 1; last >= 0 && next.low <= merged[last].high+1 {
			merged[last].high = max(merged[last].high, next.high)
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}

func (s set) complement() (others set) {
	var next rune
	for _, taken := range s {
		if next < taken.low {
			others = append(others, interval{next, taken.low - 1})
		}
		next = taken.high + 1
	}
	if next <= unicode.MaxRune {
		others = append(others, interval{next, unicode.MaxRune})
	}
	return others
}

func (s set) intersect(other set) set { return union(s.complement(), other.complement()).complement() }

func (s set) has(r rune) bool {
	low, high := 0, len(s)
	for low < high {
		if middle := (low + high) / 2; s[middle].high < r {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low < len(s) && s[low].low <= r
}

// withCases adds each character whose upper case, or the lower case of that, is in s. It looks at
// the characters up to limit.
func (s set) withCases(limit rune) set {
	var added set
	cases := unicode15.Cases()
	for _, r := range cases.Cased() {
		if r > limit {
			break
		}
		if upper := cases.Upper(r); s.has(upper) || s.has(cases.Lower(upper)) {
			added = append(added, interval{r, r})
		}
	}
	return union(s, added)
}
