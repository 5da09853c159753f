package nearest

import "github.com/stagecraft/stagecraft/types"

// A Point measures squared distances from itself, each slot with its own weight.
type Point struct {
	centre  []float64
	weights []float64
	origin  wideSum // the distance of the zero vector
}

// NewPoint returns the point at centre. It keeps both slices.
func NewPoint(centre, weights []float64) Point {
	p := Point{centre: centre, weights: weights}
	for slot := range centre {
		p.origin.add(p.term(slot, 0))
	}
	return p
}

func (p *Point) term(slot int, x float64) float64 {
	d := x - p.centre[slot]
	return float64(d * d * p.weights[slot])
}

// Distance returns the weighted squared distance to v. For a sparse vector it starts from the
// distance of the zero vector and corrects that for each entry, so the cost follows the entries.
func (p *Point) Distance(v *types.Vector) float64 {
	var a, b float64
	if !v.IsDense() {
		rest := p.origin
		for k, slot := range v.Indices {
			rest.add(-p.term(int(slot), 0))
			a += p.term(int(slot), v.Values[k])
		}
		return a + (rest.high + rest.low)
	}
	x := v.Values
	centre, weights := p.centre[:len(x)], p.weights[:len(x)]
	for i := 1; i < len(x); i += 2 {
		d, e := x[i-1]-centre[i-1], x[i]-centre[i]
		a += float64(d * d * weights[i-1])
		b += float64(e * e * weights[i])
	}
	if len(x)%2 == 1 {
		a += p.term(len(x)-1, x[len(x)-1])
	}
	return a + b
}

// A wideSum keeps what each addition rounds off (Knuth's two-sum), so that a huge term can be
// taken out again without taking the small ones with it.
type wideSum struct{ high, low float64 }

func (s *wideSum) add(x float64) {
	total := s.high + x
	taken := total - s.high
	s.low += (s.high - (total - taken)) + (x - taken)
	s.high = total
}
