package optimize

import (
	"slices"

	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/function"
)

// What the rules do at Window and GroupingSets nodes.

// readsOnly reports whether a condition reads none of n's columns but the given ones.
func readsOnly(n plan.Node, columns []expr.ColumnID) func(*expr.Expr) bool {
	others := plan.ColumnSet(n)
	for _, id := range columns {
		others.Remove(id)
	}
	return func(e *expr.Expr) bool { return !reads(others)(e) }
}

// pushIntoWindow lets the conditions below that keep or drop whole partitions.
func (o *optimizer) pushIntoWindow(n *plan.Window, conditions []*expr.Expr) (plan.Node, []*expr.Expr) {
	below, rest := partition(conditions, readsOnly(n, plan.KeyColumns(n.PartitionKeys())))
	window := *n
	window.Input, window.Wanted = o.push(n.Input, below), leadersWanted(n, rest)
	return &window, rest
}

// maxLeaders is the most rows of a partition that are worth finding without a sort.
const maxLeaders = 1 << 12

// leadersWanted returns how many rows from the start of each partition the conditions can keep, or 0.
func leadersWanted(n *plan.Window, conditions []*expr.Expr) int {
	shared := len(n.PartitionKeys())
	if slices.ContainsFunc(n.Calls, func(c plan.WindowCall) bool {
		return c.Func.Window == nil || !c.Func.Window.Streams || c.PartitionKeys != shared || c.PeerKeys == shared
	}) {
		return 0
	}
	for _, e := range conditions {
		if e.Op != expr.OpCompare || e.Comparison&function.Greater != 0 || e.Args[0].Op != expr.OpColumn || e.Args[1].Op != expr.OpConst {
			continue
		}
		call, bound := slices.Index(n.Results(), e.Args[0].Column), e.Args[1].Value.Int()
		if call >= 0 && n.Calls[call].Func.Window.CountsRows && bound > 0 && bound <= maxLeaders {
			return int(bound)
		}
	}
	return 0
}

// splitAtGroupingSets lets the conditions below that read only keys of every set.
func (o *optimizer) splitAtGroupingSets(n *plan.GroupingSets, conditions []*expr.Expr) (below, rest []*expr.Expr) {
	var shared []expr.ColumnID
	for key, id := range n.Output {
		if plan.InEverySet(n.Sets, key) {
			shared = append(shared, id)
		}
	}
	if shared == nil {
		return nil, conditions // An empty set has a row whatever its input.
	}
	below, rest = partition(conditions, readsOnly(n, shared))
	return substituteAll(below, mapping(n.Output, o.columns.Refs(n.Keys))), rest
}

// pruneWindow drops the calls that nothing reads, and with the last one the sort.
func (o *optimizer) pruneWindow(n *plan.Window, needed expr.ColumnSet) plan.Node {
	window := &plan.Window{Calls: keep(n.Calls, n.Results(), needed), Wanted: n.Wanted}
	if len(window.Calls) == 0 {
		return o.pruneBelow(n.Input, needed)
	}
	for _, call := range window.Calls {
		window.Keys = n.Keys[:max(len(window.Keys), call.PeerKeys)]
	}
	used := needed.Union(window.Reads())
	used.Add(plan.KeyColumns(window.Keys)...)
	window.Input = o.prune(n.Input, used)
	return window
}

func (o *optimizer) pruneGroupingSets(n *plan.GroupingSets, needed expr.ColumnSet) plan.Node {
	sets := *n
	sets.Calls = keep(n.Calls, n.Columns()[len(n.GroupColumns()):], needed)
	sets.Input = o.prune(n.Input, sets.Finest().Reads())
	return &sets
}

// liftThroughWindow is liftThroughGroups for a Window: partitioning by the inner sides too keeps each outer row's rows apart.
func (o *optimizer) liftThroughWindow(n *plan.Window, params expr.ColumnSet) (plan.Node, []*expr.Expr, bool) {
	grouped, on, ok := o.liftThroughGroups(&plan.Aggregate{Input: n.Input}, params)
	// A call that fails must not meet the rows that no outer row asks for.
	if !ok || slices.ContainsFunc(plan.Exprs(n), reads(params)) || slices.ContainsFunc(n.Calls, mayRefusePartition) {
		return nil, nil, false
	}
	window := &plan.Window{Input: grouped.Input, Calls: slices.Clone(n.Calls)}
	for _, id := range grouped.Keys {
		window.Keys = append(window.Keys, plan.SortKey{Column: id})
	}
	for i := range window.Calls {
		window.Calls[i].PartitionKeys += len(window.Keys)
		window.Calls[i].PeerKeys += len(window.Keys)
	}
	window.Keys = append(window.Keys, n.Keys...)
	return window, on, true
}

// mayRefusePartition reports whether a call has a count or an offset that could be invalid.
func mayRefusePartition(call plan.WindowCall) bool {
	doubtful := func(offset *expr.Expr) bool {
		return offset != nil && (call.Frame.Unit == plan.Range || offset.Op != expr.OpConst || offset.IsNullConst() || offset.Value.Int() < 0)
	}
	return call.Func.Window != nil && call.Func.Window.TakesCount || doubtful(call.Frame.Start.Offset) || doubtful(call.Frame.End.Offset)
}

func (s *estimator) groupingSetRows(n *plan.GroupingSets) (total float64) {
	rows := s.rows(n.Input)
	s.inherit(n.Output, n.Keys)
	for _, set := range n.Sets {
		groups := 1.0
		for _, key := range set {
			groups *= s.distinct(s.columns[n.Keys[key]], rows)
		}
		total += min(rows, groups)
	}
	return total
}

// reuseOrder drops a sort whose rows a Window has already put in its order.
func reuseOrder(_ *optimizer, root plan.Node, _ func() expr.ColumnSet) plan.Node {
	return bottomUp(root, func(n plan.Node) plan.Node {
		if sort, ok := n.(*plan.Sort); ok && isOrderedBy(sort.Input, sort.Keys) {
			return sort.Input
		}
		return n
	})
}

func isOrderedBy(n plan.Node, keys []plan.SortKey) bool {
	switch n := n.(type) {
	case *plan.Project, *plan.Filter:
		return isOrderedBy(n.Inputs()[0], keys)
	case *plan.Window:
		return len(keys) <= len(n.Keys) && slices.Equal(keys, n.Keys[:len(keys)])
	}
	return false
}
