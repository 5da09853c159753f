package csvio

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/stagecraft/stagecraft/internal/cell"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/io/internal/textfile"
)

// A block is as many rows as stay in cache while each of their columns is read in turn.
type block struct {
	*splitter
	fields []span // row after row
	width  int
	left   []int32 // scratch for a list of rows
}

func (b *block) rows() int { return len(b.fields) / b.width }

// field returns the cell of a row in the column at position.
func (b *block) field(row int32, position int) span { return b.fields[int(row)*b.width+position] }

// everyRow lists the rows, until the next call of it or of shortNumbers.
func (b *block) everyRow() []int32 {
	b.left = slices.Grow(b.left[:0], b.rows())[:b.rows()]
	for row := range b.left {
		b.left[row] = int32(row)
	}
	return b.left
}

// shortNumbers sets the values of the commonest numbers in a column, and lists the other rows.
func shortNumbers[T int64 | float64](b *block, values []T, position int, mark byte, cells *cell.Reader) []int32 {
	if cells.HasMarkers() || len(values) == 0 {
		return b.everyRow()
	}
	b.left = cell.ShortNumbers(values, slices.Grow(b.left[:0], len(values)), b.text, b.fields[position:], b.width, mark)
	return b.left
}

// isNull reports whether a field is null in a column of any type.
func (b *block) isNull(f span, cells *cell.Reader) bool {
	return f.Start == f.End && !b.isQuoted(f) || cells.IsMarker(b.bytes(f))
}

// isBare reports whether fields hold nothing.
func (b *block) isBare(fields []span) bool {
	return !slices.ContainsFunc(fields, func(f span) bool { return !b.isEmpty(f) })
}

// isSeparators is stricter than isBare: the fields have no bytes at all.
func (b *block) isSeparators(fields []span) bool {
	return !slices.ContainsFunc(fields, func(f span) bool { return f.Start < f.End || b.isQuoted(f) })
}

func (f *file) cutter() textfile.Cutter {
	return textfile.Cutter{Skip: f.first.Offset, Columns: len(f.names), Cut: f.cut}
}

// eachBlock calls visit for the rows of a chunk, in b. If a row is malformed, those before it
// are visited first, so that the first fault of the file is the one that is reported.
func (f *file) eachBlock(chunk textfile.Chunk, b *block, visit func() error) error {
	const blockFields, minBlockRows = 4096, 16
	b.splitter = newSplitter(f.syntax, chunk.Text, chunk.Offset)
	b.width = len(f.names)
	for b.more() {
		var malformed error
		b.fields = b.fields[:0]
		for malformed == nil && b.more() && len(b.fields) < max(blockFields, minBlockRows*b.width) {
			had, start := len(b.fields), b.at
			b.fields, malformed = b.record(b.fields)
			if malformed == nil && b.closed > start {
				malformed = f.findStrayQuotes(b, start)
			}
			if malformed != nil {
				b.fields = b.fields[:had]
			} else if len(b.fields) != had+b.width {
				malformed = f.mend(b, had, start)
			}
			if f.emptyRows == skipRows && b.isSeparators(b.fields[had:]) {
				b.fields = b.fields[:had]
			}
		}
		if err := visit(); err != nil {
			return err
		}
		if malformed != nil {
			return malformed
		}
	}
	return nil
}

// mend cuts the trailing separators off the last row of b, which is not as wide as the header, or
// else takes it out. That is an error unless it is blank.
func (f *file) mend(b *block, had, start int) error {
	row := b.fields[had:]
	if len(row) > b.width && len(row) <= f.maxFields && b.isBare(row[b.width:]) {
		b.fields = b.fields[:had+b.width]
		return nil
	}
	b.fields = b.fields[:had]
	if b.isBare(row) {
		return nil
	}
	advice := "complete or delete it"
	if len(row) > b.width {
		advice = fmt.Sprintf("quote each value that holds %q", f.separator)
	}
	return textfile.Faultf(b.offset+int64(start), "the row %s has a field count of %d, but the header has %d; %s, or give %s or %s",
		cell.Quote(b.text[start:row[len(row)-1].End]), len(row), b.width, advice, separatorFlag, headerFlag)
}

// findStrayQuotes refuses the record from start, which has quotes, if it spans lines that would each
// be a whole row without them: a stray quote then swallows rows, up to the next one. Files with
// commas or semicolons usually do have quotes, so there each line must also start with a number.
func (f *file) findStrayQuotes(b *block, start int) error {
	quoted := b.text[start:b.closed]
	if f.trustQuotes || b.width == 1 || bytes.IndexByte(quoted, '\n') < 0 || bytes.Contains(f.header, []byte(`"`)) {
		return nil
	}
	separator := []byte{f.separator}
	for line := range bytes.Lines(b.text[start:b.at]) {
		first, _, _ := bytes.Cut(line, separator)
		_, isNumber := cell.Double(first, '.')
		if bytes.Count(line, separator) != b.width-1 || !isNumber && (f.separator == ',' || f.separator == ';') {
			return nil
		}
	}
	return textfile.Faultf(b.offset+int64(start), "a quote in %s is closed %d lines below, but each of those lines looks like a row; "+
		"%s, or if they are one row, give --quotes (csvio.WithQuotes)", cell.Quote(quoted), bytes.Count(quoted, []byte("\n")), quoteAdvice)
}

// findTotals refuses a spreadsheet's row of totals, which would pass for data in other columns.
func (f *file) findTotals(b *block) error {
	for i := 0; f.refuseTotals && i < len(b.fields); i += b.width {
		if first := b.fields[i]; isTotal(b.bytes(first)) && !b.isNull(first, f.markers[0]) {
			return &textfile.Fault{Offset: b.offset + int64(first.Start), Column: f.names[0], Err: fmt.Errorf(
				"%q starts what looks like a row of totals; delete the row, or keep it by making the column a string with %s", b.bytes(first), typeFlag)}
		}
	}
	return nil
}

func isTotal(text []byte) bool {
	return len(text) > 0 && text[0] >= 'A' && slices.ContainsFunc([]string{"total", "totals", "grand total"}, func(word string) bool {
		return strings.EqualFold(strings.TrimSuffix(colbuf.AsString(text), ":"), word)
	})
}
