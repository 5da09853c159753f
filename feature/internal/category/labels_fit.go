package category

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/stagecraft/stagecraft/internal/cell"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/index"
	"github.com/stagecraft/stagecraft/internal/wire"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// The orders in which labels can be numbered.
const (
	FrequencyDesc = "frequencyDesc"
	FrequencyAsc  = "frequencyAsc"
	AlphabetDesc  = "alphabetDesc"
	AlphabetAsc   = "alphabetAsc"
)

// A LabelCounter counts how often each label occurs in each of its columns.
type LabelCounter struct {
	kinds   []types.Kind
	rows    int64
	columns []labelCounts
}

// labelCounts counts the labels of a column. Where keyedByBits, a key is a number's 8 bytes, so
// that each distinct one is spelled once; otherwise it is the label.
type labelCounts struct {
	keys   index.Texts
	counts []int64
}

func keyedByBits(kind types.Kind) bool {
	return kind == types.KindInt64 || kind == types.KindFloat || kind == types.KindDouble
}

func (l *labelCounts) add(key []byte, count int64) {
	number := l.keys.Find(key)
	if number < 0 {
		number = l.keys.Add(key)
		l.counts = append(l.counts, 0)
	}
	l.counts[number] += count
}

// addAll counts many keys, where key i is text[bounds[i]:bounds[i+1]]. It counts key i counts[i]
// times, or once if counts is nil.
func (l *labelCounts) addAll(text []byte, bounds []int, counts []int64) {
	var numbers [256]int32
	for start, n := 0, len(bounds)-1; start < n; start += len(numbers) {
		some := numbers[:min(len(numbers), n-start)]
		l.keys.AddAll(some, text, bounds[start:])
		l.counts = append(l.counts, make([]int64, l.keys.Len()-len(l.counts))...)
		for i, number := range some {
			if counts == nil {
				l.counts[number]++
			} else {
				l.counts[number] += counts[start+i]
			}
		}
	}
}

// Add takes in the rows of a chunk.
func (a *LabelCounter) Add(c *pipeline.Chunk) error {
	a.rows += int64(c.Len)
	key := make([]byte, 0, 32)
	for k, in := range colbuf.All(c.In) {
		counts := &a.columns[k]
		kind := a.kinds[k]
		hasNulls := in.HasNulls()
		if kind == types.KindString && !hasNulls {
			text, bounds := in.Texts()
			counts.addAll(text, bounds, nil)
			continue
		}
		for row := range c.Len {
			switch {
			case hasNulls && in.IsNull(row):
			case kind == types.KindString:
				counts.add(in.Bytes(row), 1)
			case kind == types.KindInt64:
				counts.add(binary.LittleEndian.AppendUint64(key, uint64(colbuf.Values[int64](in)[row])), 1)
			case !keyedByBits(kind):
				counts.add(cell.AppendJava(key, in, row), 1)
			default:
				if value := colbuf.Values[float64](in)[row]; !math.IsNaN(value) {
					counts.add(binary.LittleEndian.AppendUint64(key, math.Float64bits(value)), 1)
				}
			}
		}
	}
	return nil
}

// Merge takes in what other has gathered from later rows.
func (a *LabelCounter) Merge(other *LabelCounter) error {
	a.rows += other.rows
	for k, from := range other.columns {
		text, bounds := from.keys.Keys()
		a.columns[k].addAll(text, bounds, from.counts)
	}
	return nil
}

// NewLabelCounter returns an empty counter for columns of the given kinds. Integers must reach it as
// int64, and floats as doubles.
func NewLabelCounter(kinds []types.Kind) *LabelCounter {
	return &LabelCounter{kinds: kinds, columns: make([]labelCounts, len(kinds))}
}

// Rows returns the number of rows, with or without a label.
func (a *LabelCounter) Rows() int64 { return a.rows }

// Labels returns the labels of column k in the given order.
func (a *LabelCounter) Labels(k int, order string) []string {
	counts := &a.columns[k]
	return rankLabels(counts.labels(a.kinds[k]), counts.counts, order)
}

// labels returns the text of each key.
func (l *labelCounts) labels(kind types.Kind) []string {
	labels := make([]string, len(l.counts))
	var text []byte
	for number := range labels {
		labels[number] = l.keys.Key(number)
		if !keyedByBits(kind) {
			continue
		}
		switch bits := binary.LittleEndian.Uint64(colbuf.AsBytes(labels[number])); kind {
		case types.KindInt64:
			text = strconv.AppendInt(text[:0], int64(bits), 10)
		case types.KindFloat:
			text = cell.AppendJavaFloat(text[:0], math.Float64frombits(bits), 32)
		default:
			text = cell.AppendJavaFloat(text[:0], math.Float64frombits(bits), 64)
		}
		labels[number] = string(text)
	}
	return labels
}

// rankLabels returns labels in the given order.
func rankLabels(labels []string, counts []int64, order string) []string {
	// Each label is sorted with the first 8 bytes after the prefix that all labels share. Those
	// settle most ties, which saves reading the labels themselves from memory.
	shared := sharedPrefixLen(labels)
	type ranked struct {
		rank   int64
		prefix uint64
		number int
	}
	ranking := make([]ranked, len(labels))
	for number, label := range labels {
		var prefix [8]byte
		copy(prefix[:], label[shared:])
		ranking[number] = ranked{0, binary.BigEndian.Uint64(prefix[:]), number}
		switch order {
		case FrequencyAsc:
			ranking[number].rank = counts[number]
		case FrequencyDesc:
			ranking[number].rank = -counts[number]
		}
	}
	slices.SortFunc(ranking, func(a, b ranked) int {
		switch {
		case a.rank != b.rank:
			return cmp.Compare(a.rank, b.rank)
		case a.prefix != b.prefix:
			return cmp.Compare(a.prefix, b.prefix)
		}
		return strings.Compare(labels[a.number], labels[b.number])
	})
	sorted := make([]string, len(labels))
	for i, r := range ranking {
		sorted[i] = labels[r.number]
	}
	if order == AlphabetDesc {
		slices.Reverse(sorted)
	}
	return sorted
}

func sharedPrefixLen(labels []string) (n int) {
	if len(labels) == 0 {
		return 0
	}
	first, last := slices.Min(labels), slices.Max(labels)
	for n < len(first) && first[n] == last[n] {
		n++
	}
	return n
}

// MarshalBinary returns what was gathered, for another machine to merge.
func (a *LabelCounter) MarshalBinary() ([]byte, error) {
	data := wire.AppendCount(nil, a.rows)
	for k := range a.columns {
		counts := &a.columns[k]
		data = wire.AppendCount(data, len(counts.counts))
		for number, count := range counts.counts {
			data = wire.AppendText(wire.AppendCount(data, count), counts.keys.Key(number))
		}
	}
	return data, nil
}

// UnmarshalBinary reads what MarshalBinary wrote, and refuses what no rows could have made.
func (a *LabelCounter) UnmarshalBinary(data []byte) error {
	return wire.Decode(data, func(r *wire.Reader) {
		a.rows = r.Count(wire.MaxCount)
		for k := range a.columns {
			uncounted := a.rows
			for range r.Len(2) {
				count, key := r.Count(uncounted), r.Text()
				if !r.Require(count > 0 && (len(key) == 8 || !keyedByBits(a.kinds[k]))) {
					return
				}
				a.columns[k].add(key, count)
				uncounted -= count
			}
		}
	})
}
