package engine

import (
	"context"
	"maps"
	"time"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/engine/ddl"
	"pimento/engine/keys"
	"pimento/engine/settings"
	"pimento/engine/txn"
	"pimento/sql/pgerror"
)

// transaction is the state of a session's transaction. The zero value is none.
type transaction struct {
	txn       *txn.Txn
	pending   *keys.Pending
	block     block
	startTime int64
	// hasRun is set once a statement has completed in it.
	hasRun bool
	// declaredHold is set once it has declared a cursor WITH HOLD.
	declaredHold bool
	// inherited is the mode that AND CHAIN passed on, which a failure does not undo.
	inherited  *settings.Mode
	savepoints []savepoint
}

// block is what keeps a transaction open.
type block uint8

const (
	noBlock       block = iota // one statement, or the extended protocol's up to Sync
	queryBlock                 // the statements of one simple query
	explicitBlock              // BEGIN
	failedBlock                // BEGIN, after an error; its work since the last savepoint is already undone
)

// Status returns 'I', 'T' or 'E', as ReadyForQuery reports.
func (s *Session) Status() byte {
	switch s.block {
	case explicitBlock:
		return 'T'
	case failedBlock:
		return 'E'
	}
	return 'I'
}

// Sync commits the implicit transaction of the extended protocol, if one is open.
func (s *Session) Sync() (err error) {
	defer s.endCall(&err)
	if s.phase == uncommitted {
		s.phase, s.resumed = running, time.Now()
	}
	if err = s.commitImplicit(); err == nil && s.phase == running {
		s.record(s.pause())
	}
	return err
}

// Abort fails the transaction for an error that the front end met itself.
func (s *Session) Abort() {
	if len(s.savepoints) > 0 {
		s.undoToSavepoint()
		s.block = failedBlock
		return
	}
	failed, portals := s.transaction, maps.Clone(s.portals)
	s.rollback()
	if failed.block >= explicitBlock { // its portals have stopped, and keep their names until it ends
		s.block, s.inherited, s.portals = failedBlock, failed.inherited, portals
	}
	if s.inherited != nil {
		s.settings.SetMode(*s.inherited)
	}
}

func (s *Session) begin(startTime int64) {
	if s.txn == nil {
		s.txn, s.pending, s.startTime = s.connection.Begin(), &keys.Pending{}, startTime
		s.listener.Pause()
		s.backend.Begin(startTime)
	}
}

func (s *Session) commitImplicit() error {
	if s.block >= explicitBlock {
		return nil
	}
	return s.commit()
}

// commit ends the transaction even if it fails.
func (s *Session) commit() (err error) {
	if s.declaredHold {
		defer func() { s.settleCursors(err == nil) }()
	}
	if err := s.prepareCommit(); err != nil {
		s.rollback()
		return err
	}
	if t := s.detach(); t != nil {
		remote := t.Remote()
		if err := s.listener.Commit(&t.Outbox, t.Commit); err != nil {
			s.settings.Rollback()
			return err
		} else if remote != nil {
			s.awaitCopies(remote)
		}
	}
	s.settings.Commit()
	return nil
}

// prepareCommit runs the work that statements have left for the end.
func (s *Session) prepareCommit() error {
	if s.txn == nil || !s.txn.NeedsPrepare() && !s.txn.HasTemporaryWrites() && !s.declaredHold {
		return nil
	}
	defer s.running.Store(s.running.Load())
	ctx, cancel := s.cancellable(context.Background())
	defer cancel(nil)
	s.takeSnapshot()
	return s.timed(ctx, func() error {
		if err := s.txn.Prepare(ctx); err != nil {
			return err
		}
		if err := s.holdCursors(ctx); err != nil || !s.txn.HasTemporaryWrites() {
			return err
		}
		return s.tendTemporary(ctx, (*ddl.Context).RunOnCommit)
	})
}

func (s *Session) rollback() {
	if t := s.detach(); t != nil {
		t.Rollback()
	}
	s.settings.Rollback()
}

// detach leaves the session without a transaction, and returns the one that it had, or nil.
func (s *Session) detach() *txn.Txn {
	s.closePortals(func(p *Portal) bool { return p.life == inTransaction })
	t := s.txn
	if t != nil {
		s.pending.Close()
		s.backend.End()
	}
	s.transaction = transaction{}
	return t
}

