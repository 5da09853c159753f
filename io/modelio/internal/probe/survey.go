package probe

import (
	"math"
	"slices"
	"sync"
	"time"

	"github.com/stagecraft/stagecraft/pipeline"
)

const (
	// A call is slow if it takes longer than slowCall each time that it is tried. An ordinary
	// function has no slow call, so its fingerprint does not depend on how busy the machine is.
	slowCall = 100 * time.Microsecond
	// The survey stops once slow calls have taken slowBudget, but not before leastCalls calls.
	slowBudget = 10 * time.Millisecond
	leastCalls = 4

	minScale = -1000
)

// patience is how long a survey may take. Go cannot stop a goroutine, so a call that has not
// returned by then is left running.
const patience = 5 * time.Second

// findings are what a survey has learned so far.
type findings struct {
	mutex      sync.Mutex
	rows       []int     // the inputs that were answered
	magnitudes []float64 // of the largest fraction in each answer that has one
	isClosed   bool
}

// add notes an answer, and reports whether more are wanted.
func (f *findings) add(row int, answered bool, magnitude float64) bool {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.isClosed {
		return false
	}
	if answered {
		f.rows = append(f.rows, row)
	}
	if magnitude > 0 {
		f.magnitudes = append(f.magnitudes, magnitude)
	}
	return true
}

// survey tries the inputs one at a time until calls get slow. It returns those that the stage
// answers, and the scale of the answers.
func survey(stage pipeline.Wiring, inputs *table) (rows []int, scale int) {
	found := new(findings)
	done := make(chan struct{})
	go func() {
		defer close(done)
		newRunner(stage, inputs).tryEach(found)
	}()
	select {
	case <-done:
	case <-time.After(patience):
	}
	found.mutex.Lock()
	defer found.mutex.Unlock()
	found.isClosed = true
	if len(found.magnitudes) > 0 {
		slices.Sort(found.magnitudes)
		upperQuartile := found.magnitudes[3*len(found.magnitudes)/4]
		scale = min(max(math.Ilogb(upperQuartile), minScale), 0)
	}
	return found.rows, scale
}

func (r *runner) tryEach(found *findings) {
	var slowTime time.Duration
	for row := range r.inputs.Len() {
		took, err := r.time(row)
		if took > slowCall {
			slowTime += took
		}
		magnitude := 0.0
		if err == nil {
			magnitude = r.measure(0, 1).largest
		}
		if !found.add(row, err == nil, magnitude) || slowTime > slowBudget && row+1 >= leastCalls {
			return
		}
	}
}

// time runs one input and returns the time that it takes. It tries a slow one again, as a pause of
// the machine or a first use may be the cause.
func (r *runner) time(row int) (least time.Duration, err error) {
	const tries, longCall = 4, 100 * time.Millisecond
	least = math.MaxInt64
	for try := range tries {
		start := time.Now()
		err = r.run([]int{row})
		least = min(least, time.Since(start))
		if least <= slowCall || try > 0 && least > longCall {
			break
		}
	}
	return least, err
}
