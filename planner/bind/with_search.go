package bind

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/function/nested"
	"pimento/sql/lists"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// trail computes the columns that SEARCH and CYCLE add to a recursive query.
type trail struct {
	*binder
	item *pg_query.CommonTableExpr
	// searched and cycled are the places of the columns that each clause lists.
	searched, cycled []int
	// marks are the cycle column's values for a row that closes a cycle, and for any other.
	marks []value
}

// newTrail checks an item's clauses against its columns.
func (b *binder) newTrail(item *pg_query.CommonTableExpr, fields []field) *trail {
	t, names := &trail{binder: b, item: item}, lists.Map(fields, func(f field) string { return f.name })
	search, cycle, n := item.SearchClause, item.CycleClause, item.Ctequery.GetSelectStmt()
	if search == nil && cycle == nil {
		return t
	}
	if n.Larg.Larg != nil {
		failAt(nowhere, pgerror.FeatureNotSupported, "with a SEARCH or CYCLE clause, the left side of the UNION must be a SELECT")
	} else if n.Rarg.Larg != nil {
		failAt(nowhere, pgerror.SyntaxError, "with a SEARCH or CYCLE clause, the right side of the UNION must be a SELECT")
	}
	checkNew := func(what, name string, at int32) {
		if slices.Contains(names, name) {
			failAt(at, pgerror.SyntaxError, `%s column name "%s" already used in WITH query column list`, what, name)
		}
	}
	checkDiffer := func(a, b, what string, at int32) {
		if a == b {
			failAt(at, pgerror.SyntaxError, "%s are the same", what)
		}
	}
	if search != nil {
		t.searched = listedColumns("search", search.SearchColList, names, search.Location)
		checkNew("search sequence", search.SearchSeqColumn, search.Location)
	}
	if cycle != nil {
		t.marks = []value{b.exprIn(inValues, cycle.CycleMarkValue), b.exprIn(inValues, cycle.CycleMarkDefault)}
		b.unify("CYCLE", t.marks)
		t.cycled = listedColumns("cycle", cycle.CycleColList, names, cycle.Location)
		checkNew("cycle mark", cycle.CycleMarkColumn, cycle.Location)
		checkNew("cycle path", cycle.CyclePathColumn, cycle.Location)
		checkDiffer(cycle.CycleMarkColumn, cycle.CyclePathColumn, "cycle mark column name and cycle path column name", cycle.Location)
	}
	if search != nil && cycle != nil {
		checkDiffer(search.SearchSeqColumn, cycle.CycleMarkColumn, "search sequence column name and cycle mark column name", search.Location)
		checkDiffer(search.SearchSeqColumn, cycle.CyclePathColumn, "search sequence column name and cycle path column name", search.Location)
	}
	return t
}

func listedColumns(clause string, list []*pg_query.Node, names []string, at int32) (places []int) {
	for _, name := range parse.Names(list) {
		place := slices.Index(names, name)
		if place < 0 {
			failAt(at, pgerror.SyntaxError, `%s column "%s" not in WITH query column list`, clause, name)
		} else if slices.Contains(places, place) {
			failAt(at, pgerror.DuplicateColumn, `%s column "%s" specified more than once`, clause, name)
		}
		places = append(places, place)
	}
	return places
}

// columns returns the added columns of a row, given those of the row that it came from, or nil in the first round.
func (t *trail) columns(row, parent []field) (added []field) {
	pick := func(places []int) []field { return lists.Map(places, func(i int) field { return row[i] }) }
	add := func(name string, e *expr.Expr) { added = append(added, field{name: name, value: computed(e, nowhere)}) }
	extended := func(last value) *expr.Expr {
		path := computed(callAs(arrayOf(last.Type, nowhere), nested.Array, last.Expr), nowhere)
		if parent == nil {
			return path.Expr
		}
		return t.operator("||", nowhere, parent[len(added)].value, path).Expr
	}
	if search := t.item.SearchClause; search.GetSearchBreadthFirst() {
		depth := computed(expr.Int8(0), nowhere)
		if parent != nil {
			depth = t.operator("+", nowhere, t.fieldAt(parent[0].value, 0).value, computed(expr.Int8(1), nowhere))
		}
		fields := append([]field{{name: "*DEPTH*", value: depth}}, pick(t.searched)...)
		add(search.SearchSeqColumn, callAs(recordOf(fields), nested.Row, exprsOf(valuesOf(fields))...))
	} else if search != nil {
		add(search.SearchSeqColumn, extended(t.rowOf(valuesOf(pick(t.searched)), nowhere)))
	}
	if cycle := t.item.CycleClause; cycle != nil {
		key, mark := t.rowOf(valuesOf(pick(t.cycled)), nowhere), t.marks[1].Expr
		if parent != nil {
			mark = expr.Case(t.overArray("=", false, nowhere, key, parent[len(added)+1].value).Expr, t.marks[0].Expr, mark)
		}
		add(cycle.CycleMarkColumn, mark)
		add(cycle.CyclePathColumn, extended(key))
	}
	return added
}

// extend computes the added columns of an arm whose own fields have their final types.
func (t *trail) extend(q query, parent []field) query {
	if t.searched == nil && t.cycled == nil {
		return t.materialize(q.node, q.fields)
	}
	if t.marks != nil && parent != nil {
		isOpen := t.operator("<>", nowhere, parent[len(parent)-2].value, t.marks[0])
		q.node = plan.Filtered(q.node, []*expr.Expr{t.require(isOpen, types.Bool, "CYCLE")})
	}
	q = t.materialize(q.node, slices.Concat(q.fields, parent))
	own := q.fields[:len(q.fields)-len(parent)]
	if parent != nil {
		parent = q.fields[len(own):]
	}
	return t.materialize(q.node, slices.Concat(own, t.columns(own, parent)))
}
