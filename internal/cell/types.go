package cell

import (
	"cmp"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

// This file chooses the type that text is read into, for files and requests alike.

// Readable returns the nearest type to t that text is read into, or nil if t says nothing of the
// values, as null does.
func Readable(t types.DataType) types.DataType {
	children := slices.Clone(t.Children())
	for i, child := range children {
		children[i].Type = Readable(child.Type)
		if children[i].Type == nil {
			return nil
		}
	}
	switch t.Kind() {
	case types.KindNull:
		return nil
	case types.KindDecimal:
		return types.Double
	case types.KindOther:
		return types.String
	case types.KindArray:
		return types.ArrayOf(children[0].Type)
	case types.KindMap:
		return types.MapOf(children[0].Type, children[1].Type)
	case types.KindStruct:
		return types.StructOf(children...)
	}
	if _, plain := t.Arrow().(*arrow.TimestampType); plain {
		return t // with its unit and zone
	}
	return types.Plain(t)
}

// IsNested reports whether values of a kind hold other values.
func IsNested(kind types.Kind) bool {
	return kind == types.KindVector || kind == types.KindArray || kind == types.KindMap || kind == types.KindStruct
}

// TypeFor returns the type that the cells suggest if stages can take it, and else the one that
// they require, which may be nil.
func TypeFor(guess, required types.DataType) types.DataType {
	switch {
	case required == nil || colbuf.Widens(guess, required):
		return guess
	case required.Equal(types.Double) && guess.Kind() != types.KindString: // a stage that wants numbers may take booleans or vectors too
		return guess
	case required.Equal(types.String) && IsNested(guess.Kind()): // and one that wants text may take lists
		return guess
	}
	return cmp.Or(Readable(required), guess)
}

// Timestamps settles how a column of timestamps of type t is stored, given what is known of their
// zone: a time without one is a clock time, and has none in Arrow either. It also returns what
// every cell must then be.
func Timestamps(t types.DataType, known string) (_ types.DataType, zone string) {
	stamp, ok := t.Arrow().(*arrow.TimestampType)
	switch {
	case !ok:
		return t, ""
	case known == Zoneless && stamp.TimeZone != "":
		return types.FromArrow(&arrow.TimestampType{Unit: stamp.Unit}), known
	case known == Zoned && stamp.TimeZone == "":
		return types.FromArrow(&arrow.TimestampType{Unit: stamp.Unit, TimeZone: "UTC"}), known
	case known != "":
		return t, known
	case stamp.TimeZone == "":
		return t, Zoneless
	}
	return t, Zoned
}
