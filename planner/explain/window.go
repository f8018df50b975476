package explain

import (
	"strings"

	"pimento/planner/plan"
)

func (p *printer) windowCalls(n *plan.Window) string {
	return join(n.Calls, func(call plan.WindowCall) string {
		text := call.Func.Name + "(" + p.columnList(call.Args) + ")"
		if call.Func.Window == nil {
			text = p.aggregateCall(plan.AggregateCall{Func: call.Func, Args: call.Args, Filter: call.Filter})
		}
		var clauses []string
		if call.PartitionKeys > 0 {
			clauses = append(clauses, "PARTITION BY "+p.columnList(plan.KeyColumns(n.Keys[:call.PartitionKeys])))
		}
		if call.PeerKeys > call.PartitionKeys {
			clauses = append(clauses, "ORDER BY "+join(n.Keys[call.PartitionKeys:call.PeerKeys], p.sortKey))
		}
		if call.Frame != (plan.Frame{End: plan.FrameBound{Kind: plan.CurrentRow}}) {
			clauses = append(clauses, p.frame(call.Frame))
		}
		return text + " OVER (" + strings.Join(clauses, " ") + ")"
	})
}

func (p *printer) frame(f plan.Frame) string {
	bound := func(b plan.FrameBound, unbounded string) string {
		return p.expr(b.Offset) + [...]string{plan.Unbounded: "UNBOUNDED " + unbounded, plan.Preceding: " PRECEDING",
			plan.CurrentRow: "CURRENT ROW", plan.Following: " FOLLOWING"}[b.Kind]
	}
	return f.Unit.String() + " BETWEEN " + bound(f.Start, "PRECEDING") + " AND " + bound(f.End, "FOLLOWING") +
		[...]string{plan.ExcludeRow: " EXCLUDE CURRENT ROW", plan.ExcludeGroup: " EXCLUDE GROUP", plan.ExcludeTies: " EXCLUDE TIES"}[f.Exclusion]
}

func (p *printer) groupingSets(n *plan.GroupingSets) string {
	return join(n.Sets, func(set []int) string {
		return "(" + join(set, func(key int) string { return p.columns.Name(n.Keys[key]) }) + ")"
	})
}
