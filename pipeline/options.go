package pipeline

import "slices"

// An Option adjusts a fit or a transform.
type Option func(*options)

type options struct {
	selection []string
	workers   int
	onDrops   func(Drops)
}

// Select makes a transform return only the named columns, in that order. Stages that they do not
// need are not run, and may lack their input; the rows that come out are the same.
// It has no effect on a fit.
func Select(columns ...string) Option {
	columns = slices.Clone(columns)
	return func(o *options) { o.selection = columns }
}

// Workers limits the work to n goroutines. The default is one a core. Results do not depend on it.
func Workers(n int) Option { return func(o *options) { o.workers = n } }

func collectOptions(list []Option) options {
	var o options
	for _, option := range list {
		option(&o)
	}
	return o
}
