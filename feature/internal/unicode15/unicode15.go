// Package unicode15 has the classes and cases of characters in Unicode 15.0.
//
// Package unicode follows the toolchain, and each version of Unicode adds letters and moves a few.
// A saved model must keep its answers, so stock stages use these tables, which never change.
package unicode15

import (
	_ "embed" // for the tables
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// classes has a line for each class: its kind, its name and its ranges. A range is "first",
// "first-last" or "first-last-stride", in hexadecimal.
//
//go:embed classes.txt
var classes string

// Class returns the general category, such as "Lu", or the property, such as "White_Space", that
// has the name. It is nil if there is none.
func Class(name string) *unicode.RangeTable {
	if table := Category(name); table != nil {
		return table
	}
	return find("property", func(known string) bool { return known == name })
}

// Category returns the general category that has the name, or nil.
func Category(name string) *unicode.RangeTable {
	return find("category", func(known string) bool { return known == name })
}

// Script returns the script that has the name in any case, or nil.
func Script(name string) *unicode.RangeTable {
	return find("script", func(known string) bool { return strings.EqualFold(known, name) })
}

func find(kind string, wanted func(name string) bool) *unicode.RangeTable {
	for _, class := range allClasses() {
		if class.kind == kind && wanted(class.name) {
			return class.table()
		}
	}
	return nil
}

// A class is a line of classes. Its table is parsed when it is first asked for.
type class struct {
	kind, name string
	table      func() *unicode.RangeTable
}

var allClasses = sync.OnceValue(func() (all []class) {
	for line := range strings.Lines(classes) {
		parts := strings.SplitN(line, " ", 3)
		table := sync.OnceValue(func() *unicode.RangeTable { return parseRanges(parts[2]) })
		all = append(all, class{parts[0], parts[1], table})
	}
	return all
})

func parseRanges(text string) *unicode.RangeTable {
	table := new(unicode.RangeTable)
	for field := range strings.FieldsSeq(text) {
		parts := strings.Split(field, "-")
		first := parseHex(parts[0])
		last := parseHex(parts[min(1, len(parts)-1)])
		stride := rune(1)
		if len(parts) == 3 {
			stride = parseHex(parts[2])
		}
		if last <= 0xFFFF {
			table.R16 = append(table.R16, unicode.Range16{Lo: uint16(first), Hi: uint16(last), Stride: uint16(stride)})
		} else {
			table.R32 = append(table.R32, unicode.Range32{Lo: uint32(first), Hi: uint32(last), Stride: uint32(stride)})
		}
	}
	return table
}

func parseHex(digits string) rune {
	value, err := strconv.ParseInt(digits, 16, 32)
	if err != nil {
		panic(err) // the tables are part of the program
	}
	return rune(value)
}

// IsSpace reports whether r has the property White_Space.
func IsSpace(r rune) bool {
	switch r {
	case '\t', '\n', '\v', '\f', '\r', ' ', 0x85, 0xA0, 0x1680, 0x2028, 0x2029, 0x202F, 0x205F, 0x3000:
		return true
	}
	return 0x2000 <= r && r <= 0x200A
}

var asciiSpace = [256]bool{'\t': true, '\n': true, '\v': true, '\f': true, '\r': true, ' ': true}

// TrimSpace removes white space from both ends of text.
func TrimSpace(text string) string {
	start, end := 0, len(text)
	for start < end && asciiSpace[text[start]] {
		start++
	}
	for start < end && asciiSpace[text[end-1]] {
		end--
	}
	if start < end && text[start]|text[end-1] >= utf8.RuneSelf {
		return strings.TrimFunc(text[start:end], IsSpace)
	}
	return text[start:end]
}
