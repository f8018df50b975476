package optimize

import (
	"slices"

	"pimento/catalog"
	"pimento/planner/implication"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/types"
	"pimento/sql/vector"
	"pimento/storage/cayenne/aggregate"
)

// useMaintainedAggregates answers the aggregation of a table from groups that its commits keep up.
func useMaintainedAggregates(o *optimizer, root plan.Node, _ func() expr.ColumnSet) plan.Node {
	if len(o.maintained) == 0 {
		return root
	}
	return bottomUp(root, func(n plan.Node) plan.Node {
		finest, _ := n.(*plan.Aggregate)
		if sets, ok := n.(*plan.GroupingSets); ok {
			finest = sets.Finest()
		}
		if finest == nil || plan.OnlyScan(finest.Input) == nil {
			return n
		}
		candidates := o.maintained[plan.OnlyScan(finest.Input).Table.OID]
		if len(candidates) == 0 {
			return n
		}
		o.stopIfCancelled()
		rows := o.asTableRows(finest.Input)
		for i := 0; i < len(candidates) && rows != nil && !rows.table.IsRemote(); i++ {
			r := &regrouping{optimizer: o, rows: rows, groups: &plan.GroupScan{Table: rows.table, Aggregate: candidates[i]}}
			if answer := r.answer(n, finest); answer != nil {
				return &plan.Maintained{Input: answer, Otherwise: n}
			}
		}
		return n
	})
}

// maintainedOn returns the aggregates of those tables that have any, with the coarsest first.
func maintainedOn(view catalog.View, tables []*catalog.Table) (byTable map[catalog.OID][]catalog.MaintainedAggregate) {
	finder, ok := view.(catalog.AggregateFinder)
	for i := 0; ok && i < len(tables); i++ {
		if list := finder.AggregatesOn(tables[i]); len(list) > 0 {
			if byTable == nil {
				byTable = map[catalog.OID][]catalog.MaintainedAggregate{}
			}
			byTable[tables[i].OID] = slices.SortedStableFunc(slices.Values(list), func(a, b catalog.MaintainedAggregate) int { return len(a.Keys) - len(b.Keys) })
		}
	}
	return byTable
}

// regrouping is an attempt to answer an aggregation from one maintained aggregate.
type regrouping struct {
	*optimizer
	rows   *tableRows
	groups *plan.GroupScan
	// below computes the inputs of calls, which add the groups together if they are to be rolled up.
	below *plan.Project
	calls []plan.AggregateCall
}

// answer returns nil if the aggregate lacks something. n is finest itself, or its grouping sets.
func (r *regrouping) answer(n plan.Node, finest *plan.Aggregate) plan.Node {
	if !r.takeFilter() {
		return nil
	}
	r.below = &plan.Project{Input: r.groups, Output: slices.Clone(finest.Keys)}
	for _, key := range finest.Keys {
		e := r.onKeys(r.rows.values[key])
		if e == nil {
			return nil
		}
		r.below.Exprs = append(r.below.Exprs, e)
	}
	r.groups.RollsUp = n != finest || !r.hasSameGroups(finest)
	grouped := n.Columns()[:len(n.Columns())-len(finest.Calls)]
	top := &plan.Project{Input: r.groups, Output: n.Columns(), Exprs: slices.Clone(r.below.Exprs)}
	if r.groups.RollsUp {
		top.Exprs = r.columns.Refs(grouped)
	}
	for _, call := range finest.Calls {
		result := r.result(call)
		if result == nil {
			return nil
		}
		top.Exprs = append(top.Exprs, result)
	}
	if sets, ok := n.(*plan.GroupingSets); ok {
		regrouped := *sets
		regrouped.Input, regrouped.Calls, top.Input = r.below, r.calls, &regrouped
	} else if r.groups.RollsUp {
		top.Input = &plan.Aggregate{Input: r.below, Keys: finest.Keys, Calls: r.calls}
	}
	return top
}

