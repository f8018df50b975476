package bind

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/planner/bind/colname"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/lists"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// maxTargets is PostgreSQL's limit on a select list.
const maxTargets = 1664

// selection is a query level between its clauses and its plan.
type selection struct {
	input plan.Node
	// targets is the select list, which is the first visible of them, and then what else is sorted on.
	targets []field
	visible int
	order   []orderKey
	// distinct holds the targets of DISTINCT, or of DISTINCT ON.
	distinct   []int
	distinctOn bool
	// ties is how many of order's keys decide WITH TIES.
	ties          int
	count, offset *expr.Expr
}

func newSelection(input plan.Node, targets []field) *selection {
	return &selection{input: input, targets: targets, visible: len(targets)}
}

// query binds a SELECT, VALUES or set operation as a new level.
func (b *binder) query(n *pg_query.SelectStmt) query { return b.level(n, false) }

// untypedQuery is query for a caller that gives the untyped literals and
// parameters in the select list their types, and passes them to materialize.
func (b *binder) untypedQuery(n *pg_query.SelectStmt) query { return b.level(n, true) }

// enterLevel starts a query level, which lasts until the function that it returns is called.
func (b *binder) enterLevel() (leave func()) {
	b.scope = &scope{parent: b.scope, depth: b.scope.depth + 1}
	return func() { b.scope = b.scope.parent }
}

func (b *binder) level(n *pg_query.SelectStmt, keepUntyped bool) query {
	defer b.enterLevel()()
	if n.IntoClause != nil {
		failAt(n.IntoClause.Rel.Location, pgerror.SyntaxError, "SELECT ... INTO is not allowed here")
	}
	b.with(n.WithClause)
	b.readLocking(n)

	var s *selection
	switch {
	case n.Larg != nil:
		s = b.setOperation(n)
	case n.ValuesLists != nil:
		s = b.valuesList(n)
	default:
		s = b.selectClauses(n)
	}
	b.limit(s, n)
	b.checkRecursiveTerm(n)
	if !keepUntyped {
		for i := range s.targets {
			s.targets[i].value = b.resolved(s.targets[i].value)
		}
	}
	b.addRowKeys(s, n)
	q := b.planSelection(s)
	q.node = b.withCTEs(q.node)
	b.notes.result(n, q.fields)
	return q
}

// selectClauses binds a SELECT's clauses in PostgreSQL's order, which decides
// the first error and the types of parameters.
func (b *binder) selectClauses(n *pg_query.SelectStmt) *selection {
	b.declareWindows(n.WindowClause)
	input := b.from(nil, n.FromClause)
	s := newSelection(input, append(b.targets(inSelectList, n.TargetList), b.scope.carried...))
	s.input = b.where(input, n.WhereClause)
	having := b.conditions(inHaving, "HAVING", n.HavingClause)
	b.orderBy(s, n.SortClause)
	groups := b.groupBy(s, n)
	b.distinct(s, n.DistinctClause)
	b.defineWindows(s, groups.keys)
	b.checkLocking(s, n)
	if len(n.GroupClause) > 0 || n.HavingClause != nil || b.scope.isAggregated() {
		b.group(s, groups, having)
	}
	b.planWindows(s)
	return s
}

func (b *binder) targets(c *clause, list []*pg_query.Node) []field {
	defer b.enter(c)()
	fields := make([]field, 0, len(list))
	for _, node := range list {
		n := node.GetResTarget()
		if star, ok := b.starFields(n.Val); ok {
			fields = append(fields, star...)
		} else if v := b.expr(n.Val); n.Name != "" {
			fields = append(fields, field{value: v, name: n.Name})
		} else {
			fields = append(fields, field{value: v, name: colname.Of(n.Val, b.scalarNames)})
		}
		checkWidth(len(fields))
	}
	return fields
}

func checkWidth(columns int) {
	if columns > maxTargets {
		failAt(nowhere, pgerror.TooManyColumns, "target lists can have at most %d entries", maxTargets)
	}
}

// conditions binds a condition, which may be nil, as terms that must all hold.
func (b *binder) conditions(c *clause, construct string, n *pg_query.Node) []*expr.Expr {
	if n == nil {
		return nil
	}
	return b.boolean(b.exprIn(c, n), construct).Terms(expr.OpAnd)
}

func (b *binder) where(input plan.Node, n *pg_query.Node) plan.Node {
	return plan.Filtered(input, b.conditions(inWhere, "WHERE", n))
}

func (b *binder) limit(s *selection, n *pg_query.SelectStmt) {
	s.offset, s.count = b.rowCount(inOffset, n.LimitOffset), b.rowCount(inLimit, n.LimitCount)
	if n.LimitOption == pg_query.LimitOption_LIMIT_OPTION_WITH_TIES {
		if n.LimitCount.GetAConst().GetIsnull() {
			failAt(nowhere, pgerror.InvalidRowCountInLimit, "row count cannot be null in FETCH FIRST ... WITH TIES clause")
		}
		s.ties = len(s.order)
	}
}

