package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/io/csvio"
	"github.com/stagecraft/stagecraft/io/jsonio"
	"github.com/stagecraft/stagecraft/pipeline"
)

// textFlags settle what a CSV or JSON file leaves open.
type textFlags struct {
	encoding, separator, decimal, dateOrder, emptyRows string

	nulls, names     []string
	headerRow        int
	quotes, noQuotes bool
	isSet            func(flag string) bool
}

var dateOrders, emptyRowChoices = []string{"dmy", "mdy", "ymd"}, []string{"keep", "skip"}

func (t *textFlags) add(command *cobra.Command) {
	flags := command.Flags()
	t.isSet = flags.Changed
	flags.StringVar(&t.encoding, "encoding", "", "`name` of the encoding of text that is not UTF-8, such as latin1 or gbk")
	flags.StringVar(&t.separator, "separator", "", "CSV: the `character` between fields, or tab")
	flags.StringVar(&t.decimal, "decimal", "", "CSV: the decimal `mark`, a point or a comma")
	choiceFlag(command, &t.dateOrder, "date-order", "CSV and JSON: how to read 01/02/2024", dateOrders...)
	choiceFlag(command, &t.emptyRows, "empty-rows", "CSV: what to do with a row of bare separators", emptyRowChoices...)
	flags.StringArrayVar(&t.nulls, "null", nil, "CSV: `text` that means a missing value in any column; may be repeated")
	flags.IntVar(&t.headerRow, "header-row", 0, "CSV: the header's `line`, from 1, or 0 for none")
	flags.StringSliceVar(&t.names, "names", nil, "CSV: the `columns` of a file that has no header, as in a,b,c")
	flags.BoolVar(&t.quotes, "quotes", false, "CSV: quotes enclose a field even around lines that look like rows")
	flags.BoolVar(&t.noQuotes, "no-quotes", false, "CSV: quotes are plain text")
}

// check validates the flags for the named format.
func (t *textFlags) check(format string) error {
	for _, flag := range []string{"separator", "decimal", "empty-rows", "null", "header-row", "names", "quotes", "no-quotes"} {
		if t.isSet(flag) && format != "csv" && format != "tsv" {
			return usagef("--%s is for CSV and TSV, not %s", flag, format)
		}
	}
	if t.isSet("date-order") && formats[format].family == "" {
		return usagef("--date-order is for CSV and JSON, not %s", format)
	}
	if t.separator == `\t` || strings.EqualFold(t.separator, "tab") {
		t.separator = "\t"
	}
	switch {
	case t.quotes && t.noQuotes:
		return usagef("give --quotes or --no-quotes, not both")
	case len(t.separator) > 1:
		return usagef("--separator is %q; want one ASCII character, or tab", t.separator)
	case !slices.Contains([]string{"", ".", ","}, t.decimal):
		return usagef(`--decimal is %q; want "." or ","`, t.decimal)
	case t.dateOrder != "" && !slices.Contains(dateOrders, t.dateOrder):
		return usagef("--date-order is %q; want one of %s", t.dateOrder, strings.Join(dateOrders, ", "))
	case t.emptyRows != "" && !slices.Contains(emptyRowChoices, t.emptyRows):
		return usagef("--empty-rows is %q; want keep or skip", t.emptyRows)
	case t.headerRow < 0:
		return usagef("--header-row is %d; want a line from 1, or 0 for none", t.headerRow)
	}
	return nil
}

func openCSV(ctx context.Context, in *input, file *dataFile) (frame.Source, error) {
	options := []csvio.Option{
		csvio.WithTypes(in.stated), csvio.WithProgress(file.report),
		csvio.WithEncoding(in.encoding), csvio.WithDateOrder(in.dateOrder), csvio.WithNulls(in.nulls...),
		csvio.WithEmptyRows(in.emptyRows), csvio.OnPadding(func(rows int) { file.padding.Store(int64(rows)) }),
	}
	options = append(options, optionsFor(in.purpose, csvio.ForFit, csvio.ForModel, csvio.ForCopying)...)
	if in.separator != "" || in.from == "tsv" {
		options = append(options, csvio.WithSeparator(rune(cmp.Or(in.separator, "\t")[0])))
	}
	if in.decimal != "" {
		options = append(options, csvio.WithDecimal(rune(in.decimal[0])))
	}
	if in.isSet("header-row") {
		options = append(options, csvio.WithHeaderRow(in.headerRow))
	}
	if in.isSet("names") {
		options = append(options, csvio.WithNames(trimEach(in.names)...))
	}
	if in.noQuotes {
		options = append(options, csvio.WithoutQuotes())
	}
	if in.quotes {
		options = append(options, csvio.WithQuotes())
	}
	if file.stream != nil {
		return csvio.OpenStream(ctx, file.path, file.stream, options...)
	}
	return csvio.Open(ctx, file.path, options...)
}

func openJSON(ctx context.Context, in *input, file *dataFile) (frame.Source, error) {
	options := []jsonio.Option{
		jsonio.WithTypes(in.stated), jsonio.WithProgress(file.report),
		jsonio.WithEncoding(in.encoding), jsonio.WithDateOrder(in.dateOrder),
	}
	options = append(options, optionsFor(in.purpose, jsonio.ForFit, jsonio.ForModel, jsonio.ForCopying)...)
	if file.stream != nil {
		return jsonio.OpenStream(ctx, file.path, file.stream, options...)
	}
	return jsonio.Open(ctx, file.path, options...)
}

// trimEach removes the spaces that people type after the commas of a list.
func trimEach(names []string) (trimmed []string) {
	for _, name := range names {
		trimmed = append(trimmed, strings.TrimSpace(name))
	}
	return trimmed
}

// optionsFor returns the options of one text format that state a purpose.
func optionsFor[O any](p purpose, forFit func(*pipeline.Pipeline) O, forModel func(*pipeline.Model, ...string) O, forCopying func() O) []O {
	switch {
	case p.fit != nil:
		return []O{forFit(p.fit)}
	case p.copying:
		return []O{forModel(p.model, p.selected...), forCopying()}
	case p.model != nil:
		return []O{forModel(p.model, p.selected...)}
	}
	return nil
}
