package jsonio

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/stagecraft/stagecraft/internal/cell"
	"github.com/stagecraft/stagecraft/internal/jsoncol"
	"github.com/stagecraft/stagecraft/io/internal/textfile"
)

const whiteSpace = " \t\r\n"

// cutLines returns the end of the last whole row of objects that follow each other.
func cutLines(text []byte) int {
	start := lastRowStart(text)
	if _, end := walk(text[start:]); end > 0 {
		return start + end
	}
	return start
}

// lastRowStart returns the start of the last line that begins an object and follows the end of one.
// No string holds a line break and a comma parts nested objects, so that is always between rows.
func lastRowStart(text []byte) int {
	for end := len(text); ; {
		opening := bytes.LastIndexByte(text[:end], '{')
		if opening < 0 {
			return 0
		}
		end = len(bytes.TrimRight(text[:opening], whiteSpace))
		if (end == 0 || text[end-1] == '}') && bytes.ContainsAny(text[end:opening], "\r\n") {
			return opening
		}
	}
}

// cutArray returns the place of the comma that follows the last whole element of an array.
func cutArray(text []byte) int {
	comma, _ := walk(text)
	return comma
}

// walk follows the brackets of text, which starts outside any row. It returns the place of the last
// comma between two rows and the end of the last whole row, each 0 if there is none.
func walk(text []byte) (comma, end int) {
	for i, depth := 0, 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case '{', '[':
			depth++
		case '}', ']':
			depth--
			if depth == 0 {
				end = i + 1
			}
		case ',':
			if depth == 0 {
				comma = i
			}
		}
	}
	return comma, end
}

// rows walks the objects of a chunk.
type rows struct {
	jsoncol.Scanner
	chunk   textfile.Chunk
	array   bool
	started bool // an element of the array has been passed
}

func (f *file) rows(chunk textfile.Chunk) *rows {
	return &rows{Text: chunk.Text, chunk: chunk, array: f.array, started: chunk.Offset > f.cutter.Skip}
}

// next moves to the next object, and reports whether there is one.
func (r *rows) next() (bool, error) {
	switch {
	case r.Done() && (!r.array || !r.chunk.Last):
		return false, nil
	case !r.array:
	case r.Accept(']'):
		if !r.Done() || !r.chunk.Last {
			return false, r.Unexpected("nothing after the array")
		}
		return false, nil
	case r.started:
		if !r.Accept(',') {
			return false, r.Unexpected("a comma or ]")
		}
	}
	r.started = true
	if r.Peek() != '{' {
		return false, r.Unexpected(`an object for each row, such as {"x":1}`)
	}
	return true, nil
}

// fault places an error that r has just met.
func (r *rows) fault(err error) error {
	fault := &textfile.Fault{Offset: r.chunk.Offset + int64(r.At), Err: err}
	if field, ok := errors.AsType[*jsoncol.FieldError](err); ok {
		fault.Column, fault.Err = field.Name, field.Err
	}
	if errors.Is(err, cell.ErrDateOrder) {
		fault.Err = fmt.Errorf("%w; give dmy, mdy or ymd with --date-order (jsonio.WithDateOrder)", fault.Err)
	}
	return r.chunk.Locate(fault)
}
