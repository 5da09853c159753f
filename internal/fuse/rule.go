// Package fuse runs several stages as one, with no column between them.
//
// A stage may describe its kernel by a [Rule]: what it does to an ordinary value. The rules of
// consecutive stages compose into a [Program], which computes their last results straight from
// their first inputs. A program knows nothing of errors, dropped rows or null results. At any value
// that is not ordinary it gives up, and the stages' own kernels run instead. So fusing changes no
// answer and no error.
package fuse

import (
	"math"
	"slices"

	"github.com/stagecraft/stagecraft/internal/index"
)

// Attach tells a pipeline.Binder that rule describes kernel. The rule counts only if the stage
// returns that very kernel, and not one that wraps it. Package pipeline sets this variable.
var Attach func(binder, kernel any, rule Rule)

// A Rule gives the values of a step's outputs from those of its inputs, or nil if it cannot.
type Rule func(inputs []Value) []Value

// A Value is what a column holds, in terms of the columns that no rule made.
type Value struct {
	form  form
	parts []part // one, unless it is a vector
	size  int    // of a vector
}

type form int

const (
	opaque    form = iota // nothing is known of it
	text                  // a column of strings
	number                // a column of numbers, or a part that is no one-hot vector
	vector                // slots whose values are known, but not whether they are stored
	assembled             // a vector in its smaller form
)

// A part is a number, or the one-hot vector of a number. These are applied in the order of the fields.
type part struct {
	root     int // the column that it comes from
	labels   *index.Texts
	unseen   float64 // the index of a null or an unseen label, or NaN
	fromText func(string) float64
	fill     float64 // replaces null and NaN; it is NaN if nothing does
	calls    []func(float64) float64
	affine   Affine
	isScaled bool
	oneHot   OneHot // zero for a number
	first    int32  // its first slot in an assembled vector

	// A program sets these.
	isPlain  bool   // it is a number that is only filled and scaled
	ownSlots uint32 // it encodes a label, and one whose number is below this has that slot
}

func (p *part) readsText() bool { return p.labels != nil || p.fromText != nil }

func rootPart(root int) []part {
	return []part{{root: root, fill: math.NaN(), affine: Affine{Scale: 1}}}
}

// Text is the value of a column of strings.
func Text(root int) Value { return Value{form: text, parts: rootPart(root)} }

// Number is the value of a column of integers or floats.
func Number(root int) Value { return Value{form: number, parts: rootPart(root)} }

// IsWritable reports whether a program can write a column of this value.
func (v Value) IsWritable() bool { return v.form == number || v.form == assembled }

// Each is the rule of a step whose output k comes from input k by rules[k]. It is nil if one of them is.
func Each(rules ...Rule) Rule {
	if slices.ContainsFunc(rules, func(rule Rule) bool { return rule == nil }) {
		return nil
	}
	return func(inputs []Value) (outputs []Value) {
		if len(inputs) != len(rules) {
			return nil
		}
		for k, rule := range rules {
			outputs = append(outputs, rule(inputs[k:k+1])...)
		}
		return outputs
	}
}

// mapping returns the rule that changes one value of the form from into a number.
func mapping(from form, change func(*part)) Rule {
	const maxCalls = 256 // bounds the work of composing a long chain
	return func(inputs []Value) []Value {
		if len(inputs) != 1 || inputs[0].form != from || len(inputs[0].parts[0].calls) == maxCalls {
			return nil
		}
		changed := inputs[0].parts[0]
		change(&changed)
		return []Value{{form: number, parts: []part{changed}}}
	}
}

// Widen is the rule of turning numbers into doubles.
func Widen() Rule { return mapping(number, func(*part) {}) }

// Fill is the rule of replacing null and NaN by surrogate.
func Fill(surrogate float64) Rule {
	return mapping(number, func(p *part) {
		// After any other rule, a program has given up on such a value already.
		if math.IsNaN(p.fill) && !p.readsText() && len(p.calls) == 0 {
			p.fill = surrogate
		}
	})
}

// Call is the rule of a function that gives null for null. It is not called for NaN, and it returns
// NaN for a value that only the kernel can deal with.
func Call(f func(float64) float64) Rule {
	return mapping(number, func(p *part) { p.calls = append(slices.Clip(p.calls), f) })
}

// CallOnText is [Call] for a function of a string.
func CallOnText(f func(string) float64) Rule { return mapping(text, func(p *part) { p.fromText = f }) }

// Lookup is the rule of replacing a label by its number. With keep, null and any other text get the next.
func Lookup(labels *index.Texts, keep bool) Rule {
	return mapping(text, func(p *part) {
		p.labels = labels
		p.unseen = math.NaN()
		if keep {
			p.unseen = float64(labels.Len())
		}
	})
}

// OneHot encodes the index of a category as a vector with a 1 in that slot.
type OneHot struct {
	Categories int
	Size       int  // a slot from here on is left out
	Keep       bool // an index out of range is one more category
}

// Slot returns the slot for an index, unless the index is invalid.
func (e *OneHot) Slot(index float64) (slot int, ok bool) {
	if index >= 0 && index < float64(e.Categories) {
		return int(index), true
	}
	return e.Categories, e.Keep
}

// Rule returns the rule of the encoding.
func (e OneHot) Rule() Rule {
	encode := mapping(number, func(p *part) { p.oneHot = e })
	return func(inputs []Value) []Value {
		outputs := encode(inputs)
		if outputs == nil || e.Size == 0 {
			return nil
		}
		return []Value{{form: vector, parts: outputs[0].parts, size: e.Size}}
	}
}

// An Affine shifts and scales one slot.
type Affine struct{ Shift, Scale float64 }

// Apply returns the result for x.
func (a Affine) Apply(x float64) float64 { return float64((x - a.Shift) * a.Scale) }

// Rescale is the rule of applying an [Affine] to each slot of a vector. Shift may be nil.
func Rescale(shift, scale []float64) Rule {
	return func(inputs []Value) []Value {
		if len(inputs) != 1 || inputs[0].form != assembled || inputs[0].size != len(scale) {
			return nil
		}
		parts := slices.Clone(inputs[0].parts)
		for i := range parts {
			if parts[i].oneHot.Size > 0 || parts[i].isScaled {
				return nil
			}
			parts[i].isScaled = true
			parts[i].affine.Scale = scale[i]
			if shift != nil {
				parts[i].affine.Shift = shift[i]
			}
		}
		return []Value{{form: vector, parts: parts, size: len(scale)}}
	}
}

// Assemble is the rule of joining numbers and vectors into one vector, in its smaller form.
func Assemble(inputs []Value) []Value {
	joined := Value{form: assembled}
	for _, input := range inputs {
		if input.form < number {
			return nil
		}
		for _, p := range input.parts {
			p.first = int32(joined.size)
			joined.parts = append(joined.parts, p)
			joined.size += max(p.oneHot.Size, 1)
		}
	}
	return []Value{joined}
}

// SmallerSparse reports whether a vector is smaller stored as sparse, by Spark 4.1's estimate. The
// form is part of the answer: VectorIndexer and Interaction pass over the zeros that are not stored.
func SmallerSparse(nonZeros, size int) bool { return 3*nonZeros+4 < 2*size }

// Expand writes the entries of a sparse vector to dense, which may begin where values does.
func Expand(dense []float64, indices []int32, values []float64) {
	stored := len(values)
	for slot := len(dense) - 1; slot >= 0; slot-- {
		if stored > 0 && int(indices[stored-1]) == slot {
			stored--
			dense[slot] = values[stored]
		} else {
			dense[slot] = 0
		}
	}
}
