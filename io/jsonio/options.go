package jsonio

import (
	"strings"

	"github.com/stagecraft/stagecraft/io/internal/textfile"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// An Option changes how a file is read.
type Option func(*options)

type options struct{ textfile.Options }

// WithTypes gives the types of the keys that match a name of schema, exactly or but for case, and
// their notations where the fields have any, as a model's Inputs do. Its other names are ignored.
// Decimals are read as doubles, and a column of type null is inferred.
func WithTypes(schema *types.Schema) Option { return func(o *options) { o.Types = schema } }

// ForFit reads the file for a fit of p, as the command does: where the values leave a choice of
// type, the stages settle it.
func ForFit(p *pipeline.Pipeline) Option { return func(o *options) { o.ForFit(p) } }

// ForModel reads the file for model, as the command does: each input in the type and the notation
// of the fit. If only some columns of the result will be selected, name them, and the file's other
// keys that no stage reads take no survey: they are left out, or are strings.
func ForModel(model *pipeline.Model, selected ...string) Option {
	return func(o *options) { o.ForModel(model, selected) }
}

// ForCopying says that the result of [ForModel]'s model will be written as JSON, which copies the
// input's values as they were typed. So the keys that no stage reads need no type, and take no survey.
func ForCopying() Option { return func(o *options) { o.Copying = true } }

// WithColumns reads only those of the named keys that the file has, in its order.
func WithColumns(names ...string) Option {
	return func(o *options) { o.Columns = append([]string{}, names...) }
}

// WithEncoding names the character encoding of a file that has no byte order mark and is not
// UTF-8, as web pages do: latin1, windows-1251, gbk, shift_jis, utf-16le.
func WithEncoding(name string) Option { return func(o *options) { o.Encoding = name } }

// WithDateOrder says how to read a string such as "01/02/2024" in a column of dates or timestamps:
// "dmy", "mdy" or "ymd".
func WithDateOrder(order string) Option {
	return func(o *options) { o.DateOrder = strings.ToLower(order) }
}

// WithProgress calls report with the bytes of the file that are read so far. Each pass over the
// file starts again from zero, and makes its calls one at a time.
func WithProgress(report func(done, total int64)) Option {
	return func(o *options) { o.Progress = report }
}

func gather(list []Option) *textfile.Options {
	o := options{textfile.Options{Package: "jsonio"}}
	for _, option := range list {
		option(&o)
	}
	return &o.Options
}
