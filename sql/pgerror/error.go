// Package pgerror is the error that reaches a client: a SQLSTATE, a message
// and PostgreSQL's optional fields.
//
// A message is brief and lowercase. Detail gives facts and Hint gives advice,
// both in full sentences. Where PostgreSQL has the same error, the code and
// the words match it.
package pgerror

import (
	"context"
	"errors"
	"fmt"
)

// Error is an error or a notice in the form of PostgreSQL's ErrorResponse.
type Error struct {
	// Severity is empty for ERROR, or else FATAL, WARNING, NOTICE or INFO.
	Severity string
	Code     Code
	Message  string
	Detail   string
	Hint     string
	// Offset is one more than the byte offset of the fault in the statement's
	// text, or 0 if unknown. The protocol layer turns it into characters.
	Offset int
	// Query is set if the fault is in a text that the client did not send, such as a routine's. Offset is then into that.
	Query string
	// Where is the context line, such as a COPY's line and column.
	Where string

	Schema, Table, Column, DataType, Constraint string
	// Routine is set only where clients test it.
	Routine string

	cause error
}

// New makes an error. A %w verb in format records the cause.
func New(code Code, format string, args ...any) *Error {
	wrapped := fmt.Errorf(format, args...)
	return &Error{Code: code, Message: wrapped.Error(), cause: errors.Unwrap(wrapped)}
}

// Notice makes a message that does not fail the statement.
func Notice(code Code, format string, args ...any) *Error {
	e := New(code, format, args...)
	e.Severity = "NOTICE"
	return e
}

// Warning makes a notice of WARNING severity.
func Warning(code Code, format string, args ...any) *Error {
	e := New(code, format, args...)
	e.Severity = "WARNING"
	return e
}

// Unsupported reports a feature that is not built, by name.
func Unsupported(format string, args ...any) *Error {
	return New(FeatureNotSupported, "%s is not supported", fmt.Sprintf(format, args...))
}

// Internal reports a broken invariant.
func Internal(format string, args ...any) *Error { return New(InternalError, format, args...) }

func (e *Error) Error() string { return e.Message }

func (e *Error) Unwrap() error { return e.cause }

// WithDetail sets Detail and returns e.
func (e *Error) WithDetail(format string, args ...any) *Error {
	e.Detail = fmt.Sprintf(format, args...)
	return e
}

// WithHint sets Hint and returns e.
func (e *Error) WithHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

// Within adds a line of context, outside those that e has, and returns e.
func (e *Error) Within(context string) *Error {
	if e.Where != "" {
		e.Where += "\n"
	}
	e.Where += context
	return e
}

// Because records the error that e puts into words, and returns e.
func (e *Error) Because(cause error) *Error {
	e.cause = cause
	return e
}

// At points e at a byte offset in the statement's text, unless it already has
// a place. Parse nodes use a negative location for "unknown".
func (e *Error) At(location int32) *Error {
	if e.Offset == 0 && location >= 0 {
		e.Offset = int(location) + 1
	}
	return e
}

// Unplaced returns an error, which may be nil, without its place in a text.
func Unplaced(err error) error {
	if err == nil {
		return nil
	}
	e := *From(err)
	e.Offset = 0
	return &e
}

// From returns the Error in err's chain, or describes err as one.
func From(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	if errors.Is(err, context.Canceled) {
		return New(QueryCanceled, "canceling statement due to user request")
	}
	return Internal("%w", err)
}

// Is reports whether err carries the SQLSTATE code.
func Is(err error, code Code) bool { return err != nil && From(err).Code == code }
