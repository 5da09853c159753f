package text

import (
	"slices"
	"strconv"
	"strings"

	"github.com/stagecraft/stagecraft/feature/internal/sparkhash"
	"github.com/stagecraft/stagecraft/internal/cell"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// A HashedColumn is a column that is hashed into a vector.
type HashedColumn struct {
	prefix string // "name=" for categories, and empty for numbers
	slot   int32  // for numbers
}

// HashedNumber returns a column of doubles, which are added to the slot of its name.
func HashedNumber(name string, size int) HashedColumn {
	return HashedColumn{slot: sparkhash.Slot(sparkhash.Text([]byte(name)), int32(size))}
}

// HashedCategory returns a column whose values each add 1 to the slot of "name=value".
func HashedCategory(name string) HashedColumn { return HashedColumn{prefix: name + "="} }

// HashColumns returns the kernel that hashes its inputs into one sparse vector of the given size.
func HashColumns(columns []HashedColumn, size int) pipeline.Kernel {
	return func(c *pipeline.Chunk) error {
		s := pipeline.Scratch[featureHasherScratch](c)
		for row := range c.Len {
			s.appendRow(c, row, columns, size)
		}
		return nil
	}
}

// appendHashedValue spells a value as Java's toString does. That differs from a cast to text only
// for a decimal below 0.000001, which it writes with an exponent.
func appendHashedValue(dst []byte, c *colbuf.Column, row int) []byte {
	if c.Type().Kind() != types.KindDecimal {
		return cell.AppendJava(dst, c, row)
	}
	sign, fraction, found := strings.Cut(c.LentText(row), "0.000000")
	if !found || fraction == "" || sign != "" && sign != "-" {
		return append(dst, c.LentText(row)...)
	}
	zeros := min(len(fraction)-len(strings.TrimLeft(fraction, "0")), len(fraction)-1)
	dst = append(append(dst, sign...), fraction[zeros])
	if rest := fraction[zeros+1:]; rest != "" {
		dst = append(append(dst, '.'), rest...)
	}
	return strconv.AppendInt(append(dst, 'E'), int64(-7-zeros), 10)
}

type featureHasherScratch struct {
	text    []byte
	entries []uint64 // a slot in the high half and its column in the low, so that sorting keeps the columns' order
}

func (s *featureHasherScratch) appendRow(c *pipeline.Chunk, row int, columns []HashedColumn, size int) {
	entries := s.entries[:0]
	for k, hashed := range columns {
		if colbuf.Of(c.In[k]).IsNull(row) {
			continue
		}
		if hashed.prefix != "" {
			s.text = appendHashedValue(append(s.text[:0], hashed.prefix...), colbuf.Of(c.In[k]), row)
			hashed.slot = sparkhash.Slot(sparkhash.Text(s.text), int32(size))
		}
		entries = append(entries, uint64(hashed.slot)<<32|uint64(k))
	}
	slices.Sort(entries)
	var sum float64
	for i, entry := range entries {
		value, slot := 1.0, entry>>32
		if k := uint32(entry); columns[k].prefix == "" {
			value = colbuf.Values[float64](colbuf.Of(c.In[k]))[row]
		}
		if i > 0 && entries[i-1]>>32 == slot {
			value += sum
		}
		sum = value
		if i+1 == len(entries) || entries[i+1]>>32 != slot {
			colbuf.Of(c.Out[0]).AppendEntry(int(slot), sum)
		}
	}
	colbuf.Of(c.Out[0]).EndVector(size)
	s.entries = entries
}
