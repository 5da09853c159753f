package names

import (
	"strconv"
	"strings"
	"unicode"
)

// ForTraining turns the names of a vector's slots into names that XGBoost and LightGBM accept and
// record unchanged. Each space, control character and any of "',:<>[\]{} becomes an underscore. A
// name that then repeats an earlier one, in any case, gets the first free suffix of _2, _3 and so on.
//
// Saved predictors record these names, so the rule must never change.
func ForTraining(slots []string) []string {
	safe := make([]string, len(slots))
	suffixes := make(map[string]int, len(slots)) // by each name taken, in lower case: the last suffix tried
	for i, slot := range slots {
		stem := strings.Map(safeRune, slot)
		key := strings.ToLower(stem)
		safe[i] = stem
		for suffixes[strings.ToLower(safe[i])] > 0 {
			suffixes[key]++
			safe[i] = stem + "_" + strconv.Itoa(suffixes[key])
		}
		suffixes[strings.ToLower(safe[i])] = 1
	}
	return safe
}

func safeRune(r rune) rune {
	if unicode.IsSpace(r) || unicode.IsControl(r) || strings.ContainsRune(`"',:<>[\]{}`, r) {
		return '_'
	}
	return r
}
