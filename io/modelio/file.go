// Package modelio saves and loads models and pipelines as one JSON file.
//
// The file holds each stage's key, params and learned state, and no code: loading looks the keys up
// in a registry, and refuses a function whose types or answers have changed. The same model
// always gives the same bytes. An unfitted pipeline has the same format and can be typed by hand:
//
//	{"stages": [
//	  {"kind": "demo.plus5", "params": {"inputCol": "id", "outputCol": "sum"}}]}
package modelio

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/stagecraft/stagecraft/internal/jsonx"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

const (
	formatVersion = 2
	maxListed     = 100_000 // stages, input columns, or examples of a stage
	maxFileBytes  = 1 << 30
	nestedKind    = "Pipeline" // of a stage whose one param, "stages", lists more
)

var errTooLarge = errors.New("the file is larger than 1 GiB, the limit for a model")

type file struct {
	Schema string            `json:"$schema,omitzero"` // for an editor
	Format int               `json:"format"`
	Inputs *list[savedField] `json:"inputs,omitzero"` // nil unless the model was fitted
	Stages list[savedStage]  `json:"stages"`
}

type savedField struct {
	Name       string          `json:"name"`
	Type       string          `json:"type"`
	Attributes jsontext.Value  `json:"attributes,omitzero"`
	Notation   *types.Notation `json:"notation,omitzero"`
	ExactCase  bool            `json:"exactCase,omitzero"`
	Format     int             `json:"format,omitzero"` // that it was first saved in, if not the file's
}

type savedStage struct {
	Kind         string                    `json:"kind"`
	UID          string                    `json:"uid,omitzero"`
	Format       int                       `json:"format,omitzero"` // that it was first saved in, if not the file's
	Params       map[string]jsontext.Value `json:"params"`
	Signature    string                    `json:"signature,omitzero"`
	InputTypes   []string                  `json:"inputTypes,omitzero"`
	OutputTypes  []string                  `json:"outputTypes,omitzero"`
	Examples     list[example]             `json:"examples,omitzero"`
	Fields       map[string][]string       `json:"fields,omitempty"`
	Fingerprints list[fingerprint]         `json:"fingerprints,omitzero"`
	State        jsontext.Value            `json:"state,omitzero"`
}

// A list is a slice that refuses to be decoded past maxListed, as an element costs far more memory than text.
type list[T any] []T

func (l *list[T]) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if d.PeekKind() != jsontext.KindBeginArray {
		return errors.ErrUnsupported // asks for the default decoding, and so its error
	}
	_, err := d.ReadToken()
	*l = list[T]{}
	for err == nil && d.PeekKind() != jsontext.KindEndArray {
		if len(*l) == maxListed {
			return fmt.Errorf("there are more than %d", maxListed)
		}
		*l = append(*l, *new(T))
		err = json.UnmarshalDecode(d, &(*l)[len(*l)-1])
	}
	if err == nil {
		_, err = d.ReadToken()
	}
	return err
}

// parse reads a file, with nested pipelines flattened.
func parse(r io.Reader) (*file, error) {
	var content bytes.Buffer
	if opened, ok := r.(fs.File); ok {
		info, err := opened.Stat()
		if err == nil && info.Size() > maxFileBytes {
			return nil, errTooLarge
		}
		if err == nil {
			content.Grow(int(info.Size()) + bytes.MinRead) // growing by steps would take twice the memory
		}
	}
	_, err := content.ReadFrom(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxFileBytes+1))
	data := content.Bytes()
	switch {
	case err != nil:
		return nil, err
	case len(data) > maxFileBytes:
		return nil, errTooLarge
	case len(bytes.TrimSpace(data)) == 0:
		return nil, errors.New("the file is empty")
	}
	var f file
	err = jsonx.Unmarshal(data, &f)
	if f.Format == 0 && f.isTypedByHand() {
		f.Format = formatVersion
	}
	if err != nil || f.Format < 1 || f.Format > formatVersion || f.Stages == nil {
		return nil, diagnose(data, err)
	}
	f.Stages, err = flatten(nil, f.Stages, 0)
	f.migrate()
	return &f, err
}

// isTypedByHand reports whether the file has nothing that saving adds, and so needs no format.
func (f *file) isTypedByHand() bool {
	return f.Inputs == nil && !slices.ContainsFunc(f.Stages, func(s savedStage) bool { return s.UID != "" || s.State != nil })
}

// diagnose says what is wrong with a file that is not one of ours. Decoding it gave err, or nil.
func diagnose(data []byte, err error) error {
	var head struct {
		Format int `json:"format"`
	}
	headErr := json.Unmarshal(data, &head)
	syntax, malformed := errors.AsType[*jsontext.SyntacticError](headErr)
	var body struct {
		Stages jsontext.Value `json:"stages"`
	}
	hasStages := headErr == nil && json.Unmarshal(data, &body) == nil && body.Stages != nil
	switch {
	case errors.Is(headErr, io.ErrUnexpectedEOF):
		return errors.New("the file ends too soon; it was cut short, or a bracket or quote is not closed")
	case malformed:
		line := 1 + bytes.Count(data[:min(int(syntax.ByteOffset), len(data))], []byte("\n"))
		return fmt.Errorf("line %d is not valid JSON: %w", line, syntax.Err)
	case head.Format > formatVersion:
		return fmt.Errorf("the file has format %d, and this program reads up to format %d; upgrade Stagecraft", head.Format, formatVersion)
	case (head.Format >= 1 || hasStages) && err != nil:
		return err
	case head.Format == 0 && hasStages && body.Stages.Kind() == jsontext.KindBeginArray:
		return errors.New(`the file was saved by a program, but has lost its "format"; put that line back`)
	}
	return errors.New(`not a model or a pipeline; want {"stages": [...]}`)
}

func flatten(flat, stages []savedStage, depth int) ([]savedStage, error) {
	if depth > types.MaxDepth {
		return nil, fmt.Errorf("pipelines are nested more than %d deep", types.MaxDepth)
	}
	for _, stage := range stages {
		if stage.Kind == "" {
			return nil, fmt.Errorf(`stage %d has no "kind"`, len(flat)+1)
		}
		if len(flat) == maxListed {
			return nil, fmt.Errorf("there are more than %d stages", maxListed)
		}
		if stage.Kind != nestedKind {
			flat = append(flat, stage)
			continue
		}
		if len(stage.Params) != 1 || stage.Params["stages"] == nil {
			return nil, fmt.Errorf(`stage %d (%s) must have one param, "stages"`, len(flat)+1, nestedKind)
		}
		var inner list[savedStage]
		err := jsonx.Unmarshal(stage.Params["stages"], &inner)
		if err != nil {
			return nil, fmt.Errorf("stage %d (%s): %w", len(flat)+1, nestedKind, err)
		}
		flat, err = flatten(flat, inner, depth+1)
		if err != nil {
			return nil, err
		}
	}
	return flat, nil
}

func typeNames(fields []types.Field) []string {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Type.String()
	}
	return names
}

// typesOf returns the types of the columns that a stage and its parts read and write.
func typesOf(w pipeline.Wiring) (inputs, outputs []string) {
	inputs, outputs = []string{}, []string{}
	for _, part := range w.Parts {
		partInputs, partOutputs := typesOf(part)
		inputs = append(inputs, partInputs...)
		outputs = append(outputs, partOutputs...)
	}
	return append(inputs, typeNames(w.Inputs)...), append(outputs, typeNames(w.Outputs)...)
}
