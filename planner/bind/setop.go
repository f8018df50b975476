package bind

import (
	"fmt"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/lists"
	"pimento/sql/pgerror"
)

var setOperations = map[pg_query.SetOperation]string{
	pg_query.SetOperation_SETOP_UNION:     "UNION",
	pg_query.SetOperation_SETOP_INTERSECT: "INTERSECT",
	pg_query.SetOperation_SETOP_EXCEPT:    "EXCEPT",
}

func (b *binder) setOperation(n *pg_query.SelectStmt) *selection {
	isUnion := n.Op == pg_query.SetOperation_SETOP_UNION
	left, right := b.untypedQuery(n.Larg), b.untypedQuery(n.Rarg)
	fields := b.setColumns(n, left, right)
	left, right = b.materialize(left.node, left.fields), b.materialize(right.node, right.fields)

	var node plan.Node
	switch output := columnsOf(fields); {
	case !isUnion:
		node = &plan.SetOp{Except: n.Op == pg_query.SetOperation_SETOP_EXCEPT, All: n.All, Left: left.node, Right: right.node,
			LeftColumns: columnsOf(left.fields), RightColumns: columnsOf(right.fields), Output: output}
	case n.All:
		node = union(left, right, output)
	case len(output) == 0:
		// An Aggregate without keys would make a row out of none.
		node = &plan.Limit{Input: union(left, right, output), Count: expr.Int8(1)}
	default:
		node = &plan.Aggregate{Input: union(left, right, output), Keys: output}
	}

	s := b.selectAll(node, &fromItem{fields: fields, isJoin: true, nameHidden: true}, n.SortClause)
	if len(s.targets) > s.visible {
		fail(pgerror.New(pgerror.FeatureNotSupported, "invalid UNION/INTERSECT/EXCEPT ORDER BY clause").
			WithDetail("Only result column names can be used, not expressions or functions.").
			WithHint("Add the expression/function to every SELECT, or move the UNION into a FROM clause.").
			At(s.targets[s.visible].at))
	}
	b.scope.visible = nil
	return s
}

// setColumns converts the fields of two arms, in place, to their common types. It returns the operation's.
func (b *binder) setColumns(n *pg_query.SelectStmt, left, right query) []field {
	name, isUnion := setOperations[n.Op], n.Op == pg_query.SetOperation_SETOP_UNION
	if len(left.fields) != len(right.fields) {
		failAt(firstLocation(valuesOf(right.fields)), pgerror.SyntaxError, "each %s query must have the same number of columns", name)
	}
	fields := make([]field, len(left.fields))
	for i, l := range left.fields {
		pair := []value{l.value, right.fields[i].value}
		t, mod := b.unify(name, pair)
		left.fields[i].value, right.fields[i].value = pair[0], pair[1]
		fields[i] = field{name: l.name, value: value{Expr: b.derivedColumn(l.name, t, exprsOf(pair)...), mod: mod, domain: commonDomain(pair), at: l.at}}
		if l.Type != t {
			fields[i].at = pair[1].at
		}
		if !isUnion || !n.All {
			b.groupable(&fields[i], fields[i].at)
		}
	}
	return fields
}

// union keeps a chain of UNION ALLs flat.
func union(left, right query, output []expr.ColumnID) plan.Node {
	u, isChain := left.node.(*plan.Union)
	if !isChain || !slices.Equal(u.Output, columnsOf(left.fields)) {
		u = &plan.Union{Arms: []plan.Node{left.node}, Sources: [][]expr.ColumnID{columnsOf(left.fields)}}
	}
	return &plan.Union{Arms: append(u.Arms, right.node), Sources: append(u.Sources, columnsOf(right.fields)), Output: output}
}

// selectAll is SELECT * FROM item ORDER BY order.
func (b *binder) selectAll(node plan.Node, item *fromItem, order []*pg_query.Node) *selection {
	b.scope.visible = []*fromItem{b.addItem(item, nil, "table")}
	s := newSelection(node, slices.Clone(item.fields))
	b.orderBy(s, order)
	return s
}

func firstLocation(values []value) int32 {
	if len(values) == 0 {
		return nowhere
	}
	return values[0].at
}

func (b *binder) valuesList(n *pg_query.SelectStmt) *selection {
	rows := make([][]value, len(n.ValuesLists))
	node := &plan.Values{Rows: make([][]*expr.Expr, len(rows))}
	leave := b.enter(inValues)
	for i, list := range n.ValuesLists {
		rows[i] = b.exprList(list.GetList().Items, b.expr)
		checkRowLength(rows[i], len(rows[0]))
		node.Rows[i] = make([]*expr.Expr, len(rows[i]))
	}
	leave()
	checkWidth(len(rows[0]))
	fields := make([]field, len(rows[0]))
	for j := range fields {
		column := lists.Map(rows, func(row []value) value { return row[j] })
		t, mod := b.unify("VALUES", column)
		for i, v := range column {
			node.Rows[i][j] = v.Expr
		}
		name := fmt.Sprintf("column%d", j+1)
		fields[j] = field{name: name, value: value{Expr: b.derivedColumn(name, t, exprsOf(column)...), mod: mod, domain: commonDomain(column), at: nowhere}}
	}
	node.Output = columnsOf(fields)
	s := b.selectAll(node, &fromItem{name: "*VALUES*", fields: fields}, n.SortClause)
	b.defineWindows(s, nil)
	if b.scope.isAggregated() {
		b.group(s, groupClause{}, nil)
	}
	b.planWindows(s)
	return s
}

func checkRowLength(row []value, length int) {
	if len(row) != length {
		failAt(firstLocation(row), pgerror.SyntaxError, "VALUES lists must all be the same length")
	}
}
