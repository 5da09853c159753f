package textfile

import (
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/stagecraft/stagecraft/internal/names"
	"github.com/stagecraft/stagecraft/types"
)

// Options are the read options of every text format.
type Options struct {
	Package  string // that offers them, for messages
	Types    *types.Schema
	Columns  []string // nil for all
	Encoding string
	Progress func(done, total int64)
}

// Flag names a setting as the command and the library spell it.
func (o Options) Flag(flag, option string) string {
	return fmt.Sprintf("--%s (%s.%s)", flag, o.Package, option)
}

// Named returns the names of the columns that the options mention.
func (o Options) Named() []string {
	if o.Types == nil {
		return o.Columns
	}
	return slices.Concat(o.Columns, o.Types.Names())
}

// Choose returns the positions of the wanted columns among a file's, whose names differ, and the
// type that each of the file's columns is given, or nil if it must be inferred.
func (o Options) Choose(columns []string) (wanted []int, given []types.DataType) {
	var index names.Index
	for position, name := range columns {
		if index.Add(name); o.Columns == nil {
			wanted = append(wanted, position)
		}
	}
	for _, name := range o.Columns {
		wanted = append(wanted, index.Matches(name)...)
	}
	given = make([]types.DataType, len(columns))
	for position, name := range columns {
		if o.Types == nil {
			break
		}
		// A type that names one column exactly is not also for another that differs in case.
		if field, ok := o.Types.Lookup(name); ok && slices.Contains(index.Matches(field.Name), position) {
			given[position] = Readable(field.Type)
		}
	}
	slices.Sort(wanted)
	return slices.Compact(wanted), given
}

// Readable returns the nearest type to t that text is read into, or nil if t says nothing of the
// values, as null does.
func Readable(t types.DataType) types.DataType {
	children := slices.Clone(t.Children())
	for i, child := range children {
		if children[i].Type = Readable(child.Type); children[i].Type == nil {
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
