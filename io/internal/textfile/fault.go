package textfile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/stagecraft/stagecraft/internal/display"
)

// A Fault is an error at a place in the text.
type Fault struct {
	Offset int64  // in the decoded text
	Column string // empty if it concerns none
	Err    error

	line int // 0 until it is counted
}

// Faultf returns a fault that concerns no column.
func Faultf(offset int64, format string, args ...any) error {
	return &Fault{Offset: offset, Err: fmt.Errorf(format, args...)}
}

func (f *Fault) Error() string {
	if f.Column == "" {
		return f.Err.Error()
	}
	return fmt.Sprintf("column %.200q: %v", f.Column, f.Err)
}

// InColumn lets the command, which cannot name this type, say which stage asked for the column.
func (f *Fault) InColumn() string { return f.Column }

func (f *Fault) Unwrap() error { return f.Err }

// Locate gives err its line, if it is a fault within c and c comes from a live input, whose text
// cannot be read again.
func (c Chunk) Locate(err error) error {
	fault, ok := errors.AsType[*Fault](err)
	if ok && c.line > 0 && c.Offset <= fault.Offset && fault.Offset <= c.Offset+int64(len(c.Text)) {
		fault.line = c.line + LineEnds(c.Text[:fault.Offset-c.Offset])
	}
	return err
}

// Explain adds the file's name to err, and its line if it is a [Fault]. A file's lines are counted
// only here, by reading it again, so that a reading without faults need not count them.
func (in *Input) Explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	var place []string
	if in.path != "" {
		place = append(place, display.Escape(in.path))
	}
	joint := ": "
	if fault, ok := errors.AsType[*Fault](err); ok {
		if line := in.line(ctx, fault); line > 0 {
			place = append(place, fmt.Sprint("line ", line))
		}
		if fault.Column != "" {
			joint = ", "
		}
	}
	if place == nil {
		return err
	}
	return fmt.Errorf("%s%s%w", strings.Join(place, ", "), joint, err)
}

// line returns the line of a fault, or 0 if it cannot be found.
func (in *Input) line(ctx context.Context, fault *Fault) int {
	if in.live != nil && fault.line == 0 {
		_ = Chunk{Text: in.live.head, line: 1}.Locate(fault)
	}
	if in.live != nil {
		return fault.line
	}
	s, err := in.open(ctx)
	if err != nil {
		return 0
	}
	defer s.close()
	var lines lineCounter
	if _, err := io.CopyN(&lines, s, fault.Offset); err != nil {
		return 0
	}
	return lines.ends + 1
}

// LineEnds counts the line ends in text: LF, CRLF and CR.
func LineEnds(text []byte) int {
	ends := bytes.Count(text, []byte("\n"))
	if returns := bytes.Count(text, []byte("\r")); returns > 0 {
		ends += returns - bytes.Count(text, []byte("\r\n"))
	}
	return ends
}

// A lineCounter counts the line ends that are written to it, in pieces that may part a CRLF.
type lineCounter struct {
	ends    int
	afterCR bool
}

func (c *lineCounter) Write(text []byte) (int, error) {
	c.ends += LineEnds(text)
	if len(text) > 0 {
		if c.afterCR && text[0] == '\n' {
			c.ends--
		}
		c.afterCR = text[len(text)-1] == '\r'
	}
	return len(text), nil
}
