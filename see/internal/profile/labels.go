package profile

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/zeebo/xxh3"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/index"
	"github.com/stagecraft/stagecraft/types"
)

// When the labels pass MaxExact in number or maxLabelBytes in size, only the commonest are kept.
const maxLabelBytes, keptShare = 4 << 20, 4

// After that a label is counted only from its second coming within a window of so many values,
// which a filter of so many bits tells. That makes a column of ids several times faster.
const windowValues, filterBits = 1 << 16, 1 << 20

// Labels counts texts. Once it has had to forget some, a count may be too low, as in the
// Space-Saving algorithm: for short texts, by at most one in 3,000 of all the values.
type Labels struct {
	texts  index.Texts
	counts []int64 // by number, since the label last came in
	missed []int64 // by number: at most so many came before that
	floor  int64   // no label that was forgotten had come more often

	overflow *overflow // nil until a label is forgotten
	numbers  []int32
}

// An overflow is what stands in for the labels that are not counted.
type overflow struct {
	distinct hyperLogLog
	recent   [filterBits / 64]uint64 // has the bit of each label that is counted, or came in this window
	values   int                     // of this window
}

// note takes in a label, and reports whether it may be a recent one.
func (o *overflow) note(label []byte) bool {
	hash := xxh3.Hash(label)
	o.distinct.add(hash)
	word, bit := &o.recent[hash%filterBits/64], uint64(1)<<(hash%64)
	isRecent := *word&bit != 0
	*word |= bit
	return isRecent
}

// A Label is a text and how often it came.
type Label struct {
	Text  string
	Count int64
}

func (l *Labels) add(c *colbuf.Column) {
	if c.Type().Kind() == types.KindBool {
		l.addBools(c)
		return
	}
	if l.IsExact() {
		l.addEvery(c)
	} else {
		l.addRecurring(c)
	}
	if all, _ := l.texts.Keys(); l.texts.Len() > MaxExact || len(all) > maxLabelBytes {
		l.forgetRare()
	}
}

func (l *Labels) addEvery(c *colbuf.Column) {
	text, bounds := c.Texts()
	l.numbers = slices.Grow(l.numbers[:0], c.Len())
	for start, end := range filled(c) {
		numbers := l.numbers[:end-start]
		l.texts.AddAll(numbers, text, bounds[start:end+1])
		l.makeRoom()
		for _, number := range numbers {
			l.counts[number]++
		}
	}
}

func (l *Labels) addRecurring(c *colbuf.Column) {
	for start, end := range filled(c) {
		for i := start; i < end; i++ {
			if label := c.Bytes(i); l.overflow.note(label) {
				number := l.texts.Add(label)
				l.makeRoom()
				l.counts[number]++
			}
		}
		l.overflow.values += end - start
	}
	if l.overflow.values >= windowValues {
		clear(l.overflow.recent[:])
		l.overflow.values = 0
		l.noteAllIn(l.overflow)
	}
}

func (l *Labels) addBools(c *colbuf.Column) {
	counts := map[bool]int64{}
	for start, end := range filled(c) {
		trues := 0
		for _, value := range c.Bools()[start:end] {
			if value {
				trues++
			}
		}
		counts[true] += int64(trues)
		counts[false] += int64(end - start - trues)
	}
	for value, count := range counts {
		if count > 0 {
			number := l.texts.Add(strconv.AppendBool(nil, value))
			l.makeRoom()
			l.counts[number] += count
		}
	}
}

// makeRoom gives each new label its counts.
func (l *Labels) makeRoom() {
	for len(l.counts) < l.texts.Len() {
		l.counts = append(l.counts, 0)
		l.missed = append(l.missed, l.floor)
	}
}

// forgetRare keeps the labels that may be the commonest, as many as fill a part of the limits.
func (l *Labels) forgetRare() {
	if l.IsExact() {
		l.overflow = new(overflow)
		l.noteAllIn(l.overflow)
	}
	most := make([]int64, len(l.counts))
	for number, count := range l.counts {
		most[number] = count + l.missed[number]
	}
	text, bounds := l.texts.Keys()
	order := make([]int, len(most))
	for number := range order {
		order[number] = number
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(most[b], most[a]) })

	kept := Labels{floor: l.floor, overflow: l.overflow, numbers: l.numbers}
	room := maxLabelBytes / keptShare
	for _, number := range order {
		label := text[bounds[number]:bounds[number+1]]
		if len(kept.counts) == MaxExact/keptShare || len(label) > room {
			kept.floor = max(kept.floor, most[number])
			continue
		}
		room -= len(label)
		kept.texts.Add(label)
		kept.counts = append(kept.counts, l.counts[number])
		kept.missed = append(kept.missed, l.missed[number])
	}
	*l = kept
}

func (l *Labels) noteAllIn(o *overflow) {
	text, bounds := l.texts.Keys()
	for number := range l.texts.Len() {
		o.note(text[bounds[number]:bounds[number+1]])
	}
}

// IsExact reports whether no label has been forgotten.
func (l *Labels) IsExact() bool { return l.overflow == nil }

// Distinct returns the number of distinct labels.
func (l *Labels) Distinct() int64 {
	if l.IsExact() {
		return int64(l.texts.Len())
	}
	return l.overflow.distinct.estimate()
}

// DistinctNotIn estimates how many labels l has that other lacks. Other is exact, and l is not.
func (l *Labels) DistinctNotIn(other *Labels) int64 {
	union := *l.overflow
	other.noteAllIn(&union)
	return union.distinct.estimate() - other.Distinct()
}

// Count returns how often a label came.
func (l *Labels) Count(label string) int64 {
	number := l.texts.Find([]byte(label))
	if number < 0 {
		return 0
	}
	return l.counts[number]
}

// Sorted returns the labels that are kept, the commonest first.
func (l *Labels) Sorted() []Label {
	labels := make([]Label, len(l.counts))
	for number, count := range l.counts {
		labels[number] = Label{l.texts.Key(number), count}
	}
	slices.SortFunc(labels, func(a, b Label) int { return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Text, b.Text)) })
	return labels
}
