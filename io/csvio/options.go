package csvio

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/stagecraft/stagecraft/io/internal/textfile"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// How messages name the ways out.
const (
	separatorFlag = "--separator (csvio.WithSeparator)"
	decimalFlag   = "--decimal (csvio.WithDecimal)"
	dateOrderFlag = "--date-order (csvio.WithDateOrder)"
	nullFlag      = "--null (csvio.WithNulls)"
	headerFlag    = "--header-row (csvio.WithHeaderRow)"
	namesFlag     = "--names (csvio.WithNames)"
	emptyRowsFlag = "--empty-rows (csvio.WithEmptyRows)"
	typeFlag      = "--type (csvio.WithTypes)"
	quoteAdvice   = "read quotes as plain text with --no-quotes (csvio.WithoutQuotes)"
)

// An Option changes how a file is read.
type Option func(*options)

type options struct {
	textfile.Options
	separator, decimal rune
	emptyRows          string
	nulls              []string
	headerRow          *int
	names              []string
	quote              byte
	trustQuotes        bool
	onPadding          func(rows int)
}

// WithTypes gives the types of the columns that match a name of schema, exactly or but for case,
// and their notations where the fields have any, as a model's Inputs do. Its other names are
// ignored. Decimals are read as doubles, and a column of type null is inferred.
func WithTypes(schema *types.Schema) Option { return func(o *options) { o.Types = schema } }

// ForFit reads the file for a fit of p, as the command does: where the cells leave a choice of
// type, the stages settle it.
func ForFit(p *pipeline.Pipeline) Option { return func(o *options) { o.ForFit(p) } }

// ForModel reads the file for model, as the command does: each input in the type and the notation
// of the fit. If only some columns of the result will be selected, name them, and the file's
// others that no stage reads are strings, which take no survey.
func ForModel(model *pipeline.Model, selected ...string) Option {
	return func(o *options) { o.ForModel(model, selected) }
}

// ForCopying says that the result of [ForModel]'s model will be written as CSV or TSV, which copies
// the input's cells as they were typed. So the columns that no stage reads are strings, and take no survey.
func ForCopying() Option { return func(o *options) { o.Copying = true } }

// WithColumns reads only those of the named columns that the file has, in its order.
func WithColumns(names ...string) Option {
	return func(o *options) { o.Columns = append([]string{}, names...) }
}

// WithEncoding names the character encoding of a file that has no byte order mark and is not
// UTF-8, as web pages do: latin1, windows-1251, gbk, shift_jis, utf-16le.
func WithEncoding(name string) Option { return func(o *options) { o.Encoding = name } }

// WithProgress calls report with the bytes of the file that are read so far. Each pass over the
// file starts again from zero, and makes its calls one at a time.
func WithProgress(report func(done, total int64)) Option {
	return func(o *options) { o.Progress = report }
}

// WithSeparator gives the ASCII character between fields.
func WithSeparator(separator rune) Option { return func(o *options) { o.separator = separator } }

// WithDecimal gives the decimal mark, '.' or ','. The other may then set thousands apart.
func WithDecimal(mark rune) Option { return func(o *options) { o.decimal = mark } }

// WithDateOrder says how to read a date such as 01/02/2024 or 01/02/24: "dmy", "mdy" or "ymd".
func WithDateOrder(order string) Option {
	return func(o *options) { o.DateOrder = strings.ToLower(order) }
}

// WithNulls adds texts that stand for a missing value in every column, text columns included.
func WithNulls(texts ...string) Option {
	return func(o *options) { o.nulls = append(o.nulls, texts...) }
}

// WithEmptyRows says what a row of bare separators is: "keep" reads a row of nulls, and "skip"
// passes over it. Without it they are kept, except at the end of a file, where they are a
// spreadsheet's padding.
func WithEmptyRows(choice string) Option { return func(o *options) { o.emptyRows = choice } }

// OnPadding calls report at the end of each scan that passed over rows of padding, with their number.
func OnPadding(report func(rows int)) Option { return func(o *options) { o.onPadding = report } }

const keepRows, skipRows = "keep", "skip"

// WithHeaderRow gives the line of the header, counted from 1, and skips those above it.
// With 0 there is no header, and the columns are named _c0, _c1 and so on.
func WithHeaderRow(line int) Option { return func(o *options) { o.headerRow = &line } }

// WithNames names all the columns of a file that has no header. With [WithHeaderRow], the names
// replace those of the header.
func WithNames(names ...string) Option {
	return func(o *options) { o.names = append([]string{}, names...) }
}

// WithoutQuotes reads quotes as plain text, as some TSV files need.
func WithoutQuotes() Option { return func(o *options) { o.quote = noQuote } }

// WithQuotes says that quotes always enclose fields, even around lines that look like rows.
func WithQuotes() Option { return func(o *options) { o.trustQuotes = true } }

func gather(list []Option) (*options, error) {
	o := &options{Package: "csvio", quote: '"'}
	for _, option := range list {
		option(o)
	}
	if err := o.CheckDateOrder(); err != nil {
		return nil, err
	}
	if o.names != nil && o.headerRow == nil {
		o.headerRow = new(0)
	}
	switch {
	case slices.Contains(o.names, ""), len(slices.Compact(slices.Sorted(slices.Values(o.names)))) < len(o.names):
		return nil, fmt.Errorf("%s has a name that is empty or repeated", namesFlag)
	case o.decimal != 0 && o.decimal != '.' && o.decimal != ',':
		return nil, fmt.Errorf("%s is %q; want a point or a comma", decimalFlag, o.decimal)
	case !slices.Contains([]string{"", keepRows, skipRows}, o.emptyRows):
		return nil, fmt.Errorf("%s is %q; want keep or skip", emptyRowsFlag, o.emptyRows)
	case o.headerRow != nil && *o.headerRow < 0:
		return nil, fmt.Errorf("%s is %d; want a line from 1, or 0 for no header", headerFlag, *o.headerRow)
	case o.separator != 0:
		return o, checkSeparator(o.separator)
	}
	return o, nil
}

// checkSeparator refuses a character that has another meaning, or is part of numbers.
func checkSeparator(r rune) error {
	if r <= 0 || r > unicode.MaxASCII || unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("\"\r\n.+-", r) {
		return fmt.Errorf("%q cannot be a separator; want an ASCII character such as a comma, a semicolon, a tab or a bar", r)
	}
	return nil
}
