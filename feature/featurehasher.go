package feature

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/stagecraft/stagecraft/feature/internal/sparkhash"
	"github.com/stagecraft/stagecraft/internal/cell"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// CategoricalCols is the param of [FeatureHasher].
var CategoricalCols = params.Required[[]string]("categoricalCols", "numeric columns to treat as categories").Optional()

// FeatureHasher hashes several columns into one sparse vector, with the hash of [HashingTF].
// A number is added to the slot of its column's name. Text, a boolean or a number in one of
// categoricalCols adds 1 to the slot of "name=value". Nulls add nothing.
var FeatureHasher = stock.Register("FeatureHasher", pipeline.NewTransformer(bindFeatureHasher,
	params.InputCols, params.OutputCol, NumFeatures, CategoricalCols))

// A hashedColumn is an input of [FeatureHasher].
type hashedColumn struct {
	prefix string // "name=" for categories, and empty for numbers
	slot   int32  // for numbers
}

func bindFeatureHasher(b *pipeline.Binder) (pipeline.Kernel, error) {
	p := b.Params()
	size, categorical := NumFeatures.Get(p), CategoricalCols.Get(p)
	var numbers, categories []string
	for _, name := range params.InputCols.Get(p) {
		switch t := b.Field(name).Type; {
		case t.Kind().IsNumeric() && !slices.Contains(categorical, name):
			if !slices.Contains(numbers, name) {
				numbers = append(numbers, name)
			}
		case t.Kind().IsNumeric() || t.Kind() == types.KindString || t.Kind() == types.KindBool || t.Kind() == types.KindNull:
			if categorical == nil || !slices.Contains(categories, name) { // Spark counts a repeat unless the param is set
				categories = append(categories, name)
			}
		default:
			return nil, fmt.Errorf("%w: column %q is %s, want a number, string or boolean; convert it first", pipeline.ErrType, name, t)
		}
	}
	var columns []hashedColumn
	for _, name := range numbers {
		b.Input(name, types.Double)
		columns = append(columns, hashedColumn{slot: sparkhash.Slot(sparkhash.Text([]byte(name)), int32(size))})
	}
	for _, name := range categories {
		b.Input(name, nil)
		columns = append(columns, hashedColumn{prefix: name + "="})
	}
	b.Output(types.Field{Name: params.OutputCol.Get(p), Type: types.VectorType, Size: size})
	return func(c *pipeline.Chunk) error {
		s := pipeline.Scratch[featureHasherScratch](c)
		for row := range c.Len {
			s.appendRow(c, row, columns, size)
		}
		return nil
	}, nil
}

// appendHashedValue spells a value as Java's toString does, which for a tiny decimal is not as a cast does.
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
	entries []uint64 // each a slot above the position of its column, so that sums keep their order
}

func (s *featureHasherScratch) appendRow(c *pipeline.Chunk, row int, columns []hashedColumn, size int) {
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
		if sum = value; i+1 == len(entries) || entries[i+1]>>32 != slot {
			colbuf.Of(c.Out[0]).AppendEntry(int(slot), sum)
		}
	}
	colbuf.Of(c.Out[0]).EndVector(size)
	s.entries = entries
}
