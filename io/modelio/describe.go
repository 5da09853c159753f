package modelio

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/stagecraft/stagecraft/internal/display"
)

// Describe returns a model file's stages, params and needed columns as text for people, and whether
// it is the result of a fit. It consults no registry, so it works on a file that cannot be loaded.
func Describe(r io.Reader) (text string, fitted bool, err error) {
	const valueWidth = 100
	f, err := parse(r)
	if err != nil {
		return "", false, err
	}
	var out strings.Builder
	if f.Inputs != nil {
		inputs, err := f.restoreInputs()
		if err != nil {
			return "", false, err
		}
		fmt.Fprintln(&out, "Needs columns")
		for _, field := range inputs.Fields() {
			fmt.Fprintf(&out, "  %s\n", field)
		}
	}
	fmt.Fprintln(&out, "Stages")
	for i, stage := range f.Stages {
		title := stage.Kind
		if stage.Signature != "" {
			title += ": " + stage.Signature
		}
		if stage.State != nil {
			title += " (fitted)"
		}
		fmt.Fprintf(&out, "  %d. %s\n", i+1, display.Escape(title))
		for _, name := range slices.Sorted(maps.Keys(stage.Params)) {
			value := stage.Params[name]
			_ = value.Compact() // it was parsed, so it is valid
			fmt.Fprintf(&out, "       %s = %s\n", display.Escape(name), display.Fit(string(value), valueWidth))
		}
	}
	return out.String(), f.Inputs != nil, nil
}
