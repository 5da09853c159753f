package jsonio

import (
	"github.com/stagecraft/stagecraft/io/internal/textfile"
	"github.com/stagecraft/stagecraft/types"
)

// An Option changes how a file is read.
type Option func(*options)

type options struct{ textfile.Options }

// WithTypes gives the types of the keys that match a name of schema, exactly or but for case.
// Its other names are ignored. Pass a model's Inputs, so that a file is read as the model expects.
// Decimals are read as doubles, and a column of type null is inferred.
func WithTypes(schema *types.Schema) Option { return func(o *options) { o.Types = schema } }

// WithColumns reads only those of the named keys that the file has, in its order.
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

func gather(list []Option) textfile.Options {
	o := options{textfile.Options{Package: "jsonio"}}
	for _, option := range list {
		option(&o)
	}
	return o.Options
}
