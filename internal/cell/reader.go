package cell

import (
	"bytes"
	"slices"
	"strings"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

// A Reader reads the cells of one column, each on its own: in the column's notation or, failing
// that, in the only way that the cell can be read. It is immutable.
type Reader struct {
	Notation
	nulls       []string
	nullNumbers []float64 // the values of those that are numbers, in a column of numbers
}

// NewReader returns the reader of a column of type t, in which the texts of nulls stand for null.
func NewReader(t types.DataType, n Notation, nulls []string) *Reader {
	r := &Reader{Notation: n}
	for _, marker := range nulls {
		r.nulls = append(r.nulls, strings.TrimSpace(marker))
		if value, err := n.Double([]byte(marker)); err == nil && t.Kind().IsNumeric() && max(value, -value) < maxExact {
			r.nullNumbers = append(r.nullNumbers, value)
		}
	}
	return r
}

// FieldReader returns the reader of one of a model's inputs. Where the fit recorded no decimal
// mark, a point is assumed.
func FieldReader(field types.Field) *Reader {
	n := Recorded(field.Notation)
	if n.Decimal == 0 {
		n.Decimal, n.Assumed = '.', true
	}
	if field.Notation == nil {
		return NewReader(field.Type, n, nil)
	}
	return NewReader(field.Type, n, field.Notation.Nulls)
}

// Recorded returns the notation that a fit recorded, or the zero one for nil.
func Recorded(saved *types.Notation) Notation {
	if saved == nil {
		return Notation{}
	}
	n := Notation{DateOrder: saved.DateOrder, Zone: saved.Zone, Rounds: saved.Rounds}
	if saved.Decimal == "." || saved.Decimal == "," {
		n.Decimal = saved.Decimal[0]
		n.Assumed = saved.Thousands == ""
	}
	return n
}

// RecordMarks sets the decimal mark of saved, unless it is 0, and the other as its thousands mark if
// that was used.
func RecordMarks(saved *types.Notation, decimal byte, groups bool) {
	if decimal == 0 {
		return
	}
	saved.Decimal = string(decimal)
	saved.Thousands = ""
	if groups {
		saved.Thousands = strings.Trim(".,", saved.Decimal)
	}
}

// HasMarkers reports whether any text was given to stand for null.
func (r *Reader) HasMarkers() bool { return r.nulls != nil }

// IsMarker reports whether a cell is one of the texts given for null. Spaces around it do not
// count, and in a column of numbers -1.0 is the marker -1.
func (r *Reader) IsMarker(text []byte) bool { return r.nulls != nil && r.matchesMarker(text) }

func (r *Reader) matchesMarker(text []byte) bool {
	if slices.Contains(r.nulls, colbuf.AsString(bytes.TrimSpace(text))) {
		return true
	}
	if r.nullNumbers == nil {
		return false
	}
	value, ok := Double(text, r.FastMark())
	if !ok {
		var err error
		value, err = r.Double(text)
		ok = err == nil
	}
	return ok && slices.Contains(r.nullNumbers, value)
}

// Append appends a cell to a column that is not nested. It fails with one of this package's errors.
func (r *Reader) Append(c *colbuf.Column, text []byte) error {
	if r.IsMarker(text) {
		c.AppendNull()
		return nil
	}
	return r.Notation.Append(c, text)
}
