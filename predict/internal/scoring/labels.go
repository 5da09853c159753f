package scoring

import (
	"fmt"
	"strconv"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

// ParseLabels returns the column of labels, whose type is "string", "int64", "double" or "boolean".
func ParseLabels(labels []string, typeName string) (*colbuf.Column, error) {
	t, err := types.Parse(typeName)
	if err != nil {
		return nil, err
	}
	column := colbuf.New(t)
	for _, label := range labels {
		switch t.Kind() {
		case types.KindInt64:
			colbuf.Grow[int64](column, 1)[0], err = strconv.ParseInt(label, 10, 64)
		case types.KindDouble:
			colbuf.Grow[float64](column, 1)[0], err = strconv.ParseFloat(label, 64)
		case types.KindBool:
			var value bool
			value, err = strconv.ParseBool(label)
			column.AppendBool(value)
		default:
			column.AppendText(label)
		}
		if err != nil {
			return nil, fmt.Errorf("the label %q is not of type %s", label, typeName)
		}
	}
	return column, nil
}