// takeFilter reports whether the query's rows are those of some of the groups, and picks those.
func (r *regrouping) takeFilter() bool {
	implies := func(known []*expr.Expr, wanted *expr.Expr) bool {
		prover := &implication.Prover{SameColumn: func(a, b expr.ColumnID) bool { return a == b },
			Constant: func(e *expr.Expr) (vector.Value, bool) { return e.Value, e.Op == expr.OpConst }}
		return slices.ContainsFunc(known, wanted.Equal) || len(known) > 0 && prover.Implies(expr.And(known...), wanted)
	}
	kept := r.groups.Aggregate.Filter
	if slices.ContainsFunc(kept, func(e *expr.Expr) bool { return !implies(r.rows.filter, e) }) {
		return false
	}
	for _, condition := range r.rows.filter {
		if implies(kept, condition) {
			continue
		} else if condition = r.onKeys(condition); condition == nil {
			return false
		}
		r.groups.Filters = append(r.groups.Filters, condition)
	}
	return true
}

// hasSameGroups reports whether each group gives one row of the answer.
func (r *regrouping) hasSameGroups(n *plan.Aggregate) bool {
	isLeftOut := func(key *expr.Expr) bool {
		return !slices.ContainsFunc(n.Keys, func(id expr.ColumnID) bool { return key.Equal(r.rows.values[id]) })
	}
	return len(n.Keys) > 0 && !r.rows.table.IsPartitioned() && !slices.ContainsFunc(r.groups.Aggregate.Keys, isLeftOut) &&
		!slices.ContainsFunc(n.Calls, func(call plan.AggregateCall) bool {
			return call.Filter != 0 || r.measureOf(call) < 0 && len(call.Args) > 0
		})
}

// onKeys returns e as computed from a group's keys, or nil if it reads more. e may be nil.
func (r *regrouping) onKeys(e *expr.Expr) *expr.Expr {
	var restate func(e *expr.Expr) *expr.Expr
	parts, readsMore := len(r.groups.Parts), e == nil
	restate = func(e *expr.Expr) *expr.Expr {
		if at := slices.IndexFunc(r.groups.Aggregate.Keys, e.Equal); at >= 0 {
			return r.part(aggregate.Part{Kind: aggregate.Key, Of: at, Type: e.Type})
		}
		readsMore = readsMore || e.Op == expr.OpColumn
		return e.MapArgs(restate)
	}
	if !readsMore {
		e = restate(e)
	}
	if readsMore {
		r.groups.Parts, r.groups.Output = r.groups.Parts[:parts], r.groups.Output[:parts]
		return nil
	}
	return e
}

// part returns a column of the groups.
func (r *regrouping) part(part aggregate.Part) *expr.Expr {
	g := r.groups
	at := slices.Index(g.Parts, part)
	if at < 0 {
		at, g.Parts, g.Output = len(g.Parts), append(g.Parts, part), append(g.Output, r.columns.New(r.partName(part), part.Type))
	}
	return r.columns.Ref(g.Output[at])
}

func (r *regrouping) partName(part aggregate.Part) string {
	name := func(e *expr.Expr) string {
		if e = e.Unlabelled(); e.Op != expr.OpColumn {
			return "expr"
		}
		return r.rows.table.Columns[r.rows.table.Position(e.Column)].Name
	}
	switch part.Kind {
	case aggregate.Key:
		return name(r.groups.Aggregate.Keys[part.Of])
	case aggregate.Rows:
		return "count"
	}
	return string(part.Kind) + "_" + name(r.groups.Aggregate.Measures[part.Of].Arg)
}

// measureOf returns the place of the measure that has what a call needs, or -1.
func (r *regrouping) measureOf(call plan.AggregateCall) int {
	kind := measureKind(call.Func)
	if kind == "" || call.Distinct || len(call.Order) > 0 || len(call.Args) != 1 || r.rows.values[call.Args[0]] == nil {
		return -1
	}
	arg := r.rows.values[call.Args[0]]
	if call.Filter != 0 && arg.Op == expr.OpCase && len(arg.Args) == 3 && arg.Args[0].Equal(r.rows.values[call.Filter]) {
		arg = arg.Args[1] // the binder's guard
	}
	return findMeasure(r.groups.Aggregate.Definition, kind, arg)
}

