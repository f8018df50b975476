package parallel

import (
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

// RecoverInto, when deferred, turns a panic into an error.
func RecoverInto(err *error) {
	if value := recover(); value != nil {
		*err = Recovered(value)
	}
}

// Recovered returns the error of a panic. Code that can return no error, such as a type's output, panics with one.
func Recovered(value any) error {
	if raised, ok := value.(*pgerror.Error); ok {
		return raised
	}
	return pgerror.Internal("internal error: %w", &PanicError{Value: value, Stack: debug.Stack()})
}

// Fork runs work on n goroutines, one of them the caller's, and returns the
// first error. work should return soon after failed is set.
func Fork(n int, work func(worker int, failed *atomic.Bool) error) error {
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
		defer RecoverInto(&err)
		err = work(worker, &failed)
	}
	for worker := 1; worker < n; worker++ {
		done.Go(func() { guarded(worker) })
	}
	guarded(0)
	done.Wait()
	return first
}
