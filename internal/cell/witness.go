package cell

import (
	"bytes"
	"fmt"

	"github.com/stagecraft/stagecraft/internal/colbuf"
)

// Witnesses finds out whether the cells of a column contradict each other, as 2.5 and 2,5 do, or
// 28/02/2025 and 02/28/2025. Each can be read, but then a cell that could go either way may not be
// in the notation that it is taken to be. The zero value has seen no cell.
type Witnesses struct {
	// first has the first cell that was read with a decimal point or with the day first, and the
	// first that was read with a decimal comma or with the month first.
	first [2]Sample
}

// HasMark reports whether a number has been read with this decimal mark.
func (w *Witnesses) HasMark(mark byte) bool { return w.first[side(mark == ',')].Text != "" }

func side(second bool) int {
	if second {
		return 1
	}
	return 0
}

func (w *Witnesses) note(side int, text []byte, offset int64) {
	if w.first[side].Text == "" {
		w.first[side] = Sample{string(text), offset}
	}
}

// Number takes in a cell of a column of numbers that is read in notation n.
func (w *Witnesses) Number(n Notation, text []byte, offset int64) {
	if bytes.IndexByte(text, '.') < 0 && bytes.IndexByte(text, ',') < 0 {
		return
	}
	var scratch [40]byte
	if number, err := n.numeral(scratch[:], bytes.TrimSpace(text)); err == nil {
		w.note(side(number.decimal == ','), text, offset)
	}
}

// Time takes in a cell of a column of dates or timestamps that is read in notation n.
func (w *Witnesses) Time(n Notation, text []byte, offset int64) {
	if len(text) > 4 && text[4] == '-' && countDigits(text) == 4 { // the commonest form, which has only one order
		return
	}
	m, ok := readMoment(colbuf.AsString(bytes.TrimSpace(text)))
	if !ok || m.order != "" || m.shortYear || m.parts[0] == m.parts[1] {
		return
	}
	if t, err := n.instant(m); err == nil {
		dayFirst, _ := m.in(DayFirst)
		w.note(side(!t.Equal(dayFirst)), text, offset)
	}
}

// Merge adds the witnesses among later cells. If there are then two that contradict each other,
// it returns the offset of the later one and an error that quotes both.
func (w *Witnesses) Merge(later Witnesses) (int64, error) {
	for i, sample := range w.first {
		if sample.Text == "" {
			w.first[i] = later.first[i]
		}
	}
	a, b := w.first[0], w.first[1]
	if a.Text == "" || b.Text == "" {
		return 0, nil
	}
	if b.Offset < a.Offset {
		a, b = b, a
	}
	return b.Offset, fmt.Errorf("%s contradicts the notation that %s above it was read in", Quote([]byte(b.Text)), Quote([]byte(a.Text)))
}

// Shifted returns w with its offsets counted from so many bytes earlier.
func (w Witnesses) Shifted(bytes int64) Witnesses {
	w.first[0].Offset += bytes
	w.first[1].Offset += bytes
	return w
}
