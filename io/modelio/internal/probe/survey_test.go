package probe

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
	"github.com/stagecraft/stagecraft/unary"
)

func wiringOf(f func(int) int) pipeline.Wiring {
	return check.Must(pipeline.NewModel(unary.New(types.Int, f).WithInputCol("n")).Wiring(nil))[0]
}

func TestACallThatNeverReturnsEndsTheSurvey(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		defer close(release)
		stage := wiringOf(func(n int) int {
			if n == 6 {
				<-release
			}
			return n
		})
		check.Equal(t, len(check.Must(Record(stage, pipeline.Wiring{}, Hints{})).Answers), 5)
	})
}

func TestSlownessStopsTheSurveyButIsNoChange(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sleeps := func(pause time.Duration) pipeline.Wiring {
			return wiringOf(func(n int) int {
				time.Sleep(pause)
				return n
			})
		}
		recorded := check.Must(Record(sleeps(time.Millisecond), pipeline.Wiring{}, Hints{}))
		check.Equal(t, len(recorded.Answers), 11)
		check.OK(t, recorded.Check(sleeps(time.Hour), Hints{}))
	})
}
