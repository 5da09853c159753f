// Package parallel runs the work of a stream on all cores and keeps its order.
package parallel

import (
	"context"
	"errors"
	"iter"
	"runtime"
	"sync"
)

// Map yields work(job) for each job, in order, and ends at the first error of either. The jobs are
// produced on a goroutine of their own, at most two per worker ahead of the consumer. Zero workers
// means one per core. A panic in jobs or work is raised again in the consumer.
//
// Nothing is left running when the iteration ends, so an early end waits for jobs to return. The
// context that jobs and work receive is cancelled to hasten that.
func Map[J, R any](ctx context.Context, workers int,
	jobs func(context.Context) iter.Seq2[J, error], work func(context.Context, J) (R, error),
) iter.Seq2[R, error] {
	if workers <= 0 {
		workers = runtime.GOMAXPROCS(0)
	}
	return func(yield func(R, error) bool) {
		var running sync.WaitGroup
		defer running.Wait()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()

		ordered, pending := make(chan *task[J, R], 2*workers), make(chan *task[J, R], 2*workers)
		var end task[J, R]
		running.Go(func() {
			defer close(ordered)
			defer close(pending)
			defer end.catch()
			for job, err := range jobs(ctx) {
				t := &task[J, R]{job: job, done: make(chan struct{})}
				end.err = err
				if err != nil || !send(ctx, ordered, t) || !send(ctx, pending, t) {
					return
				}
			}
		})
		for range workers {
			running.Go(func() {
				for t := range pending {
					t.run(ctx, work)
				}
			})
		}

		var none R
		for t := range ordered {
			select {
			case <-t.done:
			case <-ctx.Done():
			}
			if ctx.Err() != nil {
				break
			}
			if err := t.failure(); !yield(t.result, err) || err != nil {
				return
			}
		}
		if ctx.Err() != nil {
			yield(none, ctx.Err())
		} else if err := end.failure(); err != nil {
			yield(none, err)
		}
	}
}

var errGoexit = errors.New("a function called runtime.Goexit")

type task[J, R any] struct {
	job      J
	result   R
	err      error
	panicked any
	done     chan struct{}
}

func (t *task[J, R]) run(ctx context.Context, work func(context.Context, J) (R, error)) {
	defer close(t.done)
	defer t.catch()
	if ctx.Err() == nil {
		t.err = errGoexit // stays if work never returns
		t.result, t.err = work(ctx, t.job)
	}
	t.job = *new(J)
}

func (t *task[J, R]) catch() { t.panicked = recover() }

func (t *task[J, R]) failure() error {
	if t.panicked != nil {
		panic(t.panicked)
	}
	return t.err
}

func send[T any](ctx context.Context, to chan<- T, value T) bool {
	select {
	case to <- value:
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}
