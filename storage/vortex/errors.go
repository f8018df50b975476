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
