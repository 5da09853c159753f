package javaregex

import (
	_ "embed" // for blocks
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/stagecraft/stagecraft/feature/internal/unicode15"
)

// shorthand returns the class of \d, \h, \s, \v or \w.
func shorthand(letter rune, f flags) (set, bool) {
	switch letter {
	case 'd':
		return posix("Digit", f)
	case 's':
		return posix("Space", f)
	case 'w':
		if f&unicodeClasses != 0 {
			return binaryProperty("WORD", f)
		}
		return between('0', '9', 'A', 'Z', '_', '_', 'a', 'z'), true
	case 'h':
		return union(anyOf(" \t\u00A0\u1680\u180E\u202F\u205F\u3000"), between(0x2000, 0x200A)), true
	case 'v':
		return anyOf("\n\v\f\r\u0085\u2028\u2029"), true
	}
	return nil, false
}

// property returns the class of \p{name}.
func property(name string, f flags) (set, bool) {
	if key, value, ok := strings.Cut(name, "="); ok {
		switch strings.ToLower(key) {
		case "sc", "script":
			return script(value)
		case "blk", "block":
			return block(value)
		case "gc", "general_category":
			return category(value, f)
		}
		return nil, false
	}
	if name, ok := strings.CutPrefix(name, "In"); ok {
		return block(name)
	}
	if name, ok := strings.CutPrefix(name, "Is"); ok {
		if s, ok := binaryProperty(strings.ToUpper(name), f); ok {
			return s, true
		}
		if s, ok := category(name, f); ok {
			return s, true
		}
		return script(name)
	}
	if s, ok := posix(name, f); ok {
		return s, true
	}
	return category(name, f)
}

// asciiClasses has the bounds of each interval of the POSIX classes.
var asciiClasses = map[string]string{
	"Lower": "az", "Upper": "AZ", "Alpha": "AZaz", "Digit": "09", "Alnum": "09AZaz", "Punct": "!/:@[`{~", "Graph": "!~",
	"Print": " ~", "Blank": "\t\t  ", "Cntrl": "\x00\x1F\x7F\x7F", "XDigit": "09AFaf", "Space": "\t\r  ",
}

func posix(name string, f flags) (set, bool) {
	bounds, ok := asciiClasses[name]
	switch {
	case ok && f&unicodeClasses != 0:
		return binaryProperty(strings.ToUpper(name), f)
	case f&ignoreCase != 0 && (name == "Lower" || name == "Upper"):
		bounds = asciiClasses["Alpha"]
	}
	return between([]rune(bounds)...), ok
}

// javaMethods names the property that each method of java.lang.Character tests.
var javaMethods = map[string]string{
	"javaLowerCase": "LOWER", "javaUpperCase": "UPPER", "javaTitleCase": "TITLECASE", "javaAlphabetic": "ALPHA",
	"javaIdeographic": "IDEOGRAPHIC", "javaDigit": "DIGIT", "javaDefined": "ASSIGNED", "javaLetter": "LETTER",
	"javaISOControl": "CONTROL",
}

func category(name string, f flags) (set, bool) {
	switch name {
	case "Lu", "Ll", "Lt":
		if f&ignoreCase != 0 {
			return fromClasses("Lu", "Ll", "Lt"), true
		}
	case "LD", "javaLetterOrDigit":
		return fromClasses("L", "Nd"), true
	case "javaSpaceChar":
		return fromClasses("Z"), true
	case "javaWhitespace":
		return union(fromClasses("Z").intersect(anyOf("\u00A0\u2007\u202F").complement()), between('\t', '\r', 0x1C, 0x1F)), true
	case "ASCII":
		return between(0, unicode.MaxASCII), true
	case "L1":
		return between(0, unicode.MaxLatin1), true
	case "all":
		return between(0, unicode.MaxRune), true
	}
	if table := unicode15.Category(name); table != nil {
		return fromTable(table), true
	}
	return binaryProperty(javaMethods[name], f)
}

// binaryProperty takes a name in upper case.
func binaryProperty(name string, f flags) (set, bool) {
	alphabetic := []string{"L", "Nl", "Other_Alphabetic", "Other_Lowercase", "Other_Uppercase"}
	if f&ignoreCase != 0 && slices.Contains([]string{"LOWER", "LOWERCASE", "UPPER", "UPPERCASE", "TITLECASE"}, name) {
		return fromClasses("Ll", "Lu", "Lt", "Other_Lowercase", "Other_Uppercase"), true
	}
	var s set
	switch name {
	case "ALPHA", "ALPHABETIC":
		s = fromClasses(alphabetic...)
	case "ALNUM":
		s = fromClasses(append(alphabetic, "Nd")...)
	case "WORD":
		s = fromClasses(append(alphabetic, "Nd", "M", "Pc", "Join_Control")...)
	case "LETTER":
		s = fromClasses("L")
	case "LOWER", "LOWERCASE":
		s = fromClasses("Ll", "Other_Lowercase")
	case "UPPER", "UPPERCASE":
		s = fromClasses("Lu", "Other_Uppercase")
	case "TITLECASE":
		s = fromClasses("Lt")
	case "IDEOGRAPHIC":
		s = fromClasses("Ideographic")
	case "DIGIT":
		s = fromClasses("Nd")
	case "XDIGIT", "HEXDIGIT", "HEX_DIGIT":
		s = fromClasses("Nd", "Hex_Digit")
	case "PUNCT", "PUNCTUATION":
		s = fromClasses("P")
	case "SPACE", "WHITESPACE", "WHITE_SPACE":
		s = fromClasses("White_Space")
	case "BLANK":
		s = union(fromClasses("Zs"), anyOf("\t"))
	case "CNTRL", "CONTROL":
		s = fromClasses("Cc")
	case "GRAPH":
		s = fromClasses("Z", "Cc", "Cs", "Cn").complement()
	case "PRINT":
		s = fromClasses("Zl", "Zp", "Cc", "Cs", "Cn").complement()
	case "ASSIGNED":
		s = fromClasses("Cn").complement()
	case "JOINCONTROL", "JOIN_CONTROL":
		s = fromClasses("Join_Control")
	}
	return s, s != nil
}

func script(name string) (set, bool) {
	if table := unicode15.Script(name); table != nil {
		return fromTable(table), true
	}
	return nil, false
}

// blocks has a line for each block of Unicode 13: its first and last code points, and its names.
//
//go:embed blocks.txt
var blocks string

func block(name string) (set, bool) {
	loose := strings.NewReplacer(" ", "", "_", "", "-", "").Replace
	name = loose(name)
	for line := range strings.Lines(blocks) {
		if !slices.ContainsFunc(strings.Fields(line)[2:], func(known string) bool { return strings.EqualFold(loose(known), name) }) {
			continue
		}
		var low, high rune
		_, err := fmt.Sscanf(line, "%X %X", &low, &high)
		return between(low, high), err == nil
	}
	return nil, false
}
