package types

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"strconv"
)

// A Level says how a number is to be understood, in Spark's terms. It is empty where not known.
type Level string

// The levels.
const (
	Numeric Level = "numeric" // a quantity
	Nominal Level = "nominal" // the index of a category
	Binary  Level = "binary"  // 0 or 1
)

// An Attribute is what is known of a column of numbers, or of one slot of a vector.
type Attribute struct {
	Name    string   `json:"name,omitzero"`
	Level   Level    `json:"type,omitzero"`
	Labels  []string `json:"vals,omitempty"`    // the categories by index; shared, so never changed
	Count   int      `json:"num_vals,omitzero"` // the number of categories, where they have no labels
	Ordinal bool     `json:"ord,omitzero"`      // whether the categories have an order
}

// Categories returns the number of categories, or 0 if it is not known.
func (a Attribute) Categories() int {
	if a.Level == Binary {
		return 2
	}
	return max(len(a.Labels), a.Count)
}

func (a Attribute) isZero() bool {
	return a.Name == "" && a.Level == "" && a.Categories() == 0 && !a.Ordinal
}

// Slot returns what is known of slot i of a column of vectors.
func (f Field) Slot(i int) Attribute {
	if f.Slots == nil || i < 0 || i >= f.Size {
		return Attribute{}
	}
	return f.Slots(i)
}

// SlotNames returns a name for each slot of a column of vectors whose size is known. A slot that
// has none is named after the column and its index.
func (f Field) SlotNames() []string {
	slots := make([]string, f.Size)
	for i := range slots {
		slots[i] = f.Slot(i).Name
		if slots[i] == "" {
			slots[i] = f.Name + "_" + strconv.Itoa(i)
		}
	}
	return slots
}

type sparkAttributes struct {
	Attribute
	Size  int                   `json:"num_attrs,omitzero"`
	Slots map[Level][]sparkSlot `json:"attrs,omitempty"`
}

type sparkSlot struct {
	Index int `json:"idx"`
	Attribute
}

// SparkAttributes returns Attribute, Size and Slots as the JSON that Spark calls ml_attr, or nil
// if nothing is known. It leaves out the slots of a vector with more than 2^24.
func (f Field) SparkAttributes() []byte {
	var data bytes.Buffer
	_ = f.WriteSparkAttributes(&data) // a buffer cannot fail
	return data.Bytes()
}

// WriteSparkAttributes writes what [Field.SparkAttributes] returns, without holding it all in memory.
func (f Field) WriteSparkAttributes(w io.Writer) error {
	if f.Attribute.isZero() && f.Size == 0 {
		return nil
	}
	out := struct {
		Attribute
		Size  int                `json:"num_attrs,omitzero"`
		Slots map[Level]slotList `json:"attrs,omitzero"`
	}{Attribute: f.Attribute, Size: f.Size}
	const maxListedSlots = 1 << 24
	var previous Level
	for i := 0; f.Slots != nil && f.Size <= maxListedSlots && i < f.Size; i++ {
		level, _ := f.listedSlot(i)
		if level == "" || level == previous {
			continue
		}
		if out.Slots == nil {
			out.Slots = map[Level]slotList{}
		}
		out.Slots[level] = slotList{f, level}
		previous = level
	}
	return json.MarshalWrite(w, out, json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

// listedSlot returns the level under which Spark lists slot i, or "" if it does not, and the rest of its attribute.
func (f *Field) listedSlot(i int) (Level, Attribute) {
	slot := f.Slots(i)
	level := cmp.Or(slot.Level, Numeric)
	slot.Level = ""
	if level == Numeric && slot.isZero() {
		return "", slot
	}
	return level, slot
}

// A slotList is the slots of one level, which are encoded one at a time.
type slotList struct {
	field Field
	level Level
}

func (l slotList) MarshalJSONTo(out *jsontext.Encoder) error {
	if err := out.WriteToken(jsontext.BeginArray); err != nil {
		return err
	}
	var slot sparkSlot
	for i := range l.field.Size {
		level, attribute := l.field.listedSlot(i)
		if level != l.level {
			continue
		}
		slot = sparkSlot{i, attribute}
		if err := json.MarshalEncode(out, &slot); err != nil {
			return err
		}
	}
	return out.WriteToken(jsontext.EndArray)
}

// WithSparkAttributes is the inverse of [Field.SparkAttributes].
func (f Field) WithSparkAttributes(data []byte) (Field, error) {
	var in sparkAttributes
	if err := json.Unmarshal(data, &in); err != nil {
		return f, fmt.Errorf("attributes of column %q: %w", f.Name, err)
	}
	if in.Size < 0 || in.Size > MaxVectorSize || in.Count < 0 || in.Count > MaxVectorSize {
		return f, fmt.Errorf("attributes of column %q: a size is not between 0 and %d", f.Name, MaxVectorSize)
	}
	slots := map[int]Attribute{}
	for level, group := range in.Slots {
		for _, slot := range group {
			if _, twice := slots[slot.Index]; twice || slot.Index < 0 || slot.Index >= in.Size || slot.Count < 0 || slot.Count > MaxVectorSize {
				return f, fmt.Errorf("attributes of column %q: slot %d of %d is repeated or out of range", f.Name, slot.Index, in.Size)
			}
			slot.Level = level
			slots[slot.Index] = slot.Attribute
		}
	}
	f.Attribute, f.Size, f.Slots = in.Attribute, in.Size, nil
	if len(slots) > 0 {
		f.Slots = func(i int) Attribute { return slots[i] }
	}
	return f, nil
}
