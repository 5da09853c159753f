package javaregex

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/stagecraft/stagecraft/internal/check"
)

// The digest is of the classes of the release that saved model format 1, built with Go 1.26, whose
// Unicode is 15. It must never change. A script that a later Unicode adds must stay unknown.
func TestClassesStayAtUnicode15(t *testing.T) {
	names := slices.Concat(
		slices.Collect(maps.Keys(unicode.Categories)), slices.Collect(maps.Keys(unicode.Scripts)),
		slices.Collect(maps.Keys(asciiClasses)), slices.Collect(maps.Keys(javaMethods)),
		strings.Fields("LD javaSpaceChar javaWhitespace Word Ideographic Assigned Join_Control Titlecase"))
	slices.Sort(names)
	digest := sha256.New()
	for _, name := range names {
		for _, f := range []flags{0, ignoreCase} {
			if class, known := property("Is"+name, f); known {
				fmt.Fprintln(digest, name, []interval(class))
			}
		}
	}
	check.Equal(t, fmt.Sprintf("%x", digest.Sum(nil)[:8]), "3ef23b72b5bd9f4c")
}