func (b *binder) rowCount(c *clause, n *pg_query.Node) *expr.Expr {
	if n == nil {
		return nil
	}
	count := b.require(b.exprIn(c, n), types.Int8, c.name)
	b.rejectVariables(count, c.name)
	if count.IsNullConst() {
		return nil
	}
	return count
}

func (b *binder) rejectVariables(e *expr.Expr, construct string) {
	if use := b.findUse(e, func(info columnInfo) bool { return info.item != nil && info.depth == b.scope.depth }); use != nil {
		failAt(b.locate(use), pgerror.InvalidColumnReference, "argument of %s must not contain variables", construct)
	}
}

// findUse returns the first reference in e to a column that matches, or nil.
func (b *binder) findUse(e *expr.Expr, match func(columnInfo) bool) (use *expr.Expr) {
	e.Any(func(e *expr.Expr) bool {
		if e.Op == expr.OpColumn && match(b.columns[e.Column]) {
			use = e
		}
		return use != nil
	})
	return use
}

// planSelection plans the select list, DISTINCT, ORDER BY and LIMIT.
func (b *binder) planSelection(s *selection) query {
	var late []int
	var lateInputs expr.ColumnSet
	early, seriesWait := b.project(s.input), s.seriesWait()
	for i, target := range s.targets {
		switch {
		case isUntyped(target.Expr):
		case s.isPostponed(i, seriesWait):
			late = append(late, i)
			target.AddColumns(&lateInputs)
		default:
			s.targets[i].Expr = early.add(target.name, target.Expr)
		}
	}
	for _, mark := range b.scope.marks {
		lateInputs.Add(mark.RowID)
	}
	early.keep(lateInputs.List())
	node := b.sorted(s, early.node())
	if len(b.scope.marks) > 0 {
		node = &plan.LockRows{Input: node, Marks: b.scope.marks}
	}

	// The limit counts the rows of a series, and those that OFFSET skips have their side effects too.
	limitFirst := !slices.ContainsFunc(late, func(i int) bool {
		return hasSeries(s.targets[i].Expr) || s.offset != nil && s.targets[i].IsVolatile()
	})
	if limitFirst {
		node = s.limited(node)
	}
	if len(late) > 0 {
		p := b.project(node)
		for i, target := range s.targets {
			if !isUntyped(target.Expr) {
				s.targets[i].Expr = p.add(target.name, target.Expr)
			}
		}
		node = p.node()
	}
	if !limitFirst {
		node = s.limited(node)
	}
	return query{node: node, fields: s.targets[:s.visible]}
}

// isPostponed reports whether a target is computed after sorting and limiting.
// Side effects then happen in the output's order, and rows beyond the limit
// neither have any nor raise errors.
func (s *selection) isPostponed(target int, seriesWait bool) bool {
	e := s.targets[target].Expr
	switch {
	case len(e.Args) == 0 && e.Op != expr.OpCall, s.isKey(target):
		return false
	case hasSeries(e):
		return seriesWait
	case s.order != nil:
		return e.IsVolatile() || s.count != nil && !e.HasSubquery()
	}
	return s.count != nil
}

func (s *selection) isKey(target int) bool {
	return s.sortsOn(target) || slices.Contains(s.distinct, target)
}

// seriesWait reports whether set-returning calls run after the sort, and so after DISTINCT ON.
func (s *selection) seriesWait() bool {
	for i, target := range s.targets {
		if hasSeries(target.Expr) && s.isKey(i) {
			return false
		}
	}
	return s.order != nil
}

func (s *selection) columnOf(target int) expr.ColumnID { return s.targets[target].Column }

func (b *binder) sorted(s *selection, node plan.Node) plan.Node {
	keys := lists.Map(s.order, func(k orderKey) plan.SortKey { return k.on(s.columnOf(k.target)) })
	if s.distinctOn {
		for _, target := range s.distinct {
			if !s.sortsOn(target) {
				keys = append(keys, plan.SortKey{Column: s.columnOf(target)})
			}
		}
		return &plan.FirstOfRun{Input: b.sort(node, keys), Keys: lists.Map(s.distinct, s.columnOf)}
	}
	if s.distinct != nil {
		node = &plan.Aggregate{Input: node, Keys: lists.Map(s.distinct, s.columnOf)}
	}
	if len(keys) > 0 {
		node = b.sort(node, keys)
	}
	return node
}

func (s *selection) limited(node plan.Node) plan.Node {
	if s.count == nil && s.offset == nil {
		return node
	}
	limit := &plan.Limit{Input: node, Count: s.count, Offset: s.offset}
	for _, key := range s.order[:s.ties] {
		limit.Ties = append(limit.Ties, s.columnOf(key.target))
	}
	return limit
}
