package sqleval

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/stagecraft/stagecraft/feature/internal/javacase"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

// Positions in a text count characters, from 1.
func textFunctions() map[string]function {
	return map[string]function{
		"lower": borrowed("string", "lower"),
		"upper": borrowed("string", "upper"),

		"length": perRow("string", types.Int32, func(s *cell) error { return s.putInt(utf8.RuneCountInString(s.text(0))) }),
		"trim":   trimming(strings.Trim, 1),
		"ltrim":  trimming(strings.TrimLeft, 1),
		"rtrim":  trimming(strings.TrimRight, 1),
		"btrim":  trimming(strings.Trim, 0),

		"contains":   textTest(strings.Contains),
		"startswith": textTest(strings.HasPrefix),
		"endswith":   textTest(strings.HasSuffix),
		"instr":      perRow("string string", types.Int32, func(s *cell) error { return s.putInt(locate(s.text(1), s.text(0), 1)) }),
		"locate": does("string string int?", func(c *compiler, args []*node) *node {
			args = withDefaults(args, 3, c.number(int32(1)))
			return c.shared(args[2], func(start *node) *node {
				found := c.rowwise(types.Int32, func(s *cell) error { return s.putInt(locate(s.text(0), s.text(1), s.int(2))) }, args[0], args[1], start)
				return c.cases([]*node{c.isNull(start), c.number(int32(0)), found})
			})
		}),

		"substring": does("string int int?", func(c *compiler, args []*node) *node {
			return c.rowwise(types.String, func(s *cell) error { return s.putText(substring(s.text(0), s.int(1), s.int(2))) },
				withDefaults(args, 3, c.number(int32(math.MaxInt32)))...)
		}),
		"left": perRow("string int", types.String, func(s *cell) error { return s.putText(substring(s.text(0), 1, s.int(1))) }),
		"right": perRow("string int", types.String, func(s *cell) error {
			return s.putText(substring(s.text(0), -s.int(1), s.int(1)))
		}),
		"substring_index": perRow("string string int", types.String, func(s *cell) error {
			return s.putText(substringIndex(s.text(0), s.text(1), s.int(2)))
		}),
		"split_part": perRow("string string int", types.String, splitPart),

		"concat":    does("any...", (*compiler).concat),
		"concat_ws": does("string any...", (*compiler).concatWithSeparator),
		"replace": does("string string string?", func(c *compiler, args []*node) *node {
			return c.rowwise(types.String, replace, withDefaults(args, 3, c.string(""))...)
		}),
		"translate": perRow("string string string", types.String, translate),
		"lpad":      padding(true),
		"rpad":      padding(false),
		"repeat": perRow("string int", types.String, func(s *cell) error {
			if len(s.text(0))*s.int(1) > maxTextBytes {
				return errTooLong
			}
			return s.putText(strings.Repeat(s.text(0), max(s.int(1), 0)))
		}),
		"initcap": perRow("string", types.String, initcap),
		"ascii": perRow("string", types.Int32, func(s *cell) error {
			first, size := utf8.DecodeRuneInString(s.text(0))
			return s.putInt(int(first) * min(size, 1))
		}),
		"chr": perRow("bigint", types.String, func(s *cell) error {
			if s.long(0) < 0 {
				return s.putText("")
			}
			return s.putBuffer(utf8.AppendRune(s.buffer[:0], rune(s.long(0)%256)))
		}),
	}
}

func textTest(test func(text, part string) bool) function {
	return perRow("string string", types.Bool, func(s *cell) error { return s.putBool(test(s.text(0), s.text(1))) })
}

// trimming removes spaces or, with two arguments, the characters of the one that is not the text.
func trimming(trim func(text, characters string) string, text int) function {
	return perRow("string string?", types.String, func(s *cell) error {
		if len(s.in) == 1 {
			return s.putText(trim(s.text(0), " "))
		}
		return s.putText(trim(s.text(text), s.text(1-text)))
	})
}

// byteOf returns where text has had n characters, or its end.
func byteOf(text string, n int) int {
	for at := range text {
		if n <= 0 {
			return at
		}
		n--
	}
	return len(text)
}

// substring counts a negative position from the end.
func substring(text string, position, length int) string {
	start := max(position-1, 0)
	if position < 0 {
		start = utf8.RuneCountInString(text) + position
	}
	text = text[byteOf(text, start):]
	return text[:byteOf(text, length+min(start, 0))]
}

func locate(part, text string, start int) int {
	if start < 1 || part == "" {
		return min(max(start, 0), 1)
	}
	from := byteOf(text, start-1)
	at := strings.Index(text[from:], part)
	if at < 0 {
		return 0
	}
	return start + utf8.RuneCountInString(text[from:from+at])
}

// substringIndex returns what is before the count-th delimiter or, counting from the end, after it.
// Delimiters may overlap.
func substringIndex(text, delimiter string, count int) string {
	if delimiter == "" || count == 0 {
		return ""
	}
	if count > 0 {
		at := -1
		for range count {
			next := strings.Index(text[at+1:], delimiter)
			if next < 0 {
				return text
			}
			at += 1 + next
		}
		return text[:at]
	}
	end := len(text) + 1
	for range -count {
		at := strings.LastIndex(text[:end-1], delimiter)
		if at < 0 {
			return text
		}
		end = at + len(delimiter)
	}
	return text[end:]
}

