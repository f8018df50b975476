package vortex

import (
	"errors"
	"fmt"
)

var (
	// ErrCorrupt is wrapped by errors about a file that breaks the format or
	// fails a checksum.
	ErrCorrupt = errors.New("corrupt Vortex file")
	// ErrUnsupported is wrapped by errors about a part of the format that
	// this package lacks.
	ErrUnsupported = errors.New("unsupported Vortex feature")
	// ErrInvalid is wrapped by errors about a caller's arguments.
	ErrInvalid = errors.New("invalid Vortex argument")
)

func corrupt(format string, args ...any) error { return wrap(ErrCorrupt, format, args) }

func unsupported(format string, args ...any) error { return wrap(ErrUnsupported, format, args) }

func invalid(format string, args ...any) error { return wrap(ErrInvalid, format, args) }

func wrap(kind error, format string, args []any) error {
	return fmt.Errorf("%w: %s", kind, fmt.Sprintf(format, args...))
}

// failure carries an error from deep in a parser up to catch, as a panic.
type failure struct{ err error }

// catch, when deferred, turns a failure into *err.
func catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case failure:
		*err = r.err
	default:
		panic(r)
	}
}

// require fails with ErrCorrupt unless ok.
func require(ok bool, problem string) {
	if !ok {
		panic(failure{corrupt("%s", problem)})
	}
}

// must fails with ErrCorrupt if a parser below gave an error.
func must(err error) {
	if err != nil {
		panic(failure{corrupt("%v", err)})
	}
}
