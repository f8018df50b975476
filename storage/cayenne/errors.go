package cayenne

import (
	"context"
	"errors"
	"syscall"

	"pimento/sql/pgerror"
	"pimento/sql/vector"
	"pimento/storage/cayenne/schema"
	"pimento/storage/metastore"
	"pimento/storage/objstore"
)

// ErrInUse is wrapped by Open's error if another Store has one of the directories.
var ErrInUse = errors.New("directory is in use by another server")

// ErrOccupied is wrapped by the error for a place that a restore may not use.
var ErrOccupied = errors.New("holds the data of another server")

// DuplicateKeyError reports a write that breaks a unique index.
type DuplicateKeyError struct {
	Index *schema.Index
	// Values has the key's value for each of the index's columns.
	Values []vector.Value
}

func (e *DuplicateKeyError) Error() string { return "duplicate key in index " + e.Index.Name }

func errClosed() error { return pgerror.New(pgerror.AdminShutdown, "the database is shutting down") }

func errEnded() error { return pgerror.Internal("the transaction has ended") }

func errNoTable() error {
	return pgerror.New(pgerror.SerializationFailure, "could not serialize access because the table was dropped")
}

func errRedefined() error {
	return pgerror.New(pgerror.SerializationFailure, "could not serialize access because the table was altered")
}

func errOutdated(id TableID) error {
	return pgerror.Internal("table %d was not truncated after a column changed its type", id)
}

// stop makes the store refuse writes from now on, for the first reason given.
func (s *Store) stop(reason error) { s.stopped.CompareAndSwap(nil, &reason) }

// writable returns the reason why writes are refused, or nil.
func (s *Store) writable() error {
	reason := s.stopped.Load()
	if reason == nil {
		return nil
	}
	// Callers add to an error, so each gets its own.
	own := *pgerror.From(*reason)
	return &own
}

// writeFailure words an error from writing files or the metastore. If it leaves
// in doubt what is on disk, the store stops: the kernel may have dropped the
// pages, and only recovery can tell.
func (s *Store) writeFailure(err error) error {
	_, worded := errors.AsType[*pgerror.Error](err)
	if err == nil || worded || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	if errors.Is(err, objstore.ErrSync) || errors.Is(err, metastore.ErrUnknownOutcome) {
		s.options.Log.Error().Err(err).Msg("refusing writes until the server restarts")
		s.stop(pgerror.New(pgerror.IOError, "cannot write after a failed sync").
			WithDetail("The failure was: %v.", err).WithHint("Check the disk, then restart the server."))
	}
	code := pgerror.IOError
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		code = pgerror.DiskFull
	}
	return pgerror.New(code, "could not write to storage: %w", err)
}
