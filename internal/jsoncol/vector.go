package jsoncol

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/stagecraft/stagecraft/internal/cell"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

var (
	vectorKeys    = []string{"type", "size", "indices", "values"}
	errVectorForm = errors.New(`a vector needs "values", and either "type":1, or "type":0 with a "size" and "indices"`)
)

// A vectorReader reads vectors into buffers that it reuses.
type vectorReader struct {
	indices []int32
	values  []float64
}

// read consumes a vector in Spark's form, or an array of numbers.
func (r *vectorReader) read(s *Scanner) (types.Vector, error) {
	r.indices, r.values = r.indices[:0], r.values[:0]
	if s.Peek() == '[' {
		err := r.readValues(s)
		return types.Dense(r.values...), err
	}
	form, size, hasValues := int32(-1), int32(-1), false
	var seen [4]bool
	if err := s.members(func(key []byte) (err error) {
		k := slices.Index(vectorKeys, colbuf.AsString(key))
		if k < 0 || seen[k] {
			return fmt.Errorf("a vector has the key %s; want type, size, indices and values, once each", cell.Quote(key))
		}
		seen[k] = true
		switch {
		case s.Peek() == 'n':
			return s.skip()
		case vectorKeys[k] == "type":
			form, err = readIndex(s)
		case vectorKeys[k] == "size":
			size, err = readIndex(s)
		case s.Peek() != '[':
			return errVectorForm
		case vectorKeys[k] == "values":
			hasValues = true
			err = r.readValues(s)
		default:
			err = s.elements(func() error {
				index, err := readIndex(s)
				r.indices = append(r.indices, index)
				return err
			})
		}
		return err
	}); err != nil {
		return types.Vector{}, err
	}
	switch {
	case hasValues && form == 1 && len(r.indices) == 0 && (size < 0 || int(size) == len(r.values)):
		return types.Dense(r.values...), nil
	case hasValues && form == 0 && size >= 0:
		v := types.Sparse(int(size), r.indices, r.values)
		return v, v.Check()
	}
	return types.Vector{}, errVectorForm
}

func readIndex(s *Scanner) (int32, error) {
	s.Peek()
	length := numberEnd(s.Text[s.At:])
	value, ok := cell.Int(s.Text[s.At : s.At+length])
	if !ok || value < 0 || value > math.MaxInt32 {
		return 0, fmt.Errorf("a vector has %s; want a whole number from 0 to %d", cell.Quote(s.restOfLine()), math.MaxInt32)
	}
	s.At += length
	return int32(value), nil
}

func (r *vectorReader) readValues(s *Scanner) error {
	return s.elements(func() (err error) {
		var text []byte
		switch s.Peek() {
		case '"':
			text, err = s.str()
		case '{', '[':
			text = s.restOfLine()
		default:
			text, err = s.literal()
		}
		if err != nil {
			return err
		}
		value, ok := cell.Double(text, '.')
		if !ok {
			value, err = quoted.Double(text)
			if err != nil {
				return fmt.Errorf("a vector has the value %s; want a number", cell.Quote(text))
			}
		}
		r.values = append(r.values, value)
		return nil
	})
}
