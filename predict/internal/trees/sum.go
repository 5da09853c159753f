package trees

import (
	"math"

	"github.com/stagecraft/stagecraft/predict/internal/scoring"
	"github.com/stagecraft/stagecraft/types"
)

// A Sum says how the leaves that a vector reaches add up to its scores. They are added in the order
// of the trees, so the result has the same bits however the trees were walked.
type Sum struct {
	Base    []float64 // what each score starts from
	Width   int       // how many values a leaf has: 1, or one for each score
	Outputs []int     // by tree, the score that a leaf's one value adds to; nil for the first
	Float32 bool      // whether values and sums are rounded to float32

	// Leaf sets the values of a leaf.
	Leaf func(dst []float64, leaf Leaf)
	// Line, if set, returns the linear function that a leaf has in place of its one value, or nil.
	Line func(leaf Leaf) *Line
}

// A Line is a linear function of some of a vector's slots.
type Line struct {
	Intercept    float64
	Features     []int
	Coefficients []float64
}

// at returns the line's value for v, or fallback if a slot that it reads is NaN.
func (l *Line) at(v types.Vector, fallback float64) float64 {
	total := l.Intercept
	for i, slot := range l.Features {
		x := v.At(slot)
		if math.IsNaN(x) {
			return fallback
		}
		total += float64(x * l.Coefficients[i])
	}
	return total
}

// Of returns the function that scores vectors with the trees of f.
func (s Sum) Of(f *Walker) scoring.Func {
	if s.Float32 {
		return newAdder[float32](s, f)
	}
	return newAdder[float64](s, f)
}

// An adder is a [Sum] with its values laid out for one walker, in one precision.
type adder[F float32 | float64] struct {
	*Walker
	base    []float64
	turnsOf [][]int // by score: the turns of the trees that add to it, where leaves have one value
	values  []F     // place after place, as many as a leaf has
	lines   []*Line // by leaf
}

func newAdder[F float32 | float64](s Sum, f *Walker) scoring.Func {
	a := &adder[F]{Walker: f, base: s.Base, turnsOf: make([][]int, len(s.Base))}
	values := make([]float64, s.Width)
	for _, leaf := range f.leaves {
		s.Leaf(values, leaf)
		for _, value := range values {
			a.values = append(a.values, F(value))
		}
		if s.Line != nil {
			a.lines = append(a.lines, s.Line(leaf))
		}
	}
	byLeaf := a.values
	a.values = make([]F, 0, len(f.leafAt)*s.Width)
	for _, leaf := range f.leafAt {
		a.values = append(a.values, byLeaf[int(leaf)*s.Width:][:s.Width]...)
	}
	if s.Width > 1 {
		return a.addVectors
	}
	for tree, turn := range f.turns {
		score := 0
		if s.Outputs != nil {
			score = s.Outputs[tree]
		}
		a.turnsOf[score] = append(a.turnsOf[score], turn)
	}
	if s.Line != nil {
		return a.addLines
	}
	return a.addValues
}

// addValues scores with leaves that have one value.
func (a *adder[F]) addValues(dst []float64, x *scoring.Batch, w *scoring.Workspace) error {
	s := a.walk(x, w)
	for score, turns := range a.turnsOf {
		base := F(a.base[score])
		if x.Rows == 1 {
			dst[score] = float64(addOne(base, a.values, s.places, turns))
			continue
		}
		for first := 0; first < x.Rows; first += lanes {
			totals := addBlock(base, a.values, s, first, turns)
			for lane := range min(lanes, x.Rows-first) {
				dst[(first+lane)*len(a.base)+score] = float64(totals[lane])
			}
		}
	}
	return nil
}

// addOne adds to total the values that one vector reached in some trees.
func addOne[F float32 | float64](total F, values []F, places []uint32, turns []int) F {
	for _, turn := range turns {
		total += values[places[turn]]
	}
	return total
}

// addBlock is addOne for the block of vectors from row first, whose totals stay in registers.
func addBlock[F float32 | float64](base F, values []F, s *scratch, first int, turns []int) [lanes]F {
	places, stride := s.places, s.stride
	a, b, c, d, e, f, g, h := base, base, base, base, base, base, base, base
	for _, turn := range turns {
		at := (*[lanes]uint32)(places[turn*stride+first:])
		a, b, c, d = a+values[at[0]], b+values[at[1]], c+values[at[2]], d+values[at[3]]
		e, f, g, h = e+values[at[4]], f+values[at[5]], g+values[at[6]], h+values[at[7]]
	}
	return [lanes]F{a, b, c, d, e, f, g, h}
}

// addVectors scores with leaves that have a value for each score.
func (a *adder[F]) addVectors(dst []float64, x *scoring.Batch, w *scoring.Workspace) error {
	s := a.walk(x, w)
	width := len(a.base)
	for row := range x.Rows {
		// Scores are added two at a time, which shares the finding of each leaf. An odd one is added twice.
		for first := 0; first < width; first += 2 {
			second := min(first+1, width-1)
			p, q := a.addTwo(s.places[row:], s.stride, first, second)
			dst[row*width+first] = float64(p)
			dst[row*width+second] = float64(q)
		}
	}
	return nil
}

// addTwo returns two scores of a vector whose places lie stride apart. Outside its caller, it has
// registers for all that it needs.
//
//go:noinline
func (a *adder[F]) addTwo(places []uint32, stride, first, second int) (p, q F) {
	values, width := a.values, len(a.base)
	p, q = F(a.base[first]), F(a.base[second])
	for _, turn := range a.turns {
		at := int(places[turn*stride]) * width
		p += values[at+first]
		q += values[at+second]
	}
	return p, q
}

// addLines scores with leaves that may be linear functions.
func (a *adder[F]) addLines(dst []float64, x *scoring.Batch, w *scoring.Workspace) error {
	s := a.walk(x, w)
	for row := range x.Rows {
		v := x.Vector(row)
		for score, turns := range a.turnsOf {
			total := F(a.base[score])
			for _, turn := range turns {
				place := s.places[turn*s.stride+row]
				value := a.values[place]
				if line := a.lines[a.leafAt[place]]; line != nil {
					value = F(line.at(v, float64(value)))
				}
				total += value
			}
			dst[row*len(a.base)+score] = float64(total)
		}
	}
	return nil
}