func splitPart(s *cell) error {
	text, delimiter, number := s.text(0), s.text(1), s.int(2)
	if number == 0 {
		return errIndexZero
	}
	parts := 1
	if delimiter != "" {
		parts += strings.Count(text, delimiter)
	}
	if number < 0 {
		number += parts + 1
	}
	if number < 1 || number > parts {
		return s.putText("")
	}
	for range number - 1 {
		_, text, _ = strings.Cut(text, delimiter)
	}
	if number < parts {
		text, _, _ = strings.Cut(text, delimiter)
	}
	return s.putText(text)
}

// concat joins texts, or arrays.
func (c *compiler) concat(args []*node) *node {
	if slices.ContainsFunc(args, func(n *node) bool { return n.kind() == types.KindArray }) {
		return c.concatArrays(args)
	}
	for k, arg := range args {
		args[k] = c.argument(arg, "string")
	}
	return c.folded(c.rowwise(types.String, func(s *cell) error {
		joined := s.buffer[:0]
		for k := range s.in {
			joined = append(joined, s.text(k)...)
		}
		return s.putBuffer(joined)
	}, args...))
}

// concatWithSeparator joins texts and the elements of arrays, and passes over nulls.
func (c *compiler) concatWithSeparator(args []*node) *node {
	for k, arg := range args {
		if arg.kind() == types.KindArray {
			args[k] = c.cast(arg, types.ArrayOf(types.String))
		} else {
			args[k] = c.argument(arg, "string")
		}
	}
	return c.eager(types.String, eachRow(func(s *cell) error {
		if s.isNull(0) {
			return s.putNull()
		}
		joined := s.buffer[:0]
		for k := 1; k < len(args) && len(joined) <= maxTextBytes; k++ {
			texts, from, to := s.in[k], s.row, s.row+1
			if args[k].kind() == types.KindArray && !s.isNull(k) {
				from, to = s.span(k)
				texts = texts.Child(0)
			}
			for i := from; i < to && len(joined) <= maxTextBytes; i++ {
				if !texts.IsNull(i) {
					joined = append(append(joined, texts.Bytes(i)...), s.text(0)...)
				}
			}
		}
		if len(joined) > maxTextBytes {
			return errTooLong
		}
		return s.putBuffer(joined[:max(len(joined)-len(s.text(0)), 0)])
	}), args...)
}

func replace(s *cell) error {
	text, old, replaced := s.text(0), s.text(1), s.buffer[:0]
	for old != "" && len(replaced) <= maxTextBytes {
		before, after, found := strings.Cut(text, old)
		if !found {
			break
		}
		replaced = append(append(replaced, before...), s.text(2)...)
		text = after
	}
	return s.putBuffer(append(replaced, text...))
}

func translate(s *cell) error {
	translated := s.buffer[:0]
	for _, r := range s.text(0) {
		at := strings.IndexRune(s.text(1), r)
		if at < 0 {
			translated = utf8.AppendRune(translated, r)
		} else {
			translated = append(translated, substring(s.text(2), utf8.RuneCountInString(s.text(1)[:at])+1, 1)...)
		}
	}
	return s.putBuffer(translated)
}

func padding(isLeft bool) function {
	pad := func(s *cell) error {
		text, width, filler := s.text(0), s.int(1), s.text(2)
		missing := width - utf8.RuneCountInString(text)
		if missing <= 0 || filler == "" {
			return s.putText(substring(text, 1, width))
		}
		if missing > maxTextBytes {
			return errTooLong
		}
		padded := s.buffer[:0]
		if !isLeft {
			padded = append(padded, text...)
		}
		for size := utf8.RuneCountInString(filler); missing > 0; missing -= size {
			padded = append(padded, substring(filler, 1, missing)...)
		}
		if isLeft {
			padded = append(padded, text...)
		}
		return s.putBuffer(padded)
	}
	return does("string int string?", func(c *compiler, args []*node) *node {
		return c.rowwise(types.String, pad, withDefaults(args, 3, c.string(" "))...)
	})
}

// initcap gives each word, which starts after a space, a capital and then small letters.
func initcap(s *cell) error {
	result := s.buffer[:0]
	for word := range strings.SplitAfterSeq(s.text(0), " ") {
		start, first := len(result), colbuf.AsBytes(word[:byteOf(word, 1)])
		result = javacase.AppendLower(result, first)
		lowered := len(result) - start
		result = javacase.AppendUpper(result[:start], first)
		capital := start + byteOf(colbuf.AsString(result[start:]), 1)
		result = javacase.AppendLower(result[:capital], result[capital:])                    // ß gives Ss
		if r, _ := utf8.DecodeRuneInString(word); unicode.ToTitle(r) != unicode.ToUpper(r) { // as for ǆ
			result = utf8.AppendRune(result[:start], unicode.ToTitle(r))
		}
		capital = len(result)
		result = slices.Delete(javacase.AppendLower(result, colbuf.AsBytes(word)), capital, capital+lowered)
	}
	return s.putBuffer(result)
}

func reverseText(s *cell) error {
	reversed := s.buffer[:0]
	for text := s.text(0); text != ""; {
		_, size := utf8.DecodeLastRuneInString(text)
		reversed = append(reversed, text[len(text)-size:]...)
		text = text[:len(text)-size]
	}
	return s.putBuffer(reversed)
}
