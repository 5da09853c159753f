// Package yamlfile turns a pipeline that is written in YAML into the JSON that modelio reads.
//
// YAML leaves the type of a plain value open. Here the param's declaration settles it, so NO and
// 007 are text wherever text is wanted.
package yamlfile

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/stagecraft/stagecraft/registry"
)

const (
	// MaxBytes is the size of the largest file.
	MaxBytes = 8 << 20
	// maxWork bounds what aliases may multiply a file to: its bytes of text, and so many for each value.
	maxWork, workOfValue = 16 * MaxBytes, 32
	maxDepth             = 200
	nestedKind           = "Pipeline"
)

// A File is a pipeline as JSON, and where its stages stood.
type File struct {
	JSON   []byte
	stages []place // with nested pipelines flattened
}

// A place has the line of a stage, and the first of each name and value among its params.
type place struct {
	line  int
	lines map[string]int
}

var quoted = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// Line returns the line that a message about the stage at position, from 1, concerns: that of the
// first param or value which the message quotes, or else the stage's own. It is 0 if there is no
// such stage, as where a kind stands for several.
func (f *File) Line(position int, message string) int {
	if position > len(f.stages) {
		return 0
	}
	stage := f.stages[position-1]
	for _, literal := range quoted.FindAllString(message, -1) {
		if text, err := strconv.Unquote(literal); err == nil && stage.lines[text] > 0 {
			return stage.lines[text]
		}
	}
	return stage.line
}

// Convert reads a file whose kinds are keys of r.
func Convert(text []byte, r *registry.Registry) (*File, error) {
	if len(text) > MaxBytes {
		return nil, fmt.Errorf("the file is larger than %d MiB, the limit for YAML; write it as JSON", MaxBytes>>20)
	}
	root, err := parse(text)
	if err != nil {
		return nil, err
	}
	c := &converter{registry: r, json: []byte(`{"stages":[`)}
	top, err := c.members(root, `a pipeline, which begins with "stages:"`, "stages", "format", "$schema")
	if err != nil {
		return nil, err
	}
	if top["stages"] == nil {
		return nil, errorAt(root, `there is no "stages:"`)
	}
	if err := c.stages(top["stages"]); err != nil {
		return nil, err
	}
	c.json = append(c.json, ']')
	if format := top["format"]; format != nil {
		c.json = append(c.json, `,"format":`...)
		err = c.value(format, reflect.TypeFor[int]())
	}
	return &File{append(c.json, '}'), c.places}, err
}

