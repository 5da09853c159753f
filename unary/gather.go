package unary

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"slices"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/jsonx"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// A gatherer is the accumulator of one state.
type gatherer[S any] interface {
	add(inputs []*colbuf.Column) error
	merge(later gatherer[S])
	finish() (S, error)
	heldBytes() int // of the rows that it keeps
	marshal() ([]byte, error)
	unmarshal([]byte) error
}

// rows reads the Ls of a fit from the first columns of a chunk. Each gatherer has its own.
type rows[L any] struct {
	codec     *colbuf.Codec[L]
	t         types.DataType
	zipper    *zipper // nil unless each column is a field of L
	columns   int
	view      *colbuf.Column
	mayMisfit bool // reading an L can fail, as it parses text or holds lists
}

func newRows[L any](columns int, areFields bool) (*rows[L], error) {
	codec, err := colbuf.NewCodec[L](types.Of[L]())
	if err != nil {
		return nil, err
	}
	r := &rows[L]{codec: codec, t: types.Of[L](), columns: columns}
	isNested := func(field types.Field) bool { return len(field.Type.Children()) > 0 }
	r.mayMisfit = parsesText[L]() || r.t.Kind() == types.KindArray || slices.ContainsFunc(r.t.Children(), isNested)
	if areFields {
		r.zipper = newZipper[L](r.t)
	}
	return r, nil
}

// eachRun calls visit for each run of rows that make an L, which are those without a null that it cannot hold.
func (r *rows[L]) eachRun(inputs []*colbuf.Column, visit func(c *colbuf.Column, start, end int) error) error {
	c := inputs[0]
	if r.zipper != nil {
		c = r.zipper.zip(&r.view, inputs[:r.columns])
	}
	for start := 0; start < c.Len(); {
		end := c.Len()
		if !r.codec.HoldsNull() {
			end = c.NextNull(start)
		}
		if end > start {
			if err := visit(c, start, end); err != nil {
				return err
			}
		}
		start = end + 1
	}
	return nil
}

// gatherers is the accumulator of a Learner: a gatherer for each of its states.
type gatherers[S any] struct {
	fits []columnFit[S]
	each []gatherer[S]
}

func (g *gatherers[S]) Add(c *pipeline.Chunk) error {
	inputs := colbuf.All(c.In)
	for i, fit := range g.fits {
		if err := g.each[i].add(inputs[:fit.inputs]); err != nil {
			return err
		}
		inputs = inputs[fit.inputs:]
	}
	return nil
}

func (g *gatherers[S]) Merge(later *gatherers[S]) error {
	held := 0
	for i, each := range g.each {
		each.merge(later.each[i])
		held += each.heldBytes()
	}
	if int64(held) > maxHeldBytes {
		return fmt.Errorf("NewFit holds its columns in memory, and they have passed its limit of %d MiB; "+
			"use unary.NewStreamFit, which holds only what it learns", maxHeldBytes>>20)
	}
	return nil
}

func (g *gatherers[S]) Finish() (pipeline.PerColumn[S], error) {
	states := make([]S, len(g.each))
	for i, each := range g.each {
		var err error
		states[i], err = each.finish()
		if err == nil && len(g.each) > 1 {
			states[i], err = jsonx.Copy(states[i]) // learn may use its memory again for the next column
		}
		if err != nil && len(g.each) > 1 {
			return nil, fmt.Errorf("column %q: %w", g.fits[i].name, err)
		}
		if err != nil {
			return nil, err
		}
	}
	return states, nil
}

func (g *gatherers[S]) MarshalBinary() ([]byte, error) {
	parts := make([]jsontext.Value, len(g.each))
	for i, each := range g.each {
		var err error
		parts[i], err = each.marshal()
		if err != nil {
			return nil, err
		}
	}
	return jsonx.Marshal(parts)
}

func (g *gatherers[S]) UnmarshalBinary(data []byte) error {
	var parts []jsontext.Value
	if err := jsonx.Unmarshal(data, &parts); err != nil {
		return err
	}
	if len(parts) != len(g.each) {
		return errors.New("its fit state is from another stage")
	}
	for i, each := range g.each {
		if err := each.unmarshal(parts[i]); err != nil {
			return err
		}
	}
	return nil
}
