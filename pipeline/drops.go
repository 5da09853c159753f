package pipeline

import (
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/stagecraft/stagecraft/internal/display"
)

// Drops counts the rows that stages dropped from one reading of a table.
type Drops struct {
	Read   int64       `json:"read"`   // all the rows of the table
	Stages []StageDrop `json:"stages"` // those that dropped any, in order
}

// A StageDrop is the number of rows that reached a stage and went no further.
type StageDrop struct {
	Position int    `json:"position"` // as in [StageError]
	Stage    string `json:"stage"`
	Rows     int64  `json:"rows"`
}

// OnDrops has report called at the end of a fit, a transform or each whole scan of a stream, if
// rows were dropped. A fit counts the rows that an estimator did not get: it does not run the last
// estimator's own transformer, or the stages after that.
func OnDrops(report func(Drops)) Option { return func(o *options) { o.onDrops = report } }

// Total returns the number of rows that were dropped.
func (d Drops) Total() (rows int64) {
	for _, s := range d.Stages {
		rows += s.Rows
	}
	return rows
}

// String returns the counts as one line.
func (d Drops) String() string {
	counts := make([]string, len(d.Stages))
	for i, s := range d.Stages {
		counts[i] = fmt.Sprintf("%d by stage %d (%s)", s.Rows, s.Position, display.Escape(s.Stage))
	}
	return fmt.Sprintf("dropped %d of %d rows: %s", d.Total(), d.Read, strings.Join(counts, ", "))
}

// A dropCounter has what the workers of one scan have counted. A nil one counts nothing.
type dropCounter struct {
	stages  []*step
	read    atomic.Int64
	dropped []atomic.Int64 // by stage
	report  func(Drops)
}

// newDropCounter returns nil unless the options ask for the counts.
func newDropCounter(g *graph, o options) *dropCounter {
	if o.onDrops == nil {
		return nil
	}
	return &dropCounter{stages: g.stages, dropped: make([]atomic.Int64, len(g.stages)), report: o.onDrops}
}

func (t *dropCounter) addRead(rows int) {
	if t != nil {
		t.read.Add(int64(rows))
	}
}

func (t *dropCounter) addDropped(by *step, rows int) {
	if t != nil {
		t.dropped[by.position].Add(int64(rows))
	}
}

// finish reports the counts, if any row was dropped.
func (t *dropCounter) finish() {
	if t == nil {
		return
	}
	drops := Drops{Read: t.read.Load()}
	for position, s := range t.stages {
		if rows := t.dropped[position].Load(); rows > 0 {
			drops.Stages = append(drops.Stages, StageDrop{position + 1, stageName(s.stage), rows})
		}
	}
	if len(drops.Stages) > 0 {
		t.report(drops)
	}
}