// parse returns the content of the file's one document.
func parse(text []byte) (*yaml.Node, error) {
	loader, err := yaml.NewLoader(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	var root *yaml.Node
	for {
		var document yaml.Node
		err := loader.Load(&document)
		switch {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, errors.New("the file is empty")
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, reword(err, text)
		case len(document.Content) == 0 || isEmpty(document.Content[0]):
		case root != nil:
			return nil, errorAt(document.Content[0], "a second document begins; a file has one pipeline")
		default:
			root = document.Content[0]
		}
	}
}

func reword(err error, text []byte) error {
	syntax, ok := errors.AsType[*yaml.LoadError](err)
	switch {
	case !ok:
		return err
	case syntax.Stage == yaml.ReaderStage:
		line := 1 + bytes.Count(text[:min(syntax.Mark.Index, len(text))], []byte("\n"))
		return fmt.Errorf("line %d: %s; save the file as plain text in UTF-8", line, syntax.Message)
	}
	problem := syntax.Message
	if start := syntax.ContextMark.Line; start > 0 && start != syntax.Mark.Line {
		problem += fmt.Sprintf(", %s from line %d", syntax.ContextMsg, start)
	}
	return fmt.Errorf("line %d is not valid YAML: %s; %s", syntax.Mark.Line, problem, advice(text, syntax.Mark.Line))
}

// advice names the likely cause of a syntax error, which shows on its line or the one before.
func advice(text []byte, line int) string {
	lines := strings.SplitN(string(text), "\n", line+1)
	near := strings.Join(lines[min(max(line-2, 0), len(lines)):min(line, len(lines))], "\n")
	switch {
	case strings.Contains(near, "```"):
		return "delete the lines of ``` above and below the pipeline"
	case strings.Contains(near, "\u00a0"):
		return "replace the no-break space here or just above with a plain one"
	case strings.Contains(near, "\t"):
		return "indent with spaces, not tabs"
	}
	return `check the indentation, and quote text that has ": " or begins with a sign, as in "{}_out"`
}

func errorAt(n *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("line %d: %w", n.Line, fmt.Errorf(format, args...))
}

// A converter appends the JSON of a file's stages.
type converter struct {
	registry    *registry.Registry
	json        []byte
	places      []place
	work, depth int
}

// enter returns the node that n stands for. Unless it fails, the caller must call leave.
func (c *converter) enter(n *yaml.Node) (*yaml.Node, error) {
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	c.work += workOfValue + len(n.Value)
	c.depth++
	switch {
	case c.work > maxWork:
		return nil, errorAt(n, "aliases repeat too much of the file")
	case c.depth > maxDepth:
		return nil, errorAt(n, "values are nested more than %d deep, or contain themselves", maxDepth)
	case n.Style&yaml.TaggedStyle != 0 && n.ShortTag() != "!!str":
		return nil, errorAt(n, "the tag %q has no meaning here; put text that begins with ! in quotes", n.Tag)
	}
	return n, nil
}

func (c *converter) leave() { c.depth-- }

// members returns the values of a mapping that may only have the given keys.
func (c *converter) members(n *yaml.Node, want string, keys ...string) (map[string]*yaml.Node, error) {
	pairs, err := c.pairs(n, want)
	if err != nil {
		return nil, err
	}
	values := map[string]*yaml.Node{}
	for _, p := range pairs {
		if !slices.Contains(keys, p.key.Value) {
			return nil, errorAt(p.key, "%.100q does not belong here; want %s", p.key.Value, want)
		}
		values[p.key.Value] = p.value
	}
	return values, nil
}

func (c *converter) stages(n *yaml.Node) error {
	n, err := c.enter(n)
	if err != nil {
		return err
	}
	defer c.leave()
	if n.Kind != yaml.SequenceNode {
		return errorAt(n, `want a list of stages, each of which begins with "- kind:"`)
	}
	for _, stage := range n.Content {
		if err := c.stage(stage); err != nil {
			return err
		}
	}
	return nil
}

func (c *converter) stage(n *yaml.Node) error {
	members, err := c.members(n, `a stage, which has "kind:" and "params:", with its params indented under that`, "kind", "params")
	if err != nil {
		return err
	}
	if members["kind"] == nil {
		return errorAt(n, `the stage has no "kind:"`)
	}
	kind, err := c.text(members["kind"], "a kind")
	if err != nil {
		return err
	}
	given := members["params"]
	if given == nil || isEmpty(given) {
		given = &yaml.Node{Kind: yaml.MappingNode, Line: n.Line}
	}
	if kind.Value == nestedKind {
		return c.nested(given)
	}
	prototype, err := c.registry.New(kind.Value)
	if err != nil {
		return errorAt(kind, "%w", err)
	}
	declared := map[string]reflect.Type{}
	for _, decl := range prototype.Params().Decls() {
		declared[decl.Info().Name] = decl.Info().GoType
	}
	if len(c.places) > 0 {
		c.json = append(c.json, ',')
	}
	c.places = append(c.places, place{n.Line, map[string]int{}})
	c.json = append(appendText(append(c.json, `{"kind":`...), kind.Value), `,"params":`...)
	err = c.object(given, "params, as name: value", func(name string) reflect.Type { return declared[name] })
	c.json = append(c.json, '}')
	return err
}

func (c *converter) nested(params *yaml.Node) error {
	members, err := c.members(params, `the one param of a Pipeline, "stages:"`, "stages")
	if err != nil {
		return err
	}
	if members["stages"] == nil {
		return errorAt(params, `a Pipeline needs the param "stages:"`)
	}
	return c.stages(members["stages"])
}

// note remembers where a name or a value of the current stage first stands.
func (c *converter) note(n *yaml.Node) {
	if len(c.places) == 0 {
		return
	}
	if lines := c.places[len(c.places)-1].lines; lines[n.Value] == 0 {
		lines[n.Value] = n.Line
	}
}

func appendText(dst []byte, text string) []byte {
	dst, _ = jsontext.AppendQuote(dst, text) // YAML is valid Unicode
	return dst
}
