package bind

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// match is which sides of a MERGE's join a row has.
type match uint8

const (
	matched match = iota
	sourceOnly
	targetOnly
)

// mergeArm is one WHEN clause.
type mergeArm struct {
	match     match
	condition *expr.Expr
	// action is 0 for DO NOTHING. row is nil unless it inserts or updates.
	action plan.Action
	row    []*expr.Expr
	mask   *expr.Expr
}

// merge plans a MERGE as a join, a column that numbers each row's arm, a filter
// for the rows that have one, and a Write whose values are CASEs on that number.
func (b *binder) merge(n *pg_query.MergeStmt, dialect parse.MergeClauses) query {
	if n.WithClause.GetRecursive() {
		failAt(nowhere, pgerror.SyntaxError, "WITH RECURSIVE is not supported for MERGE statement")
	}
	b.with(n.WithClause)
	arms := mergeArms(n, dialect.BySource)
	target := b.target(n.Relation, 0)
	source := b.source(n.SourceRelation)
	if source.item.name == target.name {
		fail(pgerror.New(pgerror.DuplicateAlias, `name "%s" specified more than once`, target.name).
			WithDetail("The name is used both as MERGE target table and data source."))
	}
	visible := [...][]*fromItem{matched: append(slices.Clip(source.names), target), sourceOnly: source.names, targetOnly: {target}}
	b.scope.visible = visible[matched]
	on := b.conditions(inJoin, "JOIN/ON", n.JoinCondition)
	for i, node := range n.MergeWhenClauses {
		b.scope.visible = visible[arms[i].match]
		b.mergeArm(&arms[i], target, node.GetMergeWhenClause())
		arms[i].mask = target.mask
	}

	if !slices.ContainsFunc(arms, func(arm mergeArm) bool { return arm.action != 0 }) {
		b.need(target.table, catalog.Select)
	}
	rows, rowID := b.scanTarget(target)
	join := &plan.Join{Kind: plan.InnerJoin, Left: rows, Right: source.node, On: on}
	choice := b.chooseArm(join, rowID, arms)
	numbered := b.extend(join)
	arm := numbered.add("arm", choice)
	p := b.extend(plan.Filtered(numbered.node(), []*expr.Expr{expr.Not(expr.IsNull(arm))}))
	action := p.add("action", byArm(arm, arms, actionConst(plan.Delete), func(a mergeArm) *expr.Expr { return actionConst(a.action) }))
	row := exprsOf(valuesOf(target.fields))
	for i, old := range row {
		row[i] = byArm(arm, arms, old, func(a mergeArm) *expr.Expr { return a.row[i] })
	}
	if target.mask != nil {
		target.mask = byArm(arm, arms, maskConst(""), func(a mergeArm) *expr.Expr { return a.mask })
	}
	write := b.write(p, target, row)
	write.ActionColumn, write.RowID, write.Repeats = action.Column, rowID.Column, plan.FailRepeats
	for _, arm := range arms {
		write.Arms |= arm.action.Operation()
	}

	b.scope.visible, b.mergeAction = visible[matched], actionName(action)
	return b.returning(write, target, b.returningList(dialect.Returning))
}

// mergeArms returns the arms with only their match set.
func mergeArms(n *pg_query.MergeStmt, bySource []int) []mergeArm {
	arms := make([]mergeArm, len(n.MergeWhenClauses))
	var exhausted [targetOnly + 1]bool
	for i, node := range n.MergeWhenClauses {
		when := node.GetMergeWhenClause()
		if slices.Contains(bySource, i) {
			arms[i].match = targetOnly
		} else if !when.Matched {
			arms[i].match = sourceOnly
		}
		if exhausted[arms[i].match] {
			failAt(nowhere, pgerror.SyntaxError, "unreachable WHEN clause specified after unconditional WHEN clause")
		}
		exhausted[arms[i].match] = when.Condition == nil
	}
	return arms
}

