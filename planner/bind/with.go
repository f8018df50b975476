package bind

import (
	"cmp"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/planner/bind/recursion"
	"pimento/planner/plan"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
)

// cte is one item of a WITH clause.
type cte struct {
	query
	id                 int
	name               string
	materialized, used bool
	changesData        bool
	// rounds is set while the item's recursive term is being bound.
	rounds *plan.Recursion
	// added then has the columns of SEARCH and CYCLE, which the level at addedDepth must pass on.
	added      []field
	addedDepth int
}

func (c *cte) isBound() bool { return c.node != nil }

func withClauseOf(n *pg_query.Node) *pg_query.WithClause {
	return cmp.Or(n.GetSelectStmt().GetWithClause(), n.GetInsertStmt().GetWithClause(), n.GetUpdateStmt().GetWithClause(),
		n.GetDeleteStmt().GetWithClause(), n.GetMergeStmt().GetWithClause())
}

// with binds a WITH clause, which may be nil, on the current level.
func (b *binder) with(clause *pg_query.WithClause) {
	var items []recursion.Item
	for _, node := range clause.GetCtes() {
		n := node.GetCommonTableExpr()
		if slices.ContainsFunc(items, func(item recursion.Item) bool { return item.Ctename == n.Ctename }) {
			failAt(n.Location, pgerror.DuplicateAlias, `WITH query name "%s" specified more than once`, n.Ctename)
		}
		b.countItem()
		items = append(items, recursion.Item{CommonTableExpr: n})
	}
	if clause.GetRecursive() {
		var err *pgerror.Error
		if items, err = recursion.Order(clause); err != nil {
			fail(err)
		}
	}
	s := b.scope
	for _, item := range items {
		b.cteCount++
		s.ctes = append(s.ctes, &cte{id: b.cteCount, name: item.Ctename, changesData: item.Ctequery.GetSelectStmt() == nil,
			materialized: item.Ctematerialized == pg_query.CTEMaterialize_CTEMaterializeAlways})
	}
	for i, item := range items {
		c, locks := s.ctes[i], len(b.statement.Locks)
		switch {
		case item.IsRecursive:
			c.query = b.recursiveQuery(c, item.CommonTableExpr)
		case c.changesData:
			c.query = b.changingQuery(item.CommonTableExpr)
		default:
			c.query = b.query(item.Ctequery.GetSelectStmt())
		}
		if c.changesData && clause != b.topWith {
			failAt(item.Location, pgerror.FeatureNotSupported, "WITH clause containing a data-modifying statement must be at the top level")
		}
		if len(b.statement.Locks) > locks { // no outer condition may narrow what it locks
			c.materialized = true
		}
		nameColumns(item.CommonTableExpr, c.fields)
		if !item.IsRecursive && (item.SearchClause != nil || item.CycleClause != nil) {
			failAt(item.Location, pgerror.SyntaxError, "WITH query is not recursive")
		}
	}
}

func nameColumns(n *pg_query.CommonTableExpr, fields []field) {
	if len(n.Aliascolnames) > len(fields) {
		failAt(n.Location, pgerror.InvalidColumnReference, `WITH query "%s" has %d columns available but %d columns specified`,
			n.Ctename, len(fields), len(n.Aliascolnames))
	}
	for i, name := range parse.Names(n.Aliascolnames) {
		fields[i].name = name
	}
}

// changingQuery binds an INSERT, UPDATE or DELETE in WITH.
func (b *binder) changingQuery(item *pg_query.CommonTableExpr) (q query) {
	defer b.enterLevel()()
	switch n := item.Ctequery.Node.(type) {
	case *pg_query.Node_InsertStmt:
		q = b.insert(n.InsertStmt)
	case *pg_query.Node_UpdateStmt:
		q = b.update(n.UpdateStmt)
	case *pg_query.Node_DeleteStmt:
		q = b.delete(n.DeleteStmt)
	default:
		failAt(item.Location, pgerror.FeatureNotSupported, "MERGE not supported in WITH query")
	}
	plan.Walk(q.node, func(n plan.Node) {
		if write, ok := n.(*plan.Write); ok {
			write.InWith = true
		}
	})
	q.node = b.withCTEs(q.node)
	return q
}

// findCTE returns the WITH item that a name refers to. Failing that, it returns
// one of that name that is not bound yet, or nil.
func (b *binder) findCTE(n *pg_query.RangeVar) (later *cte) {
	if n.Schemaname != "" {
		return nil
	}
	for s := b.scope; s != nil; s = s.parent {
		for _, c := range s.ctes {
			switch {
			case c.name != n.Relname:
			case c.isBound():
				return c
			default:
				later = c
			}
		}
	}
	return later
}

func (b *binder) cteSource(c *cte, n *pg_query.RangeVar) source {
	if c.changesData && len(c.fields) == 0 {
		failAt(n.Location, pgerror.FeatureNotSupported, `WITH query "%s" does not have a RETURNING clause`, c.name)
	}
	if len(c.added) > 0 && b.scope.depth != c.addedDepth {
		failAt(nowhere, pgerror.FeatureNotSupported,
			`with a SEARCH or CYCLE clause, the recursive reference to WITH query "%s" must be at the top level of its right-hand SELECT`, c.name)
	}
	fields := slices.Concat(c.fields, c.added)
	source := columnsOf(fields)
	for i, f := range fields {
		fields[i].Expr, fields[i].onlyByName = b.derivedColumn(f.name, f.Type, f.Expr), i >= len(c.fields)
	}
	ref := &plan.CTERef{ID: c.id, Name: c.name, Output: columnsOf(fields), Source: source}
	if c.rounds != nil {
		ref.ID, b.scope.readsRound, b.scope.carried = c.rounds.ID, true, fields[len(c.fields):]
	} else {
		c.used = true
	}
	return sourceOf(ref, b.addItem(&fromItem{name: c.name, fields: fields, isCTE: true}, n.Alias, "table"))
}

// withCTEs puts the current level's WITH items that are used or change data around its plan.
func (b *binder) withCTEs(body plan.Node) plan.Node {
	for _, c := range slices.Backward(b.scope.ctes) {
		with := &plan.With{ID: c.id, Name: c.name, Materialized: c.materialized, Definition: c.node, Body: body}
		switch {
		case c.changesData && c.used:
			with.Runs = plan.BeforeBody
		case c.changesData:
			with.Runs = plan.AfterBody
		case !c.used:
			continue
		}
		body = with
	}
	return body
}
