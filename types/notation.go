package types

// A Notation is how a column's values were spelled in a file of text. A model records it for each
// of its inputs, so that served text is read as the training text was. What the file did not show
// is left empty.
type Notation struct {
	Decimal   string   `json:"decimal,omitzero"`   // the mark before a fraction: "." or ","
	Thousands string   `json:"thousands,omitzero"` // the other of those two, if it set digits apart
	DateOrder string   `json:"dateOrder,omitzero"` // "dmy", "mdy" or "ymd"
	Zone      string   `json:"zone,omitzero"`      // "given" if times had a zone or an offset, or "none"
	Nulls     []string `json:"nulls,omitzero"`     // the cells that the user said stand for null

	// Rounds is set by a reader, and never saved, on a column of doubles that was fitted as integers.
	// Its stages rounded a large whole number in training, so the reader may too.
	Rounds bool `json:"-"`
}
