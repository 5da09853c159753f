package types

// A Notation is how a column's values were spelled in a file of text. A model records it for each
// of its inputs, so that served text is read as the training text was.
type Notation struct {
	Decimal   string   `json:"decimal,omitzero"`   // the mark before a fraction
	Thousands string   `json:"thousands,omitzero"` // the mark between groups of digits
	DateOrder string   `json:"dateOrder,omitzero"` // "dmy" or "mdy"
	Nulls     []string `json:"nulls,omitzero"`     // the cells that stand for null
}
