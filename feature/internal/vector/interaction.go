package vector

import (
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/stagecraft/stagecraft/feature/internal/kernel"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/fuse"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// A factor is an input of an Interaction. Its terms are its slots, with a nominal one expanded.
type factor struct {
	Input
	field    types.Field
	nominals []nominalSlot // those with several categories, ascending
	terms    int
}

type nominalSlot struct{ slot, firstTerm, categories int }

func (f *factor) attribute(slot int) types.Attribute {
	if f.kind == types.KindVector {
		return f.field.Slot(slot)
	}
	return f.field.Attribute
}

// expand finds the factor's terms.
func (f *factor) expand() error {
	f.terms = f.size
	switch {
	case f.size < 0:
		return ErrNoSize(f.field.Name, "an interaction")
	case f.kind == types.KindVector && f.field.Slots == nil:
		return nil
	case f.size > MaxDenseSize:
		return fmt.Errorf("column %q has %d slots with attributes, and the limit is %d", f.field.Name, f.size, MaxDenseSize)
	}
	for slot := range f.size {
		switch attribute := f.attribute(slot); {
		case attribute.Level != types.Nominal:
		case attribute.Categories() == 0:
			return fmt.Errorf("column %q is nominal, but does not state its categories; index it with a StringIndexer or VectorIndexer", f.field.Name)
		case attribute.Categories() > 1:
			f.nominals = append(f.nominals, nominalSlot{slot, slot + f.terms - f.size, attribute.Categories()})
			f.terms += attribute.Categories() - 1
		}
	}
	return nil
}

// lastNominal returns the last nominal slot whose place is not past limit, or else a slot -1
// without terms.
func (f *factor) lastNominal(limit int, place func(nominalSlot) int) nominalSlot {
	i := sort.Search(len(f.nominals), func(i int) bool { return place(f.nominals[i]) > limit })
	if i == 0 {
		return nominalSlot{slot: -1}
	}
	return f.nominals[i-1]
}

// term returns what is known of a term on its own.
func (f *factor) term(term int) types.Attribute {
	n := f.lastNominal(term, func(n nominalSlot) int { return n.firstTerm })
	slot, category := n.slot, term-n.firstTerm
	if category >= n.categories {
		slot, category = slot+category-n.categories+1, 0
	}
	attribute := f.attribute(slot)
	name := attribute.Name
	switch {
	case f.kind == types.KindVector && name == "":
		name = f.field.Name + "_" + strconv.Itoa(slot)
	case f.kind == types.KindVector:
		name = f.field.Name + "_" + name
	case name == "":
		name = f.field.Name
	}
	if attribute.Level == types.Nominal {
		return types.Attribute{Name: name + "_" + kernel.CategoryName(attribute.Labels, category), Level: types.Binary}
	}
	return types.Attribute{Name: name, Level: types.Numeric}
}

// NewInteraction returns the interaction of some inputs, each with its field.
func NewInteraction(inputs []Input, fields []types.Field) *Interaction {
	x := &Interaction{size: 1}
	for k, input := range inputs {
		x.factors = append(x.factors, factor{Input: input, field: fields[k]})
	}
	return x
}

// Expand gives each nominal slot a term for each of its categories, and returns the number of
// products. It must be called once, before Slot and Run.
func (x *Interaction) Expand() (size int, _ error) {
	for k := range x.factors {
		f := &x.factors[k]
		if err := f.expand(); err != nil {
			return 0, err
		}
		if float64(x.size)*float64(f.terms) > types.MaxVectorSize {
			return 0, fmt.Errorf("the inputs have more than %d products, which is the most that a vector can hold", types.MaxVectorSize)
		}
		x.size *= f.terms
	}
	return x.size, nil
}

// An Interaction multiplies one value from each of its inputs, in every combination.
type Interaction struct {
	factors []factor
	size    int
}

// Slot returns what is known of slot i of the result.
func (x *Interaction) Slot(i int) types.Attribute {
	if len(x.factors) == 1 {
		return x.factors[0].term(i)
	}
	names := make([]string, len(x.factors))
	for k := len(names) - 1; k >= 0; k-- {
		f := &x.factors[k]
		names[k] = f.term(i % f.terms).Name
		i /= f.terms
	}
	return types.Attribute{Name: strings.Join(names, ":"), Level: types.Numeric}
}

type termValue struct {
	term  int
	value float64
}

type interactionScratch struct{ terms, products, next []termValue }

// Run is the kernel.
func (x *Interaction) Run(c *pipeline.Chunk) error {
	s := pipeline.Scratch[interactionScratch](c)
	out := colbuf.Of(c.Out[0])
	for row := range c.Len {
		if slices.ContainsFunc(colbuf.All(c.In), func(in *colbuf.Column) bool { return in.IsNull(row) }) {
			out.AppendNull()
			continue
		}
		if err := x.multiply(c, s, row); err != nil {
			return err
		}
		indices, values := out.EntryRoom(len(s.products))
		stored := 0
		for _, product := range s.products {
			indices[stored], values[stored] = int32(product.term), product.value
			stored += fuse.OneIfNonZero(product.value)
		}
		fuse.AppendCompact(out, indices, values, stored, x.size)
	}
	return nil
}

// multiply leaves a row's products in s.products. It goes from the last input to the first, as
// Spark does, which decides the rounding.
func (x *Interaction) multiply(c *pipeline.Chunk, s *interactionScratch, row int) (err error) {
	stride := 1
	for k := len(x.factors) - 1; k >= 0; k-- {
		f := &x.factors[k]
		s.terms, err = f.appendTerms(s.terms[:0], colbuf.Of(c.In[k]), row)
		if err != nil {
			return c.Blame(k, err)
		}
		if k == len(x.factors)-1 {
			s.products = append(s.products[:0], s.terms...)
			stride = f.terms
			continue
		}
		count := len(s.terms) * len(s.products)
		if count > MaxDenseSize {
			return fmt.Errorf("the row has more than %d products to store; use fewer or narrower inputs", MaxDenseSize)
		}
		next := slices.Grow(s.next[:0], count)
		for _, t := range s.terms {
			for _, product := range s.products {
				next = append(next, termValue{t.term*stride + product.term, t.value * product.value})
			}
		}
		s.products, s.next = next, s.products
		stride *= f.terms
	}
	return nil
}

// appendTerms appends a term for each value that a row stores.
func (f *factor) appendTerms(terms []termValue, in *colbuf.Column, row int) ([]termValue, error) {
	var indices []int32
	values := []float64{0}
	if f.kind == types.KindVector {
		var size int
		size, indices, values = in.VectorParts(row)
		if size != f.size {
			return nil, errDeclaredSize(size, f.size)
		}
	} else {
		values[0] = f.number(in, row)
	}
	for slot, value := range values {
		if len(indices) > 0 {
			slot = int(indices[slot])
		}
		term := termValue{slot, value}
		if len(f.nominals) > 0 {
			switch n := f.lastNominal(slot, func(n nominalSlot) int { return n.slot }); {
			case n.slot != slot:
				term.term = n.firstTerm + n.categories + slot - n.slot - 1
			case kernel.IsCategory(value, n.categories):
				term = termValue{n.firstTerm + int(value), 1}
			default:
				return nil, fmt.Errorf("%v is not the index of a category; want a whole number from 0 to %d", value, n.categories-1)
			}
		}
		terms = append(terms, term)
	}
	return terms, nil
}
