package txn

import (
	"context"
	"errors"
	"slices"

	"pimento/engine/notify"
	"pimento/sql/pgerror"
	"pimento/storage/cayenne"
	stored "pimento/storage/cayenne/table"
)

// point is how far a transaction's work has come.
type point struct {
	written, scratch int
	// writes has a mark in each of those stores.
	writes             [2]cayenne.Mark
	undo, beforeCommit int
	outbox             notify.Mark
}

func (t *Txn) point() point {
	t.flushInterleaved()
	p := point{written: t.written, scratch: t.scratch, undo: len(t.undo), beforeCommit: len(t.beforeCommit), outbox: t.Outbox.Mark()}
	for i, store := range [...]int{t.written, t.apart()} {
		if store != noStore {
			p.writes[i] = t.part(store).Mark()
		}
	}
	return p
}

func (t *Txn) returnTo(p point) {
	for _, store := range [...]int{t.written, t.apart()} {
		switch store {
		case noStore:
		case p.written:
			t.part(store).RollbackTo(p.writes[0])
		case p.scratch:
			t.part(store).RollbackTo(p.writes[1])
		default:
			t.part(store).RollbackTo(cayenne.Mark{})
		}
	}
	t.scratch = p.scratch
	t.Outbox.RollbackTo(p.outbox)
	for _, undo := range slices.Backward(t.undo[p.undo:]) {
		undo()
	}
	t.written, t.undo, t.beforeCommit = p.written, t.undo[:p.undo], t.beforeCommit[:p.beforeCommit]
}

// Savepoint is a point in a transaction's work and locks.
type Savepoint struct {
	point
	locks  int
	rows   holdingsMark
	remote int
}

// Savepoint returns the current point, for RollbackTo.
func (t *Txn) Savepoint() Savepoint {
	return Savepoint{t.point(), t.manager.locks.Count(&t.owner), t.holdings.mark(), t.markRemote()}
}

// RollbackTo undoes the work and releases the locks that came after a savepoint. Later savepoints become invalid.
func (t *Txn) RollbackTo(s Savepoint) {
	t.returnTo(s.point)
	t.returnRemoteTo(s.remote)
	t.holdings.returnTo(s.rows, &t.manager.rows)
	t.manager.locks.ReleaseTo(&t.owner, s.locks)
}

// Release says that there will be no RollbackTo a savepoint, or to any later one.
func (t *Txn) Release(s Savepoint) {
	if t.holdings.release(s.rows); t.remote != nil {
		t.remote.Release(s.remote)
	}
}

// OnUndo has undo called if the work so far is undone and the transaction goes on:
// by ROLLBACK TO, or because the statement reruns. The latest is called first.
func (t *Txn) OnUndo(undo func()) { t.undo = append(t.undo, undo) }

// BeforeCommit adds work for Prepare, unless the current statement is undone. The work may lock, write and add more.
func (t *Txn) BeforeCommit(work func(context.Context) error) {
	t.beforeCommit = append(t.beforeCommit, work)
}

// NeedsPrepare reports whether BeforeCommit has added work.
func (t *Txn) NeedsPrepare() bool { return len(t.beforeCommit) > 0 }

// Prepare runs what BeforeCommit took, in order, each as Attempt does. It precedes Commit.
func (t *Txn) Prepare(ctx context.Context) error {
	for i := 0; i < len(t.beforeCommit); i++ {
		if err := t.Attempt(ctx, func() error { return t.beforeCommit[i](ctx) }); err != nil {
			return err
		}
	}
	return nil
}

// TargetChanged returns the error of a statement that finds, once it has its locks, that a commit
// after its snapshot changed a row on which it acts. It is a 40001, but Attempt may rerun instead.
func TargetChanged() error { return stored.ErrConflict() }

// IsTargetChanged reports whether err is what TargetChanged returns.
func IsTargetChanged(err error) bool { return errors.Is(err, stored.ErrChanged) }

// KeepsSnapshot reports whether the level is REPEATABLE READ or stricter.
func (t *Txn) KeepsSnapshot() bool { return t.keepsSnapshot }

// Attempt runs a statement, which must show nothing of its work until it succeeds. Under READ
// COMMITTED, TargetChanged and ErrCatalogChanged undo the work and run it again on a new snapshot.
// The row locks stay, so the rows that it has met cannot change again.
func (t *Txn) Attempt(ctx context.Context, run func() error) error {
	if t.keepsSnapshot {
		return run()
	}
	if !t.hasTurn { // or else it is that of the statement that calls a routine
		defer t.giveUpTurn()
	}
	start, advisory, sent := t.point(), t.countAttempt(1), t.remoteWrites()
	defer t.countAttempt(-1)
	for attempts := 1; ; attempts++ {
		err := run()
		if !IsTargetChanged(err) && !errors.Is(err, ErrCatalogChanged) {
			return err
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		} else if t.remoteWrites() != sent { // those are not undone
			return pgerror.New(pgerror.SerializationFailure, "could not serialize access due to a concurrent change").WithHint("The transaction might succeed if retried.")
		}
		t.returnTo(start)
		t.unlockTentative(advisory)
		if attempts >= patientReruns {
			if err := t.takeTurn(ctx); err != nil {
				return err
			}
		}
		t.refresh()
	}
}