// result returns the value of a call in a row of the answer, or nil.
func (r *regrouping) result(call plan.AggregateCall) *expr.Expr {
	filter := expr.True
	if call.Filter != 0 {
		if filter = r.onKeys(r.rows.values[call.Filter]); filter == nil {
			return nil
		}
	}
	kind, at, result := measureKind(call.Func), r.measureOf(call), r.columns.Type(call.Output)
	switch {
	case kind == "" || len(call.Order) > 0:
		return nil
	case len(call.Args) == 0:
		return r.count(aggregate.Rows, 0, filter)
	case at < 0:
		return r.unmeasured(call, filter)
	case kind == aggregate.Count:
		return r.count(aggregate.Count, at, filter)
	case kind != aggregate.Sum:
		return r.total(call.Func, r.part(aggregate.Part{Kind: kind, Of: at, Type: result}), filter)
	}
	sum := converted(r.total(function.Find("sum", result), r.part(aggregate.Part{Kind: kind, Of: at, Type: result}), filter), result)
	if call.Func.Name == "sum" {
		return sum
	}
	divisor := types.Float8
	if result == types.Numeric {
		divisor = result
	}
	return expr.Call(function.FindOperator("/", result, divisor), sum, converted(r.count(aggregate.Count, at, filter), divisor))
}

// unmeasured is result for a call whose argument is never NULL, or is the same in all rows of a group.
func (r *regrouping) unmeasured(call plan.AggregateCall, filter *expr.Expr) *expr.Expr {
	kind, value, table := measureKind(call.Func), r.rows.values[call.Args[0]], r.rows.table
	counts := kind == aggregate.Count && !call.Distinct
	if counts && value != nil && value.Op == expr.OpColumn && table.Columns[table.Position(value.Column)].NotNull {
		return r.count(aggregate.Rows, 0, filter)
	}
	switch arg := r.onKeys(value); {
	case arg == nil || call.Distinct:
	case counts:
		return r.count(aggregate.Rows, 0, r.simplified(expr.And(filter, expr.Not(expr.IsNull(arg)))))
	case kind == aggregate.Min || kind == aggregate.Max:
		return r.total(call.Func, arg, filter)
	}
	return nil
}

func (r *regrouping) count(kind aggregate.Kind, of int, filter *expr.Expr) *expr.Expr {
	count := r.total(function.Find("sum", types.Int8), r.part(aggregate.Part{Kind: kind, Of: of, Type: types.Int8}), filter)
	if !r.groups.RollsUp {
		return count
	}
	return &expr.Expr{Op: expr.OpCoalesce, Type: types.Int8, Args: []*expr.Expr{converted(count, types.Int8), expr.Int8(0)}}
}

// total combines a value of those groups of an answer's row that pass a filter.
func (r *regrouping) total(f *function.Def, value, filter *expr.Expr) *expr.Expr {
	if !r.groups.RollsUp {
		return value
	}
	call, result := plan.AggregateCall{Func: f, Args: []expr.ColumnID{r.input("expr", value)}}, value.Type
	if !filter.IsTrue() {
		call.Filter = r.input("filter", filter)
	}
	if f.Name == "sum" {
		result = f.Result
	}
	at := slices.IndexFunc(r.calls, func(c plan.AggregateCall) bool {
		return c.Func == f && c.Args[0] == call.Args[0] && c.Filter == call.Filter
	})
	if at < 0 {
		call.Output = r.columns.New(f.Name, result)
		at, r.calls = len(r.calls), append(r.calls, call)
	}
	return r.columns.Ref(r.calls[at].Output)
}

// input returns the column of below that has a value.
func (r *regrouping) input(name string, value *expr.Expr) expr.ColumnID {
	if at := slices.IndexFunc(r.below.Exprs, value.Equal); at >= 0 {
		return r.below.Output[at]
	}
	id := value.Column
	if value.Op != expr.OpColumn {
		id = r.columns.New(name, value.Type)
	}
	r.below.Output, r.below.Exprs = append(r.below.Output, id), append(r.below.Exprs, value)
	return id
}

func converted(e *expr.Expr, t *types.Type) *expr.Expr {
	if e.Type == t {
		return e
	}
	return &expr.Expr{Op: expr.OpCast, Type: t, Func: function.FindCast(e.Type, t).Func, Args: []*expr.Expr{e}}
}
