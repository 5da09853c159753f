package sqleval

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stagecraft/stagecraft/types"
)

// A function is one of SQL's own.
type function struct {
	// takes has a word for each argument, which says what it is cast to: see argument. One that ends
	// in ? may be left out, and one that ends in ... may be left out or repeated.
	takes string
	build func(c *compiler, args []*node) *node
	// borrows is the key of the everyday function that does the work, if one means the same.
	borrows string
}

func (f function) key(name string) string {
	if f.borrows != "" {
		return f.borrows
	}
	return Prefix + name
}

// functions has them all, by name.
var functions = map[string]function{}

func init() {
	for _, group := range []map[string]function{conditionFunctions(), castFunctions(), mathFunctions(), textFunctions(),
		patternFunctions(), arrayFunctions(), timeFunctions()} {
		maps.Copy(functions, group)
	}
}

// Names returns the names of the functions that have a key under [Prefix].
func Names() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(functions)), func(name string) bool { return functions[name].borrows != "" })
}

// synonyms has the other names of functions.
var synonyms = map[string]string{
	"ifnull": "nvl", "ceiling": "ceil", "power": "pow", "signum": "sign", "lcase": "lower", "ucase": "upper",
	"len": "length", "char_length": "length", "character_length": "length", "substr": "substring", "position": "locate",
	"char": "chr", "regexp": "rlike", "regexp_like": "rlike", "cardinality": "size", "day": "dayofmonth",
	"date_diff": "datediff", "dateadd": "date_add", "datepart": "date_part", "to_unix_timestamp": "unix_timestamp",
}

func does(takes string, build func(c *compiler, args []*node) *node) function {
	return function{takes: takes, build: build}
}

// perRow is a function that gives null for a null, and otherwise calls f.
func perRow(takes string, result types.DataType, f func(s *cell) error) function {
	return does(takes, func(c *compiler, args []*node) *node { return c.rowwise(result, f, args...) })
}

func borrowed(takes, key string) function {
	return function{takes, func(c *compiler, args []*node) *node { return c.callKey(key, args[0]) }, key}
}

// apply calls a function.
func (c *compiler) apply(name string, f function, args []*node) *node {
	words := strings.Fields(f.takes)
	least, most := len(words)-strings.Count(f.takes, "?"), len(words)
	if strings.HasSuffix(f.takes, "...") {
		least, most = least-1, max(most, len(args))
	}
	if len(args) < least || len(args) > most {
		return c.fail(fmt.Errorf("%s takes (%s), but got %d arguments", name, strings.Join(words, ", "), len(args)))
	}
	for k := 0; k < len(args) && c.err == nil; k++ {
		args[k] = c.argument(args[k], strings.TrimRight(words[min(k, len(words)-1)], "?."))
	}
	if c.err != nil {
		return c.null(nullType)
	}
	return f.build(c, args)
}

// argument casts a value as the word of its place says.
func (c *compiler) argument(n *node, word string) *node {
	switch word {
	case "any":
		return n
	case "number":
		return c.numeric(n)
	case "array":
		return c.array(n)
	case "clock":
		return c.clock(n)
	case "string":
		if n.input != nil {
			c.binder.PreferLabels(n.input.name) // so that 2.10 in a file is not read as 2.1
		}
	}
	return c.coerce(n, typeNames[strings.ToUpper(word)])
}

// withDefaults returns args with the last of defaults added, until there are as many as total.
func withDefaults(args []*node, total int, defaults ...*node) []*node {
	return append(args, defaults[len(defaults)-(total-len(args)):]...)
}

func conditionFunctions() map[string]function {
	return map[string]function{
		"coalesce":  does("any any...", (*compiler).coalesce),
		"nvl":       does("any any", (*compiler).coalesce),
		"if":        does("boolean any any", (*compiler).cases),
		"greatest":  does("any any any...", extreme(1)),
		"least":     does("any any any...", extreme(-1)),
		"nanvl":     does("any any", (*compiler).nanvl),
		"isnan":     does("any", func(c *compiler, args []*node) *node { return c.isNaN(args[0]) }),
		"isnull":    does("any", func(c *compiler, args []*node) *node { return c.isNull(args[0]) }),
		"isnotnull": does("any", func(c *compiler, args []*node) *node { return c.not(c.isNull(args[0])) }),
		"nullif":    does("any any", func(c *compiler, args []*node) *node { return c.nullIf(args[0], args[1]) }),
		"nvl2": does("any any any", func(c *compiler, args []*node) *node {
			return c.cases([]*node{c.not(c.isNull(args[0])), args[1], args[2]})
		}),
		"zeroifnull": does("any", func(c *compiler, args []*node) *node { return c.coalesce(append(args, c.number(int32(0)))) }),
		"nullifzero": does("any", func(c *compiler, args []*node) *node { return c.nullIf(args[0], c.number(int32(0))) }),
	}
}

func castFunctions() map[string]function {
	casts := map[string]function{}
	for name := range strings.FieldsSeq("boolean tinyint smallint int bigint float double string date timestamp") {
		casts[name] = does("any", func(c *compiler, args []*node) *node { return c.cast(args[0], typeNames[strings.ToUpper(name)]) })
	}
	return casts
}
