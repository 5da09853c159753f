package probe

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"math"
	"slices"
	"strconv"
)

// Hints are values from a stage's params and learned state. They are inputs too, as a function
// looks up such keys and compares with such numbers. They come from the model file, so the
// fingerprint need not hold them.
type Hints struct {
	texts   []string
	numbers []float64
}

// FindHints returns a few of the names, strings and numbers in JSON values. Which those are does
// not depend on the order or the spelling of the JSON.
func FindHints(values ...jsontext.Value) Hints {
	var names, texts, numbers pool
	for _, value := range values {
		d := jsontext.NewDecoder(bytes.NewBuffer(value), jsontext.AllowDuplicateNames(true))
		for token, err := d.ReadToken(); err == nil; token, err = d.ReadToken() {
			kind := token.Kind()
			if kind != jsontext.KindString && kind != jsontext.KindNumber {
				continue
			}
			text := token.String()
			container, length := d.StackIndex(d.StackDepth())
			isName := container == jsontext.KindBeginObject && length%2 == 1
			if number, err := strconv.ParseFloat(text, 64); err == nil && math.Abs(number) <= largestNumber {
				numbers.offer(strconv.FormatFloat(number+0, 'g', -1, 64))
			}
			if isName {
				names.offer(text)
			} else if kind == jsontext.KindString {
				texts.offer(text)
			}
		}
	}
	var h Hints
	for _, entry := range slices.Concat(names, texts) {
		h.texts = append(h.texts, entry.text)
	}
	for _, entry := range numbers {
		number, _ := strconv.ParseFloat(entry.text, 64) // it was formatted above
		h.numbers = append(h.numbers, number)
	}
	slices.Sort(h.numbers)
	return h
}

// A pool keeps the distinct texts with the least hashes, in that order.
type pool []entry

type entry struct {
	hash uint64
	text string
}

func (p *pool) offer(text string) {
	const size, maxBytes = 32, 1000
	if len(text) > maxBytes {
		return
	}
	hash := mix(hashText([]byte(text)), 0)
	at, found := slices.BinarySearchFunc(*p, hash, func(e entry, hash uint64) int { return cmp.Compare(e.hash, hash) })
	if !found && at < size {
		*p = slices.Insert(*p, at, entry{hash, text})
		*p = (*p)[:min(len(*p), size)]
	}
}