func (b *binder) mergeArm(arm *mergeArm, target *fromItem, n *pg_query.MergeWhenClause) {
	arm.condition = expr.And(b.conditions(inMergeWhen, "WHEN", n.Condition)...)
	switch n.CommandType {
	case pg_query.CmdType_CMD_INSERT:
		defer b.enter(inValues)()
		columns := newInsertColumns(target, n.TargetList, n.Override)
		arm.action, arm.row = plan.Insert, b.completeRow(columns, b.assignRow(columns, b.exprList(n.Values, b.exprOrDefault)))
	case pg_query.CmdType_CMD_UPDATE:
		arm.action, arm.row = plan.Update, b.updatedRow(target, n.TargetList)
	case pg_query.CmdType_CMD_DELETE:
		arm.action = plan.Delete
		b.need(target.table, catalog.Delete)
	}
}

// chooseArm returns the number of each joined row's arm, which is NULL if the row
// is left alone. It makes join keep the unmatched rows that an arm acts on.
func (b *binder) chooseArm(join *plan.Join, rowID *expr.Expr, arms []mergeArm) *expr.Expr {
	actsOn := func(m match) bool {
		return slices.ContainsFunc(arms, func(a mergeArm) bool { return a.match == m && a.action != 0 })
	}
	var unmatched []*expr.Expr
	if actsOn(sourceOnly) {
		join.Kind = plan.RightJoin
		unmatched = append(unmatched, expr.IsNull(rowID), firstArm(arms, sourceOnly))
	}
	if actsOn(targetOnly) {
		if join.Kind = plan.LeftJoin; actsOn(sourceOnly) {
			join.Kind = plan.FullJoin
		}
		marked := b.extend(join.Right)
		unmatched = append(unmatched, expr.IsNull(marked.add("in_source", expr.True)), firstArm(arms, targetOnly))
		join.Right = marked.node()
	}
	return caseOr(unmatched, firstArm(arms, matched))
}

// caseOr is a CASE that may have no condition, result pairs.
func caseOr(pairs []*expr.Expr, otherwise *expr.Expr) *expr.Expr {
	if len(pairs) == 0 {
		return otherwise
	}
	return expr.Case(append(pairs, otherwise)...)
}

// firstArm returns the number of the first arm for m whose condition holds.
func firstArm(arms []mergeArm, m match) *expr.Expr {
	var pairs []*expr.Expr
	for i, arm := range arms {
		if arm.match != m {
			continue
		}
		number := expr.Null(types.Int4)
		if arm.action != 0 {
			number = int4(int32(i))
		}
		if arm.condition.IsTrue() {
			return caseOr(pairs, number)
		}
		pairs = append(pairs, arm.condition, number)
	}
	return caseOr(pairs, expr.Null(types.Int4))
}

// byArm chooses among the results of the arms that insert or update, by the arm's number.
func byArm(number *expr.Expr, arms []mergeArm, otherwise *expr.Expr, result func(mergeArm) *expr.Expr) *expr.Expr {
	var pairs []*expr.Expr
	for i, arm := range arms {
		if arm.row != nil && result(arm) != otherwise {
			pairs = append(pairs, expr.Compare(function.Equal, number, int4(int32(i))), result(arm))
		}
	}
	return caseOr(pairs, otherwise)
}

func actionConst(action plan.Action) *expr.Expr {
	return expr.Const(types.Int2, vector.ValueOf(vector.Int16, int16(action)))
}

func actionName(action *expr.Expr) *expr.Expr {
	is := func(a plan.Action) *expr.Expr { return expr.Compare(function.Equal, action, actionConst(a)) }
	text := func(s string) *expr.Expr { return expr.Const(types.Text, vector.StringValue(s)) }
	return expr.Case(is(plan.Insert), text("INSERT"), is(plan.Update), text("UPDATE"), text("DELETE"))
}
