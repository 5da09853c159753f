package cli

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/stagecraft/stagecraft/internal/display"
)

// A progress shows on a terminal how much of a file has been read, once the work has taken a while.
type progress struct {
	mutex    sync.Mutex
	terminal io.Writer // nil if there is none
	name     string
	due      time.Time
	shown    bool
	done     int64
	pass     int
}

func newProgress(stderr io.Writer, name string) *progress {
	const quietFor, nameWidth = 500 * time.Millisecond, 40
	const otherCells = len("reading , pass 10: 100% ") // a line that wraps cannot be erased
	p := &progress{name: display.Fit(name, min(nameWidth, max(widthOf(stderr)-otherCells, 4))), due: time.Now().Add(quietFor), pass: 1}
	if isTerminal(stderr) {
		p.terminal = stderr
	}
	return p
}

// ofPart returns what reports the progress of part i of n, which are read in turn.
func (p *progress) ofPart(i, n int) func(done, total int64) {
	const steps = 1000
	return func(done, total int64) {
		if total > 0 {
			p.report(int64(i)*steps+steps*done/total, int64(n)*steps)
		}
	}
}

func (p *progress) report(done, total int64) {
	const interval = 100 * time.Millisecond
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if done < p.done {
		p.pass++
	}
	p.done = done
	if p.terminal == nil || time.Now().Before(p.due) {
		return
	}
	p.due = time.Now().Add(interval)
	p.shown = true
	fmt.Fprintf(p.terminal, "\r\x1b[Kreading %s, pass %d: %d%%", p.name, p.pass, 100*done/total)
}

// clear removes the line, and shows no more.
func (p *progress) clear() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.shown {
		fmt.Fprint(p.terminal, "\r\x1b[K")
	}
	p.terminal = nil
	p.shown = false
}
