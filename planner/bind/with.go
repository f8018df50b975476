package bind

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/planner/plan"
	"pimento/sql/pgerror"
)

// cte is one item of a WITH clause.
type cte struct {
	query
	id                            int
	name                          string
	recursive, materialized, used bool
}

func (c *cte) isBound() bool { return c.node != nil }

// with binds a WITH clause, which may be nil, on the current level.
func (b *binder) with(clause *pg_query.WithClause) {
	s := b.scope
	for _, node := range clause.GetCtes() {
		n := node.GetCommonTableExpr()
		if slices.ContainsFunc(s.ctes, func(c *cte) bool { return c.name == n.Ctename }) {
			failAt(n.Location, pgerror.DuplicateAlias, `WITH query name "%s" specified more than once`, n.Ctename)
		}
		b.countItem()
		b.cteCount++
		s.ctes = append(s.ctes, &cte{id: b.cteCount, name: n.Ctename, recursive: clause.Recursive,
			materialized: n.Ctematerialized == pg_query.CTEMaterialize_CTEMaterializeAlways})
	}
	for i, node := range clause.GetCtes() {
		n := node.GetCommonTableExpr()
		if n.Ctequery.GetSelectStmt() == nil {
			unsupported(n.Location, "a data-modifying statement in WITH")
		}
		locks := len(b.statement.Locks)
		q := b.query(n.Ctequery.GetSelectStmt())
		if len(b.statement.Locks) > locks { // no outer condition may narrow what it locks
			s.ctes[i].materialized = true
		}
		if n.SearchClause != nil || n.CycleClause != nil {
			failAt(n.Location, pgerror.SyntaxError, "WITH query is not recursive")
		}
		if len(n.Aliascolnames) > len(q.fields) {
			failAt(n.Location, pgerror.InvalidColumnReference, `WITH query "%s" has %d columns available but %d columns specified`,
				n.Ctename, len(q.fields), len(n.Aliascolnames))
		}
		for j, name := range namesOf(n.Aliascolnames) {
			q.fields[j].name = name
		}
		s.ctes[i].query = q
	}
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
			case c.recursive:
				unsupported(n.Location, "WITH RECURSIVE")
			default:
				later = c
			}
		}
	}
	return later
}

func (b *binder) cteSource(c *cte, alias *pg_query.Alias) source {
	c.used = true
	fields := slices.Clone(c.fields)
	for i, f := range fields {
		fields[i].Expr = b.newColumn(f.name, f.Type)
	}
	ref := &plan.CTERef{ID: c.id, Name: c.name, Output: columnsOf(fields), Source: columnsOf(c.fields)}
	return sourceOf(ref, b.addItem(&fromItem{name: c.name, fields: fields, isCTE: true}, alias, "table"))
}

// withCTEs puts the current level's WITH items that are used around its plan.
func (b *binder) withCTEs(body plan.Node) plan.Node {
	for _, c := range slices.Backward(b.scope.ctes) {
		if c.used {
			body = &plan.With{ID: c.id, Name: c.name, Materialized: c.materialized, Definition: c.node, Body: body}
		}
	}
	return body
}
