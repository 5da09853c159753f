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

// Labels counts texts. Once it has had to forget some, a count may be too low, as in the
// Space-Saving algorithm: for short texts, by at most one in 4,096 of all the values.
type Labels struct {
	texts  index.Texts
	counts []int64 // by number, since the label last came in
	missed []int64 // by number: at most so many came before that
	floor  int64   // no label that was forgotten had come more often

	distinct *hyperLogLog // of the forgotten labels; nil until there are any
	numbers  []int32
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
	if all, _ := l.texts.Keys(); l.texts.Len() > MaxExact || len(all) > maxLabelBytes {
		l.forgetRare()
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
	if l.distinct == nil {
		l.distinct = new(hyperLogLog)
	}
	l.hashInto(l.distinct)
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

	kept := Labels{floor: l.floor, distinct: l.distinct, numbers: l.numbers}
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

func (l *Labels) hashInto(distinct *hyperLogLog) {
	text, bounds := l.texts.Keys()
	for number := range l.texts.Len() {
		distinct.add(xxh3.Hash(text[bounds[number]:bounds[number+1]]))
	}
}

// IsExact reports whether no label has been forgotten.
func (l *Labels) IsExact() bool { return l.distinct == nil }

// Distinct returns the number of distinct labels.
func (l *Labels) Distinct() int64 {
	if l.IsExact() {
		return int64(l.texts.Len())
	}
	all := *l.distinct
	l.hashInto(&all)
	return all.estimate()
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
