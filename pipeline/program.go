package pipeline

import (
	"slices"
	"sync"
)

// A program is the steps of a graph that one job needs.
type program struct {
	*graph
	needed  []*step
	loads   []int // the input columns that those steps read
	lastUse []int // by slot: the index in needed of its last reader, len(needed) for a result, or -1
	fusions []*fusion
	workers sync.Pool
}

// compile returns the program that computes the result slots and runs the goal steps,
// with what those depend on.
func (g *graph) compile(results []int, isGoal func(*step) bool) (*program, error) {
	p := &program{graph: g}
	p.needed, _ = g.leadingTo(results, isGoal)
	p.lastUse = slices.Repeat([]int{-1}, len(g.slots))
	for i, s := range p.needed {
		if s.missing != nil {
			return nil, s.missing
		}
		for _, id := range s.inputs {
			p.lastUse[id] = i
		}
	}
	for id := range g.input.Len() {
		if p.lastUse[id] >= 0 {
			p.loads = append(p.loads, id)
		}
	}
	for _, id := range results {
		if id >= g.input.Len() {
			p.lastUse[id] = len(p.needed)
		}
	}
	p.fusions = p.findFusions()
	return p, nil
}

// leadingTo returns the goal steps and those that they or the results depend on, in order. It also
// reports of each slot whether it is a result or one of those steps reads it.
func (g *graph) leadingTo(results []int, isGoal func(*step) bool) (steps []*step, wanted []bool) {
	wanted = make([]bool, len(g.slots))
	for _, id := range results {
		wanted[id] = true
	}
	for _, s := range slices.Backward(g.steps) {
		if isGoal(s) || slices.ContainsFunc(s.outputs, func(id int) bool { return wanted[id] }) {
			steps = append(steps, s)
			for _, id := range s.inputs {
				wanted[id] = true
			}
		}
	}
	slices.Reverse(steps)
	return steps, wanted
}

// inputsOf returns the input columns that the program loads or that are among results, in order.
func (p *program) inputsOf(results []int) []int {
	passed := slices.DeleteFunc(slices.Clone(results), func(id int) bool { return id >= p.input.Len() })
	ids := slices.Concat(passed, p.loads)
	slices.Sort(ids)
	return slices.Compact(ids)
}

// worker returns an idle worker that counts in t. The caller puts it back in p.workers, unless it
// has failed.
func (p *program) worker(t *dropCounter) *worker {
	w, ok := p.workers.Get().(*worker)
	if !ok {
		w = newWorker(p, nil)
	}
	w.drops = t
	return w
}
