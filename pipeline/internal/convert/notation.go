package convert

import (
	"fmt"
	"slices"

	"github.com/stagecraft/stagecraft/internal/cell"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

// FromText returns the conversion of a column of strings to an input that was fitted on a file of
// text. It reads each as a cell of that file.
func FromText(fitted types.Field) Func {
	cells := cell.FieldReader(fitted)
	return eachRow(func(dst, src *colbuf.Column, row int) error {
		if err := cells.Append(dst, src.Bytes(row)); err != nil {
			return fmt.Errorf("the model was fitted on %s: %w", fitted.Type, err)
		}
		return nil
	})
}

// NullMarkers returns the copy of a column of strings or numbers in which the values are null that
// stood for null at the fit.
func NullMarkers(fitted types.Field) Func {
	cells := cell.FieldReader(fitted)
	var numbers []float64
	for _, marker := range fitted.Notation.Nulls {
		if value, err := cells.Double([]byte(marker)); err == nil {
			numbers = append(numbers, value)
		}
	}
	isMarker := func(c *colbuf.Column, row int) bool {
		switch c.Type().Kind() {
		case types.KindString:
			return cells.IsMarker(c.Bytes(row))
		case types.KindFloat:
			return slices.ContainsFunc(numbers, func(marker float64) bool { return float32(marker) == colbuf.At[float32](c, row) })
		}
		return slices.Contains(numbers, colbuf.At[float64](c, row))
	}
	return func(dst, src *colbuf.Column, start, end int) error {
		before := dst.Len()
		err := dst.AppendRows(src, start, end)
		for row := start; row < end && err == nil; row++ {
			if isMarker(src, row) {
				dst.SetNull(before + row - start)
			}
		}
		return err
	}
}
