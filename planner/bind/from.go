package bind

import (
	"context"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/pgerror"
)

// source is a bound part of a FROM clause.
type source struct {
	node plan.Node
	// item stands for the whole part; names also holds the items inside it that can still be named.
	item  *fromItem
	names []*fromItem
	// correlated is false if node surely reads no column from outside itself.
	correlated bool
	// firstColumn is the lowest ID that node may define.
	firstColumn expr.ColumnID
}

func sourceOf(node plan.Node, item *fromItem) source {
	return source{node: node, item: item, names: []*fromItem{item}}
}

// oneRow is what a SELECT without FROM reads.
func oneRow() plan.Node { return &plan.Values{Rows: [][]*expr.Expr{nil}} }

// from joins a FROM list to node, which may be nil, and makes its items visible.
func (b *binder) from(node plan.Node, list []*pg_query.Node) plan.Node {
	s := b.scope
	for _, n := range list {
		next := b.source(n)
		checkDistinctNames(s.visible, next.names)
		restrictToLateral(next.names, true, false)
		s.visible = append(s.visible, next.names...)
		if node == nil {
			node = next.node
		} else {
			node = b.joinNode(plan.InnerJoin, node, next, nil)
		}
	}
	restrictToLateral(s.visible, false, false)
	if node == nil {
		return oneRow()
	}
	return node
}

// maxLevelItems bounds one level's FROM and WITH items. They are written as
// flat lists, but each makes the plan one node deeper.
const maxLevelItems = 2000

func (b *binder) countItem() {
	if b.Env.Context.Err() != nil {
		fail(located(context.Cause(b.Env.Context), nowhere))
	}
	if b.scope.itemCount++; b.scope.itemCount > maxLevelItems {
		fail(pgerror.New(pgerror.StatementTooComplex, "a query can have at most %d FROM and WITH items", maxLevelItems).
			WithHint("Split the statement."))
	}
}

func (b *binder) source(node *pg_query.Node) (s source) {
	if node.GetJoinExpr() == nil {
		b.countItem()
	}
	before, firstColumn := b.correlations, expr.ColumnID(len(b.columns))
	switch n := node.Node.(type) {
	case *pg_query.Node_RangeVar:
		s = b.namedSource(n.RangeVar)
	case *pg_query.Node_RangeSubselect:
		s = b.querySource(n.RangeSubselect)
	case *pg_query.Node_RangeFunction:
		s = b.functionSource(n.RangeFunction)
	case *pg_query.Node_JoinExpr:
		s = b.join(n.JoinExpr)
	case *pg_query.Node_RangeTableSample:
		s = b.sampledSource(n.RangeTableSample)
	default:
		unsupported(node.GetRangeTableFunc().GetLocation(), "XMLTABLE")
	}
	b.addWitness(&s, node)
	b.notes.source(node, s.item)
	s.correlated, s.firstColumn = b.correlations != before, firstColumn
	return s
}

func (b *binder) namedSource(n *pg_query.RangeVar) source {
	if c := b.findCTE(n); c != nil && c.isBound() {
		return b.cteSource(c, n)
	}
	table := b.table(n)
	if b.expands(table) {
		return b.viewSource(table, n)
	}
	item := b.tableItem(b.chooseDataset(table, false), n.Alias)
	if table.IsTransition { // it has no privileges and no locks
		return sourceOf(b.scan(item), item)
	}
	b.needToRead(table, item.columns(), true)
	item.isOnly = !n.Inh
	return sourceOf(ownRows(b.markRows(b.scan(item), item), item), item)
}

func (b *binder) table(n *pg_query.RangeVar) *catalog.Table {
	table, err := b.lookUp(TableName(n))
	if err == nil {
		return table
	}
	e := located(err, n.Location)
	if c := b.findCTE(n); c != nil && !c.isBound() && e.Code == pgerror.UndefinedTable {
		e.Detail = `There is a WITH item named "` + n.Relname + `", but it cannot be referenced from this part of the query.`
		e.Hint = "Use WITH RECURSIVE, or re-order the WITH items to remove forward references."
	}
	fail(e)
	return nil
}

func (b *binder) tableItem(table *catalog.Table, alias *pg_query.Alias) *fromItem {
	fields := make([]field, len(table.Columns))
	for i, c := range table.Columns {
		fields[i] = field{name: c.Name, anyCase: table.Dataset != nil || table.Remote != nil,
			value: value{Expr: b.declareCollation(b.newColumn(c.Name, c.Type), c.EffectiveCollation()), mod: c.Mod, domain: c.Domain, table: table.OID, number: int16(c.ID)}}
	}
	item := &fromItem{name: table.Name, fields: fields, table: table}
	return b.addItem(item, b.asPinned(item, alias), "table")
}

func (b *binder) scan(item *fromItem) *plan.Scan {
	if !slices.ContainsFunc(b.statement.Reads, item.isTable) {
		b.statement.Reads = append(b.statement.Reads, item.table)
	}
	scan := &plan.Scan{Table: item.table, Output: columnsOf(item.columns()), Positions: make([]int, len(item.columns()))}
	if item.aliased {
		scan.Alias = item.name
	}
	for i := range scan.Positions {
		scan.Positions[i] = i
	}
	item.scan = scan
	return scan
}

func (b *binder) querySource(n *pg_query.RangeSubselect) source {
	defer b.enter(inFromQuery)()
	b.scope.lateral, b.scope.subqueryLocking = n.Lateral, b.scope.lockingOf(n.Alias.GetAliasname())
	q := b.query(n.Subquery.GetSelectStmt())
	b.scope.lateral, b.scope.subqueryLocking = false, plan.Locking{}
	item := &fromItem{name: "unnamed_subquery", isSubquery: true, fields: q.fields, nameHidden: n.Alias == nil}
	return sourceOf(q.node, b.addItem(item, n.Alias, "table"))
}
