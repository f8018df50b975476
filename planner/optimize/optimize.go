package optimize

import (
	"context"
	"slices"

	"pimento/catalog"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/types"
)

// Options is what the optimizer needs besides the statement.
type Options struct {
	Catalog catalog.View
	Env     *types.Env
	// Disabled names rules to skip; "all" stands for every one.
	Disabled []string
	// NoPushdown leaves other systems nothing but scans.
	NoPushdown bool
	// Distributes is set in a cluster.
	Distributes bool
	// MinShuffledRows is the size from which work is worth sending to Trino, or 0 if there is none.
	MinShuffledRows float64
	// Inline, if set, returns the expression that a call of a user's function stands for, or nil.
	Inline func(call *expr.Expr, columns *plan.Columns) *expr.Expr
}

// rule rewrites one tree, apart from the subqueries in its expressions. The
// result must still have the needed columns, and may have others. Few rules
// ask for those, and a set's size grows with the whole statement.
type rule func(o *optimizer, root plan.Node, needed func() expr.ColumnSet) plan.Node

var rules = []struct {
	name  string
	apply rule
}{
	// These three expose structure to all that follow.
	{"inline_routines", inlineRoutines},
	{"inline_ctes", inlineCTEs},
	{"simplify", simplify},
	// Subqueries become joins while their conditions are still where they were written.
	{"decorrelate", decorrelate},
	{"join_row_lists", joinRowLists},
	{"push_filters", pushFilters},
	// Estimates need the filters on their scans.
	{"join_order", orderJoins},
	{"split_distinct", splitDistinct},
	{"top_n", topN},
	// Every rule above may stop using a column.
	{"prune_columns", pruneColumns},
	// It keeps the aggregation that it replaces, which no later rule sees.
	{"maintained_aggregates", useMaintainedAggregates},
	{"push_to_sources", pushToSources},
	{"reuse_order", reuseOrder},
	{"share_expressions", shareExpressions},
	// No rule may change a join once it is marked.
	{"partition_joins", partitionJoins},
	{"distribute", distribute},
	{"shuffle", placeShuffles},
}

// RuleNames lists the rules in the order that they run.
func RuleNames() []string {
	names := make([]string, len(rules))
	for i, r := range rules {
		names[i] = r.name
	}
	return names
}

type optimizer struct {
	inlinedCalls    int
	pushesToSources bool
	Options
	columns   *plan.Columns
	estimator *estimator
	// joined holds the subqueries that became joins. A second use must stay an
	// expression, or one tree would define its columns twice.
	joined map[*plan.Subquery]bool
	// maintained has the aggregates of the tables that the statement reads.
	maintained map[catalog.OID][]catalog.MaintainedAggregate
}

// Statement returns a statement that gives the same result with less work.
func Statement(statement *plan.Statement, options Options) (_ *plan.Statement, err error) {
	if slices.Contains(options.Disabled, "all") {
		return statement, nil
	}
	o := &optimizer{Options: options, columns: statement.Columns, joined: map[*plan.Subquery]bool{}}
	defer func() {
		if raised := recover(); raised == (cancellation{}) {
			err = context.Cause(o.Env.Context)
		} else if raised != nil {
			panic(raised)
		}
	}()
	o.pushesToSources = !options.NoPushdown && slices.ContainsFunc(statement.Reads, (*catalog.Table).IsRemote)
	o.estimator, o.maintained = newEstimator(options.Catalog, statement.Root), maintainedOn(options.Catalog, statement.Reads)
	needed := expr.ColumnSet{}
	for _, field := range statement.Fields {
		needed.Add(field.Column)
	}
	optimized, hasSubqueries := *statement, false
	plan.Walk(statement.Root, func(n plan.Node) { hasSubqueries = hasSubqueries || len(plan.Subqueries(n)) > 0 })
	for _, r := range rules {
		if slices.Contains(options.Disabled, r.name) {
			continue
		}
		if hasSubqueries {
			optimized.Root = o.inSubqueries(r.apply, optimized.Root, map[*plan.Subquery]*plan.Subquery{})
		}
		optimized.Root = r.apply(o, optimized.Root, func() expr.ColumnSet { return needed })
	}
	optimized.CallsRoutines = optimized.CallsRoutines && callsRoutines(optimized.Root)
	return &optimized, o.estimator.err
}

// cancellation is the panic that leaves a rule.
type cancellation struct{}

// stopIfCancelled belongs wherever a rule's work on one node grows with the plan.
func (o *optimizer) stopIfCancelled() {
	if o.Env.Context.Err() != nil {
		panic(cancellation{})
	}
}

// inSubqueries applies a rule to each subquery in and under n, innermost first.
func (o *optimizer) inSubqueries(apply rule, n plan.Node, done map[*plan.Subquery]*plan.Subquery) plan.Node {
	rewrite := func(e *expr.Expr) *expr.Expr {
		if e.Op != expr.OpSubquery {
			return e
		}
		original := e.Subquery.(*plan.Subquery)
		if done[original] == nil {
			o.stopIfCancelled()
			rewritten := *original
			rewritten.Root = apply(o, o.inSubqueries(apply, original.Root, done), original.Reads)
			done[original] = &rewritten
		}
		changed := *e
		changed.Subquery = done[original]
		return &changed
	}
	return n.Map(func(input plan.Node) plan.Node { return o.inSubqueries(apply, input, done) },
		func(e *expr.Expr) *expr.Expr { return e.Rewrite(rewrite) })
}

// bottomUp applies f to every node of a tree, inputs first.
func bottomUp(n plan.Node, f func(plan.Node) plan.Node) plan.Node {
	return f(mapInputs(n, func(input plan.Node) plan.Node { return bottomUp(input, f) }))
}

// mapInputs is Map for the inputs alone. It spares a leaf, which may be long, the copy.
func mapInputs(n plan.Node, f func(plan.Node) plan.Node) plan.Node {
	if len(n.Inputs()) == 0 {
		return n
	}
	return n.Map(f, plan.Same)
}

// picked returns n with exactly the given columns.
func (o *optimizer) picked(n plan.Node, columns []expr.ColumnID) plan.Node {
	if slices.Equal(n.Columns(), columns) {
		return n
	}
	return &plan.Project{Input: n, Output: columns, Exprs: o.columns.Refs(columns)}
}

// partition splits items into those that match and the rest.
func partition[T any](items []T, match func(T) bool) (matching, rest []T) {
	for _, item := range items {
		if match(item) {
			matching = append(matching, item)
		} else {
			rest = append(rest, item)
		}
	}
	return matching, rest
}

// mapping pairs each column with the expression at its place.
func mapping(columns []expr.ColumnID, values []*expr.Expr) map[expr.ColumnID]*expr.Expr {
	with := make(map[expr.ColumnID]*expr.Expr, len(columns))
	for i, id := range columns {
		with[id] = values[i]
	}
	return with
}

func substituteAll(list []*expr.Expr, with map[expr.ColumnID]*expr.Expr) []*expr.Expr {
	substituted := make([]*expr.Expr, len(list))
	for i, e := range list {
		substituted[i] = e.Substitute(with)
	}
	return substituted
}

// columnsOf returns a new set of the columns in base and those that the expressions read.
func columnsOf(list []*expr.Expr, base expr.ColumnSet) expr.ColumnSet {
	set := base.Clone()
	for _, e := range list {
		e.AddColumns(&set)
	}
	return set
}

func reads(columns expr.ColumnSet) func(*expr.Expr) bool {
	return func(e *expr.Expr) bool { return e.Columns().Overlaps(columns) }
}
