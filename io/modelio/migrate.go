package modelio

import "github.com/stagecraft/stagecraft/pipeline"

// migrate marks what a file of format 1 had saved, so that it keeps that format's rules and so its
// answers. The marks are saved again in format 2. A stage that was typed by hand has no uid, and
// follows today's rules.
func (f *file) migrate() {
	if f.Format != 1 {
		return
	}
	for i, stage := range f.Stages {
		if stage.UID != "" {
			f.Stages[i].Format = 1
		}
	}
	for i := 0; f.Inputs != nil && i < len(*f.Inputs); i++ {
		(*f.Inputs)[i].Format = 1
	}
}

// withFormat returns stage with the rules of the format that it was first saved in. An estimator
// that is still to be fitted has no answers to keep.
func withFormat(stage pipeline.Stage, format int, isFitted bool) pipeline.Stage {
	if _, isEstimator := stage.(pipeline.Estimator); format != 1 || isEstimator && !isFitted {
		return stage
	}
	return stage.WithParams(stage.Params().WithFormat1(true))
}

// formatNumber returns what a stage or an input saves as its format: nothing, if it is the file's.
func formatNumber(isFormat1 bool) int {
	if isFormat1 {
		return 1
	}
	return 0
}
