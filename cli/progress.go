package cli

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"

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

func newProgress(stderr io.Writer, path string) *progress {
	const quietFor, nameWidth = 500 * time.Millisecond, 40
	p := &progress{name: display.Fit(displayName(path), nameWidth), due: time.Now().Add(quietFor), pass: 1}
	if isTerminal(stderr) {
		p.terminal = stderr
	}
	return p
}

func isTerminal(w io.Writer) bool {
	if stdout, ok := w.(*standardOutput); ok {
		w = stdout.Writer
	}
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func (p *progress) report(done, total int64) {
	const interval = 100 * time.Millisecond
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if done < p.done {
		p.pass++
	}
	p.done = done
	if p.terminal == nil || total == 0 || time.Now().Before(p.due) {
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
