package see

import (
	"encoding/json/jsontext"
	"fmt"
	"math"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/jsoncol"
	"github.com/stagecraft/stagecraft/types"
)

// A Cell is a row's value in one column.
type Cell struct {
	Column string         `json:"column"`
	Type   string         `json:"type"`
	Value  jsontext.Value `json:"value"` // as JSON Lines has it
	// Label is what the value stands for, if it is the index of a category.
	Label string `json:"label,omitzero"`
	// Slots has the entries that a vector stores. The others are 0.
	Slots []Slot `json:"slots,omitempty"`

	text string // the value as people read it
}

// A Slot is one entry of a vector.
type Slot struct {
	Index int            `json:"index"`
	Name  string         `json:"name"`
	Value jsontext.Value `json:"value"` // a number, or a string if it is not finite
	Label string         `json:"label,omitzero"`
}

// cellOf returns the first row of c, and keeps none of its memory.
func cellOf(field types.Field, c *colbuf.Column) Cell {
	const maxText = 2000 // bytes, which is more than a line shows
	cell := Cell{Column: field.Name, Type: typeAndSize(field), Value: jsonOf(c), text: string(c.AppendFormat(nil, 0, maxText))}
	switch kind := field.Type.Kind(); {
	case c.IsNull(0):
	case kind == types.KindString:
		cell.text = `"` + cell.text + `"`
	case kind == types.KindVector:
		vector := c.Vector(0)
		cell.Slots = slotsOf(field, vector)
		cell.text = fmt.Sprintf("vector of %d", vector.Size)
		if zeros := vector.Size - len(cell.Slots); zeros > 0 {
			cell.text += fmt.Sprintf(", with %d zeros left out", zeros)
		}
	case kind.IsNumeric() && kind != types.KindDecimal:
		cell.Label = labelOf(field.Attribute, colbuf.At[float64](c, 0))
	}
	return cell
}

func slotsOf(field types.Field, vector types.Vector) (slots []Slot) {
	number := colbuf.New(types.Double)
	for index, value := range vector.Stored() {
		var attribute types.Attribute
		if index < field.Size {
			attribute = field.Slot(index)
		}
		if attribute.Name == "" {
			attribute.Name = fmt.Sprint(field.Name, "_", index)
		}
		number.Reset()
		colbuf.Grow[float64](number, 1)[0] = value
		slots = append(slots, Slot{index, attribute.Name, jsonOf(number), labelOf(attribute, value)})
	}
	return slots
}

func labelOf(attribute types.Attribute, value float64) string {
	if value != math.Trunc(value) || value < 0 || value >= float64(len(attribute.Labels)) {
		return ""
	}
	return attribute.Labels[int(value)]
}

// jsonOf returns the first row of c as JSON. Where it has no such form, as text that is not UTF-8
// has none, it returns a string of the row as people read it.
func jsonOf(c *colbuf.Column) jsontext.Value {
	value, err := jsoncol.Appender(c)(nil, 0)
	if err != nil {
		value, _ = jsontext.AppendQuote(nil, c.AppendFormat(nil, 0, math.MaxInt)) // it replaces what is not UTF-8
	}
	return value
}
