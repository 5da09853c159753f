package names

import (
	"fmt"
	"strings"
)

const carriedPrefix = "\xffcopy" // it is not UTF-8, so no column of a file starts so

// Carried returns the name of extra column k, which a writer sends through a model beside the input's own.
func Carried(k int) string { return fmt.Sprint(carriedPrefix, k) }

// IsCarried reports whether [Carried] gave the name.
func IsCarried(name string) bool { return strings.HasPrefix(name, carriedPrefix) }
