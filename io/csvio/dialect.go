package csvio

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/stagecraft/stagecraft/internal/cell"
	"github.com/stagecraft/stagecraft/io/internal/textfile"
)

// separators are the ones that are recognised without being named.
const separators = ",;\t|"

// usualSeparator returns the separator that a file's name suggests.
func usualSeparator(path string) byte {
	if extension := textfile.Extension(path); extension == ".tsv" || extension == ".tab" {
		return '\t'
	}
	return ','
}

// cleanName removes the spaces and byte order marks around a column's name.
func cleanName(name string) string {
	return strings.TrimFunc(name, func(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' })
}

// A dialect is how a file lays out its table.
type dialect struct {
	syntax
	names     []string
	maxFields int            // in a row; those beyond the names are left by trailing separators
	first     textfile.Chunk // the first rows
	header    []byte         // its line as it was typed, or nil if there is none
}

var errShortHead = errors.New("more of the file is needed")

// sniff finds the dialect from the start of a file, of which it reads more until that is enough.
func sniff(ctx context.Context, in *textfile.Input, o *options, usual byte) (*dialect, error) {
	for size := 128 << 10; ; {
		start, err := in.Head(ctx, size)
		if err != nil {
			return nil, err
		}
		h := head{options: o, Chunk: start, enough: start.Last || len(start.Text) >= textfile.MaxRecord, usual: usual}
		h.arriving = len(start.Text) < size && !start.Last
		d, err := h.dialect()
		switch {
		case err == nil:
			return d, in.Check(h.Slice(0, int(d.first.Offset)+len(d.first.Text)))
		case !errors.Is(err, errShortHead):
			// The wrong encoding, or a file that is not text, explains any other fault.
			return nil, cmp.Or(in.Check(h.Slice(0, bytes.LastIndexAny(h.Text, "\r\n")+1)), err)
		case h.enough:
			return nil, textfile.TooLong(int64(h.start))
		case !h.arriving:
			size = min(8*size, textfile.MaxRecord)
		}
	}
}

// A head is the start of a file.
type head struct {
	*options
	textfile.Chunk
	enough   bool // no more will be read
	arriving bool // it is what a live stream has sent so far
	usual    byte
	start    int // of the first line that may be the header
}

func (h *head) skipLine() bool {
	end := bytes.IndexAny(h.Text[h.start:], "\r\n")
	if end < 0 {
		h.start = len(h.Text)
		return false
	}
	h.start += end + 1
	if bytes.HasPrefix(h.Text[h.start-1:], []byte("\r\n")) {
		h.start++
	}
	return true
}

// dialect tries each separator on the head, and returns the layout that explains it best.
func (h *head) dialect() (*dialect, error) {
	if h.headerRow == nil && bytes.HasPrefix(h.Text, []byte("```")) {
		return nil, textfile.Faultf(0, "the table is inside a Markdown code fence; delete the lines of ``` above and below it")
	}
	candidates := separators
	if len(h.Text) > 5 && bytes.HasPrefix(h.Text, []byte("sep=")) && isLineEnd(h.Text[5]) && checkSeparator(rune(h.Text[4])) == nil {
		candidates, h.usual = string(h.Text[4:5]), h.Text[4] // Excel's way to name it
		if h.headerRow == nil || *h.headerRow == 0 {
			h.skipLine()
		}
	} else if h.decimal == ',' && h.usual == ',' {
		h.usual = ';'
	}
	if h.separator != 0 {
		candidates, h.usual = string(h.separator), byte(h.separator)
	}
	for line := 1; h.headerRow != nil && line < *h.headerRow; line++ {
		if !h.skipLine() {
			break
		}
	}

	var usual *trial
	var tables []*trial
	for _, separator := range []byte(candidates) {
		t := h.try(separator)
		if separator == h.usual {
			usual = t
		}
		if len(t.records) > 0 && len(t.records[t.header].fields) > 1 {
			tables = append(tables, t)
		}
	}
	best, err := choose(usual, tables)
	switch {
	case err != nil:
		return nil, err
	case len(best.records) == 0 && best.err != nil:
		return nil, best.err
	case !best.more() && best.err == nil && (len(best.records) == 0 && !h.Last || len(best.records) < best.header+2 && !h.enough):
		return nil, errShortHead
	case h.arriving && best.err == nil && best.known == 0 && len(best.wanted) > 0 && h.headerRow == nil && len(best.records) <= maxTitle:
		return nil, errShortHead // these lines may all be a title
	case len(best.records) == 0 && best.more():
		return nil, fmt.Errorf("the first %d lines are blank; give the line of the header with %s", trialLines, headerFlag)
	case len(best.records) == 0 && h.headerRow != nil && *h.headerRow > 1:
		return nil, fmt.Errorf("the file ends before line %d, which %s names", *h.headerRow, headerFlag)
	case len(best.records) == 0:
		return nil, errors.New("the file is empty; want at least a header")
	case best.unsure:
		line := 1 + textfile.LineEnds(h.Text[:best.offset+int64(best.records[best.header].start)])
		return nil, fmt.Errorf("the header could be the first line, or line %d below a title; give its line with %s", line, headerFlag)
	}
	return best.dialect(h)
}

// choose returns the trial that explains the head best, among those that find several columns.
func choose(usual *trial, tables []*trial) (*trial, error) {
	order := func(a, b *trial) int {
		return cmp.Or(cmp.Compare(b.known, a.known), cmp.Compare(b.agreement, a.agreement),
			cmp.Compare(a.header, b.header), cmp.Compare(rank(b), rank(a)))
	}
	slices.SortStableFunc(tables, order)
	switch {
	case len(tables) == 0 || usual.known > tables[0].known:
		return usual, nil
	case len(tables) > 1 && order(tables[0], tables[1]) == 0:
		return nil, fmt.Errorf("fields could be separated by %q or by %q; give one with %s", tables[0].separator, tables[1].separator, separatorFlag)
	}
	return tables[0], nil
}

// rank breaks a tie: a tab is rarely part of a value, and a bar is rarely a separator.
func rank(t *trial) int {
	switch t.separator {
	case '\t':
		return 1
	case '|':
		return -1
	}
	return 0
}

func (t *trial) dialect(h *head) (*dialect, error) {
	header, rows := t.records[t.header], t.records[t.header+1:]
	d := &dialect{syntax: t.syntax, maxFields: len(header.fields)}
	start := header.end
	if h.headerRow != nil && *h.headerRow == 0 {
		start, rows = 0, t.records
	} else {
		d.header = bytes.Clone(t.text[header.start:header.end])
	}
	d.first = h.Slice(h.start+start, h.start+len(t.text))

	// A separator that ends every line makes no column.
	width, shortest := header.extent, textfile.MaxColumns
	for _, r := range rows {
		width = max(width, min(r.extent, len(header.fields)))
		shortest = min(shortest, len(r.fields))
	}
	if len(rows) > 0 {
		d.maxFields = max(d.maxFields, shortest)
	}
	if h.names != nil {
		return d, d.rename(h.names, t, width)
	}
	if start == 0 {
		width = len(header.fields)
	}
	taken := map[string]bool{}
	for k, f := range header.fields[:width] {
		name := t.name(f)
		if start == 0 || name == "" {
			name = fmt.Sprint("_c", k)
		}
		if taken[name] {
			return nil, textfile.Faultf(t.offset+int64(header.start), "two columns are named %s; rename one, or if this line is not the header, give %s",
				cell.Quote([]byte(name)), headerFlag)
		}
		d.names = append(d.names, name)
		taken[name] = true
	}
	return d, nil
}

// rename gives the columns the user's names. So many of them have values in the trial.
func (d *dialect) rename(names []string, t *trial, filled int) error {
	first := t.records[t.header]
	offset := t.offset + int64(first.start)
	if len(names) < filled || len(names) > len(first.fields) {
		return textfile.Faultf(offset, "there are %d columns, but %s names %d", max(filled, min(len(names), len(first.fields))), namesFlag, len(names))
	}
	isName := func(f span, name string) bool { return strings.EqualFold(t.name(f), name) }
	if d.header == nil && slices.EqualFunc(first.fields[:len(names)], names, isName) {
		return textfile.Faultf(offset, "this is a header with the very names of %s, which is for a file that has none", namesFlag)
	}
	d.names = names
	d.header = nil
	return nil
}
