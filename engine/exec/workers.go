package exec

import (
	"context"
	"sync/atomic"

	"pimento/engine/parallel"
)

// cancelled returns the reason to stop, if there is one.
func (c *Context) cancelled() error {
	if c.Env.Context.Err() == nil {
		return nil
	}
	return context.Cause(c.Env.Context)
}

// each calls work with every number below n, on all workers.
func (r *run) each(n int, work func(i int) error) error {
	var next atomic.Int64
	return parallel.Fork(min(n, r.workers), func(_ int, failed *atomic.Bool) error {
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
func (r *run) withWorkers(algorithm func(each func(n int, work func(i int)))) error {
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
