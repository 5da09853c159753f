package jsonio

import (
	"bytes"
	"encoding/json/jsontext"
	"fmt"
	"slices"
	"strconv"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/jsoncol"
	"github.com/stagecraft/stagecraft/io/internal/textfile"
	"github.com/stagecraft/stagecraft/types"
)

// gapMark stands around a number in a copied object, where the value of that column of the result
// goes. No JSON text has this byte.
const gapMark = "\x00"

// A copyPlan says what text of each object goes through a model.
type copyPlan struct {
	// whole is set if that is one column, with all that is between the object's braces. The values
	// of keys are then replaced by gaps, as stages overwrite them. Otherwise each of keys is a column.
	whole bool
	keys  []string
	added []string // the keys that stages add to a whole object
}

// copyValues returns a model's result with the input's text in place of its values, and its layout.
func copyValues(c *textfile.Copy[*file], opening, closing string) (frame.Source, textfile.Layout, error) {
	if c.File.allKeys && !c.Selects {
		return copyObjects(c, opening, closing)
	}
	plan, columns := new(copyPlan), c.Output.Names()
	layout, err := layoutOf(c.Output, opening, closing)
	if err != nil {
		return nil, layout, err
	}
	for k, from := range c.From {
		if from >= 0 {
			plan.keys = append(plan.keys, columns[k])
			columns[k] = textfile.TextName(len(plan.keys) - 1)
		}
	}
	layout.Cell = func(columns []*colbuf.Column, k int) textfile.Appender {
		if c.From[k] >= 0 {
			return textfile.Verbatim(columns[k])
		}
		return jsoncol.Appender(columns[k])
	}
	rows, err := c.Stream(columns, len(plan.keys), c.File.frames(plan))
	return rows, layout, err
}

// copyObjects is copyValues for whole objects. The columns are the object's text, then those that
// fill its gaps, and then those that are added to it.
func copyObjects(c *textfile.Copy[*file], opening, closing string) (frame.Source, textfile.Layout, error) {
	plan := &copyPlan{whole: true}
	var added []types.Field
	for k, field := range c.Output.Fields() {
		if c.From[k] >= 0 {
			continue
		}
		if _, overwrites := c.Input.Lookup(field.Name); overwrites {
			plan.keys = append(plan.keys, field.Name)
		} else {
			plan.added = append(plan.added, field.Name)
			added = append(added, field)
		}
	}
	schema, _ := types.NewSchema(added...) // they come from one
	layout, err := layoutOf(schema, "", closing)
	if err != nil {
		return nil, layout, err
	}
	gaps := len(plan.keys)
	layout.Before = slices.Concat([]string{opening}, make([]string, gaps), layout.Before)
	layout.Cell = func(columns []*colbuf.Column, k int) textfile.Appender {
		switch {
		case k == 0:
			return membersAppender(columns[0], columns[1:1+gaps], len(added) > 0)
		case k <= gaps:
			return func(dst []byte, _ int) ([]byte, error) { return dst, nil }
		}
		return jsoncol.Appender(columns[k])
	}
	rows, err := c.Stream(slices.Concat([]string{textfile.TextName(0)}, plan.keys, plan.added), 1, c.File.frames(plan))
	return rows, layout, err
}

// membersAppender appends the members of an object with their gaps filled, and a comma if more follow.
func membersAppender(members *colbuf.Column, fillers []*colbuf.Column, moreFollow bool) textfile.Appender {
	fill := make([]textfile.Appender, len(fillers))
	for k, c := range fillers {
		fill[k] = jsoncol.Appender(c)
	}
	return func(dst []byte, row int) (_ []byte, err error) {
		text := members.Bytes(row)
		isEmpty := len(bytes.TrimLeft(text, whiteSpace)) == 0
		for range fill {
			before, rest, _ := bytes.Cut(text, []byte(gapMark))
			number, after, _ := bytes.Cut(rest, []byte(gapMark))
			k, _ := strconv.Atoi(string(number)) // the copier wrote it
			dst, err = fill[k](append(dst, before...), row)
			if err != nil {
				return nil, err
			}
			text = after
		}
		dst = append(dst, text...)
		if moreFollow && !isEmpty {
			dst = append(dst, ',')
		}
		return dst, nil
	}
}

