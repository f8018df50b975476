package optimize

import (
	"slices"

	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/vector"
)

// decorrelate turns subqueries and lateral joins into plain joins where their
// dependence on the outer row can be lifted into a join condition. The
// executor runs the rest row by row, or once if they have no such dependence.
func decorrelate(o *optimizer, root plan.Node, _ func() expr.ColumnSet) plan.Node {
	return bottomUp(root, func(n plan.Node) plan.Node {
		switch n := n.(type) {
		case *plan.Filter:
			return o.joinConditions(n.Input, n.Conditions)
		case *plan.Join:
			nested, plain := partition(conjuncts(n.On), (*expr.Expr).HasSubquery)
			if n.Kind == plan.InnerJoin && len(nested) > 0 {
				return o.joinConditions(&plan.Join{Left: n.Left, Right: n.Right, On: plain}, nested)
			}
		case *plan.Project:
			if isSorted(n.Input) {
				break
			}
			h := hoister{optimizer: o, input: n.Input}
			exprs := n.Map(plan.Same, h.hoist).(*plan.Project).Exprs
			return &plan.Project{Input: h.input, Output: n.Output, Exprs: exprs}
		case *plan.Apply:
			if right, on, ok := o.lift(n.Right, expr.SetOf(n.Params...)); ok && !slices.ContainsFunc(n.Args, isCostly) &&
				plan.Volatility(n.Right) != function.Volatile {
				on = substituteAll(on, mapping(n.Params, n.Args))
				return &plan.Join{Kind: n.Kind, Left: n.Left, Right: right, On: slices.Concat(on, n.On)}
			}
		}
		return n
	})
}

// isSorted reports whether n's rows have an order, which a join may lose.
func isSorted(n plan.Node) bool {
	switch n.(type) {
	case *plan.Sort, *plan.Window:
		return true
	case *plan.Project, *plan.Filter, *plan.Expand, *plan.Limit, *plan.FirstOfRun, *plan.LockRows:
		return isSorted(n.Inputs()[0])
	}
	return false
}

func conjuncts(conditions []*expr.Expr) []*expr.Expr {
	return slices.DeleteFunc(expr.Predicate(expr.OpAnd, conditions...).Terms(expr.OpAnd), (*expr.Expr).IsTrue)
}

// isCostly reports whether e must not be evaluated more often than it was written.
func isCostly(e *expr.Expr) bool { return e.IsVolatile() || e.HasSubquery() }

// joinConditions filters input, by the conditions without subqueries first.
func (o *optimizer) joinConditions(input plan.Node, conditions []*expr.Expr) plan.Node {
	nested, plain := partition(conjuncts(conditions), (*expr.Expr).HasSubquery)
	h := hoister{optimizer: o, input: plan.Filtered(input, plain)}
	for i, condition := range nested {
		if len(o.joined) >= maxJoinedSubqueries {
			return plan.Filtered(h.input, nested[i:])
		}
		if !h.semiJoin(condition) {
			condition = h.hoist(condition)
			h.input = plan.Filtered(h.input, []*expr.Expr{condition})
		}
	}
	return h.input
}

// hoister joins subqueries onto the input of the expressions that hold them.
type hoister struct {
	*optimizer
	input plan.Node
}

// maxJoinedSubqueries bounds a statement's plan, which each makes one join deeper.
const maxJoinedSubqueries = 256

// joinable returns e's subquery if it may become a join.
func (h *hoister) joinable(e *expr.Expr) *plan.Subquery {
	q, ok := e.Subquery.(*plan.Subquery)
	if !ok || h.joined[q] || len(h.joined) >= maxJoinedSubqueries || e.IsVolatile() || slices.ContainsFunc(e.Args, isCostly) {
		return nil
	} else if q.Kind == plan.Scalar && isTiedByParams(q.Root, expr.SetOf(q.Params...)) {
		return nil
	}
	return q
}

// isTiedByParams reports whether n joins two sides that only the outer row
// connects, by a condition on each. Lifting those would leave their whole product.
func isTiedByParams(n plan.Node, params expr.ColumnSet) bool {
	var conditions []*expr.Expr
	for ; ; n = n.Inputs()[0] {
		switch n := n.(type) {
		case *plan.Project:
		case *plan.Filter:
			conditions = append(conditions, n.Conditions...)
		case *plan.Join:
			left, right := reads(plan.ColumnSet(n.Left)), reads(plan.ColumnSet(n.Right))
			correlated, local := partition(conjuncts(append(conditions, n.On...)), reads(params))
			return n.Kind == plan.InnerJoin && slices.ContainsFunc(correlated, left) && slices.ContainsFunc(correlated, right) &&
				!slices.ContainsFunc(local, func(e *expr.Expr) bool { return left(e) && right(e) })
		default:
			return false
		}
	}
}

// join adds a join with a subquery's lifted form, whose conditions read its parameters.
func (h *hoister) join(e *expr.Expr, kind plan.JoinKind, right plan.Node, on []*expr.Expr) *plan.Join {
	q := e.Subquery.(*plan.Subquery)
	join := &plan.Join{Kind: kind, Left: h.input, Right: right, On: substituteAll(on, mapping(q.Params, e.Args))}
	h.input, h.joined[q] = join, true
	return join
}