// checkUsable fails in a failed block, unless the statement could end the failure.
func (s *Session) checkUsable(node *pg_query.Node) error {
	if s.block != failedBlock {
		return nil
	}
	switch node.GetTransactionStmt().GetKind() {
	case pg_query.TransactionStmtKind_TRANS_STMT_COMMIT, pg_query.TransactionStmtKind_TRANS_STMT_ROLLBACK,
		pg_query.TransactionStmtKind_TRANS_STMT_ROLLBACK_TO:
		return nil
	}
	return pgerror.New(pgerror.InFailedSQLTransaction, "current transaction is aborted, commands ignored until end of transaction block")
}

// takeSnapshot precedes a statement that reads the catalog or any rows.
func (s *Session) takeSnapshot() {
	s.settings.FixMode()
	s.txn.StartStatement(s.settings.Mode().Isolation, s.settings.Values().LockTimeout)
}

func (s *Session) checkWritable(command string) error {
	if s.neverWrites || s.settings.Mode().ReadOnly {
		return pgerror.New(pgerror.ReadOnlySQLTransaction, "cannot execute %s in a read-only transaction", command)
	}
	return nil
}

// alone runs a command that must be a transaction of its own, and commits it.
func (s *Session) alone(command string, run func() error) error {
	if s.host != nil && s.block != explicitBlock {
		return pgerror.New(pgerror.ActiveSQLTransaction, "%s cannot be executed from a function", command)
	} else if s.block != noBlock {
		return pgerror.New(pgerror.ActiveSQLTransaction, "%s cannot run inside a transaction block", command)
	} else if s.hasRun {
		return pgerror.New(pgerror.ActiveSQLTransaction, "%s cannot be executed within a pipeline", command)
	}
	if err := run(); err != nil {
		return err
	}
	return s.commit()
}

const needsBlock = "%s can only be used in transaction blocks"

func (s *Session) controlTransaction(statement *pg_query.TransactionStmt) (tag string, err error) {
	switch statement.Kind {
	case pg_query.TransactionStmtKind_TRANS_STMT_BEGIN:
		return "BEGIN", s.beginBlock(statement.Options)
	case pg_query.TransactionStmtKind_TRANS_STMT_START:
		return "START TRANSACTION", s.beginBlock(statement.Options)
	case pg_query.TransactionStmtKind_TRANS_STMT_COMMIT:
		if s.block != failedBlock {
			return s.endBlock("COMMIT", statement.Chain)
		}
		fallthrough
	case pg_query.TransactionStmtKind_TRANS_STMT_ROLLBACK:
		return s.endBlock("ROLLBACK", statement.Chain)
	}
	switch command := savepointCommands[statement.Kind]; {
	case command == "":
		return "", pgerror.Unsupported("two-phase commit")
	case s.block < explicitBlock:
		return "", pgerror.New(pgerror.NoActiveSQLTransaction, needsBlock, command)
	default:
		return s.controlSavepoint(statement.Kind, statement.SavepointName)
	}
}

func (s *Session) beginBlock(options []*pg_query.Node) error {
	if s.block == explicitBlock {
		s.notify(pgerror.Warning(pgerror.ActiveSQLTransaction, "there is already a transaction in progress"))
	}
	if err := s.settings.SetTransaction(options); err != nil {
		return err
	}
	s.block = explicitBlock
	return nil
}

func (s *Session) endBlock(command string, chain bool) (tag string, err error) {
	if s.block < explicitBlock {
		if chain {
			return "", pgerror.New(pgerror.NoActiveSQLTransaction, needsBlock, command+" AND CHAIN")
		}
		s.notify(pgerror.Warning(pgerror.NoActiveSQLTransaction, "there is no transaction in progress"))
	}
	mode := s.settings.Mode()
	if command == "ROLLBACK" {
		s.rollback()
	} else if err := s.commit(); err != nil {
		return "", err
	}
	if chain {
		s.begin(now())
		s.settings.SetMode(mode)
		s.block, s.inherited = explicitBlock, &mode
	}
	return command, nil
}
