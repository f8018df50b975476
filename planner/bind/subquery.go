package bind

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/planner/bind/colname"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// subquerySource is how a subquery was written.
type subquerySource struct {
	link *pg_query.SubLink
	// symbol is the operator that compares its rows with the first operands of its Args.
	symbol   string
	operands int
}

// closedQuery is a subquery whose outer references have become parameters.
type closedQuery struct {
	query
	source subquerySource
	params []expr.ColumnID
	args   []*expr.Expr
}

func (b *binder) sublink(n *pg_query.SubLink) value {
	switch n.SubLinkType {
	case pg_query.SubLinkType_EXISTS_SUBLINK:
		return computed(b.subquery(b.closedQuery(n), &plan.Subquery{Kind: plan.Exists}, types.Bool), n.Location)
	case pg_query.SubLinkType_EXPR_SUBLINK:
		q := b.closedQuery(n)
		if len(q.fields) != 1 {
			failAt(n.Location, pgerror.SyntaxError, "subquery must return only one column")
		}
		b.scalarNames[n] = q.fields[0].name
		return b.scalar(q, q.fields[0].value)
	case pg_query.SubLinkType_ARRAY_SUBLINK:
		return b.arraySubquery(n)
	}
	symbol := "="
	if len(n.OperName) > 0 {
		symbol = operatorName(n.OperName, n.Location)
	}
	q := b.closedQuery(n)
	left := b.operand(n.Testexpr)
	test := b.subqueryTest(&q, symbol, left.values, n.Location)
	isAll := n.SubLinkType == pg_query.SubLinkType_ALL_SUBLINK
	if isAll {
		test = negate(test)
	}
	e := b.subquery(q, &plan.Subquery{Kind: plan.Any, Test: test}, types.Bool)
	if isAll {
		e = expr.Not(e)
	}
	return computed(e, leftmost(left.at, n.Location))
}

// compareWithSubquery binds (a, b) op (SELECT …) as a scalar subquery that does the comparing.
func (b *binder) compareWithSubquery(symbol string, row *pg_query.Node, n *pg_query.SubLink, at int32) value {
	q := b.closedQuery(n)
	left := b.operand(row)
	test := b.subqueryTest(&q, symbol, left.values, at)
	q.query = b.materialize(q.node, []field{{value: computed(test, at), name: colname.Anonymous}})
	return computed(b.scalar(q, q.fields[0].value).Expr, left.at)
}

func (b *binder) scalar(q closedQuery, output value) value {
	e := b.subquery(q, &plan.Subquery{Kind: plan.Scalar, Output: output.Column}, output.Type)
	return value{Expr: e, mod: output.mod, domain: output.domain, at: q.source.link.Location}
}

// subqueryTest passes left to q as parameters, and returns their comparison with a row of q.
func (b *binder) subqueryTest(q *closedQuery, symbol string, left []value, at int32) *expr.Expr {
	if len(left) < len(q.fields) {
		failAt(at, pgerror.SyntaxError, "subquery has too many columns")
	}
	if len(left) > len(q.fields) {
		failAt(at, pgerror.SyntaxError, "subquery has too few columns")
	}
	right, params := valuesOf(q.fields), make([]field, len(left))
	for i := range left {
		// The cast stays outside, where it runs once for each outer row.
		_, args := b.arguments(b.findOperator(symbol, at, left[i], right[i]), []value{left[i], right[i]})
		left[i] = args[0]
		params[i].value = left[i]
		params[i].Expr = b.derivedColumn(b.nameOf(left[i].Expr), left[i].Type, left[i].Expr)
	}
	q.params, q.args = slices.Concat(columnsOf(params), q.params), slices.Concat(exprsOf(left), q.args)
	q.source.symbol, q.source.operands = symbol, len(left)
	return b.compareRows(symbol, at, valuesOf(params), right)
}

// nameOf returns a name for a column that takes e's value.
func (b *binder) nameOf(e *expr.Expr) string {
	if e.Op == expr.OpColumn {
		return b.statement.Columns.Name(e.Column)
	}
	return colname.Anonymous
}

func (b *binder) closedQuery(n *pg_query.SubLink) closedQuery {
	if place := b.scope.clause.standalone; place != "" {
		failAt(n.Location, pgerror.FeatureNotSupported, "cannot use subquery in %s", place)
	}
	if b.subqueries == nil {
		b.subqueries, b.scalarNames = map[expr.Subquery]subquerySource{}, colname.Subqueries{}
	}
	before := b.correlations
	q := closedQuery{query: b.query(n.Subselect.GetSelectStmt()), source: subquerySource{link: n}}
	if b.correlations != before {
		q.node, q.params, q.args = b.parameterize(q.node, func(id expr.ColumnID) bool { return b.columns[id].depth <= b.scope.depth })
	}
	return q
}

// subquery completes s from q, and returns the expression that runs it.
func (b *binder) subquery(q closedQuery, s *plan.Subquery, t *types.Type) *expr.Expr {
	s.Root, s.Params = q.node, q.params
	b.subqueries[s] = q.source
	return &expr.Expr{Op: expr.OpSubquery, Type: t, Subquery: s, Args: q.args}
}

// parameterize replaces the outer columns that root reads with new ones, params,
// which are to take the values of args. It need not look inside subqueries, as they are closed.
func (b *binder) parameterize(root plan.Node, isOuter func(expr.ColumnID) bool) (_ plan.Node, params []expr.ColumnID, args []*expr.Expr) {
	replacements := map[expr.ColumnID]*expr.Expr{}
	replace := func(e *expr.Expr) *expr.Expr {
		if e.Op != expr.OpColumn || !isOuter(e.Column) {
			return e
		}
		if replacements[e.Column] == nil {
			param := b.newColumn(b.nameOf(e), e.Type)
			replacements[e.Column], params, args = param, append(params, param.Column), append(args, e)
		}
		return replacements[e.Column]
	}
	var rewrite func(plan.Node) plan.Node
	rewrite = func(n plan.Node) plan.Node {
		if plan.Is[*plan.Scan](n) { // it has no expressions, and may still be asked for its addresses
			return n
		}
		return n.Map(rewrite, func(e *expr.Expr) *expr.Expr { return e.Rewrite(replace) })
	}
	root = rewrite(root)
	return root, params, args
}