// semiJoin applies a condition that is [NOT] EXISTS or [NOT] IN, and reports whether it could.
func (h *hoister) semiJoin(e *expr.Expr) bool {
	kind := plan.SemiJoin
	if e.Op == expr.OpNot {
		kind, e = plan.AntiJoin, e.Args[0]
	}
	q := h.joinable(e)
	if q == nil || q.Kind == plan.Scalar || q.Kind == plan.Array {
		return false
	}
	right, on, ok := h.lift(existenceOf(q), expr.SetOf(q.Params...))
	// The executor does better with a one-time EXISTS, and with NOT IN over fixed rows.
	if !ok || len(on) == 0 && (q.Kind == plan.Exists || kind == plan.AntiJoin) {
		return false
	}
	switch {
	case q.Kind == plan.Exists:
	case kind == plan.SemiJoin:
		on = append(on, h.simplified(q.Test).Terms(expr.OpAnd)...)
	default:
		// An unknown comparison keeps a row out of NOT IN just as a true one does.
		on = append(on, expr.Predicate(expr.OpCoalesce, q.Test, expr.True))
	}
	h.join(e, kind, right, on)
	return true
}

// existenceOf returns a subquery's plan, for EXISTS without what cannot change whether it has a row.
func existenceOf(q *plan.Subquery) plan.Node {
	for n := q.Root; ; n = n.Inputs()[0] {
		if q.Kind != plan.Exists {
			return n
		}
		switch n := n.(type) {
		case *plan.Project, *plan.Sort, *plan.FirstOfRun:
		case *plan.Aggregate:
			if len(n.Keys) == 0 {
				return n
			}
		case *plan.Limit:
			if n.Offset != nil || n.Count == nil || n.Count.Op != expr.OpConst || n.Count.Value.Int() < 1 {
				return n
			}
		default:
			return n
		}
	}
}

func (h *hoister) hoist(e *expr.Expr) *expr.Expr { return h.hoistIn(e, false) }

// hoistIn takes guarded to mean that some rows do not evaluate e, and so must not meet its errors.
func (h *hoister) hoistIn(e *expr.Expr, guarded bool) *expr.Expr {
	if e.Op == expr.OpLet {
		return e.WithArgs([]*expr.Expr{h.hoistIn(e.Args[0], guarded), e.Args[1]})
	}
	guards := e.Op == expr.OpCase || e.Op == expr.OpCoalesce || e.Op == expr.OpAnd || e.Op == expr.OpOr
	first := true
	e = e.MapArgs(func(arg *expr.Expr) *expr.Expr {
		defer func() { first = false }()
		return h.hoistIn(arg, guarded || guards && !first)
	})
	q := h.joinable(e)
	if q == nil || q.Kind == plan.Any || q.Kind == plan.Array || guarded && canFail(q.Root) {
		return e
	}
	params := expr.SetOf(q.Params...)
	if q.Kind == plan.Exists {
		if right, on, ok := h.lift(existenceOf(q), params); ok && len(on) > 0 {
			join := h.join(e, plan.MarkJoin, right, on)
			join.Mark = h.columns.New("exists", e.Type)
			return h.columns.Ref(join.Mark)
		}
		return e
	}
	// The value is computed above the join, so only for the rows that are asked for.
	value, n := h.columns.Ref(q.Output), q.Root
	for project, ok := n.(*plan.Project); ok; project, ok = n.(*plan.Project) {
		value, n = value.Substitute(mapping(project.Output, project.Exprs)), project.Input
	}
	if aggregate, ok := n.(*plan.Aggregate); ok && len(aggregate.Keys) == 0 {
		return h.joinAggregate(e, value, aggregate)
	}
	right, on, ok := h.lift(n, params)
	if !ok || guarded || !slices.ContainsFunc(on, isEquality) {
		return e
	}
	if value.Op != expr.OpColumn || params.Has(value.Column) {
		found := h.columns.New("found", expr.True.Type)
		right = &plan.Project{Input: right, Output: append(slices.Clone(right.Columns()), found), Exprs: append(h.columns.Refs(right.Columns()), expr.True)}
		value = expr.Case(h.columns.Ref(found), value, expr.Null(value.Type))
	}
	h.join(e, plan.SingleJoin, right, on)
	return value.Substitute(mapping(q.Params, e.Args))
}

func isEquality(e *expr.Expr) bool { return e.Op == expr.OpCompare && e.Comparison == function.Equal }

func canFail(root plan.Node) bool {
	fails := false
	plan.Walk(root, func(n plan.Node) { fails = fails || slices.ContainsFunc(plan.Exprs(n), (*expr.Expr).CanFail) })
	return fails
}

// joinAggregate handles a scalar subquery that aggregates without GROUP BY. It
// groups by the correlated columns instead; an outer row without a group gets
// what the aggregates give for no rows. It returns e if it cannot.
func (h *hoister) joinAggregate(e, value *expr.Expr, aggregate *plan.Aggregate) *expr.Expr {
	q := e.Subquery.(*plan.Subquery)
	grouped, on, ok := h.liftThroughGroups(aggregate, expr.SetOf(q.Params...))
	if !ok || len(on) == 0 {
		return e
	}
	with := mapping(q.Params, e.Args)
	for _, call := range aggregate.Calls {
		empty, err := h.resultOfNoRows(call)
		if err != nil {
			return e
		}
		if result := h.columns.Ref(call.Output); !empty.IsNull() {
			with[call.Output] = expr.Case(expr.IsNull(h.columns.Ref(grouped.Keys[0])), expr.Const(result.Type, empty), result)
		}
	}
	h.join(e, plan.LeftJoin, grouped, on)
	return value.Substitute(with)
}

func (o *optimizer) resultOfNoRows(call plan.AggregateCall) (vector.Value, error) {
	result := o.columns.Type(call.Output)
	states := call.Func.NewAggregate(&function.Call{Env: o.Env, ArgTypes: o.columns.Types(call.Args), Result: result})
	states.Grow(1)
	out := vector.New(result.Kind)
	if err := states.Finish(0, 1, out); err != nil {
		return vector.Value{}, err
	}
	return out.Get(0), nil
}
