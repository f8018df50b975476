package optimize

import (
	"slices"

	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/types"
)

// selfCombining has the aggregates whose results over parts are combined by the same aggregate.
var selfCombining = []string{"min", "max", "bool_and", "bool_or", "every", "bit_and", "bit_or", "bit_xor"}

// splitAggregate has each executor aggregate its own rows, and the scheduler combine their groups. It returns nil if that cannot be done.
func (d *distributor) splitAggregate(n *plan.Aggregate) plan.Node {
	if !d.isWorthGathering(n.Input) || !d.arePortable(n) {
		return nil
	}
	s := &aggregateSplit{columns: d.columns, partial: &plan.Aggregate{Input: n.Input, Keys: n.Keys}, final: &plan.Aggregate{Keys: n.Keys}}
	results := d.columns.Refs(n.Keys)
	for _, call := range n.Calls {
		result := s.split(call)
		if result == nil {
			return nil
		}
		results = append(results, result)
	}
	s.final.Input = &plan.Gather{Input: s.partial}
	return &plan.Project{Input: s.final, Output: n.Columns(), Exprs: results}
}

type aggregateSplit struct {
	columns        *plan.Columns
	partial, final *plan.Aggregate
}

// split returns a call's result in terms of the final aggregation's, or nil.
func (s *aggregateSplit) split(call plan.AggregateCall) *expr.Expr {
	result, name := s.columns.Type(call.Output), call.Func.Name
	switch {
	case call.Distinct || call.Order != nil || call.Func.Routine != 0:
	case name == "count" || name == "sum":
		return castTo(s.combined(call, call.Func, "sum"), result)
	case slices.Contains(selfCombining, name):
		return s.combined(call, call.Func, name)
	case name == "avg" && (result == types.Numeric || call.Func.Args[0] == types.Float8):
		sum := castTo(s.combined(call, function.Find("sum", call.Func.Args...), "sum"), result)
		count := castTo(s.combined(call, function.Find("count", types.Any), "sum"), result)
		if sum != nil && count != nil {
			return expr.Call(function.FindOperator("/", result, result), sum, count)
		}
	}
	return nil
}

// combined has the executors call one aggregate on a call's arguments, and the scheduler another on their results.
func (s *aggregateSplit) combined(call plan.AggregateCall, partial *function.Def, final string) *expr.Expr {
	if partial == nil || function.Find(partial.Name, partial.Args...) != partial {
		return nil
	}
	combine := function.Find(final, partial.Result)
	if combine == nil || partial.Result.Category == types.CategoryPseudo {
		return nil
	}
	at := slices.IndexFunc(s.partial.Calls, func(other plan.AggregateCall) bool {
		return other.Func == partial && slices.Equal(other.Args, call.Args) && other.Filter == call.Filter
	})
	if at < 0 {
		at, call.Func, call.Output = len(s.partial.Calls), partial, s.columns.New("partial "+partial.Name, partial.Result)
		s.partial.Calls = append(s.partial.Calls, call)
		s.final.Calls = append(s.final.Calls, plan.AggregateCall{Output: s.columns.New(final, combine.Result), Func: combine, Args: []expr.ColumnID{call.Output}})
	}
	return s.columns.Ref(s.final.Calls[at].Output)
}

func castTo(e *expr.Expr, t *types.Type) *expr.Expr {
	if e == nil || e.Type == t {
		return e
	}
	return &expr.Expr{Op: expr.OpCast, Type: t, Func: function.FindCast(e.Type, t).Func, Args: []*expr.Expr{e}}
}
