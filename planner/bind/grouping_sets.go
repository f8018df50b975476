package bind

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/lists"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// PostgreSQL's limits.
const (
	maxGroupingSets      = 4096
	maxCubeElements      = 12
	maxGroupingArguments = 31
)

// groupClause is a GROUP BY.
type groupClause struct {
	keys []field
	// sets has the keys of each grouping set in ascending order. It is nil if there is just one.
	sets [][]int
}

func (b *binder) groupBy(s *selection, n *pg_query.SelectStmt) (c groupClause) {
	if len(n.GroupClause) == 0 {
		return c
	}
	c.sets = [][]int{nil}
	for _, node := range n.GroupClause {
		var product [][]int
		sets := b.groupingSets(s, &c, node)
		checkSetCount(len(c.sets) * len(sets))
		for _, left := range c.sets {
			for _, right := range sets {
				product = append(product, slices.Concat(left, right))
			}
		}
		c.sets = product
	}
	for i, set := range c.sets {
		slices.Sort(set)
		c.sets[i] = slices.Compact(set)
	}
	if n.GroupDistinct {
		slices.SortFunc(c.sets, slices.Compare)
		c.sets = slices.CompactFunc(c.sets, slices.Equal)
	}
	if len(c.sets) == 1 {
		c.sets = nil
		b.notes.oneSet(n)
	}
	return c
}

func checkSetCount(count int) {
	if count > maxGroupingSets {
		failAt(nowhere, pgerror.StatementTooComplex, "too many grouping sets present (maximum %d)", maxGroupingSets)
	}
}

// groupingSets returns the sets that one item of GROUP BY stands for.
func (b *binder) groupingSets(s *selection, c *groupClause, node *pg_query.Node) (sets [][]int) {
	n := node.GetGroupingSet()
	if n == nil {
		return [][]int{b.groupKeys(s, c, node)}
	}
	if n.Kind == pg_query.GroupingSetKind_GROUPING_SET_SETS {
		for _, item := range n.Content {
			sets = append(sets, b.groupingSets(s, c, item)...)
			checkSetCount(len(sets))
		}
		return sets
	}
	elements := lists.Map(n.Content, func(item *pg_query.Node) []int { return b.groupKeys(s, c, item) })
	if n.Kind != pg_query.GroupingSetKind_GROUPING_SET_CUBE {
		checkSetCount(len(elements) + 1)
		for length := len(elements); length >= 0; length-- {
			sets = append(sets, slices.Concat(elements[:length]...))
		}
		return sets
	}
	if len(elements) > maxCubeElements {
		failAt(n.Location, pgerror.TooManyColumns, "CUBE is limited to %d elements", maxCubeElements)
	}
	sets = [][]int{nil}
	for _, element := range slices.Backward(elements) {
		sets = append(lists.Map(sets, func(set []int) []int { return slices.Concat(element, set) }), sets...)
	}
	return sets
}

// groupKeys returns the numbers of the keys in an expression, or in a list of them.
func (b *binder) groupKeys(s *selection, c *groupClause, node *pg_query.Node) []int {
	if row := node.GetRowExpr(); row.GetRowFormat() == pg_query.CoercionForm_COERCE_IMPLICIT_CAST {
		return slices.Concat(lists.Map(row.Args, func(arg *pg_query.Node) []int { return b.groupKeys(s, c, arg) })...)
	}
	before := len(s.targets)
	target, at := b.findTarget(s, inGroupBy, node)
	if use := b.findAggregate(s.targets[target].Expr, b.scope.depth); use != nil {
		failAt(b.locate(use), pgerror.GroupingError, misplacedAggregate, inGroupBy.name)
	}
	b.rejectWindows([]*expr.Expr{s.targets[target].Expr}, pgerror.WindowingError, misplacedWindow, inGroupBy.name)
	b.groupable(&s.targets[target], at)
	key := s.targets[target]
	s.targets = s.targets[:before]
	// Targets that are written alike are still keys of their own, which a set may hold one of.
	i := slices.IndexFunc(c.keys, func(other field) bool {
		return other.Expr == key.Expr || target >= before && b.equal(other.Expr, key.Expr)
	})
	if i < 0 {
		i, c.keys = len(c.keys), append(c.keys, key)
	}
	return []int{i}
}

// groupingCall is a use of GROUPING.
type groupingCall struct {
	args   []value
	output *expr.Expr
}

// groupingFunction records a call on the level that owns it, and returns the column of its result.
func (b *binder) groupingFunction(n *pg_query.GroupingFunc) value {
	if len(n.Args) > maxGroupingArguments {
		failAt(n.Location, pgerror.TooManyArguments, "GROUPING must have fewer than %d arguments", maxGroupingArguments+1)
	}
	call := groupingCall{args: lists.Map(n.Args, b.expr)}
	owner := b.ownerOf(exprsOf(call.args))
	if !owner.clause.aggregates {
		failAt(n.Location, pgerror.GroupingError, "grouping operations are not allowed in %s", owner.clause.name)
	}
	if i := slices.IndexFunc(owner.groupings, func(other groupingCall) bool {
		return slices.EqualFunc(exprsOf(call.args), exprsOf(other.args), b.equal)
	}); i >= 0 {
		call = owner.groupings[i]
	} else {
		call.output = b.newColumn("grouping", types.Int4)
		b.columns[call.output.Column] = columnInfo{depth: owner.depth, aggregate: true}
		owner.groupings = append(owner.groupings, call)
	}
	return b.use(field{value: computed(call.output, nowhere)}, n.Location).value
}

// groupingLabels returns the value of each GROUPING in each of the sets.
func (g *grouping) groupingLabels(sets [][]int) []plan.SetLabel {
	return lists.Map(g.scope.groupings, func(call groupingCall) plan.SetLabel {
		label := plan.SetLabel{Output: call.output.Column, Values: make([]int32, len(sets))}
		for _, arg := range call.args {
			key := g.keyNumber(arg.Expr)
			if key < 0 {
				failAt(arg.at, pgerror.GroupingError, "arguments to GROUPING must be grouping expressions of the associated query level")
			}
			for i, set := range sets {
				if label.Values[i] <<= 1; !slices.Contains(set, key) {
					label.Values[i] |= 1
				}
			}
		}
		return label
	})
}

// withLabels completes an Aggregate whose keys are those of all the sets.
func (g *grouping) withLabels(node *plan.Aggregate, labels []plan.SetLabel) plan.Node {
	if g.sets != nil {
		number := plan.SetLabel{Output: g.newColumn("set", types.Int4).Column}
		for i := range g.sets {
			number.Values = append(number.Values, int32(i))
		}
		return &plan.GroupingSets{Input: node.Input, Keys: node.Keys, Calls: node.Calls, Sets: g.sets,
			Output: lists.Map(g.outputs, func(e *expr.Expr) expr.ColumnID { return e.Column }), Labels: append([]plan.SetLabel{number}, labels...)}
	}
	if len(labels) == 0 {
		return node
	}
	p := g.extend(node)
	for _, label := range labels {
		p.output, p.exprs = append(p.output, label.Output), append(p.exprs, int4(0))
	}
	return p.node()
}
