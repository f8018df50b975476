package exec

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"pimento/sql/pgerror"
)

// PanicError is the cause of the error that a panic in a statement becomes.
type PanicError struct {
	Value any
	Stack []byte
}

func (e *PanicError) Error() string { return fmt.Sprint(e.Value) }

func recoverInto(err *error) {
	if value := recover(); value != nil {
		*err = pgerror.Internal("internal error: %w", &PanicError{Value: value, Stack: debug.Stack()})
	}
}

// cancelled returns the reason to stop, if there is one.
func (c *Context) cancelled() error {
	if c.Env.Context.Err() == nil {
		return nil
	}
	return context.Cause(c.Env.Context)
}

// fork runs work on n goroutines, one of them the caller's, and returns the
// first error. work should return soon after failed is set.
func fork(n int, work func(worker int, failed *atomic.Bool) error) error {
	var (
		failed atomic.Bool
		first  error
		done   sync.WaitGroup
	)
	guarded := func(worker int) {
		var err error
		defer func() {
			if err != nil && failed.CompareAndSwap(false, true) {
				first = err
			}
		}()
		defer recoverInto(&err)
		err = work(worker, &failed)
	}
	for worker := 1; worker < n; worker++ {
		done.Go(func() { guarded(worker) })
	}
	guarded(0)
	done.Wait()
	return first
}

// each calls work with every number below n, on all workers.
func (r *run) each(n int, work func(i int) error) error {
	var next atomic.Int64
	return fork(min(n, r.workers), func(_ int, failed *atomic.Bool) error {
		for i := int(next.Add(1)) - 1; i < n && !failed.Load(); i = int(next.Add(1)) - 1 {
			if err := r.cancelled(); err != nil {
				return err
			}
			if err := work(i); err != nil {
				return err
			}
		}
		return nil
	})
}

// withWorkers lends the run's workers to an algorithm that cannot fail by itself.
func (r *run) withWorkers(algorithm func(parallel func(n int, work func(i int)))) error {
	var first atomic.Pointer[error]
	algorithm(func(n int, work func(i int)) {
		if err := r.each(n, func(i int) error { work(i); return nil }); err != nil {
			first.CompareAndSwap(nil, &err)
		}
	})
	if err := first.Load(); err != nil {
		return *err
	}
	return nil
}
