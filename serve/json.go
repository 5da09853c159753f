package serve

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/stagecraft/stagecraft/internal/cell"
	"github.com/stagecraft/stagecraft/internal/jsoncol"
	"github.com/stagecraft/stagecraft/pipeline"
)

var errNotUTF8 = errors.New("the request is not valid UTF-8")

// AppendJSON appends the answer to a request, which is an object or an array of objects. It
// allocates nothing for an object if dst has room and the stages need not. After an error, dst is
// returned at the length that it had.
//
// A missing key is null. An unknown or repeated key and a value of the wrong type are errors that
// name the key. A stage's failure is a [pipeline.StageError].
//
// An object that a stage drops gives [pipeline.ErrSkipped]. In an array its answer is null, and any
// other error fails the whole array.
func (s *Scorer) AppendJSON(dst, request []byte) ([]byte, error) {
	if !utf8.Valid(request) {
		return dst, errNotUTF8
	}
	in := jsoncol.Scanner{Text: bytes.TrimPrefix(request, []byte("\ufeff"))}
	var answer []byte
	var err error
	if in.Peek() == '[' {
		answer, err = s.appendRows(dst, &in)
	} else {
		answer, err = s.appendRow(dst, &in, nil, 0)
	}
	if err != nil {
		return dst, err
	}
	return answer, nil
}

// checkRows refuses an array of too many rows before any is computed.
func (s *Scorer) checkRows(array []byte) error {
	if s.maxRows == 0 || bytes.Count(array, []byte("{")) <= s.maxRows {
		return nil
	}
	rows, err := (&jsoncol.Scanner{Text: array}).CountElements()
	if rows > s.maxRows {
		return fmt.Errorf("%w: it has more rows than the limit of %d", ErrTooLarge, s.maxRows)
	}
	return err
}

// appendRows answers the array that is next.
func (s *Scorer) appendRows(dst []byte, in *jsoncol.Scanner) (_ []byte, err error) {
	if err := s.checkRows(in.Text); err != nil {
		return nil, err
	}
	in.Accept('[')
	start := len(dst)
	dst = append(dst, '[')
	notations := map[string]cell.Witnesses{}
	for number := 1; !in.Accept(']'); number++ {
		if number > 1 {
			if !in.Accept(',') {
				return nil, fmt.Errorf("after row %d: %w", number-1, in.Unexpected("a comma or ]"))
			}
			dst = append(dst, ',')
		}
		dst, err = s.appendRow(dst, in, notations, number)
		if err != nil {
			return nil, fmt.Errorf("row %d: %w", number, err)
		}
		if s.maxBytes > 0 && len(dst)-start > s.maxBytes {
			return nil, fmt.Errorf("%w: at row %d its answer passes the limit of %d bytes; send fewer rows", ErrTooLarge, number, s.maxBytes)
		}
	}
	if !in.Done() {
		return nil, in.Unexpected("nothing after the array")
	}
	return append(dst, ']'), nil
}

// appendRow answers the next object. Its number counts from 1 in an array, and is 0 if it is alone.
func (s *Scorer) appendRow(dst []byte, in *jsoncol.Scanner, notations map[string]cell.Witnesses, number int) ([]byte, error) {
	l, err := s.score(in, notations, number)
	if number > 0 && err == pipeline.ErrSkipped { //nolint:errorlint // a function's error that wraps it is a failure
		return append(dst, "null"...), nil
	}
	if err != nil {
		return nil, err
	}
	defer l.release()
	return l.appendAnswer(dst)
}

// score reads the next object and computes its outputs, on a lane that the caller releases.
func (s *Scorer) score(in *jsoncol.Scanner, notations map[string]cell.Witnesses, number int) (*lane, error) {
	if in.Peek() != '{' {
		return nil, in.Unexpected(`an object for each row, such as {"x":1}`)
	}
	l, length, err := s.read(in.Text[in.At:])
	if err != nil {
		return nil, err
	}
	in.At += length
	err = l.review(notations, number)
	if err == nil && number == 0 && !in.Done() {
		err = in.Unexpected("only one object; put several in an array")
	}
	if err != nil {
		l.release()
		return nil, err
	}
	return l, l.run()
}

// read returns a lane that holds the object that text starts with, and the object's length.
func (s *Scorer) read(text []byte) (*lane, int, error) {
	if !s.hasOpen {
		l, length, err := s.readWith(s.usual, text)
		if !errors.Is(err, errOptionalKey) {
			return l, length, err
		}
	}
	b, err := s.bindingFor(text)
	if err != nil {
		return nil, 0, err
	}
	return s.readWith(b, text)
}

func (s *Scorer) readWith(b *binding, text []byte) (*lane, int, error) {
	l := s.acquire(b)
	length, err := l.read(text)
	if err != nil {
		l.release()
		return nil, 0, err
	}
	return l, length, nil
}
