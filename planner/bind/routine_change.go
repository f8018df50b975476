package bind

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/planner/deparse"
)

// checkStorable refuses a statement in BEGIN ATOMIC that could not be shown, or could not follow a renamed column.
func checkStorable(node *pg_query.Node) {
	refuseIf := func(condition bool, what string) {
		if condition {
			unsupported(nowhere, "%s in BEGIN ATOMIC", what)
		}
	}
	insert, update, remove := node.GetInsertStmt(), node.GetUpdateStmt(), node.GetDeleteStmt()
	refuseIf(node.GetSelectStmt() == nil && insert == nil && update == nil && remove == nil, "a statement other than SELECT, INSERT, UPDATE, DELETE or RETURN")
	refuseIf(ChangesData(&pg_query.SelectStmt{WithClause: withClauseOf(node)}), "a data-modifying statement in WITH")
	refuseIf(insert.GetOnConflictClause() != nil, "ON CONFLICT")
	refuseIf(update.GetWhereClause().GetCurrentOfExpr() != nil || remove.GetWhereClause().GetCurrentOfExpr() != nil, "WHERE CURRENT OF")
	for _, assigned := range slices.Concat(insert.GetCols(), update.GetTargetList()) {
		refuseIf(len(assigned.GetResTarget().Indirection) > 0, "an assignment to a part of a column")
		refuseIf(assigned.GetResTarget().Val.GetMultiAssignRef() != nil, "a multiple-column assignment")
	}
}

// target records the table that a statement in a routine's body changes.
func (n *notes) target(item *fromItem) {
	if n == nil {
		return
	} else if item.through != nil || item.table.IsView() {
		unsupported(nowhere, "changing a view in BEGIN ATOMIC")
	}
	n.Target = deparse.Source{Name: item.name, Table: item.table, Fields: notedFields(item.fields)}
}

// widen gives a pinned target all of its table's columns, which a row needs. Those added since have no name.
func (item *fromItem) widen() {
	pinned := item.fields
	item.fields = slices.Clone(item.stored)
	for i, f := range item.fields {
		item.fields[i].name = ""
		if at := slices.IndexFunc(pinned, func(p field) bool { return p.number == f.number }); at >= 0 {
			item.fields[i].name = pinned[at].name
		}
	}
}

// asNamedNow returns an assignment to a widened target under the name that its column has now.
func (item *fromItem) asNamedNow(node *pg_query.Node) *pg_query.Node {
	n := node.GetResTarget()
	at := slices.IndexFunc(item.fields, func(f field) bool { return f.name == n.Name })
	return &pg_query.Node{Node: &pg_query.Node_ResTarget{ResTarget: &pg_query.ResTarget{Name: item.stored[at].name, Val: n.Val, Location: n.Location}}}
}
