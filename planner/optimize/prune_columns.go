package optimize

import (
	"slices"

	"pimento/planner/plan"
	"pimento/sql/expr"
)

// pruneColumns stops reading, computing and carrying the columns that nothing uses.
func pruneColumns(o *optimizer, root plan.Node, needed func() expr.ColumnSet) plan.Node {
	return o.prune(root, needed())
}

// prune returns n with no column but the needed ones.
func (o *optimizer) prune(n plan.Node, needed expr.ColumnSet) plan.Node {
	o.stopIfCancelled()
	n = o.pruneBelow(n, needed)
	return o.picked(n, keep(n.Columns(), n.Columns(), needed))
}

// keep returns the items whose column, at the same place, is needed.
func keep[T any](items []T, columns []expr.ColumnID, needed expr.ColumnSet) []T {
	var kept []T
	for i, id := range columns {
		if needed.Has(id) {
			kept = append(kept, items[i])
		}
	}
	return kept
}

// pruneBelow may leave n with columns that it uses itself.
func (o *optimizer) pruneBelow(n plan.Node, needed expr.ColumnSet) plan.Node {
	switch n := n.(type) {
	case *plan.Scan:
		return pruneScan(n, needed)
	case *plan.CTERef:
		return &plan.CTERef{ID: n.ID, Name: n.Name, Output: keep(n.Output, n.Output, needed), Source: keep(n.Source, n.Output, needed)}
	case *plan.With:
		with := *n
		with.Body = o.prune(n.Body, needed)
		var read expr.ColumnSet
		for _, ref := range cteRefs(&with) {
			read.Add(ref.Source...)
		}
		with.Definition = o.prune(n.Definition, read)
		return &with
	case *plan.Project:
		return o.pruneProject(n, needed)
	case *plan.Aggregate:
		aggregate := &plan.Aggregate{Keys: n.Keys, Calls: keep(n.Calls, n.Columns()[len(n.Keys):], needed)}
		aggregate.Input = o.prune(n.Input, aggregate.Reads())
		return aggregate
	case *plan.GroupingSets:
		return o.pruneGroupingSets(n, needed)
	case *plan.Window:
		return o.pruneWindow(n, needed)
	case *plan.Join:
		// A subquery whose value nothing reads is not run, and so raises no error.
		if n.Kind == plan.SingleJoin && !needed.Overlaps(plan.ColumnSet(n.Right)) || n.Kind == plan.MarkJoin && !needed.Has(n.Mark) {
			return o.pruneBelow(n.Left, needed)
		}
	case *plan.Union:
		union := &plan.Union{Output: keep(n.Output, n.Output, needed)}
		for i, arm := range n.Arms {
			sources := keep(n.Sources[i], n.Output, needed)
			union.Arms, union.Sources = append(union.Arms, o.prune(arm, expr.SetOf(sources...))), append(union.Sources, sources)
		}
		return union
	}
	if len(n.Inputs()) == 0 {
		return n
	}
	used := columnsOf(plan.Exprs(n), needed)
	used.Add(namedColumns(n)...)
	return mapInputs(n, func(input plan.Node) plan.Node { return o.prune(input, used) })
}

// namedColumns returns the input columns that n uses other than in expressions.
func namedColumns(n plan.Node) (columns []expr.ColumnID) {
	switch n := n.(type) {
	case *plan.Sort:
		return plan.KeyColumns(n.Keys)
	case *plan.FirstOfRun:
		return n.Keys
	case *plan.Limit:
		return n.Ties
	case *plan.LockRows:
		return n.RowIDs()
	case *plan.Recursion:
		return slices.Concat(n.SeedColumns, n.StepColumns)
	case *plan.SetOp:
		return slices.Concat(n.LeftColumns, n.RightColumns)
	case *plan.OnConflict:
		return n.Proposed
	case *plan.Write:
		return append(slices.Concat(n.Values, n.Old), n.ActionColumn, n.RowID, n.Mask)
	}
	return columns
}

func pruneScan(n *plan.Scan, needed expr.ColumnSet) plan.Node {
	hidden := columnsOf(n.Filters, nil)
	for _, id := range n.Output {
		if needed.Has(id) {
			hidden.Remove(id)
		}
	}
	scan := *n
	scan.Output = append(keep(n.Output, n.Output, needed), keep(n.Output, n.Output, hidden)...)
	scan.Positions = append(keep(n.Positions, n.Output, needed), keep(n.Positions, n.Output, hidden)...)
	scan.Hidden = len(keep(n.Output, n.Output, hidden))
	return &scan
}

func (o *optimizer) pruneProject(n *plan.Project, needed expr.ColumnSet) plan.Node {
	needed = needed.Clone()
	for i, e := range n.Exprs {
		if e.IsVolatile() {
			needed.Add(n.Output[i])
		}
	}
	project := &plan.Project{Output: keep(n.Output, n.Output, needed), Exprs: keep(n.Exprs, n.Output, needed)}
	if project.OnlyPicks() {
		return o.pruneBelow(n.Input, expr.SetOf(project.Output...))
	}
	project.Input = o.pruneBelow(n.Input, columnsOf(project.Exprs, nil))
	return project
}
