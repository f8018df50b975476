package bind

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/planner/plan"
	"pimento/sql/pgerror"
)

// lockingClause is FOR UPDATE or one of its kin.
type lockingClause struct {
	plan.Locking
	// of is empty if the clause covers the whole FROM list.
	of []*pg_query.Node
}

var (
	strengths = map[pg_query.LockClauseStrength]plan.Strength{
		pg_query.LockClauseStrength_LCS_FORKEYSHARE:    plan.ForKeyShare,
		pg_query.LockClauseStrength_LCS_FORSHARE:       plan.ForShare,
		pg_query.LockClauseStrength_LCS_FORNOKEYUPDATE: plan.ForNoKeyUpdate,
		pg_query.LockClauseStrength_LCS_FORUPDATE:      plan.ForUpdate,
	}
	waitPolicies = map[pg_query.LockWaitPolicy]plan.WaitPolicy{
		pg_query.LockWaitPolicy_LockWaitSkip:  plan.SkipLocked,
		pg_query.LockWaitPolicy_LockWaitError: plan.NoWait,
	}
)

// readLocking notes a new level's clauses, and the one that covers it as a subquery in FROM.
func (b *binder) readLocking(n *pg_query.SelectStmt) {
	s := b.scope
	for _, node := range n.LockingClause {
		c := node.GetLockingClause()
		s.locking = append(s.locking, lockingClause{plan.Locking{Strength: strengths[c.Strength], Wait: waitPolicies[c.WaitPolicy]}, c.LockedRels})
		if n.ValuesLists != nil {
			failAt(nowhere, pgerror.FeatureNotSupported, "%s cannot be applied to VALUES", strengths[c.Strength])
		}
		if waitPolicies[c.WaitPolicy] == plan.SkipLocked && n.LimitOption == pg_query.LimitOption_LIMIT_OPTION_WITH_TIES {
			failAt(nowhere, pgerror.SyntaxError, "SKIP LOCKED and WITH TIES options cannot be used together")
		}
	}
	if inherited := s.parent.subqueryLocking; inherited.Strength != 0 {
		s.locking = append(s.locking, lockingClause{Locking: inherited})
	}
	if n.Larg == nil {
		return
	}
	const message = "%s is not allowed with UNION/INTERSECT/EXCEPT"
	if len(s.locking) > 0 {
		failAt(nowhere, pgerror.FeatureNotSupported, message, s.locking[0].Strength)
	}
	for _, node := range slices.Concat(n.Larg.LockingClause, n.Rarg.LockingClause) {
		failAt(nowhere, pgerror.FeatureNotSupported, message, strengths[node.GetLockingClause().Strength])
	}
}

// lockingOf combines the clauses that cover a FROM item. The strength is 0 if none does.
func (s *scope) lockingOf(name string) (l plan.Locking) {
	for _, c := range s.locking {
		if len(c.of) == 0 || slices.ContainsFunc(c.of, func(n *pg_query.Node) bool { return n.GetRangeVar().Relname == name }) {
			l.Strength, l.Wait = max(l.Strength, c.Strength), max(l.Wait, c.Wait)
		}
	}
	return l
}

// markRows makes a scan return its rows' addresses if they are to be locked.
func (b *binder) markRows(node *plan.Scan, item *fromItem) *plan.Scan {
	if locking := b.scope.lockingOf(item.name); locking.Strength != 0 {
		if item.table.Sequence != nil {
			failAt(nowhere, pgerror.WrongObjectType, `cannot lock rows in sequence "%s"`, item.table.Name)
		}
		b.need(item.table, catalog.Update)
		mark := plan.RowMark{Table: item.table, RowID: b.address(item).Column, Locking: locking}
		b.scope.marks, b.statement.Locks = append(b.scope.marks, mark), append(b.statement.Locks, mark)
	}
	b.noteCursorScan(item)
	return node
}

// checkLocking refuses a level whose rows cannot be traced to those of its tables.
func (b *binder) checkLocking(s *selection, n *pg_query.SelectStmt) {
	if len(b.scope.locking) == 0 {
		return
	}
	obstacle := ""
	switch {
	case n.DistinctClause != nil:
		obstacle = "DISTINCT clause"
	case n.GroupClause != nil:
		obstacle = "GROUP BY clause"
	case n.HavingClause != nil:
		obstacle = "HAVING clause"
	case len(b.scope.aggregates) > 0:
		obstacle = "aggregate functions"
	case b.scope.windows.hasCalls():
		obstacle = "window functions"
	case len(b.scope.series) > 0:
		obstacle = "set-returning functions in the target list"
	}
	if obstacle != "" {
		failAt(nowhere, pgerror.FeatureNotSupported, "%s is not allowed with %s", b.scope.locking[0].Strength, obstacle)
	}
	for _, c := range b.scope.locking {
		for _, name := range c.of {
			b.checkLockable(name.GetRangeVar(), c.Strength)
		}
	}
	for _, mark := range b.scope.marks {
		if isPadded(s.input, mark) {
			failAt(nowhere, pgerror.FeatureNotSupported, "%s cannot be applied to the nullable side of an outer join", mark.Strength)
		}
	}
}

func (b *binder) checkLockable(name *pg_query.RangeVar, strength plan.Strength) {
	if name.Schemaname != "" {
		failAt(name.Location, pgerror.SyntaxError, "%s must specify unqualified relation names", strength)
	}
	i := slices.IndexFunc(b.scope.items, func(item *fromItem) bool { return item.name == name.Relname && !item.nameHidden })
	if i < 0 {
		failAt(name.Location, pgerror.UndefinedTable, `relation "%s" in %s clause not found in FROM clause`, name.Relname, strength)
	}
	kind := "a function"
	switch item := b.scope.items[i]; {
	case item.table != nil, item.isSubquery:
		return
	case item.isJoin:
		kind = "a join"
	case item.isCTE:
		kind = "a WITH query"
	}
	failAt(name.Location, pgerror.FeatureNotSupported, "%s cannot be applied to %s", strength, kind)
}

// isPadded reports whether an outer join in n may put NULLs in place of a mark's row.
func isPadded(n plan.Node, mark plan.RowMark) bool {
	inputs := n.Inputs()
	side := slices.IndexFunc(inputs, func(input plan.Node) bool { return slices.Contains(input.Columns(), mark.RowID) })
	kind := plan.InnerJoin
	switch n := n.(type) {
	case *plan.Join:
		kind = n.Kind
	case *plan.Apply:
		kind = n.Kind
	}
	return side >= 0 && (kind == plan.FullJoin || kind == [...]plan.JoinKind{plan.RightJoin, plan.LeftJoin}[side] || isPadded(inputs[side], mark))
}