// A copier appends the text of objects to the columns of a plan.
type copier struct {
	*copyPlan
	columns []*colbuf.Column
	seen    []bool // by column: some object had its key

	positions map[string]int // of keys
	taken     jsoncol.Lookalikes
	found     []bool // by key, in the current object
	scanner   jsoncol.Scanner
	line      []byte
	members   []byte
}

func newCopier(plan *copyPlan) *copier {
	c := &copier{copyPlan: plan, positions: map[string]int{}, found: make([]bool, len(plan.keys))}
	for k, key := range plan.keys {
		c.positions[key] = k
	}
	for _, key := range plan.added {
		c.taken.Add(key)
	}
	count := len(plan.keys)
	if plan.whole {
		count = 1
	}
	for range count {
		c.columns = append(c.columns, colbuf.New(types.String))
	}
	c.seen = make([]bool, count)
	return c
}

func (c *copier) reset() {
	for _, column := range c.columns {
		column.Reset()
	}
}

// checkKey refuses a key that a stage adds too, in a row that no survey has seen.
func (c *copier) checkKey(key []byte) error {
	if name, ok := c.taken.Find(key); ok {
		return fmt.Errorf("output column %q is taken by the key %q; choose another name, or drop that key first", name, key)
	}
	return nil
}

// appendRow appends an object, which is valid JSON.
func (c *copier) appendRow(object []byte) error {
	object = c.onOneLine(object)
	switch {
	case c.whole && len(c.keys) == 0:
		c.columns[0].AppendBytes(object[1 : len(object)-1])
		return nil
	case c.whole:
		return c.appendWithGaps(object)
	}
	err := c.eachKey(object, func(k, start, end int) {
		c.columns[k].AppendBytes(object[start:end])
		c.seen[k] = true
	})
	for k, found := range c.found {
		if !found {
			c.columns[k].AppendText("null")
		}
	}
	return err
}

func (c *copier) appendWithGaps(object []byte) error {
	text, copied := c.members[:0], len("{")
	err := c.eachKey(object, func(k, start, end int) {
		text = appendGap(append(text, object[copied:start]...), k)
		copied = end
	})
	text = append(text, object[copied:len(object)-1]...)
	for k, found := range c.found {
		if found {
			continue
		}
		if len(bytes.TrimLeft(text, whiteSpace)) > 0 {
			text = append(text, ',')
		}
		text, _ = jsontext.AppendQuote(text, c.keys[k]) // it was read from JSON, or from a model file
		text = appendGap(append(text, ':'), k)
	}
	c.columns[0].AppendBytes(text)
	c.members = text
	return err
}

func appendGap(dst []byte, k int) []byte {
	return append(strconv.AppendInt(append(dst, gapMark...), int64(k), 10), gapMark...)
}

// eachKey calls visit with the place of the value of each of c.keys that object has, and sets c.found.
func (c *copier) eachKey(object []byte, visit func(k, start, end int)) error {
	clear(c.found)
	if len(c.keys) == 0 {
		return nil
	}
	c.scanner.Text, c.scanner.At = object, 0
	return c.scanner.Members(func(key []byte, start, end int) error {
		k, ok := c.positions[string(key)]
		if !ok {
			return nil
		}
		if c.found[k] {
			return &jsoncol.FieldError{Name: c.keys[k], Err: jsoncol.ErrRepeated}
		}
		c.found[k] = true
		visit(k, start, end)
		return nil
	})
}

// onOneLine removes an object's line ends and indentation, which no string can hold.
func (c *copier) onOneLine(object []byte) []byte {
	if bytes.IndexByte(object, '\n') < 0 && bytes.IndexByte(object, '\r') < 0 {
		return object
	}
	c.line = c.line[:0]
	for line := range bytes.FieldsFuncSeq(object, func(r rune) bool { return r == '\n' || r == '\r' }) {
		c.line = append(c.line, bytes.Trim(line, whiteSpace)...)
	}
	return c.line
}
