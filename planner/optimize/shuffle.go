package optimize

import (
	"slices"

	"pimento/planner/plan"
	"pimento/planner/shuffle"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// placeShuffles gives Trino the largest parts of a plan that it can run on the executors' rows, if they have a large join or many groups.
func placeShuffles(o *optimizer, root plan.Node, _ func() expr.ColumnSet) plan.Node {
	if o.MinShuffledRows == 0 {
		return root
	}
	return shuffler{&distributor{o, map[plan.Node]spread{}}}.place(root)
}

type shuffler struct{ *distributor }

func (s shuffler) place(n plan.Node) plan.Node {
	if s.stopIfCancelled(); plan.Is[*plan.Gather](n) || !gathers(n) || !s.isWorthShuffling(n) {
		return n
	}
	switch n := n.(type) {
	case *plan.Sort:
		if shuffled := s.shuffled(n); shuffled != nil {
			return &plan.Sort{Input: shuffled, Keys: n.Keys, Bounds: n.Bounds}
		}
	case *plan.Limit:
		if shuffled := s.shuffled(n); shuffled != nil {
			return &plan.Limit{Input: shuffled, Count: n.Count}
		}
	case *plan.Aggregate:
		sums, results := s.withoutAverages(n)
		if shuffled := s.shuffled(sums); shuffled != nil {
			return &plan.Project{Input: shuffled, Output: n.Columns(), Exprs: results}
		}
	default:
		if shuffled := s.shuffled(n); shuffled != nil {
			return shuffled
		}
	}
	return mapInputs(n, s.place)
}

func gathers(n plan.Node) bool {
	return plan.Is[*plan.Gather](n) || slices.ContainsFunc(n.Inputs(), gathers)
}

// isWorthShuffling reports whether the scheduler would have to hold many rows, in or under n.
func (s shuffler) isWorthShuffling(n plan.Node) bool {
	var held float64
	switch n := n.(type) {
	case *plan.Gather:
		return false
	case *plan.Join:
		if shuffle.HasKey(n) {
			held = min(s.estimator.rows(n.Left), s.estimator.rows(n.Right))
		}
	case *plan.Aggregate:
		if len(n.Keys) > 0 {
			held = s.estimator.rows(n)
		}
	}
	return held >= s.MinShuffledRows || slices.ContainsFunc(n.Inputs(), s.isWorthShuffling)
}

// shuffled returns nil unless Trino can run n, with some values of its parameters.
func (s shuffler) shuffled(n plan.Node) plan.Node {
	n = mapInputs(n, s.gathered)
	if shuffle.Translate(n, s.columns, func(*expr.Expr) (vector.Value, error) { return vector.Value{}, nil }) == nil {
		return nil
	}
	return &plan.Shuffle{Input: n}
}

// gathered has executors read the tables that were too small for that, as Trino cannot read from the scheduler.
func (s shuffler) gathered(n plan.Node) plan.Node {
	if plan.Is[*plan.Gather](n) {
		return n
	} else if spread := s.spreadOf(n); spread.isPortable && !spread.hasAddresses && len(plan.Scans(n)) > 0 {
		return &plan.Gather{Input: n}
	}
	return mapInputs(n, s.gathered)
}

// withoutAverages returns an aggregation that has sums and counts in their place, and n's columns in terms of its own.
func (s shuffler) withoutAverages(n *plan.Aggregate) (*plan.Aggregate, []*expr.Expr) {
	sums, results := &plan.Aggregate{Input: n.Input, Keys: n.Keys}, s.columns.Refs(n.Columns())
	add := func(call plan.AggregateCall, f *function.Def) *expr.Expr {
		call.Func, call.Output = f, s.columns.New(f.Name, f.Result)
		sums.Calls = append(sums.Calls, call)
		return castTo(s.columns.Ref(call.Output), types.Numeric)
	}
	for i, call := range n.Calls {
		if call.Func.Name != "avg" || call.Func.Routine != 0 || call.Func.Result != types.Numeric {
			sums.Calls = append(sums.Calls, call)
			continue
		}
		results[len(n.Keys)+i] = expr.Call(function.FindOperator("/", types.Numeric, types.Numeric),
			add(call, function.Find("sum", call.Func.Args...)), add(call, function.Find("count", types.Any)))
	}
	return sums, results
}
