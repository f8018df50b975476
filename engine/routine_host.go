package engine

import (
	"maps"
	"slices"
	"strings"

	"pimento/catalog"
	"pimento/engine/routine"
	"pimento/engine/settings"
	"pimento/engine/trigger"
	"pimento/engine/txn"
	"pimento/planner/bind"
	"pimento/planner/plan"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// host is the routine.Host of one call.
type host struct {
	*Session
	parent   *host
	depth    int
	function *routine.Function
	call     routine.Call
	// event is set if a trigger makes the call.
	event *trigger.Event
	// caller is the Env of the statement that makes the call, and inUse what that reads and writes.
	caller *types.Env
	inUse  []plan.Need
	// isCommand is set under CALL and DO, which have no plan.
	isCommand, mayEndTransaction bool
	subtransactions              int
	// statement is the one that the call is running, or nil.
	statement *routineStatement

	// env is good for the transaction envTxn and the settings envValues.
	env       *types.Env
	envTxn    *txn.Txn
	envValues *settings.Values
}

// isUsing reports whether a statement that has led to the call, which may be nil, reads or writes a table that match accepts.
func (h *host) isUsing(match func(plan.Need) bool) bool {
	for ; h != nil; h = h.parent {
		if slices.ContainsFunc(h.inUse, match) {
			return true
		}
	}
	return false
}

func (h *host) Env() *types.Env {
	if values := h.settings.Values(); h.envTxn != h.txn || h.envValues != values {
		h.env = h.newEnv(h.caller.Context, h.caller.StatementTime)
		h.envTxn, h.envValues = h.txn, values
	}
	return h.env
}

func (h *host) Settings() *settings.Values { return h.settings.Values() }

func (h *host) Subtransaction(work func() error) error {
	h.savepoints = append(h.savepoints, savepoint{"", h.txn.Savepoint(), h.settings.Savepoint(), maps.Clone(h.portals)})
	h.subtransactions++
	depth := len(h.savepoints) - 1
	defer func() { // also under a panic, which must not find the savepoint
		h.savepoints = slices.Delete(h.savepoints, depth, len(h.savepoints))
		h.subtransactions--
	}()
	err, point := work(), h.savepoints[depth]
	if err != nil {
		h.undoToSavepoint()
		maps.DeleteFunc(h.portals, func(name string, portal *Portal) bool { return point.portals[name] != portal })
	}
	h.txn.Release(point.work)
	h.settings.Release(point.settings)
	return err
}

func (h *host) EndTransaction(commit, chain bool) (err error) {
	if !h.mayEndTransaction {
		return pgerror.New(pgerror.InvalidTransactionTermination, "invalid transaction termination")
	} else if h.subtransactions > 0 {
		return pgerror.New(pgerror.InvalidTransactionTermination, "cannot %s while a subtransaction is active", map[bool]string{true: "commit", false: "roll back"}[commit])
	}
	mode := h.settings.Mode()
	if commit {
		err = h.commit()
	} else {
		h.rollback()
	}
	h.begin(now())
	if h.block = queryBlock; chain {
		h.settings.SetMode(mode)
	}
	return err
}

func (h *host) Notify(notice *pgerror.Error) {
	if h.flushNotices(); notice.Offset > 0 {
		notice = pgerror.From(routine.PlaceInStatement(notice, h.function.Body, h.backend.Status().Query, h.parent == nil))
	}
	h.notify(notice)
}

func (h *host) Context() string {
	var lines []string
	for ; h != nil; h = h.parent {
		if h.call.Where != nil {
			lines = append(lines, h.call.Where())
		}
		if h.parent != nil && h.parent.statement != nil && !h.parent.statement.IsBody && h.parent.statement.simple == nil {
			lines = append(lines, h.parent.statement.Context())
		}
	}
	return strings.Join(lines, "\n")
}

func (h *host) Type(text string) (*types.Type, int32, error) {
	statements, err := parse.Parse("SELECT NULL::" + text)
	if err != nil {
		return nil, 0, pgerror.Unplaced(err)
	}
	targets := statements[0].Node.GetSelectStmt().GetTargetList()
	if len(statements) != 1 || len(targets) != 1 || targets[0].GetResTarget().Name != "" ||
		targets[0].GetResTarget().Val.GetTypeCast().GetArg().GetAConst() == nil || statements[0].Node.GetSelectStmt().FromClause != nil {
		return nil, 0, pgerror.New(pgerror.SyntaxError, `invalid type name "%s"`, text)
	}
	t, mod, err := bind.DeclaredType(h.Env(), targets[0].GetResTarget().Val.GetTypeCast().TypeName)
	return t, mod, pgerror.Unplaced(err)
}

func (h *host) ColumnType(name []string) (*types.Type, int32, error) {
	return bind.ColumnType(&h.view().Scope, name)
}

func (h *host) RowType(parts []string) (*types.Type, error) {
	name, err := catalog.NameOf(parts)
	if err != nil {
		return nil, err
	}
	table, err := h.view().Table(name)
	if err != nil {
		return nil, err
	}
	return table.RowType(), nil
}
