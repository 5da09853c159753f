package pipeline

import "github.com/stagecraft/stagecraft/frame"

// Origin returns what [Model.Stream] made s of. The text writers look for this method, so that they
// can copy the input's cells as they were typed. Rest stands for the stream's other options.
func (s *stream) Origin() (model *Model, source frame.Source, selection []string, rest Option) {
	return s.model, s.source, s.whole.selection, func(o *options) { *o = s.options }
}
