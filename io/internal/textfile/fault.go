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

func (f *Fault) Unwrap() error { return f.Err }

// Explain adds the file's name to err, and its line if it is a [Fault]. Lines are counted only
// here, by reading the file again, so that a reading without faults need not count them.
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
		if line, err := in.line(ctx, fault.Offset); err == nil {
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

func (in *Input) line(ctx context.Context, offset int64) (int, error) {
	s, err := in.open(ctx)
	if err != nil {
		return 0, err
	}
	defer s.close()
	var lines LineCounter
	_, err = io.CopyN(&lines, s, offset)
	return lines.Ends + 1, err
}

// A LineCounter counts the line ends that are written to it: LF, CRLF and CR.
type LineCounter struct {
	Ends    int
	afterCR bool
}

func (c *LineCounter) Write(text []byte) (int, error) {
	c.Ends += bytes.Count(text, []byte("\n")) + bytes.Count(text, []byte("\r")) - bytes.Count(text, []byte("\r\n"))
	if len(text) > 0 {
		if c.afterCR && text[0] == '\n' {
			c.Ends--
		}
		c.afterCR = text[len(text)-1] == '\r'
	}
	return len(text), nil
}
