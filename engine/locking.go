package engine

import (
	"context"
	"time"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/lock"
	"pimento/engine/settings"
	"pimento/engine/txn"
	"pimento/planner/bind"
	"pimento/planner/plan"
	"pimento/sql/pgerror"
	"pimento/sql/scan"
	"pimento/sql/types"
)

// lockTables runs LOCK TABLE. It leaves the transaction's snapshot to a later statement, which then sees what the locks protect.
func (x *execution) lockTables(statement *pg_query.LockStmt) error {
	if x.block == noBlock {
		return pgerror.New(pgerror.NoActiveSQLTransaction, needsBlock, "LOCK TABLE")
	}
	x.txn.StartStatement(settings.ReadCommitted, x.settings.Values().LockTimeout)
	return untilLocked(func() error {
		for _, name := range statement.Relations {
			table, err := x.view().Table(bind.TableName(name.GetRangeVar()))
			if err == nil && table.IsMaterialized() {
				return pgerror.New(pgerror.WrongObjectType, `cannot lock relation "%s"`, table.Name).
					WithDetail("This operation is not supported for materialized views.")
			} else if err == nil {
				err = x.lockTable(table, 0, statement, map[catalog.OID]bool{})
			}
			if err == nil && table.IsPartitioned() && name.GetRangeVar().Inh {
				err = x.lockPartitions(table, statement)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// lockTable locks a table, or a view and all that it reads, unless that is among those seen.
// The privileges are role's, or the user's if that is 0.
func (x *execution) lockTable(table *catalog.Table, role catalog.OID, statement *pg_query.LockStmt, seen map[catalog.OID]bool) (err error) {
	if err := x.checkLock(table, role, lock.Mode(statement.Mode)); err != nil {
		return err
	}
	seen[table.OID], err = true, x.takeLock(table, statement)
	if !table.IsView() {
		return err
	}
	for _, pinned := range table.View.Pins.Relations {
		if read := x.view().TableByOID(table.Database, pinned.OID); err == nil && !seen[pinned.OID] && read.Sequence == nil && !read.IsMaterialized() {
			err = x.lockTable(read, table.CheckedRole(), statement, seen)
		}
	}
	return err
}

func (x *execution) takeLock(table *catalog.Table, statement *pg_query.LockStmt) error {
	if statement.Nowait {
		return x.txn.TryLockTable(table, lock.Mode(statement.Mode))
	}
	return x.txn.Lock(x.env.Context, table.Database, txn.Object(table.OID, lock.Mode(statement.Mode)))
}

func (x *execution) lockPartitions(table *catalog.Table, statement *pg_query.LockStmt) error {
	m, err := x.txn.Mount(table.Database)
	if err != nil {
		return err
	}
	for _, partition := range m.Catalog.Family(table)[1:] {
		if err := x.takeLock(partition, statement); err != nil {
			return err
		}
	}
	return nil
}

// lockForMarks takes the table locks under which a query locks rows.
func (x *execution) lockForMarks(marks []plan.RowMark) error {
	for _, mark := range marks {
		if mark.Table.IsMaterialized() {
			return pgerror.New(pgerror.WrongObjectType, `cannot lock rows in materialized view "%s"`, mark.Table.Name)
		}
		if mark.Table.Dataset != nil && mark.Table.Dataset.Writable {
			return pgerror.Unsupported("SELECT %s on a dataset", mark.Strength)
		} else if err := mark.Table.CheckNotDataset(); err != nil {
			return err
		}
		if err := x.checkWritableObject("SELECT "+mark.Strength.String(), mark.Table); err != nil {
			return err
		}
		if err := x.txn.Lock(x.env.Context, mark.Table.Database, txn.Object(mark.Table.OID, lock.RowShare)); err != nil {
			return err
		}
	}
	return nil
}

func (x *execution) lockRows(mark plan.RowMark, contents scan.Table, addresses []int64) (bool, error) {
	return x.txn.LockRows(x.env.Context, mark.Table, contents, addresses, txn.Strength(mark.Strength), txn.WaitPolicy(mark.Wait))
}

// IsWaiting reports whether the session's statement waits for a lock. It may be called from any goroutine.
func (s *Session) IsWaiting() bool { return s.connection.IsWaiting() }

// IdleLimit returns how long the client may now stay silent, or 0, and the error that then ends the session.
func (s *Session) IdleLimit() (time.Duration, error) {
	switch v := s.settings.Values(); {
	case s.block >= explicitBlock && v.IdleInTransactionTimeout > 0:
		return v.IdleInTransactionTimeout, pgerror.New(pgerror.IdleInTransactionSessionTimeout, "terminating connection due to idle-in-transaction timeout")
	case s.block < explicitBlock && v.IdleSessionTimeout > 0:
		return v.IdleSessionTimeout, pgerror.New(pgerror.IdleSessionTimeout, "terminating connection due to idle-session timeout")
	}
	return 0, nil
}

func advisoryMode(l types.AdvisoryLock) lock.Mode {
	if l.Shared {
		return lock.Share
	}
	return lock.Exclusive
}

func (s functionSession) LockAdvisory(ctx context.Context, l types.AdvisoryLock, untilCommit, wait bool) (bool, error) {
	span := lock.Manual
	if untilCommit {
		span = lock.Transaction
	}
	return s.connection.LockAdvisory(ctx, l.Key, advisoryMode(l), span, wait)
}

func (s functionSession) UnlockAdvisory(l types.AdvisoryLock) bool {
	return s.connection.UnlockAdvisory(l.Key, advisoryMode(l))
}

func (s functionSession) UnlockAllAdvisory() { s.connection.UnlockAllAdvisory() }
