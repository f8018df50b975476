package bind

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/planner/bind/colname"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/lists"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

const (
	misplacedAggregate = "aggregate functions are not allowed in %s"
	nestedAggregates   = "aggregate function calls cannot be nested"
	windowInAggregate  = "aggregate function calls cannot contain window function calls"
	missingStar        = "%s(*) must be used to call a parameterless aggregate function"
)

// aggregate is a call of an aggregate function.
type aggregate struct {
	def *function.Def
	// inputs are the arguments, which are the first arity of them, and then what else is sorted on.
	inputs   []*expr.Expr
	arity    int
	order    []orderKey
	distinct bool
	// filter is expr.True if the call has none.
	filter *expr.Expr
	output *expr.Expr
}

// aggregateCall records a call on the level that owns it, and returns the column
// of its result. written are the arguments before conversion, and series is how
// many set-returning calls the level had before them.
func (b *binder) aggregateCall(n *pg_query.FuncCall, written []value, call *expr.Expr, filter *expr.Expr, series int) value {
	a := &aggregate{def: call.Func, inputs: call.Args, arity: len(call.Args), distinct: n.AggDistinct, filter: filter}
	if a.arity == 0 && !n.AggStar {
		failAt(n.Location, pgerror.WrongObjectType, missingStar, a.def.Name)
	}
	s := newSelection(nil, lists.Map(written, func(v value) field { return field{value: v} }))
	for _, node := range n.AggOrder {
		v := b.exprIn(inOrderBy, node.GetSortBy().Node)
		b.addOrderKey(s, b.targetFor(s, v), node.GetSortBy(), v.at)
	}
	if a.distinct {
		b.distinctTargets(s, "in an aggregate with DISTINCT, ORDER BY expressions must appear in argument list")
	}
	a.order, a.inputs = s.order, append(a.inputs, exprsOf(valuesOf(s.targets[s.visible:]))...)
	return b.addAggregate(a, call.Type, series, n.Location)
}

func (b *binder) addAggregate(a *aggregate, result *types.Type, series int, at int32) value {
	b.rejectSeries(series, "aggregate function calls cannot contain set-returning function calls")
	b.rejectWindows(a.inputs, pgerror.GroupingError, windowInAggregate)

	owner := b.ownerOf(append(slices.Clip(a.inputs), a.filter))
	if !owner.clause.aggregates {
		failAt(at, pgerror.GroupingError, misplacedAggregate, owner.clause.name)
	}
	first := firstColumn(a.inputs)
	alike := owner.aggregatesOf[first]
	if i := slices.IndexFunc(alike, func(other *aggregate) bool { return b.sameAggregate(a, other) }); i >= 0 {
		a = alike[i]
	} else {
		a.output = b.derivedColumn(a.def.Name, result, a.inputs[:a.arity]...)
		b.columns[a.output.Column] = columnInfo{depth: owner.depth, aggregate: true}
		if owner.aggregatesOf == nil {
			owner.aggregatesOf = map[expr.ColumnID][]*aggregate{}
		}
		owner.aggregates, owner.aggregatesOf[first] = append(owner.aggregates, a), append(alike, a)
	}
	return b.use(field{value: computed(a.output, nowhere)}, at).value
}

// firstColumn returns the column with which some expressions begin, or 0. Equal ones have the same.
func firstColumn(list []*expr.Expr) expr.ColumnID {
	for ; len(list) > 0; list = list[0].Args {
		if list[0].Op == expr.OpColumn {
			return list[0].Column
		}
	}
	return 0
}

// ownerOf returns the level of an aggregate with these inputs: the innermost
// one whose columns they read, or else the current one.
func (b *binder) ownerOf(inputs []*expr.Expr) *scope {
	depth := -1
	for _, input := range inputs {
		for _, id := range input.Columns().List() {
			depth = max(depth, b.columns[id].depth)
		}
	}
	owner := b.scope
	for depth >= 0 && owner.depth > depth {
		owner = owner.parent
	}
	for _, input := range inputs {
		if use := b.findAggregate(input, owner.depth); use != nil {
			failAt(b.locate(use), pgerror.GroupingError, nestedAggregates)
		}
	}
	return owner
}

func (b *binder) findAggregate(e *expr.Expr, depth int) *expr.Expr {
	return b.findUse(e, func(info columnInfo) bool { return info.aggregate && info.depth == depth })
}

func (b *binder) sameAggregate(x, y *aggregate) bool {
	same := func(x, y *expr.Expr) bool { return b.equal(x, y) && !x.IsVolatile() }
	return (x.def == y.def || x.def.Routine != 0 && x.def.Routine == y.def.Routine) && x.distinct == y.distinct && x.arity == y.arity && slices.Equal(x.order, y.order) &&
		same(x.filter, y.filter) && slices.EqualFunc(x.inputs, y.inputs, same)
}

// computeFilters turns each aggregate's FILTER into a column, ahead of the arguments that it guards.
func (b *binder) computeFilters(input plan.Node, aggregates []*aggregate) plan.Node {
	p := b.extend(input)
	for _, a := range aggregates {
		if !a.filter.IsTrue() {
			a.filter = p.share("filter", a.filter)
		}
	}
	return p.node()
}

// plan adds the call's inputs to the projection below its Aggregate.
func (a *aggregate) plan(below *projection) plan.AggregateCall {
	call := plan.AggregateCall{Output: a.output.Column, Func: a.def, Distinct: a.distinct}
	if !a.filter.IsTrue() {
		call.Filter = below.share("filter", a.filter).Column
	}
	inputs := lists.Map(a.inputs, func(input *expr.Expr) *expr.Expr {
		if call.Filter != 0 && len(input.Args) > 0 {
			// A row that the filter rejects must not raise an error.
			input = expr.Case(a.filter, input, expr.Null(input.Type))
		}
		return input
	})
	columns := lists.Map(inputs, func(input *expr.Expr) expr.ColumnID { return below.share(colname.Anonymous, input).Column })
	call.Args = columns[:a.arity:a.arity]
	for _, key := range a.order {
		column := columns[key.target]
		if by := below.b.sortValue(inputs[key.target]); by != inputs[key.target] {
			column = below.share(colname.Anonymous, by).Column
		}
		call.Order = append(call.Order, key.on(column))
	}
	return call
}
