package csvio

import (
	"bytes"
	"slices"
	"strings"

	"github.com/stagecraft/stagecraft/internal/cell"
)

const (
	trialRecords = 200    // that a separator is tried on
	trialLines   = 10_000 // counting blank ones
	maxTitle     = 50     // lines above a header that is found without help
)

// A trial is the head of a file read with one separator.
type trial struct {
	*splitter
	records []record // those that are not blank
	err     error    // what stopped the reading
	wanted  map[string]bool

	header    int
	unsure    bool    // the first record could be the header too
	known     int     // how many of the header's names the options mention
	agreement float64 // the share of the rows that are as wide as the header
}

type record struct {
	fields     []span
	start, end int
	filled     int // the number of fields that are not empty
	extent     int // the number up to the last of those
	afterBlank bool
}

func (h *head) try(separator byte) *trial {
	t := h.read(syntax{separator: separator, quote: h.quote})
	if separator != ' ' && len(t.records) > 0 && t.isPadded(t.records[t.header]) {
		return h.read(syntax{separator, h.quote, true})
	}
	return t
}

// isPadded reports whether a space follows each separator.
func (t *trial) isPadded(r record) bool {
	return r.extent > 1 && !slices.ContainsFunc(r.fields[1:r.extent], func(f span) bool {
		return t.isQuoted(f) || !bytes.HasPrefix(t.bytes(f), []byte(" "))
	})
}

func (h *head) read(s syntax) *trial {
	text := h.Text[h.start:]
	if !h.Last {
		text = text[:s.cut(text)]
	}
	t := &trial{splitter: newSplitter(s, text, int64(h.start)), wanted: map[string]bool{}}
	for _, name := range h.Named() {
		t.wanted[strings.ToLower(name)] = true
	}
	var fields []span
	for lines, blank := 0, false; t.more() && len(t.records) < trialRecords && lines < trialLines; lines++ {
		start := t.at
		fields, t.err = t.record(fields[:0])
		if t.err != nil {
			break
		}
		r := record{start: start, end: t.at, afterBlank: blank}
		for k, f := range fields {
			if !t.isEmpty(f) {
				r.filled++
				r.extent = k + 1
			}
		}
		blank = r.filled == 0
		if !blank {
			r.fields = slices.Clone(fields)
			t.records = append(t.records, r)
		}
	}
	if len(t.records) > 0 {
		if h.headerRow == nil {
			t.findHeader(s.separator == h.usual)
		}
		t.known = t.countKnown(t.header)
		t.agreement = t.agreeing(t.header)
	}
	return t
}

// name returns a field as a column's name. Quotes keep the spaces around it.
func (t *trial) name(f span) string {
	name := string(t.value(f, new([]byte)))
	if t.isQuoted(f) {
		return name
	}
	return cleanName(name)
}

func (t *trial) countKnown(header int) (known int) {
	for _, f := range t.records[header].fields {
		if t.wanted[strings.ToLower(t.name(f))] {
			known++
		}
	}
	return known
}

func (t *trial) agreeing(header int) float64 {
	h, rows := t.records[header], t.records[header+1:]
	agree, all := 1, 1+len(rows)
	for _, r := range rows {
		if len(r.fields) >= h.extent && r.extent <= len(h.fields) {
			agree++
		}
	}
	if t.err != nil {
		all++
	}
	return float64(agree) / float64(all)
}

// findHeader skips a title. It takes the first record that names every column of the table for
// the header, if there is good reason to think that those above are not.
func (t *trial) findHeader(usualSeparator bool) {
	width := t.tableWidth()
	header := slices.IndexFunc(t.records[:min(len(t.records), maxTitle+1)], func(r record) bool {
		unnamedIndex := r.filled == width-1 && t.isEmpty(r.fields[0]) // as pandas writes it
		return r.extent >= width && (r.filled >= width || unnamedIndex)
	})
	const mostRows = 0.9
	if header <= 0 || t.countKnown(0) > t.countKnown(header) || t.agreeing(header) < mostRows || !t.isAllText(t.records[header]) {
		return
	}
	var (
		first, apart = t.records[0], t.records[header].afterBlank
		headsValues  = t.countKnown(header) > t.countKnown(0) || t.headsValues(header)
		onlyTitles   = !slices.ContainsFunc(t.records[:header], func(r record) bool { return r.filled > 1 && t.text[r.start] != '#' })
	)
	switch {
	case headsValues && (apart || onlyTitles),
		onlyTitles && apart && (usualSeparator || len(first.fields) > 1):
		t.header = header
	case headsValues || apart || onlyTitles && len(first.fields) > 2:
		t.header = header
		t.unsure = true
	}
}

// tableWidth returns how many columns have values, in the records with the most common length.
func (t *trial) tableWidth() int {
	counts, extents, common := map[int]int{}, map[int]int{}, 0
	for _, r := range t.records {
		n := len(r.fields)
		counts[n]++
		extents[n] = max(extents[n], r.extent)
		if counts[n] >= counts[common] {
			common = n
		}
	}
	return extents[common]
}

func (t *trial) isAllText(r record) bool {
	return !slices.ContainsFunc(r.fields, func(f span) bool {
		var e cell.Evidence
		e.Observe(t.bytes(f), 0, "")
		return e.HasValues()
	})
}

// headsValues reports whether some column below a record holds only numbers, dates or booleans.
func (t *trial) headsValues(header int) bool {
	columns := make([]cell.Evidence, len(t.records[header].fields))
	for _, r := range t.records[header+1:] {
		for k, f := range r.fields[:min(len(r.fields), len(columns))] {
			columns[k].Observe(t.bytes(f), 0, "")
		}
	}
	return slices.ContainsFunc(columns, func(e cell.Evidence) bool { return e.HasValues() && !e.IsText() })
}
