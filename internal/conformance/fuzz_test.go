package conformance

import (
	"bytes"
	"errors"
	"testing"

	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/io/modelio"
	"github.com/stagecraft/stagecraft/pipeline"
)

// maxSeedBytes leaves out the seeds that are too long for the fuzzer to change usefully.
const maxSeedBytes = 16 << 10

func refuseAPanic(t *testing.T, err error) {
	if panicked, ok := errors.AsType[*pipeline.PanicError](err); ok {
		t.Fatalf("%v\n%s", err, panicked.Stack)
	}
}

// FuzzStockModel changes saved models of every stock stage. One that loads must not panic on its data.
func FuzzStockModel(f *testing.F) {
	uses := usesInCases(f)
	for i, u := range uses {
		var file bytes.Buffer
		check.OK(f, modelio.Write(&file, check.Must(u.pipeline.Fit(f.Context(), u.sample))))
		if compact := bytes.Join(bytes.Fields(file.Bytes()), []byte(" ")); len(compact) < maxSeedBytes {
			f.Add(uint(i), compact)
		}
	}
	f.Fuzz(func(t *testing.T, which uint, file []byte) {
		model, err := modelio.Read(bytes.NewReader(file))
		if err == nil {
			_, err = model.Transform(t.Context(), uses[which%uint(len(uses))].sample)
		}
		refuseAPanic(t, err)
	})
}

// FuzzFitState changes the accumulator states of every stock estimator.
func FuzzFitState(f *testing.F) {
	var passes []use // each with the pipeline as it is before one pass
	for _, u := range usesInCases(f) {
		for {
			pass, _, err := u.pipeline.NextPass(u.sample.Schema())
			check.OK(f, err)
			if pass == nil {
				break
			}
			check.OK(f, pass.Add(f.Context(), u.sample))
			if state := check.Must(pass.MarshalState()); len(state) < maxSeedBytes {
				f.Add(uint(len(passes)), state)
				passes = append(passes, u)
			}
			u.pipeline = check.Must(pass.Finish())
		}
	}
	f.Fuzz(func(t *testing.T, which uint, state []byte) {
		u := passes[which%uint(len(passes))]
		pass, _, err := u.pipeline.NextPass(u.sample.Schema())
		check.OK(t, err)
		for i := 0; i < 2 && err == nil; i++ {
			err = pass.MergeState(state)
		}
		if err == nil {
			_, err = pass.Finish()
		}
		refuseAPanic(t, err)
	})
}
