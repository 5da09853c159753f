package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/stagecraft/stagecraft/internal/names"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/types"
)

// placeholder stands for an input's name in the name of an output.
const placeholder = "{}"

// EachColumn binds a stage that maps one column, to each column of its param inputCols. It calls
// bind for each in turn, with params that have inputCol and outputCol in their place. With inputCol
// set, it just calls bind. The stage declares all four params as optional.
//
// The outputs are shared out evenly among the inputs; where each gets several, bind sees them as
// outputCols. Outputs that contain {} serve every input, with its name put there. The inputs may
// then be patterns, in which * stands for any text and ? for one character. A fit replaces them by
// the names that they match.
//
// For an estimator, bind declares the columns of the fit, and its kernel is ignored.
func (b *Binder) EachColumn(bind BindFunc) (Kernel, error) {
	_, single := params.InputCol.Lookup(b.params)
	_, several := params.InputCols.Lookup(b.params)
	switch {
	case single && several:
		return nil, fmt.Errorf("%w: both inputCol and inputCols are set; set one", params.ErrInvalid)
	case single:
		return bind(b)
	case !several:
		return nil, fmt.Errorf(`%w "inputCol": not set, but required (input column name)`, params.ErrInvalid)
	}
	inputs, outputs, err := b.settleColumns()
	if err != nil {
		return nil, err
	}
	whole := b.params
	defer func() { b.params = whole }()
	shared := whole.Without(params.InputCols, params.OutputCols, params.OutputCol)
	each := len(outputs) / len(inputs)
	for i, own := range slices.Collect(slices.Chunk(outputs, each)) {
		for _, name := range own {
			if slices.Contains(inputs[i+1:], name) && name != inputs[i] {
				return nil, fmt.Errorf("output column %q would replace another of the stage's inputs", name)
			}
		}
		output := params.OutputCols.To(own)
		if each == 1 {
			output = params.OutputCol.To(own[0])
		}
		b.params = shared.With(params.InputCol.To(inputs[i]), output)
		if b.isFit {
			_, err = bind(b)
		} else {
			err = b.bindPart(b.step.stage.WithParams(b.params), bind)
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// settleColumns returns the names of the stage's inputs and of all its outputs.
func (b *Binder) settleColumns() (inputs, outputs []string, err error) {
	inputs = params.InputCols.Get(b.params)
	outputs, several := params.OutputCols.Lookup(b.params)
	if !several {
		outputs = []string{params.OutputCol.Get(b.params)}
	}
	isFixed := func(name string) bool { return !strings.Contains(name, placeholder) }
	if slices.ContainsFunc(outputs, isFixed) {
		return inputs, outputs, b.checkFixedNames(inputs, outputs)
	}
	inputs, err = b.matchAll(inputs)
	if err != nil {
		return nil, nil, err
	}
	templates := outputs
	outputs = nil
	for _, input := range inputs {
		if strings.Contains(input, placeholder) {
			return nil, nil, fmt.Errorf("column %q has {} in its name; list the outputs in full", input)
		}
		for _, template := range templates {
			outputs = append(outputs, strings.ReplaceAll(template, placeholder, input))
		}
	}
	settled := b.params.Without(params.OutputCol).With(params.InputCols.To(inputs), params.OutputCols.To(outputs))
	b.step.settled = new(settled.WithUID(b.params.UID()))
	return inputs, outputs, nil
}

func (b *Binder) checkFixedNames(inputs, outputs []string) error {
	if len(outputs)%len(inputs) != 0 {
		return fmt.Errorf(`%w: inputCols has %d names, but there are %d outputs; set outputCols to as many, or to one such as "{}_out"`,
			params.ErrInvalid, len(inputs), len(outputs))
	}
	for _, input := range inputs {
		if _, wasFitted := b.graph.asFitted(input); isPattern(input) && !b.Has(input) && !wasFitted {
			return fmt.Errorf(`%w: the pattern %q needs {} in every output name, as in "{}_out"`, params.ErrInvalid, input)
		}
	}
	return nil
}

func isPattern(name string) bool { return strings.ContainsAny(name, "*?") }

// matchAll returns inputs with each pattern replaced by the columns that it matches, in their order.
// A column with that very name wins over a pattern, and none is listed twice.
func (b *Binder) matchAll(inputs []string) ([]string, error) {
	g := b.graph
	var matched names.Index
	add := func(name string) {
		if _, taken := matched.Exact(name); !taken {
			matched.Add(name)
		}
	}
	for _, input := range inputs {
		found, err := b.match(input)
		if err != nil {
			return nil, err
		}
		// With no table at all, the stage is only being asked what it wants.
		if len(found) == 0 && g.input.Len() == 0 {
			found = []string{input}
		}
		if len(found) == 0 {
			return nil, g.errNoMatch(input)
		}
		for _, name := range found {
			add(name)
		}
	}
	return matched.Names(), nil
}

// match returns the columns that input matches if it is a pattern, or else input itself.
func (b *Binder) match(input string) (found []string, err error) {
	g := b.graph
	if !isPattern(input) || b.Has(input) || slices.Contains(g.offered, input) {
		return []string{input}, nil
	}
	if g.input.Len() == 0 && g.offered == nil {
		return nil, nil
	}
	pattern, err := compilePattern(input)
	if err != nil {
		return nil, err
	}
	for _, name := range g.offered {
		if pattern.MatchString(name) {
			found = append(found, name)
		}
	}
	for position, name := range g.scope.Names() {
		if pattern.MatchString(name) && !g.slots[g.visible[position]].hidden {
			found = append(found, name)
		}
	}
	return found, nil
}

func (g *graph) errNoMatch(pattern string) error {
	return fmt.Errorf("%w matches the pattern %q; the columns are %s", types.ErrNoColumn, pattern, names.List(g.scope.Names()))
}

// Drop removes the columns that have these names or match these patterns: later stages and the
// result do not see them. It does not make the stage depend on them, so a name that matches
// nothing is an error only for [Pipeline.Fit].
func (b *Binder) Drop(columns ...string) {
	g := b.graph
	dropped := map[string]bool{}
	for _, column := range columns {
		found, err := b.match(column)
		b.fail(err)
		if len(found) == 0 {
			g.undropped = cmp.Or(g.undropped, error(b.step.fail(g.errNoMatch(column))))
		}
		for _, name := range found {
			position, err := g.scope.Resolve(name, types.ErrNoColumn)
			if err == nil {
				name = g.scope.Names()[position]
			} else {
				g.undropped = cmp.Or(g.undropped, error(b.step.fail(err)))
			}
			dropped[name] = true
		}
	}
	g.offered = slices.DeleteFunc(g.offered, func(name string) bool { return dropped[name] })
	scope, visible := g.scope, g.visible
	g.scope, g.visible = names.NewIndex(len(visible)), nil
	for position, name := range scope.Names() {
		if !dropped[name] {
			g.scope.Add(name)
			g.visible = append(g.visible, visible[position])
		}
	}
}

func compilePattern(pattern string) (*regexp.Regexp, error) {
	expression := strings.NewReplacer(`\*`, `.*`, `\?`, `.`).Replace(regexp.QuoteMeta(pattern))
	compiled, err := regexp.Compile(`(?s)^` + expression + `$`)
	if err != nil {
		return nil, errors.New("a pattern of column names is too long")
	}
	return compiled, nil
}
