package trees

import "github.com/stagecraft/stagecraft/predict/internal/scoring"

// A test is a step that compares a value with its cut, and so needs no keys. Finding the bins pays
// only if many steps use each, so dense vectors take tests through a forest that has few.
type test struct {
	cut  float64
	slot uint32
	// next is twice the place to go to if the value is at most cut. A split adds 1, which carries a
	// greater value or NaN on to the following place.
	next uint32
}

// stepsPerBin is about how many steps must use a bin for it to pay.
const stepsPerBin = 8

// makeTests returns a test for each step. It returns nil if bins pay, or if a split needs them
// to take a missing value for anything but the highest.
func (b *builder) makeTests() []test {
	total := 0
	for _, tree := range b.trees {
		total += tree.depth
	}
	if total >= stepsPerBin*len(b.sources) {
		return nil
	}
	tests := make([]test, len(b.steps))
	for place, s := range b.steps {
		tests[place].next = 2 * uint32(s>>32)
		if uint32(s) == 0 {
			continue
		}
		key := s % b.unit
		source := &b.sources[key/2]
		if key%2 == 1 || source.missing != nil {
			return nil
		}
		rank := b.window - int(step(uint32(s))/b.unit)
		tests[place] = test{cut: source.cuts[rank], slot: uint32(source.slot), next: tests[place].next + 1}
	}
	return tests
}

// walkDirectly takes one dense vector down all trees together, or several down each tree together.
func (f *Walker) walkDirectly(x *scoring.Batch, s *scratch) {
	s.makeRoom(len(f.trees), x.Rows)
	if x.Rows == 1 {
		for turn := range f.trees {
			s.places[turn] = f.trees[turn].root
		}
		f.descendDirectly(s.places, x.Values, 0, f.trees[len(f.trees)-1].depth)
		return
	}
	for turn, tree := range f.trees {
		places := s.places[turn*s.stride:][:x.Rows]
		for row := range places {
			places[row] = tree.root
		}
		f.descendDirectly(places, x.Values, x.First.Size, tree.depth)
	}
}

// shallow is the last level at which it is unlikely that all paths have ended.
const shallow = 6

// descendDirectly takes paths to their ends, a level at a time. Their vectors lie apart in values.
func (f *Walker) descendDirectly(places []uint32, values []float64, apart, depth int) {
	for level := range depth {
		if level > shallow && f.haveEnded(places) {
			return
		}
		takeTests(places, f.tests, values, apart)
	}
}

// takeTests takes each path one level down. Outside its caller, it has registers for all that it needs.
//
//go:noinline
func takeTests(places []uint32, tests []test, values []float64, apart int) {
	start := 0
	for i, at := range places {
		t := &tests[at]
		places[i] = (t.next + 1 - uint32(oneIf(values[start+int(t.slot)] <= t.cut))) >> 1
		start += apart
	}
}
