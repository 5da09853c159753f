package serve

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"

	"github.com/stagecraft/stagecraft/internal/cell"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/jsoncol"
	"github.com/stagecraft/stagecraft/internal/names"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// maxVectorSize keeps a short sparse vector from asking a stage for gigabytes.
const maxVectorSize = 1 << 24

// errOptionalKey sends a row from the usual binding to one that reads its optional inputs.
var errOptionalKey = errors.New("the row has an optional key")

// A lane is the buffers on which one row at a time is read, computed and written.
type lane struct {
	scorer  *Scorer // that is using it
	binding *binding
	runner  *pipeline.RowRunner

	scanner  jsoncol.Scanner
	reader   *jsoncol.Reader
	row      *colbuf.Column
	fields   []types.Field // of row
	isVector []bool        // by field
	rows     int           // how many it has begun to read
	skipped  []int         // by input: the last of those rows in which its key was passed over

	keys   []string // what comes before each output's value
	values []func(dst []byte, row int) ([]byte, error)
}

// acquire returns an idle lane of a binding.
func (s *Scorer) acquire(b *binding) *lane {
	l, ok := b.lanes.Get().(*lane)
	if !ok {
		l = newLane(b, len(s.inputs))
	}
	l.scorer = s
	return l
}

func (l *lane) release() { l.binding.lanes.Put(l) }

func newLane(b *binding, inputs int) *lane {
	l := &lane{binding: b, fields: b.plan.Input.Fields(), skipped: make([]int, inputs)}
	l.runner = b.plan.NewRunner(func(column string) {
		if o := l.scorer.observer; o != nil {
			o.Unseen(column)
		}
	})
	l.row = colbuf.Of(l.runner.In)
	l.reader = jsoncol.NewReader(l.row)
	l.reader.SkipUnknown = true
	l.reader.CheckUnknown = l.checkUnread
	for _, field := range l.fields {
		l.isVector = append(l.isVector, field.Type.Kind() == types.KindVector)
	}
	before := "{"
	for k, name := range b.plan.Output.Names() {
		key, _ := jsontext.AppendQuote([]byte(before), name) // an invalid name is mended
		l.keys = append(l.keys, string(key)+":")
		l.values = append(l.values, jsoncol.LiveAppender(colbuf.Of(l.runner.Out[k])))
		before = ","
	}
	return l
}

// read takes in the object that text starts with, and returns its length.
func (l *lane) read(text []byte) (int, error) {
	l.rows++
	l.row.Reset()
	l.scanner.Text = text
	l.scanner.At = 0
	_, err := l.reader.Read(&l.scanner)
	l.scanner.Text = nil
	if err != nil {
		l.scanner = jsoncol.Scanner{}
		for k := range l.fields {
			l.reader.Field(k).Witnesses = cell.Witnesses{}
		}
		if errors.Is(err, cell.ErrZone) {
			err = fmt.Errorf("%w; give a zone only if the times of the fit had one", err)
		}
	}
	return l.scanner.At, err
}

// checkUnread decides on a key whose value the lane does not read.
func (l *lane) checkUnread(key []byte) error {
	s := l.scorer
	k, isKnown := s.index.Exact(colbuf.AsString(key))
	switch {
	case !isKnown && s.allowsExtra:
		return nil
	case !isKnown:
		return fmt.Errorf("unknown key %s; %s", cell.Quote(key), names.Suggest(string(key), s.index.Names()))
	case s.inputs[k].role == optional && l.binding == s.usual:
		return errOptionalKey
	case l.skipped[k] == l.rows:
		return &jsoncol.FieldError{Name: s.inputs[k].Name, Err: jsoncol.ErrRepeated}
	}
	l.skipped[k] = l.rows
	return nil
}

// review checks the values that were read, and reports the nulls. If the row is one of a batch,
// notations has what the earlier rows showed of each column.
func (l *lane) review(notations map[string]cell.Witnesses, number int) (err error) {
	for k := range l.fields {
		field, values, shown := &l.fields[k], l.row.Child(k), &l.reader.Field(k).Witnesses
		var fault error
		switch {
		case shown.HasMark('.') || shown.HasMark(','): // or, of dates, either order
			if notations != nil {
				earlier := notations[field.Name]
				_, fault = earlier.Merge(shown.Shifted(int64(number) << 32))
				notations[field.Name] = earlier
			}
			*shown = cell.Witnesses{}
		case values.IsNull(0):
			if o := l.scorer.observer; o != nil {
				o.Null(field.Name)
			}
		case l.isVector[k]:
			if size := values.Vector(0).Size; size > max(maxVectorSize, field.Size) {
				fault = fmt.Errorf("%w: the vector has %d slots, and the limit is %d", ErrTooLarge, size, maxVectorSize)
			}
		}
		if fault != nil {
			err = &jsoncol.FieldError{Name: field.Name, Err: fault}
		}
	}
	return err
}

// run computes the outputs. After an error the lane is no longer the caller's.
func (l *lane) run() error {
	err := l.runner.Run()
	isDropped := err == pipeline.ErrSkipped //nolint:errorlint // a function's error that wraps it is a failure
	if o := l.scorer.observer; o != nil && (err == nil || isDropped) {
		o.Row(isDropped)
	}
	if isDropped {
		l.release()
	}
	return err
}

// appendAnswer appends the outputs as an object.
func (l *lane) appendAnswer(dst []byte) (_ []byte, err error) {
	for k, value := range l.values {
		dst, err = value(append(dst, l.keys[k]...), 0)
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", l.binding.plan.Output.Field(k).Name, err)
		}
	}
	return append(dst, '}'), nil
}
