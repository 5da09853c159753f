package parallel

import (
	"context"
	"errors"
	"iter"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stagecraft/stagecraft/internal/check"
)

// upTo yields the jobs 0 to below n, and then end if it is not nil.
func upTo(n int, end error) func(context.Context) iter.Seq2[int, error] {
	return func(context.Context) iter.Seq2[int, error] {
		return func(yield func(int, error) bool) {
			for i := range n {
				if !yield(i, nil) {
					return
				}
			}
			if end != nil {
				yield(0, end)
			}
		}
	}
}

func collect(results iter.Seq2[int, error]) (values []int, _ error) {
	for value, err := range results {
		if err != nil {
			return values, err
		}
		values = append(values, value)
	}
	return values, nil
}

func TestResultsAndErrorsComeInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		laterIsFaster := func(_ context.Context, i int) (int, error) {
			time.Sleep(time.Duration(9-i) * time.Second)
			if i > 2 {
				return 0, errors.New("job " + string(rune('0'+i)))
			}
			return i, nil
		}
		values, err := collect(Map(t.Context(), 4, upTo(9, nil), laterIsFaster))
		check.Equal(t, values, []int{0, 1, 2})
		check.Error(t, err, "job 3")

		values, err = collect(Map(t.Context(), 4, upTo(2, errors.New("no more")), laterIsFaster))
		check.Equal(t, values, []int{0, 1})
		check.Error(t, err, "no more")
	})
}

func TestWorkThatNeverReturnsIsNotASuccess(t *testing.T) {
	check.Error(t, check.Err(collect(Map(t.Context(), 1, upTo(9, nil), func(context.Context, int) (int, error) {
		runtime.Goexit()
		return 0, nil
	}))), "Goexit")

	defer func() { check.Equal(t, recover(), "oops") }()
	_, _ = collect(Map(t.Context(), 1, upTo(9, nil), func(context.Context, int) (int, error) { panic("oops") }))
}
