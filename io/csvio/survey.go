package csvio

import (
	"slices"

	"github.com/stagecraft/stagecraft/internal/cell"
	"github.com/stagecraft/stagecraft/io/internal/textfile"
	"github.com/stagecraft/stagecraft/types"
)

// A survey is what some rows have shown of each of the file's columns.
type survey struct {
	columns []cell.Evidence
	odd     []bool // for columns of labels: a cell is spelled as no number would be written again
	total   bool   // the first column has a word such as Total, which its evidence leaves out
}

// survey looks at the columns at the given positions. It returns what it saw before any error.
func (f *file) survey(chunk textfile.Chunk, plans []textfile.Column, positions []int) (*survey, error) {
	s := &survey{columns: make([]cell.Evidence, len(f.names)), odd: make([]bool, len(f.names))}
	var b block
	var unused []float64
	return s, f.eachBlock(chunk, &b, func() error {
		for _, position := range positions {
			e, markers := &s.columns[position], f.markers[position]
			isLabel := plans[position].Want.Labels
			var news []int32 // the rows that may show something
			if mark, ok := e.Knows(); ok && !isLabel {
				unused = slices.Grow(unused[:0], b.rows())[:b.rows()]
				news = shortNumbers(&b, unused, position, mark, markers)
			} else if !e.IsText() {
				news = b.everyRow()
			}
			for i := 0; i < len(news) && !e.IsText(); i++ {
				field := b.field(news[i], position)
				if b.isNull(field, markers) {
					continue
				}
				text := b.bytes(field)
				if position == 0 && b.width > 1 && isTotal(text) {
					s.total = true
					continue
				}
				e.Observe(text, b.offset+int64(field.Start), f.dateOrder)
				if isLabel && cell.IsOddlySpelled(text) {
					s.odd[position] = true
				}
			}
		}
		return nil
	})
}

func (s *survey) merge(later *survey) {
	for position := range s.columns {
		s.columns[position].Merge(&later.columns[position])
		s.odd[position] = s.odd[position] || later.odd[position]
	}
	s.total = s.total || later.total
}

// agreed returns the decimal mark and the date order that all the columns agree on, where they show
// any. Only a model of format 1 is read by it.
func (s *survey) agreed(separator byte) (n cell.Notation) {
	marks, orders := map[byte]bool{}, map[string]bool{}
	for _, e := range s.columns {
		if order := e.DateOrder(); order != "" && !e.IsText() {
			n.DateOrder = order
			orders[order] = true
		}
		mark := e.Decimal()
		if mark == 0 || mark == ',' && separator == ',' { // there "1,5" is as likely a list
			continue
		}
		if t, _ := e.Type(cell.Notation{Decimal: mark}); types.Double.Equal(t) {
			n.Decimal = mark
			marks[mark] = true
		}
	}
	if len(marks) > 1 {
		n.Decimal = 0
	}
	if len(orders) > 1 {
		n.DateOrder = ""
	}
	return n
}
