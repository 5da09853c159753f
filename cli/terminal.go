package cli

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/display"
)

// terminalOf returns the descriptor of the terminal that w writes to, if it is one.
func terminalOf(w io.Writer) (descriptor int, ok bool) {
	if stdout, ok := w.(*standardOutput); ok {
		w = stdout.Writer
	}
	file, ok := w.(*os.File)
	if !ok {
		return 0, false
	}
	return int(file.Fd()), term.IsTerminal(int(file.Fd()))
}

func isTerminal(w io.Writer) bool {
	_, ok := terminalOf(w)
	return ok
}

// widthOf returns the cells in a line of w: its terminal's, or else $COLUMNS, or else 80.
func widthOf(w io.Writer) int {
	const usual, widest = 80, 10_000
	if descriptor, ok := terminalOf(w); ok {
		if width, _, err := term.GetSize(descriptor); err == nil && width > 0 {
			return width
		}
	}
	if width, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil && width > 0 {
		return min(width, widest)
	}
	return usual
}

// tableFor draws rows. For a terminal, columns that do not fit go on in further tables.
func tableFor(stdout io.Writer, rows *frame.Frame) string {
	const maxColumns, maxCellWidth, borders = 40, 60, 2
	names := rows.Schema().Names()
	if !isTerminal(stdout) || len(names) == 0 {
		return rows.Table(rows.Len(), maxColumns, maxCellWidth)
	}
	width := widthOf(stdout)
	draw := func(names []string) string {
		part, _ := rows.Select(names...) // they are its own
		return part.Table(rows.Len(), maxColumns, max(min(maxCellWidth, width-borders), 4))
	}
	fits := func(names []string) bool {
		border, _, _ := strings.Cut(draw(names), "\n")
		return display.Width(border) <= width
	}
	var tables strings.Builder
	for rest := names[:min(len(names), maxColumns)]; len(rest) > 0; {
		n := 1
		for n < len(rest) && fits(rest[:n+1]) {
			n++
		}
		tables.WriteString(draw(rest[:n]))
		rest = rest[n:]
	}
	if len(names) > maxColumns {
		fmt.Fprintf(&tables, "showing %d of %d columns\n", maxColumns, len(names))
	}
	return tables.String()
}

func addJSONFlag(command *cobra.Command) *bool {
	return command.Flags().Bool("json", false, "print JSON, for a program")
}

// show prints a result as JSON, or as its text for the width of stdout.
func show(stdout io.Writer, result any, asJSON bool, text func(width int) string) error {
	if !asJSON {
		_, err := io.WriteString(stdout, text(widthOf(stdout)))
		return err
	}
	data, err := json.Marshal(result, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	return writeJSON(stdout, data)
}

// writeJSON prints data, and escapes the characters that JSON allows in a string but a terminal obeys.
func writeJSON(stdout io.Writer, data []byte) error {
	var out strings.Builder
	for _, r := range string(data) {
		if r > '~' && unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	_, err := fmt.Fprintln(stdout, out.String())
	return err
}
