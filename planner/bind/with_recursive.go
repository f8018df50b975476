package bind

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/planner/plan"
	"pimento/sql/lists"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// recursiveQuery binds a WITH item that reads itself. While its recursive term
// is being bound, c stands for the rows of the last round.
func (b *binder) recursiveQuery(c *cte, item *pg_query.CommonTableExpr) query {
	n := item.Ctequery.GetSelectStmt()
	defer b.enterLevel()()
	b.with(n.WithClause)
	b.readLocking(n)

	seed := b.untypedQuery(n.Larg)
	fields := lists.Map(seed.fields, func(f field) field {
		t := f.Type
		if isUntyped(f.Expr) {
			t = types.Text
		}
		return field{name: f.name, value: value{Expr: b.derivedColumn(f.name, t, f.Expr), mod: f.mod, domain: f.domain, at: f.at}}
	})
	nameColumns(item, fields)
	trail := b.newTrail(item, fields)
	added := lists.Map(trail.columns(fields, nil), func(f field) field {
		f.Expr = b.newColumn(f.name, f.Type)
		return f
	})
	b.cteCount++
	node := &plan.Recursion{ID: b.cteCount, Distinct: !n.All}
	c.query, c.rounds = query{node: node, fields: fields}, node
	c.added, c.addedDepth = added, b.scope.depth+1
	step := b.untypedQuery(n.Rarg)
	c.rounds, c.added = nil, nil
	var parent []field
	if own := len(step.fields) - len(added); len(added) > 0 {
		step.fields, parent = step.fields[:own], step.fields[own:]
	}

	for i, overall := range b.setColumns(n, seed, step) {
		if f := fields[i]; overall.Type != f.Type || overall.mod != f.mod {
			fail(pgerror.New(pgerror.DatatypeMismatch, `recursive query "%s" column %d has type %s in non-recursive term but type %s overall`,
				c.name, i+1, f.Type.Format(f.mod), overall.Type.Format(overall.mod)).
				WithHint("Cast the output of the non-recursive term to the correct type.").At(f.at))
		}
		if first, all := b.collationOf(fields[i].Expr).name(), b.collationOf(overall.Expr).name(); first != all {
			fail(pgerror.New(pgerror.CollationMismatch, `recursive query "%s" column %d has collation "%s" in non-recursive term but collation "%s" overall`,
				c.name, i+1, first, all).WithHint("Use the COLLATE clause to set the collation of the non-recursive term.").At(fields[i].at))
		}
	}
	seed, step, fields = trail.extend(seed, nil), trail.extend(step, parent), append(fields, added...)
	node.Seed, node.SeedColumns = seed.node, columnsOf(seed.fields)
	node.Step, node.StepColumns = step.node, columnsOf(step.fields)
	node.Output = columnsOf(fields)
	return query{node: b.withCTEs(node), fields: slices.Clone(fields)}
}

// checkRecursiveTerm refuses to aggregate on the level that reads a recursion's last round.
func (b *binder) checkRecursiveTerm(n *pg_query.SelectStmt) {
	if s := b.scope; len(s.carried) > 0 && n.GroupClause != nil {
		unsupported(nowhere, "GROUP BY in the recursive term of a query with SEARCH or CYCLE")
	} else if s.readsRound && len(s.aggregates) > 0 {
		at := nowhere
		if i := slices.IndexFunc(b.references, func(r reference) bool { return r.use.Equal(s.aggregates[0].output) }); i >= 0 {
			at = b.references[i].at
		}
		failAt(at, pgerror.InvalidRecursion, "aggregate functions are not allowed in a recursive query's recursive term")
	}
}
