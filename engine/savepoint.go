package engine

import (
	"maps"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/engine/settings"
	"pimento/engine/txn"
	"pimento/sql/pgerror"
)

// savepoint is what ROLLBACK TO goes back to.
type savepoint struct {
	name     string
	work     txn.Savepoint
	settings settings.Savepoint
	portals  map[string]*Portal
}

var savepointCommands = map[pg_query.TransactionStmtKind]string{
	pg_query.TransactionStmtKind_TRANS_STMT_SAVEPOINT:   "SAVEPOINT",
	pg_query.TransactionStmtKind_TRANS_STMT_RELEASE:     "RELEASE SAVEPOINT",
	pg_query.TransactionStmtKind_TRANS_STMT_ROLLBACK_TO: "ROLLBACK TO SAVEPOINT",
}

func (s *Session) controlSavepoint(kind pg_query.TransactionStmtKind, name string) (tag string, err error) {
	if kind == pg_query.TransactionStmtKind_TRANS_STMT_SAVEPOINT {
		s.savepoints = append(s.savepoints, savepoint{name, s.txn.Savepoint(), s.settings.Savepoint(), maps.Clone(s.portals)})
		return "SAVEPOINT", nil
	}
	for i, point := range slices.Backward(s.savepoints) {
		if point.name != name {
			continue
		}
		if kind == pg_query.TransactionStmtKind_TRANS_STMT_RELEASE {
			s.txn.Release(point.work)
			s.settings.Release(point.settings)
			s.savepoints = slices.Delete(s.savepoints, i, len(s.savepoints))
			return "RELEASE", nil
		}
		s.savepoints, s.block = slices.Delete(s.savepoints, i+1, len(s.savepoints)), explicitBlock
		s.undoToSavepoint()
		maps.DeleteFunc(s.portals, func(name string, portal *Portal) bool { return point.portals[name] != portal })
		return "ROLLBACK", nil
	}
	return "", pgerror.New(pgerror.InvalidSavepointSpecification, `savepoint "%s" does not exist`, name)
}

// undoToSavepoint goes back to the latest savepoint. Later portals stop, and keep their names.
func (s *Session) undoToSavepoint() {
	point := &s.savepoints[len(s.savepoints)-1]
	for name, portal := range s.portals {
		if point.portals[name] != portal {
			portal.stop()
		}
	}
	s.txn.RollbackTo(point.work)
	s.settings.RollbackTo(point.settings)
}
